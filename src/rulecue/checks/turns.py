"""Judges all that an agent changed in one turn, from the user's prompt to the model's stop."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set

from rulecue.checks import changed_files, revisions
from rulecue.checks.applying import checked_files, met_by_any
from rulecue.checks.calls import not_from_git
from rulecue.checks.judge import judge, needing_shipped
from rulecue.checks.matcher import Matcher
from rulecue.checks.model import ALSO, FORBID, Finding, Verdict
from rulecue.checks.revisions import GitPosition
from rulecue.checks.versions import FileVersion
from rulecue.core.records import Record
from rulecue.rules.library import Library, any_file_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Turn(Record):
    """What the calls of one turn did, those of sub-agents included. It holds paths and checksums, and no text."""

    # By the project's root, the fields of the snapshot from before the first call that could break a check. None
    # stands for one that could not be taken.
    snapshots: Mapping[str, Sequence[Any] | None]
    # The files with checks that the calls wrote, and those of them that a command wrote.
    files: Set[str]
    files_of_commands: Set[str]
    # The file and the ban id of each finding that a call had.
    found: Set[tuple[str, str]]
    has_run_script: bool
    has_applied_diff: bool


def verdict_on(
    turn: Turn, library: Library, matcher: Matcher, written_since: Callable[[float, Iterable[str]], set[str]]
) -> Verdict:
    """Return what the agent's own change breaks. Raise GitError or TimeoutError if git cannot tell in time.

    `written_since` returns those of some files that another conversation has written since a moment.
    """
    before: dict[str, FileVersion] = {}
    after: dict[str, FileVersion] = {}
    positions: dict[str, GitPosition] = {}
    written, written_by_others = set(), set()
    for fields in filter(None, turn.snapshots.values()):
        snapshot = changed_files.Snapshot(*fields)
        change = changed_files.since(snapshot, library, matcher)
        before |= change.before
        after |= change.after
        written |= change.written
        written_by_others |= written_since(snapshot.taken_at, change.written)
        positions |= {checkout: GitPosition(*position) for checkout, position in snapshot.positions.items()}
    # A file that is back as it was has no finding, but may show that one was fixed.
    for file in turn.files - after.keys():
        before[file] = after[file] = FileVersion.on_disk(file, follow_link=False)

    checked = checked_files(library, sorted(after))
    shipped = revisions.shipped_before(needing_shipped(checked, after), positions, matcher.seconds_left())
    places = [any_file_in(checkout) for checkout in positions]
    is_met = met_by_any(library, lambda: revisions.changed_on_branch(places, positions, matcher.seconds_left()))
    verdict = judge(before, after, checked, shipped, matcher, is_met)

    findings = [finding for finding in verdict.findings if finding.file in written]
    findings = [finding for finding in findings if _is_the_agents(finding, turn, library, written_by_others)]
    # A finding about a whole file is the agent's if one of its calls had it, whatever git did besides.
    doubtful = [each for each in findings if each.ban.kind == FORBID or (each.file, each.ban.id) not in turn.found]
    from_git = set(doubtful).difference(not_from_git(doubtful, after, positions, matcher, turn.has_applied_diff))
    return verdict.replace(findings=[finding for finding in findings if finding not in from_git])


def _is_the_agents(finding: Finding, turn: Turn, library: Library, written_by_others: Set[str]) -> bool:
    """Return whether the turn's calls may have caused a finding. Others may be editing the same files meanwhile."""
    settings = library.settings(finding.file)
    if not (settings.enabled and settings.send_back):
        return False
    # A script or a command may go on writing in the background, whereas all that a file tool wrote was judged.
    may_have_unseen_writes = (turn.has_run_script and settings.scan) or finding.file in turn.files_of_commands
    if may_have_unseen_writes and finding.file not in written_by_others:
        return True
    if finding.ban.kind == ALSO:
        return finding.file in turn.files
    return (finding.file, finding.ban.id) in turn.found
