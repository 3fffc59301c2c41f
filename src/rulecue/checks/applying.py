"""Finds which checks apply to which files."""

from collections.abc import Iterable, Iterator

from rulecue.checks.model import Ban, CheckedFile
from rulecue.core.state import short_hash
from rulecue.rules.globs import best_match, fold
from rulecue.rules.library import Library
from rulecue.rules.model import Rule


def checked_files(library: Library, files: Iterable[str]) -> dict[str, CheckedFile]:
    """Return those of the files that some check applies to, each with its bans."""
    bans: dict[str, dict[str, Ban]] = {}
    paths: dict[str, str] = {}
    for hit in library.check_hits(files):
        for ban in bans_of(hit.rule):
            if applies(ban, hit.path[len(hit.rule.prefix) :]):
                bans.setdefault(hit.file, {}).setdefault(ban.id, ban)
                paths.setdefault(hit.file, hit.path)
    checked = {}
    for file, own in bans.items():
        # A rule has to be able to say what it forbids, in each of its copies.
        if itself := library.rule_at(file):
            for ban in bans_of(itself):
                own.pop(ban.id, None)
        if own:
            checked[file] = CheckedFile(file, paths[file], list(own.values()))
    return checked


def bans_of(rule: Rule) -> Iterator[Ban]:
    """Yield a ban for each `forbid` of a rule, and one for the `frozen` patterns of each of its checks."""
    if not rule.directives:
        return
    for check in rule.directives.checks:
        excuses = [excuse.source for excuse in check.unless]
        for expression in check.forbid:
            yield Ban(short_hash("\n".join([expression.source, *excuses])), rule, check, expression)
        if check.frozen:
            yield Ban(short_hash("\0".join(pattern.written for pattern in check.frozen)), rule, check, None)


def applies(ban: Ban, path: str) -> bool:
    """Return whether a ban covers a path, which starts where the patterns of the ban's rule do."""
    names = fold(path).split("/")
    if ban.check.within and not best_match(ban.check.within, names):
        return False
    patterns = ban.check.frozen if ban.is_frozen else ban.rule.patterns
    # A rule without patterns, such as the root's AGENTS.md, is about every file.
    return not patterns or bool(best_match(patterns, names))
