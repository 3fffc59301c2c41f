"""Judges a write before it lands."""

from __future__ import annotations

import os

from rulecue.checks import forbidden
from rulecue.checks.model import Finding
from rulecue.checks.source import as_text, common_length

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeAlias

    from rulecue.checks.matcher import Matcher
    from rulecue.checks.model import Checked
    from rulecue.touches.writes import Write

    # Gives those of some files that are in HEAD, with their bytes there.
    Committed: TypeAlias = Callable[[list[str]], dict[str, bytes]]

CHANGED, DELETED = "changed", "moved or deleted"


def judge(writes: Sequence[tuple[Write, Checked]], matcher: Matcher, committed: Committed) -> list[Finding]:
    """Where the file's new text is not known, a `forbid` goes by the text that is added, less what is removed."""
    own = [(write, checked) for write, checked in writes if not write.rearranges]
    findings = _of_frozen(own, committed)
    leaving = _lines_of_deleted([write for write, _ in own])
    for write, checked in own:
        if write.before is not None and write.after is not None:
            found = forbidden.between(checked, write.before, write.after, matcher)
            findings += found if write.before else _not_moved(found, leaving)
        elif write.added:
            found = forbidden.between(checked, write.removed, write.added, matcher)
            findings += found if write.added == write.after else [finding.replace(line=0) for finding in found]
    return findings


def _lines_of_deleted(writes: list[Write]) -> list[str]:
    """A patch may move a file by deleting it and adding another."""
    renamed = {write.moved_from for write in writes}
    texts = [write.before or "" for write in writes if write.deletes and write.file not in renamed]
    return [line.strip() for text in texts for line in text.split("\n")]


def _not_moved(findings: list[Finding], leaving: list[str]) -> list[Finding]:
    """Each line that leaves excuses one that comes, and is then taken off the list."""
    new = []
    for finding in findings:
        if finding.text.strip() in leaving:
            leaving.remove(finding.text.strip())
        else:
            new.append(finding)
    return new


def frozen_findings(checked: Checked, before: str | None, after: str | None, *, deletes: bool) -> list[Finding]:
    """For a file that is known to be committed, and to differ."""
    line = 1
    if before is not None and after is not None and not deletes:
        line += common_length(before.split("\n"), after.split("\n"))
        line = min(line, after.removesuffix("\n").count("\n") + 1)
    what = DELETED if deletes else CHANGED
    return [Finding(ban, checked.file, checked.path, line, what) for ban in checked.bans if ban.is_frozen]


def _of_frozen(writes: list[tuple[Write, Checked]], ask: Committed) -> list[Finding]:
    suspects = [(write, checked) for write, checked in writes if checked.is_frozen and _changes_a_file(write)]
    committed = ask([write.file for write, _ in suspects]) if suspects else {}
    findings = []
    for write, checked in suspects:
        if write.file not in committed:
            continue
        shipped = as_text(committed[write.file])
        # Putting the file back as it was committed is the fix.
        if write.deletes or write.after is None or write.after != shipped:
            before = shipped if write.moved_from else write.before
            findings += frozen_findings(checked, before, write.after, deletes=write.deletes)
    return findings


def _changes_a_file(write: Write) -> bool:
    if write.deletes:
        # An empty file and one that is gone already have the same text.
        return write.before != "" or os.path.lexists(write.file)
    return bool(write.moved_from) or write.after is None or write.after != write.before
