"""A check on one file, and what it finds there."""

from __future__ import annotations

import zlib

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rulecue.rules.model import Check, Expression, Rule


class Ban(Record):
    """One `forbid` or one `frozen` of a rule."""

    # The same for the copies of a check in other formats, and after its sentence is reworded.
    id: str
    rule: Rule
    check: Check
    # None for `frozen`.
    expression: Expression | None

    @property
    def is_frozen(self) -> bool:
        return self.expression is None

    @property
    def line(self) -> int:
        return self.expression.line if self.expression else self.check.line


class Checked(Record):
    """A file, with the bans that apply to it."""

    file: str
    # From the project's root.
    path: str
    bans: Sequence[Ban]

    @property
    def is_frozen(self) -> bool:
        return any(ban.is_frozen for ban in self.bans)


class Finding(Record):
    ban: Ban
    file: str
    path: str
    # From 1. It is 0 where the place in the file is not known.
    line: int
    # The offending line. For a frozen file, what happens to it.
    text: str
    # How many lines matched before, which is what a fix comes back to.
    allowed: int = 0


class Verdict(Record):
    """What the checks say of one event."""

    findings: Sequence[Finding]
    # The files of the call that have checks.
    files: Sequence[str]
    # Those whose text is known as the call leaves them, and for which no later event will be asked.
    settled: Sequence[str]
    # For a settled file, a ban's id and `Finding.allowed`: whether that finding is gone. None if it cannot be told.
    is_mended: Callable[[str, str, int], bool | None]


def line_checksum(line: str) -> int:
    """Stands for a line wherever one has to be remembered, since the user's code is never stored."""
    return zlib.crc32(line.strip().encode("utf-8", "surrogatepass"))
