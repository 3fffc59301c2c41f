"""Judges files after a call has written them."""

from __future__ import annotations

from rulecue.checks import forbidden, judge, source, tallies
from rulecue.checks.source import Source, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.checks.matcher import Matcher
    from rulecue.checks.model import Ban, Checked, Finding
    from rulecue.checks.tallies import Tally
    from rulecue.core.events import Call


def beyond_layout(files: Sequence[tuple[Checked, Tally]]) -> list[tuple[Checked, Tally]]:
    """Without the files that a formatter alone may have changed."""
    return [(each, tally) for each, tally in files if tallies.substance_of(source.read(each.file)) != tally.substance]


def against_tallies(
    files: Sequence[tuple[Checked, Tally]],
    matcher: Matcher,
    commits: dict[str, str] | None = None,
    *,
    may_restore: bool = True,
) -> list[Finding]:
    """No finding comes of lines that moved here from a file that is gone, or of a return to the committed text."""
    findings: list[Finding] = []
    gone, frozen, existed = [], [], set()
    for checked, tally in files:
        data = source.read(checked.file)
        if tallies.content_of(data) == tally.content:
            continue
        findings += tallies.new_findings(checked, tally, data, matcher)
        if data is None:
            gone.append(tally)
        if tally.content is not None:
            existed.add(checked.file)
            if checked.is_frozen:
                frozen.append(checked)
    findings = [finding for finding in findings if finding.file in existed or not _came_from(finding, gone)]
    asked = {checked.file for checked in frozen}
    if may_restore:
        asked |= existed.intersection(finding.file for finding in findings)
    if not asked:
        return findings

    from rulecue.checks import revisions

    committed = revisions.in_head(asked, commits)
    for checked in frozen:
        if checked.file in committed:
            findings += _thawed(checked, committed[checked.file])
    restored = {file for file, data in committed.items() if _is_as_committed(file, data)}
    return [finding for finding in findings if finding.file not in restored]


def _came_from(finding: Finding, gone: list[Tally]) -> bool:
    return any(forbidden.moved_in(finding, tally.traces.get(finding.ban.id, ())) for tally in gone)


def _is_as_committed(file: str, committed: bytes) -> bool:
    return tallies.content_of(committed) == tallies.content_of(source.read(file))


def _thawed(checked: Checked, committed: bytes) -> list[Finding]:
    data = source.read(checked.file)
    return judge.frozen_findings(checked, as_text(committed), as_text(data or b""), deletes=data is None)


def unannounced(files: Sequence[Checked], call: Call, matcher: Matcher) -> list[Finding]:
    """For a call whose files were not seen before it ran: a host skipped that event, or there is no state."""
    from rulecue.checks import revisions

    committed = revisions.in_head([each.file for each in files if each.is_frozen or not call.edits])
    findings = []
    for checked in files:
        shipped = committed.get(checked.file)
        if shipped is not None and not _is_as_committed(checked.file, shipped):
            findings += _thawed(checked, shipped)
        data = source.read(checked.file)
        after = as_text(call.content.encode(errors="replace") if call.content is not None else data or b"")
        findings += (
            _of_edits(checked, call, after, matcher)
            if call.edits
            else _spelt_out(checked, call, shipped, after, matcher)
        )
    return findings


def _of_edits(checked: Checked, call: Call, after: str | None, matcher: Matcher) -> list[Finding]:
    before = after
    for edit in reversed(call.edits):
        before = before.replace(edit.new, edit.old) if before and before.count(edit.new) == 1 else None
    if before is not None and after is not None:
        return forbidden.between(checked, before, after, matcher)
    removed, added = "\n".join(edit.old for edit in call.edits), "\n".join(edit.new for edit in call.edits)
    return [finding.replace(line=0) for finding in forbidden.between(checked, removed, added, matcher)]


def _spelt_out(
    checked: Checked, call: Call, shipped: bytes | None, after: str | None, matcher: Matcher
) -> list[Finding]:
    """The file may have had a person's edits, so only a line that the call spells out is its own."""
    before = as_text(shipped or b"")
    if before is None or after is None:
        return []
    spelt = call.content or call.change
    return [finding for finding in forbidden.between(checked, before, after, matcher) if finding.text.strip() in spelt]


def is_mended(ban: Ban, checked: Checked, allowed: int, text: str | None, matcher: Matcher) -> bool | None:
    """Whether a file with this text is rid of a finding. None if that cannot be told."""
    if text is None:
        return None
    if ban.is_frozen:
        from rulecue.checks import revisions

        committed = revisions.in_head([checked.file]).get(checked.file)
        return None if committed is None else as_text(committed) == text
    numbers = forbidden.caught(ban, Source(text, checked.path), matcher)
    return None if numbers is None else len(numbers) <= allowed
