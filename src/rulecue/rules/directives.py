"""A rule's body apart from its `<!-- rulecue: ... -->` comments, and the form in which the index keeps those."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.rules.model import Check, Directives, Example, Expression, Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from rulecue.core.problems import Problem

_NO_MARKS: dict[int, Mark] = {}


class Mark(Record):
    """What the author said of a section."""

    first: bool = False
    paths: tuple[Pattern, ...] = ()


class Reading(Record):
    body: str
    # The file's line number of each line of `body`.
    line_numbers: Sequence[int]
    directives: Directives = Directives()
    # By the line of `body`, from 0, on which the section's heading starts.
    marks: dict[int, Mark] = _NO_MARKS
    problems: Sequence[Problem] = ()


def pack(value: Any) -> Any:
    """Directives as the plain tuples that marshal can store."""
    if isinstance(value, Pattern):
        return value.as_tuple()
    if isinstance(value, Record):
        value = value.as_tuple()
    return tuple(map(pack, value)) if isinstance(value, tuple) else value


def unpack(packed: Any) -> Directives:
    when, commands, first, ignore, checks = packed
    return Directives(_expressions(when), commands, first, ignore, tuple(map(_check, checks)))


def _check(packed: Any) -> Check:
    line, sentence, forbid, frozen, within, unless, examples = packed
    return Check(
        line,
        sentence,
        _expressions(forbid),
        tuple(Pattern(*fields) for fields in frozen),
        tuple(Pattern(*fields) for fields in within),
        _expressions(unless),
        tuple(Example(*fields) for fields in examples),
    )


def _expressions(packed: Any) -> tuple[Expression, ...]:
    return tuple(Expression(*fields) for fields in packed)
