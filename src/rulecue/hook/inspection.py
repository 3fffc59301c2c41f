"""Runs the checks on a tool call, and finds what a script has written.

A call is judged before it runs, as far as its text is known. The rest is judged afterwards, against a note that the
first event leaves for the second. The note holds paths and checksums, and no text.
"""

from __future__ import annotations

import json

from rulecue.checks import calls
from rulecue.checks.applying import checked_files
from rulecue.checks.judge import judge
from rulecue.checks.matcher import Matcher
from rulecue.checks.versions import FileVersion
from rulecue.core.events import BEFORE, PATCH, POWERSHELL, SHELL
from rulecue.core.flags import CALL_NOTE
from rulecue.core.problems import WARNING, Problem
from rulecue.core.state import short_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Container, Iterable
    from typing import Any

    from rulecue.checks.changed_files import Snapshot
    from rulecue.checks.model import CheckedFile, Verdict
    from rulecue.checks.revisions import GitPosition
    from rulecue.core.events import Call
    from rulecue.core.flags import Flags
    from rulecue.hook.lookup import Lookup
    from rulecue.hook.storage import Storage
    from rulecue.touches.writes import Write

# How long the hook may take to start after a command has ended.
_HOOK_START_SECONDS = 1.0
# Working out what a patch or a command writes cannot be stopped at the deadline, so a longer one is not checked.
_MAX_CALL_CHARS = 8_000_000


def inspect(found: Lookup, storage: Storage, flags: Flags) -> Lookup:
    """Add the checks' verdict and a script's changed files to a lookup. A failure here does not cost the rules."""
    call = found.event.call
    if not call:
        return found
    if len(call.target) > _MAX_CALL_CHARS:
        message = f"a call of over {_MAX_CALL_CHARS:,} characters was not checked"
        problem = Problem(WARNING, "unseen", ".", 1, message, "`rulecue check --diff` checks what it wrote")
        return found.replace(problems=[*found.problems, problem])
    try:
        inspection = _Inspection(found, call, storage, flags)
        return inspection.before_call() if found.event.kind == BEFORE else inspection.after_call()
    except Exception as error:
        storage.report_failure(error)
        return found


class _Inspection:
    """Gathers the versions of one call's files, and has them judged together."""

    def __init__(self, found: Lookup, call: Call, storage: Storage, flags: Flags) -> None:
        self._found = found
        self._call = call
        self._storage = storage
        self._flags = flags
        self._matcher = Matcher(seconds_in_all=storage.seconds_for_checks())
        # Some hosts give the two events of one call different ids.
        self._note_name = f"{CALL_NOTE}{found.event.agent} {short_hash(f'{call.kind} {call.target} {call.change}')}"
        # Codex is asked only before a patch.
        self._has_one_event = found.host.speaks_before and call.kind == PATCH
        self._is_command = call.kind in (SHELL, POWERSHELL)
        self._checked: dict[str, CheckedFile] = {}
        self._before: dict[str, FileVersion] = {}
        self._after: dict[str, FileVersion] = {}
        # Where git stood before a command, by checkout.
        self._positions: dict[str, GitPosition] = {}

    def before_call(self) -> Lookup:
        found = self._found
        note: dict[str, Any] = {}
        verdict = None
        self._find_checks(self._named_files())
        if self._checked:
            writes = self._writes(self._checked)
            if found.may_hold or found.event.room:
                self._foresee([write for write in writes if not write.rearranges])
            moved_away = [write.moved_from for write in writes if write.moved_from]
            settled = {write.file for write in writes if write.is_known and found.host.speaks_before}
            verdict = self._verdict(settled.difference(moved_away))
            if not self._has_one_event:
                note = self._note_on([write for write in writes if write.file not in settled])
                note["moved away"] = moved_away
        if found.script_root:
            note["snapshot"] = self._take_snapshot()
        if note and found.event.conversation:
            self._flags.put(self._note_name, json.dumps(note))
        return found.replace(verdict=verdict, problems=[*found.problems, *self._matcher.problems])

    def after_call(self) -> Lookup:
        found = self._found
        if self._has_one_event:
            return found
        note = json.loads(self._flags.get(self._note_name) or "{}")
        self._flags.drop(self._note_name)
        # What a folder held, or a wildcard matched, can no longer be told from the command.
        self._find_checks([*self._named_files(), *note.get("versions", ())])
        is_unannounced = bool(self._checked) and "versions" not in note
        if not is_unannounced:
            self._recall(note)
        elif not (found.event.failed or found.touched.rearranges):
            self._reconstruct()
        named = set(self._checked)
        written = self._scan(note)

        verdict = None
        if self._checked:
            settled = set() if found.event.failed and not self._is_command else set(self._after)
            verdict = self._verdict(settled.difference(note.get("moved away", ())))
            if is_unannounced and not self._call.edits:
                # The file may have had a person's edits, so only a line that the call spells out is its own.
                own = [each for each in verdict.findings if each.quote or each.ban.is_frozen or each.file not in named]
                verdict = verdict.replace(findings=own)
        found = found.replace(verdict=verdict, problems=[*found.problems, *self._matcher.problems])
        return found.with_changed_files(written) if written else found

    def _named_files(self) -> list[str]:
        found = self._found
        return sorted(set(found.touched.writes).intersection(found.writes)) if found.has_checks else []

    def _find_checks(self, files: Iterable[str]) -> None:
        self._checked |= checked_files(self._found.library, dict.fromkeys(files))

    def _writes(self, files: Container[str]) -> list[Write]:
        """Describe the call's writes to some files. Only a file that is renamed in the project keeps its past."""
        found = self._found
        writes = []
        for write in self._storage.writes(self._call, found.event.cwd, found.touched, files):
            if write.moved_from:
                own = FileVersion.on_disk(write.file)
                is_renamed = write.moved_from in found.touched.writes and found.library.places(write.moved_from)
                if own.exists or not is_renamed:
                    write = write.replace(moved_from="", before=own.text)
            writes.append(write)
        return writes

    def _foresee(self, writes: list[Write]) -> None:
        before, after = calls.foreseen(writes)
        self._before |= before
        self._after |= after

    def _note_on(self, writes: list[Write]) -> dict[str, Any]:
        """Return what the second event needs to know of the files that the call names."""
        versions, unforeseen = {}, []
        for write in writes:
            # What git or a formatter writes is not the agent's, unless a script in the same command had a hand in it.
            is_excused = write.rearranges and not self._found.touched.unexplained
            if is_excused or self._matcher.seconds_left() <= 0:
                old = FileVersion()
            else:
                old = FileVersion.on_disk(write.moved_from or write.file)
            versions[write.file] = old.as_json(self._checked[write.file], self._matcher)
            if not (write.is_known or is_excused):
                unforeseen.append(write.file)
        positions = {}
        if self._is_command and unforeseen:
            from rulecue.checks import revisions

            positions = revisions.positions_around(unforeseen, self._matcher.seconds_left())
        return {"versions": versions, "positions": {folder: each.as_tuple() for folder, each in positions.items()}}

    def _recall(self, note: dict[str, Any]) -> None:
        """Pair the versions in the first event's note with what is on disk now."""
        self._recall_positions(note.get("positions", {}))
        unchanged = set()
        for file, stored in note.get("versions", {}).items():
            if file in self._checked and self._matcher.seconds_left() > 0:
                old, new = FileVersion.from_json(stored), FileVersion.on_disk(file)
                if self._found.touched.unexplained and new.differs_only_in_layout(old):
                    old = new
                self._before[file], self._after[file] = old, new
                if new.text is None or new.is_same_as(old):
                    unchanged.add(file)
        if unchanged and not (self._is_command or self._found.event.failed):
            # The disk shows nothing where an editor keeps the text in its buffer, or the file is past the limit.
            self._foresee(self._writes(unchanged))

    def _recall_positions(self, stored: dict[str, Any]) -> None:
        if stored:
            from rulecue.checks.revisions import GitPosition

            self._positions |= {checkout: GitPosition(*fields) for checkout, fields in stored.items()}

    def _reconstruct(self) -> None:
        """Work out the versions for a call that had no first event, from its edits or else from HEAD."""
        call = self._call
        if call.edits:
            for file in self._checked:
                self._before[file], self._after[file] = calls.in_hindsight(call, file)
            return

        from rulecue.checks import revisions

        self._before |= revisions.in_head(self._checked, self._matcher.seconds_left())
        for file in self._checked:
            self._after[file] = FileVersion.on_disk(file) if call.content is None else FileVersion.of_text(call.content)

    def _take_snapshot(self) -> tuple[Any, ...] | None:
        from rulecue.checks import changed_files
        from rulecue.core.git import GitError

        try:
            return changed_files.take(self._found.script_root, self._found.library, self._matcher).as_tuple()
        except (GitError, TimeoutError) as error:
            self._warn_of_unseen_writes(str(error))
            return None

    def _scan(self, note: dict[str, Any]) -> list[str]:
        """Return the files that a script has written, and add their versions to those that will be judged."""
        found, seconds_run = self._found, self._found.event.seconds_run
        if not (note.get("snapshot") or found.script_root):
            return []

        from rulecue.checks import changed_files
        from rulecue.core.git import GitError

        try:
            if note.get("snapshot"):
                return self._compare_with(changed_files.Snapshot(*note["snapshot"]))
            if "snapshot" not in note and seconds_run is not None:
                # Without a first event, the script gets its rules and no findings.
                start = self._storage.now() - seconds_run - _HOOK_START_SECONDS
                files = changed_files.modified_since(found.script_root, start, found.library, self._matcher)
                return self._the_scripts_own(files, start)
        except (GitError, TimeoutError) as error:
            self._warn_of_unseen_writes(str(error))
        return []

    def _compare_with(self, snapshot: Snapshot) -> list[str]:
        from rulecue.checks import changed_files

        change = changed_files.since(snapshot, self._found.library, self._matcher)
        if not change.is_complete:
            self._warn_of_unseen_writes(f"over {changed_files.MAX_FILES:,} files changed")
        self._recall_positions(snapshot.positions)
        files, written = self._the_scripts_own(change.after, snapshot.taken_at), set(change.written)
        self._find_checks(files)
        for file in files:
            # A file that was only put back or reformatted can fix a finding, but cannot bring one.
            self._before[file] = change.before[file] if file in written else change.after[file]
            self._after[file] = change.after[file]
        # A longer script of another agent would find these files changed too.
        self._storage.note_writes(written.intersection(files))
        return [file for file in files if file in written]

    def _the_scripts_own(self, files: Collection[str], start: float) -> list[str]:
        """Leave out the files that this call names, and those that another call wrote while the script ran."""
        found = self._found
        explained = {*found.writes, *self._checked, *self._storage.written_since(start, files)}
        return [file for file in files if file not in explained and found.is_scanned(file)]

    def _warn_of_unseen_writes(self, cause: str) -> None:
        message = f"what a command wrote may go unnoticed: {cause}"
        fix = "have git ignore generated folders, or turn this off with `scan: false`"
        self._matcher.problems.append(Problem(WARNING, "unseen", ".", 1, message, fix))

    def _verdict(self, settled: set[str]) -> Verdict:
        """Judge the versions gathered so far. `settled` are the files that no later event will judge again.

        A file that was moved away is never among them, since another name does not fix a finding.
        """
        judged = {file: target for file, target in self._checked.items() if file in self._after}
        frozen = [file for file, target in judged.items() if target.is_frozen]
        shipped = self._storage.shipped(frozen, self._positions, self._matcher.seconds_left()) if frozen else {}
        verdict = judge(self._before, self._after, judged, shipped, self._matcher)
        findings = verdict.findings
        if findings and self._positions:
            from rulecue.checks import blame

            findings = blame.not_from_git(findings, self._after, self._positions, self._matcher.seconds_left())
        return verdict.replace(
            findings=calls.quoted(findings, self._after, self._call, self._matcher),
            files=list(self._checked),
            states={(file, ban): state for (file, ban), state in verdict.states.items() if file in settled},
        )
