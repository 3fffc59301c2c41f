"""Runs the checks on a tool call, and finds what a script has written.

A call is judged before it runs, as far as its text is known. The rest is judged afterwards, against a note that the
first event leaves for the second. The note holds paths and checksums, and no text.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from functools import partial

from rulecue.checks.applying import checked_files
from rulecue.core.events import BEFORE, PATCH, Call
from rulecue.core.flags import CALL_NOTE, TURN, Flags
from rulecue.core.problems import WARNING, Problem
from rulecue.core.state import short_hash
from rulecue.hook.lookup import Lookup
from rulecue.hook.storage import Storage
from rulecue.rules.library import any_file_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rulecue.checks.calls import CallChecker

# How long the hook may take to start after a command has ended.
_HOOK_START_SECONDS = 1.0
# Working out what a patch or a command writes cannot be stopped at the deadline, so a longer one is not checked.
_MAX_CALL_CHARS = 8_000_000


def run_checks(lookup: Lookup, storage: Storage, flags: Flags) -> Lookup:
    """Add the checks' verdict and a script's changed files to a lookup. If that fails, the rules are still sent."""
    call = lookup.event.call
    if not call:
        return lookup
    if len(call.target) > _MAX_CALL_CHARS:
        message = f"a call of over {_MAX_CALL_CHARS:,} characters was not checked"
        problem = Problem(WARNING, "unseen", ".", 1, message, "`rulecue check --diff` checks what it wrote")
        return lookup.replace(problems=[*lookup.problems, problem])
    try:
        return _run_checks(lookup, call, storage, flags)
    except Exception as error:
        storage.report_failure(error)
        return lookup


def _run_checks(lookup: Lookup, call: Call, storage: Storage, flags: Flags) -> Lookup:
    event = lookup.event
    # Codex is asked only before a patch.
    has_one_event = lookup.host.sends_context_before and call.kind == PATCH
    # Some hosts give the two events of one call different ids.
    note_name = f"{CALL_NOTE}{event.agent} {short_hash(f'{call.kind} {call.target} {call.change}')}"
    note: dict[str, Any] = {}
    if event.kind != BEFORE:
        if has_one_event:
            return lookup
        note = json.loads(flags.get(note_name) or "{}")
        flags.drop(note_name)
    # The note has what a folder held, or a wildcard matched, which the command no longer shows after it has run.
    named = set(lookup.touched.writes).intersection(lookup.writes).union(note.get("versions", ()))
    checked = checked_files(lookup.library, sorted(named))
    if not (checked or lookup.script_root or note):
        return lookup

    from rulecue.checks.calls import CallChecker

    describe = partial(storage.writes, call, event.cwd, lookup.touched)
    seconds = storage.seconds_for_checks()
    checker = CallChecker(
        call, lookup.touched, lookup.library, checked, describe, storage.shipped, storage.changed_on_branch, seconds
    )
    if event.kind == BEFORE:
        lookup = _before_call(lookup, checker, note, has_one_event=has_one_event)
        if note and event.conversation:
            flags.put(note_name, json.dumps(note))
    else:
        lookup = _after_call(lookup, checker, note, storage)
    _add_to_turn(lookup, checker, note, storage)
    return lookup.replace(problems=[*lookup.problems, *checker.matcher.problems])


def _add_to_turn(lookup: Lookup, checker: CallChecker, note: dict[str, Any], storage: Storage) -> None:
    """Note the call for the end of its turn, if it writes a file that has checks, or runs a script that may."""
    host, event = lookup.host, lookup.event
    if not (storage.follows_turns and host.reports_stop and event.conversation):
        return
    library, flags = lookup.library, storage.flags(host.name, event.parent or event.conversation)
    files = [file for file in checker.checked if library.settings(file).send_back]
    if files or (lookup.script_root and (flags.has(TURN) or _may_be_sent_back_for_script(lookup))):
        from rulecue.hook import turns

        # A shell that stays open may have been started in an earlier turn.
        snapshot = note.get("snapshot") if note.get("prompt") == event.prompt else None
        turns.note_call(lookup, checker, files, snapshot, flags)


def _may_be_sent_back_for_script(lookup: Lookup) -> bool:
    """Return whether `send_back` is on and there are checks, at the root or in the folder where a script runs."""
    library = lookup.library
    files = [any_file_in(lookup.script_root), any_file_in(lookup.event.cwd)]
    return any(library.settings(file).send_back and library.has_checks(file) for file in files)


def _before_call(lookup: Lookup, checker: CallChecker, note: dict[str, Any], *, has_one_event: bool) -> Lookup:
    """Judge the text that the call spells out, and add to the note what the second event will need."""
    if checker.checked:
        writes = checker.writes(checker.checked)
        if lookup.holdable or lookup.event.room:
            checker.add_planned_versions([write for write in writes if not write.rearranges])
        moved_away = [write.moved_from for write in writes if write.moved_from]
        settled = {write.file for write in writes if write.is_known and lookup.host.sends_context_before}
        lookup = lookup.replace(verdict=checker.verdict(settled.difference(moved_away)))
        if not has_one_event:
            note |= checker.note_for_after([write for write in writes if write.file not in settled])
            note["moved away"] = moved_away
    if lookup.script_root:
        note["snapshot"] = checker.take_snapshot(lookup.script_root)
        note["prompt"] = lookup.event.prompt
    return lookup


def _after_call(lookup: Lookup, checker: CallChecker, note: dict[str, Any], storage: Storage) -> Lookup:
    """Judge what the call has left on disk, in the files that it names and in those that a script changed."""
    failed = lookup.event.failed
    if "versions" in note:
        checker.add_noted_versions(note, failed=failed)
    elif checker.checked and not (failed or lookup.touched.rearranges):
        checker.add_inferred_versions()
    written = _scan(lookup, checker, note, storage)
    if checker.checked:
        settled = set() if failed and not checker.is_command else set(checker.after)
        lookup = lookup.replace(verdict=checker.verdict(settled.difference(note.get("moved away", ()))))
    return lookup.with_changed_files(written) if written else lookup


def _scan(lookup: Lookup, checker: CallChecker, note: dict[str, Any], storage: Storage) -> list[str]:
    """Return the files that a script has written, and have the checker judge them too."""

    def written_by_script(files: Collection[str], start: float) -> list[str]:
        """Leave out the files that this call names, and those that another call wrote while the script ran."""
        explained = {*lookup.writes, *checker.checked, *storage.written_since(start, files)}
        return [file for file in files if file not in explained and lookup.is_scanned(file)]

    if note.get("snapshot"):
        written = checker.compare_with(note["snapshot"], written_by_script)
        # A longer script of another agent would find these files changed too.
        storage.note_writes(lookup.event, written)
        return written
    if lookup.script_root and "snapshot" not in note and lookup.event.seconds_run is not None:
        # Without a first event, the script gets its rules and no findings.
        start = storage.now() - lookup.event.seconds_run - _HOOK_START_SECONDS
        return written_by_script(checker.modified_since(lookup.script_root, start), start)
    return []
