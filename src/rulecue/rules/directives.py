"""What the `<!-- rulecue: ... -->` comments of one rule say."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.rules.model import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Expression(Record):
    """A regular expression, with what is known about it without compiling it."""

    source: str
    line: int
    # Text that matches holds one of these, once its case is folded. Empty if no such texts are known.
    needles: tuple[str, ...] = ()
    # On a text up to this long it cannot run away, so it needs no timeout.
    safe_length: int = 0


class Example(Record):
    text: str
    line: int
    # True for `bad`, false for `good`.
    caught: bool


class Check(Record):
    line: int
    # The author's words that the check stands after.
    sentence: str
    forbid: tuple[Expression, ...] = ()
    # Patterns start where the rule's own do.
    frozen: tuple[Pattern, ...] = ()
    # The `in` key. Empty means all the rule's files.
    within: tuple[Pattern, ...] = ()
    unless: tuple[Expression, ...] = ()
    examples: tuple[Example, ...] = ()


class Directives(Record):
    # Any one of them is enough.
    when: tuple[Expression, ...] = ()
    # Each is the first words of a command, with single spaces.
    commands: tuple[str, ...] = ()
    first: bool = False
    ignore: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()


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
