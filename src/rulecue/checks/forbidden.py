"""Finds the lines that a `forbid` catches, and tells new ones from those that were there before."""

from __future__ import annotations

from rulecue.checks.matcher import Dropped
from rulecue.checks.model import Finding, line_checksum
from rulecue.checks.source import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeAlias

    from rulecue.checks.matcher import Matcher
    from rulecue.checks.model import Ban, Checked

    # Checksums of the line above, the line itself and the line below. They can be stored, where code may not.
    Trace: TypeAlias = tuple[int, int, int]

_ABOVE, _OWN, _BELOW = range(3)
# The surest signs first that a line is an old one: unchanged in its place, moved, edited in its place.
_LIKENESSES = (
    (_ABOVE, _OWN, _BELOW),
    (_ABOVE, _OWN),
    (_OWN, _BELOW),
    (_OWN,),
    (_ABOVE, _BELOW),
    (_ABOVE,),
    (_BELOW,),
    (),
)


def caught(ban: Ban, source: Source, matcher: Matcher, among: range | None = None) -> list[int] | None:
    """The numbers of the lines, from 0. None if an expression was dropped."""
    expression, where = ban.expression, ban.rule.path
    if expression is None:
        return []
    numbers = []
    try:
        for number in source.candidates(expression, among):
            line = source.lines[number]
            if not matcher.search(expression, line, where) or source.is_exempt(number, expression):
                continue
            if not any(matcher.search(excuse, line, where) for excuse in ban.check.unless):
                numbers.append(number)
    except Dropped:
        return None
    return numbers


def traces(ban: Ban, source: Source, matcher: Matcher) -> list[Trace] | None:
    numbers = caught(ban, source, matcher)
    return None if numbers is None else [_trace(source, number) for number in numbers]


def _trace(source: Source, number: int) -> Trace:
    def checksum(at: int) -> int:
        return line_checksum(source.lines[at] if 0 <= at < len(source.lines) else "")

    return checksum(number - 1), checksum(number), checksum(number + 1)


def rise(checked: Checked, ban: Ban, after: Source, numbers: list[int], before: Sequence[Trace]) -> list[Finding]:
    """A finding for each line more than there were."""
    if len(numbers) <= len(before):
        return []
    new = {number: _trace(after, number) for number in numbers}
    old = list(before)
    for parts in _LIKENESSES:
        unpaired: dict[tuple[int, ...], list[Trace]] = {}
        for trace in old:
            unpaired.setdefault(tuple(trace[part] for part in parts), []).append(trace)
        for number, trace in list(new.items()):
            if alike := unpaired.get(tuple(trace[part] for part in parts)):
                alike.pop()
                del new[number]
        old = [trace for alike in unpaired.values() for trace in alike]
    return [Finding(ban, checked.file, checked.path, at + 1, after.lines[at], allowed=len(before)) for at in new]


def moved_in(finding: Finding, elsewhere: Sequence[Trace]) -> bool:
    """Whether the offending line is one of those."""
    checksum = line_checksum(finding.text)
    return any(trace[_OWN] == checksum for trace in elsewhere)


def between(checked: Checked, before: str, after: str, matcher: Matcher) -> list[Finding]:
    """The findings of every `forbid` for a change from one text to the other."""
    old, new = Source(before, checked.path), Source(after, checked.path)
    findings = []
    suspects = None
    for ban in checked.bans if before != after else ():
        if not ban.expression or not new.may_match(ban.expression):
            continue
        # Most edits are small and break nothing, so the rest of a long file is read only for a finding.
        suspects = suspects or new.lines_affected_since(old)
        if not caught(ban, new, matcher, suspects):
            continue
        numbers = caught(ban, new, matcher)
        if numbers and (earlier := traces(ban, old, matcher)) is not None:
            findings += rise(checked, ban, new, numbers, earlier)
    return findings
