"""Defines the records for a check on one file, and for what it finds there."""

import zlib
from collections.abc import Collection, Mapping, Sequence

from rulecue.core.problems import ERROR
from rulecue.core.records import Record
from rulecue.rules.globs import best_match, fold
from rulecue.rules.model import Check, Expression, Rule

# The kinds of ban, which are the keys of their directives.
FORBID, REQUIRE, FROZEN, ALSO = "forbid", "require", "frozen", "also"


class Ban(Record):
    """One `forbid`, `require`, `frozen` or `also` of a rule."""

    # The same for the copies of a check in other formats, and after its sentence is reworded.
    id: str
    rule: Rule
    check: Check
    kind: str
    # Only a `forbid` and a `require` have one.
    expression: Expression | None = None

    @property
    def is_frozen(self) -> bool:
        return self.kind == FROZEN

    @property
    def is_error(self) -> bool:
        return self.check.level == ERROR

    @property
    def can_hold(self) -> bool:
        """Return whether a finding may hold a write. No single write could meet an `also`."""
        return self.is_error and self.kind != ALSO

    @property
    def line(self) -> int:
        return self.expression.line if self.expression else self.check.line

    def is_met_by(self, path: str) -> bool:
        """Return whether this is an `also` that a change to the file at this path, from the root, would meet."""
        if self.kind != ALSO or not path.startswith(self.rule.prefix):
            return False
        return bool(best_match(self.check.also, fold(path[len(self.rule.prefix) :]).split("/")))


class CheckedFile(Record):
    """A file, with the bans that apply to it."""

    file: str
    # From the project's root.
    path: str
    bans: Sequence[Ban]


class Finding(Record):
    """One place where a change breaks a ban."""

    ban: Ban
    file: str
    path: str
    # From 1. It is 0 where the place is not known, and for a finding about the whole file.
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

    # The lines that break it, or 1 if the file as a whole does. None if that cannot be told.
    violations: int | None
    new_waivers: int = 0


class Verdict(Record):
    """What the checks say of one change."""

    findings: Sequence[Finding]
    # The files of the change that have checks.
    files: Sequence[str]
    # By file and ban id. The hook leaves out the files that a later event will judge again.
    states: Mapping[tuple[str, str], BanState]
    # The ids of the `also` bans that are met.
    met: Collection[str] = ()


def line_checksum(line: str) -> int:
    """Return a number that stands for a line, whatever its indentation, so that no code has to be stored."""
    return zlib.crc32(line.strip().encode("utf-8", "surrogatepass"))
