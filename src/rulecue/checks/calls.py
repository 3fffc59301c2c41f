"""Turns what a tool call says that it writes into the versions that `judge` compares."""

from __future__ import annotations

import os
from collections import Counter

from rulecue.checks import messages
from rulecue.checks.matcher import ExpressionDropped
from rulecue.checks.model import line_checksum
from rulecue.checks.versions import FileVersion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from rulecue.checks.matcher import Matcher
    from rulecue.checks.model import Finding
    from rulecue.core.events import Call
    from rulecue.touches.writes import Write


def foreseen(writes: Sequence[Write]) -> tuple[dict[str, FileVersion], dict[str, FileVersion]]:
    """Return the versions before and after some writes that have not happened yet.

    Where a file's new text cannot be worked out, the text that the call removes and adds stands for the file.
    """
    before, after = {}, {}
    for write in writes:
        old, new = FileVersion.of_text(write.before), FileVersion.of_text(write.after)
        if write.before is None:
            old = FileVersion.on_disk(write.moved_from or write.file)
        elif not write.before and not os.path.lexists(write.file):
            old = FileVersion.of_bytes(None)
        if write.deletes:
            new = FileVersion.of_bytes(None)
        elif write.added.strip() and (write.before is None or write.after is None):
            old = FileVersion(write.removed)
            if write.added != write.after:
                new = FileVersion(write.added)
        before[write.file], after[write.file] = old, new
    for write in writes:
        if write.moved_from in before and not after[write.moved_from].exists:
            before[write.file] = before[write.moved_from]
    return before, after


def in_hindsight(call: Call, file: str) -> tuple[FileVersion, FileVersion]:
    """Return a file's versions before and after a file tool's edits, which have been made already."""
    new = FileVersion.on_disk(file)
    text = new.text
    for edit in reversed(call.edits):
        if text is None or text.count(edit.new) != 1:
            removed, added = "\n".join(edit.old for edit in call.edits), "\n".join(edit.new for edit in call.edits)
            return FileVersion(removed), FileVersion(added)
        text = text.replace(edit.new, edit.old)
    return FileVersion.of_text(text), new


def quoted(
    findings: Sequence[Finding], after: Mapping[str, FileVersion], call: Call, matcher: Matcher
) -> list[Finding]:
    """Add the offending line to each finding that will be shown, if the call itself spells that line out."""
    lines: dict[str, dict[int, str]] = {}
    shown = Counter[tuple[str, str]]()
    result = []
    for finding in findings:
        shown[finding.file, finding.ban.id] += 1
        if finding.ban.expression and shown[finding.file, finding.ban.id] <= messages.MAX_LINES:
            if finding.file not in lines:
                lines[finding.file] = {line_checksum(line): line for line in after[finding.file].lines}
            line = lines[finding.file][finding.checksum]
            if any(line.strip() in text for text in (call.content or "", call.change, call.target)):
                finding = finding.replace(quote=messages.shortened(line, _column(finding, line, matcher)))
        result.append(finding)
    return result


def _column(finding: Finding, line: str, matcher: Matcher) -> int:
    try:
        match = finding.ban.expression and matcher.search(finding.ban.expression, line, finding.ban.rule.path)
    except ExpressionDropped:
        return 0
    return match.start() if match else 0
