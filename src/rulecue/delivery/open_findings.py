"""The part of an agent's history that is about checks. It holds paths and checksums, and no line of code.

    Finding:  HELD -retry→ KEPT or fixed      LANDED -a later write→ KEPT or fixed      KEPT -a later write→ fixed

A finding that is fixed, or waived with a `rulecue-allow` comment, is forgotten.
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
        self.stopped: list[str] = []
        self.open: dict[tuple[str, str], OpenFinding] = {}

    def may_stop(self, file: str) -> bool:
        """Tell whether a check may hold a file: once, and for the rest of the reply in which that happened."""
        if file not in self.stopped:
            return True
        return any(each.file == file and each.stage == HELD and not each.seen for each in self.open.values())

    def awaits_boundary(self) -> bool:
        return any(not each.seen for each in self.open.values())

    def add(self, finding: OpenFinding) -> None:
        self.open[finding.file, finding.ban] = finding
        if finding.stage == HELD and finding.file not in self.stopped:
            self.stopped.append(finding.file)
        if len(self.open) > _MAX_OPEN:
            del self.open[next(iter(self.open))]

    def remove(self, finding: OpenFinding) -> None:
        self.open.pop((finding.file, finding.ban), None)

    def see_all(self) -> None:
        self.open = {key: each if each.seen else each.replace(seen=True) for key, each in self.open.items()}

    def forget_lines(self) -> None:
        """Forget which lines the model was told of, since it no longer knows them after a reset."""
        self.open = {key: each.replace(seen=True, lines=()) for key, each in self.open.items()}
