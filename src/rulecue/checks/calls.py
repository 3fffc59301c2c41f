"""Gathers the versions of the files that one tool call changes, and has `judge` compare them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rulecue.checks import changed_files, messages, revisions
from rulecue.checks.applying import checked_files, met_by_any
from rulecue.checks.judge import Shipped, judge, needing_shipped
from rulecue.checks.matcher import ExpressionDropped, Matcher
from rulecue.checks.model import FORBID, FROZEN, CheckedFile, Finding, Verdict, line_checksum
from rulecue.checks.revisions import GitPosition
from rulecue.checks.versions import FileVersion
from rulecue.core.events import POWERSHELL, SHELL, Call
from rulecue.core.git import GitError
from rulecue.core.problems import WARNING, Problem
from rulecue.rules.library import Library, any_file_in
from rulecue.touches import Touches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rulecue.touches.writes import Write


class CallChecker:
    """Checks one event of a call. The functions are passed in, since a simulation has its own."""

    def __init__(
        self,
        call: Call,
        touched: Touches,
        library: Library,
        checked: dict[str, CheckedFile],
        describe: Callable[[Container[str]], list[Write]],
        shipped: Callable[[list[str], Mapping[str, GitPosition], float], Shipped],
        changed_on_branch: Callable[[list[str], Mapping[str, GitPosition], float], list[str]],
        seconds: float,
    ) -> None:
        self._call = call
        self._touched = touched
        self._library = library
        self._describe = describe
        self._shipped = shipped
        self._changed_on_branch = changed_on_branch
        self.checked = checked
        self.matcher = Matcher(seconds_in_all=seconds)
        self.is_command = call.kind in (SHELL, POWERSHELL)
        self._before: dict[str, FileVersion] = {}
        self.after: dict[str, FileVersion] = {}
        # Where git stood before a command, by checkout.
        self._positions: dict[str, GitPosition] = {}
        # The files that are compared with HEAD, and so may have a person's edits as well as the call's.
        self._maybe_edited: set[str] = set()

    def writes(self, files: Container[str]) -> list[Write]:
        """Describe the call's writes to some files. Only a file that is renamed in the project keeps its past."""
        writes = []
        for write in self._describe(files):
            if write.moved_from:
                overwritten = FileVersion.on_disk(write.file)
                is_renamed = write.moved_from in self._touched.writes and self._library.places(write.moved_from)
                if overwritten.exists or not is_renamed:
                    write = write.replace(moved_from="", before=overwritten.text)
            writes.append(write)
        return writes

    def add_planned_versions(self, writes: list[Write]) -> None:
        """Add the versions before and after some writes that have not happened yet."""
        before, after = planned_versions(writes)
        self._before |= before
        self.after |= after

    def note_for_after(self, writes: list[Write]) -> dict[str, Any]:
        """Return what the event after the call needs to know of the files that the call names."""
        versions, unforeseen = {}, []
        for write in writes:
            # What git or a formatter writes is not the agent's, unless a script in the same command had a hand in it.
            is_excused = write.rearranges and not self._touched.has_unknown_writes
            if is_excused or self.matcher.seconds_left() <= 0:
                old = FileVersion()
            else:
                old = FileVersion.on_disk(write.moved_from or write.file)
            versions[write.file] = old.as_json(self.checked[write.file], self.matcher)
            if self.is_command and not (write.is_known or is_excused):
                unforeseen.append(write.file)
        positions = revisions.positions_around(unforeseen, self.matcher.seconds_left())
        # `git restore` takes a file from the index, which may have a text that no commit has.
        restored = [write.file for write in writes if write.rearranges]
        staged = revisions.in_revision(revisions.STAGED, restored, self.matcher.seconds_left())
        return {
            "versions": versions,
            "positions": {checkout: position.as_tuple() for checkout, position in positions.items()},
            "staged": {file: version.checksum for file, version in staged.items()},
        }

    def add_noted_versions(self, note: dict[str, Any], *, failed: bool) -> None:
        """Pair the versions that `note_for_after` gave before the call with what is on disk now."""
        self._positions |= {checkout: GitPosition(*fields) for checkout, fields in note["positions"].items()}
        unchanged = set()
        for file, stored in note["versions"].items():
            if file in self.checked and self.matcher.seconds_left() > 0:
                old, new = FileVersion.from_json(stored), FileVersion.on_disk(file)
                is_restored = new.exists and new.checksum == note.get("staged", {}).get(file)
                if is_restored or (self._touched.has_unknown_writes and new.differs_only_in_layout(old)):
                    old = new
                self._before[file], self.after[file] = old, new
                if new.text is None or new.is_same_as(old):
                    unchanged.add(file)
        if unchanged and not (self.is_command or failed):
            # The disk shows nothing where an editor keeps the text in its buffer, or the file is past the limit.
            self.add_planned_versions(self.writes(unchanged))

    def add_inferred_versions(self) -> None:
        """Work out the versions for a call that had no event before it, from its edits or else from HEAD."""
        call = self._call
        if call.edits:
            for file in self.checked:
                self._before[file], self.after[file] = _versions_around_edits(call, file)
            return
        self._maybe_edited = set(self.checked)
        self._before |= revisions.in_revision("HEAD", self.checked, self.matcher.seconds_left())
        for file in self.checked:
            self.after[file] = FileVersion.on_disk(file) if call.content is None else FileVersion.of_text(call.content)

    def take_snapshot(self, root: str) -> tuple[Any, ...] | None:
        """Return the fields of a snapshot of the project, for `compare_with`, or None if none can be taken."""
        with self._warning_on_failure():
            return changed_files.take(root, self._library, self.matcher).as_tuple()
        return None

    def compare_with(self, fields: list[Any], select: Callable[[Collection[str], float], list[str]]) -> list[str]:
        """Add the versions of the files that changed since a snapshot, and return those that were written.

        `select` gets the changed files and the snapshot's time, and returns the files that are this call's.
        """
        snapshot = changed_files.Snapshot(*fields)
        with self._warning_on_failure():
            change = changed_files.since(snapshot, self._library, self.matcher)
            if not change.is_complete:
                self._warn_of_unseen_writes(f"over {changed_files.MAX_FILES:,} files changed")
            self._positions |= {checkout: GitPosition(*position) for checkout, position in snapshot.positions.items()}
            files = select(change.after, snapshot.taken_at)
            self.checked |= checked_files(self._library, files)
            for file in files:
                # A file that was only put back or reformatted can fix a finding, but cannot bring one.
                self._before[file] = change.before[file] if file in change.written else change.after[file]
                self.after[file] = change.after[file]
            return [file for file in files if file in change.written]
        return []

    def modified_since(self, root: str, moment: float) -> list[str]:
        """Return the uncommitted files that were written after a moment of which there is no snapshot."""
        with self._warning_on_failure():
            return changed_files.modified_since(root, moment, self._library, self.matcher)
        return []

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (GitError, TimeoutError) as error:
            self._warn_of_unseen_writes(str(error))

    def _warn_of_unseen_writes(self, cause: str) -> None:
        message = f"what a command wrote may go unnoticed: {cause}"
        fix = "have git ignore generated folders, or turn this off with `scan: false`"
        self.matcher.problems.append(Problem(WARNING, "unseen", ".", 1, message, fix))

    def verdict(self, settled: set[str]) -> Verdict:
        """Judge the versions gathered so far. `settled` are the files that no later event will judge again.

        A file that was moved away is never among them, since another name does not fix a finding.
        """
        judged = {file: target for file, target in self.checked.items() if file in self.after}
        shipped = self._shipped(needing_shipped(judged, self.after), self._positions, self.matcher.seconds_left())
        places = [*judged, *map(any_file_in, self._library.project.roots)]
        is_met = met_by_any(
            self._library, lambda: self._changed_on_branch(places, self._positions, self.matcher.seconds_left())
        )
        verdict = judge(self._before, self.after, judged, shipped, self.matcher, is_met)
        findings = verdict.findings
        if findings and self._positions:
            findings = not_from_git(findings, self.after, self._positions, self.matcher, applies_diff(self._touched))
        # Where a person may have edited the file, only a line that the call spells out is surely the call's.
        findings = quoted(findings, self.after, self._call, self.matcher)
        unsure = self._maybe_edited
        findings = [each for each in findings if each.quote or each.ban.is_frozen or each.file not in unsure]
        states = {(file, ban): state for (file, ban), state in verdict.states.items() if file in settled}
        return Verdict(findings, list(self.checked), states, verdict.met)


def planned_versions(writes: Sequence[Write]) -> tuple[dict[str, FileVersion], dict[str, FileVersion]]:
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


def _versions_around_edits(call: Call, file: str) -> tuple[FileVersion, FileVersion]:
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
        if finding.ban.kind == FORBID and shown[finding.file, finding.ban.id] <= messages.MAX_LINES:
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


def applies_diff(touched: Touches) -> bool:
    """Return whether a call applies a diff. `git diff other | git apply` brings text and leaves the index as it was."""
    return any(words[0] == "patch" or (words[0] == "git" and "apply" in words) for words in touched.commands)


def not_from_git(
    findings: Sequence[Finding],
    after: Mapping[str, FileVersion],
    positions: Mapping[str, GitPosition],
    matcher: Matcher,
    has_applied_diff: bool,
) -> list[Finding]:
    """Return the findings that are not about text which git brought, as a merge or a stash does.

    `positions` say where each checkout stood before the command, so that its own commits excuse nothing.
    """
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(finding.file, []).append(finding)
    for checkout, paths in revisions.by_checkout(by_file).items():
        if earlier := positions.get(checkout):
            try:
                known = revisions.known_versions(checkout, list(paths.values()), earlier, matcher.seconds_left())
            except GitError:
                # A missed finding does less harm than a wrong one, and `check --diff` still has it.
                known = {path: [after[file]] for file, path in paths.items()}
            may_have_merged = has_applied_diff or revisions.has_git_written(checkout, earlier)
            for file, path in paths.items():
                if any(map(after[file].is_same_as, known[path])):
                    by_file[file] = []
                elif may_have_merged:
                    by_file[file] = _not_merged_in(by_file[file], after[file], known[path])
    return [finding for own in by_file.values() for finding in own]


def _not_merged_in(findings: list[Finding], version: FileVersion, known: list[FileVersion]) -> list[Finding]:
    """Leave out each line that some known version has just as often, and a file that a merge explains."""
    most_often = Counter[int]()
    for earlier in known:
        most_often |= Counter(earlier.line_checksums())
    brought = {line for line, times in Counter(version.line_checksums()).items() if times <= most_often[line]}
    has_conflict = "=======" in version.lines
    has_only_known_lines = version.exists and brought.issuperset(version.line_checksums())

    def is_merged_in(finding: Finding) -> bool:
        if finding.ban.kind == FORBID:
            return finding.checksum in brought
        return has_conflict or (finding.ban.kind != FROZEN and has_only_known_lines)

    return [finding for finding in findings if not is_merged_in(finding)]
