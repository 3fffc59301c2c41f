"""Which checks apply to which files."""

from __future__ import annotations

from rulecue.checks.model import Ban, Checked
from rulecue.rules.globs import best_match, fold
from rulecue.system.state import short_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from rulecue.rules.library import Library
    from rulecue.rules.model import Check, Rule


def checked_files(library: Library, files: Iterable[str]) -> dict[str, Checked]:
    """Those of the files that some check applies to."""
    bans: dict[str, dict[str, Ban]] = {}
    paths: dict[str, str] = {}
    for hit in library.check_hits(files):
        names = fold(hit.path[len(hit.rule.prefix) :]).split("/")
        for ban in _bans_on(hit.rule, names):
            bans.setdefault(hit.file, {}).setdefault(ban.id, ban)
            paths.setdefault(hit.file, hit.path)
    checked = {}
    for file, own in bans.items():
        # A rule has to be able to say what it forbids, in each of its copies.
        if itself := library.rule_at(file):
            for ban in bans_of(itself):
                own.pop(ban.id, None)
        if own:
            checked[file] = Checked(file, paths[file], list(own.values()))
    return checked


def bans_of(rule: Rule) -> Iterator[Ban]:
    for check in rule.directives.checks if rule.directives else ():
        yield from _bans(rule, check)


def _bans(rule: Rule, check: Check) -> Iterator[Ban]:
    excuses = [excuse.source for excuse in check.unless]
    for expression in check.forbid:
        yield Ban(short_hash("\n".join([expression.source, *excuses])), rule, check, expression)
    if check.frozen:
        yield Ban(short_hash("\0".join(pattern.written for pattern in check.frozen)), rule, check, None)


def _bans_on(rule: Rule, names: list[str]) -> Iterator[Ban]:
    # A rule without patterns, such as the root's AGENTS.md, is about every file.
    governs = not rule.patterns or bool(best_match(rule.patterns, names))
    for ban in bans_of(rule):
        if ban.check.within and not best_match(ban.check.within, names):
            continue
        if (ban.expression and governs) or (ban.is_frozen and best_match(ban.check.frozen, names)):
            yield ban
