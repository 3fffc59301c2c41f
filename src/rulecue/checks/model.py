"""Defines the records for a check on one file, and for what it finds there."""

import zlib
from collections.abc import Mapping, Sequence

from rulecue.core.records import Record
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


class CheckedFile(Record):
    """A file, with the bans that apply to it."""

    file: str
    # From the project's root.
    path: str
    bans: Sequence[Ban]

    @property
    def is_frozen(self) -> bool:
        return any(ban.is_frozen for ban in self.bans)


class Finding(Record):
    """One place where a change breaks a ban."""

    ban: Ban
    file: str
    path: str
    # From 1. It is 0 where the place in the file is not known.
    line: int
    # The checksum of the offending line, which stands for it wherever it has to be remembered.
    checksum: int
    # How many lines matched before the change, which is what a fix comes back to.
    allowed: int = 0
    # For a frozen file, what the change does to it: "changes", "may change", or "moves or deletes".
    happens: str = ""
    # The offending line, only if the agent's call spells it out. Any other line may be a secret.
    quote: str = ""


class BanState(Record):
    """How one ban stands in one file after a change."""

    # The lines that break it, or 1 for a frozen file that differs. None if that cannot be told.
    violations: int | None
    new_waivers: int = 0


class Verdict(Record):
    """What the checks say of one change."""

    findings: Sequence[Finding]
    # The files of the change that have checks.
    files: Sequence[str]
    # By file and ban id. The hook leaves out the files that a later event will judge again.
    states: Mapping[tuple[str, str], BanState]


def line_checksum(line: str) -> int:
    """Return a number that stands for a line, whatever its indentation, so that no code has to be stored."""
    return zlib.crc32(line.strip().encode("utf-8", "surrogatepass"))
