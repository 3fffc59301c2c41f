"""Finds which checks apply to which files."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from rulecue.checks.model import ALSO, FORBID, FROZEN, REQUIRE, Ban, CheckedFile
from rulecue.core.git import GitError
from rulecue.core.problems import WARNING
from rulecue.core.state import short_hash
from rulecue.rules.globs import best_match, fold
from rulecue.rules.library import Library
from rulecue.rules.model import Check, Rule


def checked_files(library: Library, files: Iterable[str]) -> dict[str, CheckedFile]:
    """Return those of the files that some check applies to, each with its bans.

    An `also` is among the bans of the files that meet it too.
    """
    bans: dict[str, dict[str, Ban]] = {}
    paths: dict[str, str] = {}
    for hit in library.check_hits(files):
        for ban in bans_of(hit.rule):
            if applies(ban, hit.path[len(hit.rule.prefix) :]) or ban.is_met_by(hit.path):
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
    """Yield a ban for each `forbid` and `require` of a rule, and for the `frozen` and the `also` of each check."""
    if not rule.directives:
        return
    for check in rule.directives.checks:
        excuses = [excuse.source for excuse in check.unless]
        for expression in check.forbid:
            yield Ban(_id(check, "\n".join([expression.source, *excuses])), rule, check, FORBID, expression)
        for expression in check.require:
            yield Ban(_id(check, REQUIRE, expression.source), rule, check, REQUIRE, expression)
        if check.frozen:
            yield Ban(_id(check, *(pattern.written for pattern in check.frozen)), rule, check, FROZEN)
        if check.also:
            yield Ban(_id(check, ALSO, rule.prefix, *(pattern.written for pattern in check.also)), rule, check, ALSO)


def _id(check: Check, *parts: str) -> str:
    """Return a ban's id. A warning has its own, so that it cannot hide an error that has the same expression."""
    if check.level == WARNING:
        parts = (*parts, WARNING)
    return short_hash("\0".join(parts))


def met_by_any(library: Library, list_files: Callable[[], Iterable[str]]) -> Callable[[Ban], bool]:
    """Return a test of whether one of some files meets an `also`. They are listed only when it is first asked."""

    @cache
    def paths() -> list[str]:
        return [place.path for file in list_files() for place in library.places(file)]

    def is_met(ban: Ban) -> bool:
        try:
            return any(map(ban.is_met_by, paths()))
        except GitError:
            # A missed finding does less harm than a wrong one.
            return True

    return is_met


def applies(ban: Ban, path: str) -> bool:
    """Return whether a ban covers a path, which starts where the patterns of the ban's rule do."""
    names = fold(path).split("/")
    if ban.check.within and not best_match(ban.check.within, names):
        return False
    patterns = ban.check.frozen if ban.is_frozen else ban.rule.patterns
    # A rule without patterns, such as the root's AGENTS.md, is about every file.
    return not patterns or bool(best_match(patterns, names))
