"""Runs a rule's checks on a call, and looks for what a script has written.

A call is judged before it runs where the answer can be of use then. What cannot be judged or told at that time is
judged afterwards, against a note that the first event leaves for the second. The note holds checksums, and no text.
"""

from __future__ import annotations

from rulecue.checks.matcher import Matcher
from rulecue.core import quick_json
from rulecue.core.events import BEFORE, PATCH, POWERSHELL, SHELL
from rulecue.core.problems import WARNING, Problem
from rulecue.system.state import short_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable
    from typing import Any

    from rulecue.checks.model import Checked, Finding
    from rulecue.checks.scripts import Start
    from rulecue.core.events import Call
    from rulecue.hook.lookup import Lookup
    from rulecue.hook.storage import Storage
    from rulecue.system.flags import Flags
    from rulecue.touches.writes import Write


def inspect(found: Lookup, storage: Storage, flags: Flags) -> Lookup:
    """Whatever goes wrong here, the call still gets its rules."""
    call = found.event.call
    if not call:
        return found
    try:
        inspection = _Inspection(found, call, storage, flags)
        return inspection.before() if found.event.kind == BEFORE else inspection.after()
    except Exception as error:
        storage.report_failure(error)
        return found


class _Inspection:
    def __init__(self, found: Lookup, call: Call, storage: Storage, flags: Flags) -> None:
        self._found = found
        self._call = call
        self._storage = storage
        self._flags = flags
        self._matcher = Matcher()
        # Some hosts give the two events of one call different ids.
        self._note_name = f"before {found.event.agent} {short_hash(f'{call.kind} {call.target} {call.change}')}"
        self._checked: dict[str, Checked] = {}
        self._findings: list[Finding] = []
        # The text of each file as the call leaves it. None stands for what is on disk.
        self._settled: dict[str, str | None] = {}
        # A finding is not fixed by giving its file another name.
        self._moved_away: list[str] = []

    def before(self) -> Lookup:
        found = self._found
        note: dict[str, Any] = {}
        self._find_checks(())
        if self._checked:
            writes = self._writes(self._checked)
            note["moved"] = self._moved_away = [write.moved_from for write in writes if write.moved_from]
            if found.may_hold or found.event.room:
                self._judge(writes)
            if found.host.speaks_before:
                self._settled = {write.file: write.after for write in writes if write.is_known}
            note["tallies"] = self._tallies([write for write in writes if write.file not in self._settled])
        if found.script_root:
            from rulecue.checks import scripts

            note["script"] = scripts.prepare(found.script_root, found.library, self._matcher).as_tuple()
        if note and found.event.conversation and not self._has_one_event():
            self._flags.put(self._note_name, quick_json.dumps(note))
        return self._result(found)

    def after(self) -> Lookup:
        found = self._found
        if self._has_one_event():
            return found
        note = quick_json.loads(self._flags.get(self._note_name) or "{}")
        self._flags.drop(self._note_name)
        self._moved_away = note.get("moved", [])
        # What a folder held, or a wildcard matched, can no longer be told from the command.
        self._find_checks(note.get("tallies", ()))
        if self._checked and "tallies" in note:
            self._compare(note["tallies"])
        elif self._checked and not found.event.failed and not found.touched.rearranges:
            from rulecue.checks import landed

            self._findings += landed.unannounced(list(self._checked.values()), self._call, self._matcher)
            self._settled = dict.fromkeys(self._checked)
        if start := self._start_of_script(note):
            found = self._look(start)
        return self._result(found)

    def _start_of_script(self, note: dict[str, Any]) -> Start | None:
        found = self._found
        if not found.touched.unexplained and "script" not in note:
            return None

        from rulecue.checks import scripts

        if "script" in note:
            return scripts.Start(*note["script"])
        if found.event.seconds_run is not None and found.script_root:
            return scripts.start_in_hindsight(found.script_root, found.event.seconds_run)
        return None

    def _find_checks(self, noted: Iterable[str]) -> None:
        found = self._found
        if found.has_checks or noted:
            from rulecue.checks.applying import checked_files

            files = set(found.touched.writes).intersection(found.writes).union(noted)
            self._checked = checked_files(found.library, sorted(files))

    def _has_one_event(self) -> bool:
        """Codex is asked only before a patch."""
        return self._found.host.speaks_before and self._call.kind == PATCH

    def _writes(self, files: Container[str]) -> list[Write]:
        writes = self._storage.writes(self._call, self._found.event.cwd, self._found.touched, files)
        return [self._by_its_own_past(write) if write.moved_from else write for write in writes]

    def _by_its_own_past(self, write: Write) -> Write:
        """Only a file that gets a new name in the project takes its old lines along. A copy's are all new."""
        from rulecue.checks import source

        found, origin, data = self._found, write.moved_from, source.read(write.file)
        if data is None and origin in found.touched.writes and found.library.places(origin):
            return write
        return write.replace(moved_from="", before=source.as_text(data or b""))

    def _judge(self, writes: list[Write]) -> None:
        from rulecue.checks.judge import judge

        pairs = [(write, self._checked[write.file]) for write in writes]
        self._findings += judge(pairs, self._matcher, self._storage.committed)

    def _tallies(self, writes: list[Write]) -> dict[str, Any]:
        """None for a file that git or a formatter has a hand in, since its new text is not the agent's."""
        packed: dict[str, Any] = {}
        for write in writes:
            packed[write.file] = None
            if not (write.rearranges or (self._found.touched.rearranges and not write.is_known)):
                from rulecue.checks import source, tallies

                data = source.read(write.moved_from or write.file)
                packed[write.file] = tallies.take(self._checked[write.file], data, self._matcher).as_tuple()
        return packed

    def _compare(self, packed: dict[str, Any]) -> None:
        from rulecue.checks import landed, source, tallies

        files = [file for file in packed if file in self._checked]
        earlier = {file: tallies.Tally(*packed[file]) for file in files if packed[file]}
        unseen = set()
        if self._call.kind not in (SHELL, POWERSHELL) and not self._found.event.failed:
            # The disk shows nothing where an editor keeps the text in its buffer, or the file is past the limit.
            unseen = {file for file, tally in earlier.items() if not tallies.shows_change(tally, source.read(file))}
        self._settled = {} if self._found.event.failed else dict.fromkeys(files)
        if unseen:
            writes = self._writes(unseen)
            self._judge(writes)
            self._settled.update({write.file: write.after for write in writes})
        pairs = [(self._checked[file], tally) for file, tally in earlier.items() if file not in unseen]
        self._findings += landed.against_tallies(pairs, self._matcher)

    def _look(self, start: Start) -> Lookup:
        from rulecue.checks import scripts

        found, library = self._found, self._found.library
        seen = scripts.aftermath(
            start, {*found.writes, *self._checked}, library, self._matcher, checks_out=found.touched.rearranges
        )
        if not seen.is_complete:
            message = "there was no time to look at every governed file after a command, so a write may go unnoticed"
            fix = "narrow the rules' patterns, or have git ignore generated folders"
            self._matcher.problems.append(Problem(WARNING, "unseen", ".", 1, message, fix))
        checked = {file: each for file, each in seen.checked.items() if found.is_scanned(file)}
        self._checked.update(checked)
        self._settled.update(dict.fromkeys(checked))
        findings = [finding for finding in seen.findings if finding.file in checked]
        self._findings += findings
        # A file that was removed counts only where a check minds.
        files = dict.fromkeys([*seen.changed, *(finding.file for finding in findings)])
        changed = [file for file in files if found.is_scanned(file)]
        return found.with_changed_files(changed) if changed else found

    def _result(self, found: Lookup) -> Lookup:
        found = found.replace(problems=[*found.problems, *self._matcher.problems])
        if not self._checked:
            return found

        from rulecue.checks.model import Verdict

        settled = [file for file in self._settled if file not in self._moved_away]
        verdict = Verdict(self._findings, list(self._checked), settled, self._is_mended)
        return found.replace(verdict=verdict)

    def _is_mended(self, file: str, ban_id: str, allowed: int) -> bool | None:
        from rulecue.checks import landed, source

        checked, text = self._checked[file], self._settled[file]
        if text is None:
            text = source.as_text(source.read(file) or b"")
        ban = next((ban for ban in checked.bans if ban.id == ban_id), None)
        return landed.is_mended(ban, checked, allowed, text, self._matcher) if ban else None
