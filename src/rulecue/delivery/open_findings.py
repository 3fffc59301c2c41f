"""Keeps the part of an agent's history that is about checks. It holds paths and checksums, and no line of code.

    Finding:  HELD -retry→ KEPT or fixed      LANDED -a later write→ KEPT or fixed      KEPT -a later write→ fixed

LANDED is for a write that was not held. A finding that is fixed, or waived with a `rulecue-allow` comment, is
forgotten.
"""

from collections.abc import Sequence

from rulecue.core.records import Record

HELD, LANDED, KEPT = "held", "landed", "kept"
# The two ways in which a finding ends.
FIXED, WAIVED = "fixed", "waived"
_MAX_OPEN = 200


class OpenFinding(Record):
    """The findings of one ban in one file."""

    file: str
    ban: str
    stage: str
    # For the log.
    path: str
    rule: str
    rule_line: int
    # How many lines matched before, and the checksums of those that the model was told of.
    allowed: int
    lines: Sequence[int]
    # Whether the model has read it.
    seen: bool


class CheckState:
    """One agent's open findings. They outlive a reset of its context, so that no reset brings a second hold."""

    def __init__(self) -> None:
        # The files that a check has held.
        self.held_files: list[str] = []
        self.open: dict[tuple[str, str], OpenFinding] = {}

    def may_hold(self, file: str) -> bool:
        """Return whether a check may hold a file: once, and for the rest of the reply in which that happened."""
        if file not in self.held_files:
            return True
        held = [finding for finding in self.open.values() if finding.file == file and finding.stage == HELD]
        return any(not finding.seen for finding in held)

    def awaits_boundary(self) -> bool:
        """Return whether the model has yet to read any of the findings."""
        return any(not finding.seen for finding in self.open.values())

    def add(self, finding: OpenFinding) -> None:
        """Store a finding in place of any for the same file and ban. Past a limit, the oldest is forgotten."""
        self.open[finding.file, finding.ban] = finding
        if finding.stage == HELD and finding.file not in self.held_files:
            self.held_files.append(finding.file)
        if len(self.open) > _MAX_OPEN:
            del self.open[next(iter(self.open))]

    def remove(self, finding: OpenFinding) -> None:
        """Forget a finding."""
        self.open.pop((finding.file, finding.ban), None)

    def see_all(self) -> None:
        """Record that the model has read all the findings."""
        self.open = {key: finding if finding.seen else finding.replace(seen=True) for key, finding in self.open.items()}

    def forget_lines(self) -> None:
        """Forget which lines the model was told of, since it no longer knows them after a reset."""
        self.open = {key: finding.replace(seen=True, lines=()) for key, finding in self.open.items()}
