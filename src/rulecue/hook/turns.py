"""Follows a turn's calls, and at its end sends the model back for what its change still breaks.

The calls append their notes to one flag, which a new prompt drops, so an interrupted turn leaves nothing behind. What
limits sending back is kept in flags too, and is stored before the answer: a crash may lose a send-back, and can never
repeat one.
"""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from rulecue.checks.calls import CallChecker, applies_diff
from rulecue.checks.matcher import Matcher
from rulecue.checks.turns import Turn, verdict_on
from rulecue.core.events import AFTER, BEFORE, Answer, Event
from rulecue.core.flags import JUST_SENT_BACK, PROMPT, TURN, Flags
from rulecue.delivery import changes, send_back
from rulecue.delivery.request import Decision
from rulecue.hook import rewinds
from rulecue.hook.lookup import Lookup
from rulecue.hook.storage import Storage
from rulecue.hook.transaction import Transaction
from rulecue.hosts.host import Host

# This flag lists the findings that the model was sent back for, in any turn of the conversation.
_SENT_BACK_FOR = "sent back for"


def note_call(lookup: Lookup, checker: CallChecker, files: list[str], snapshot: object, flags: Flags) -> None:
    """Add a call that writes these files to its turn. `snapshot` is the one from before its script, if it has one."""
    event = lookup.event
    roots = {lookup.library.places(file)[0].root for file in files}
    if lookup.script_root:
        roots.add(lookup.script_root)
    snapshots = {}
    for root in roots.difference(_turn_so_far(flags).snapshots):
        if snapshot and root == lookup.script_root:
            snapshots[root] = snapshot
        elif event.kind == BEFORE:
            snapshots[root] = checker.take_snapshot(root)
    note: dict[str, object] = {"snapshots": snapshots}
    # Codex has no event after a patch, nor after a shell that stays open.
    if (event.kind == AFTER or lookup.host.sends_context_before) and (checker.is_command or not event.failed):
        findings = lookup.verdict.findings if lookup.verdict else ()
        note |= {
            "files": [file for file in files if file in lookup.changed or not lookup.touched.rearranges],
            "is_command": checker.is_command,
            "found": sorted({(finding.file, finding.ban.id) for finding in findings}),
            "is_script": bool(lookup.script_root),
            "applies_diff": applies_diff(lookup.touched),
        }
    flags.append(TURN, json.dumps(note) + "\n")


def _turn_so_far(flags: Flags) -> Turn:
    notes = []
    for line in flags.get(TURN).splitlines():
        # A hook may have been ended in the middle of a line.
        with suppress(ValueError):
            notes.append(json.loads(line))
    return Turn(
        # Parallel calls may each have taken one, and the first is the one to go by.
        snapshots={root: fields for note in reversed(notes) for root, fields in note.get("snapshots", {}).items()},
        files={file for note in notes for file in note.get("files", ())},
        files_of_commands={file for note in notes if note.get("is_command") for file in note["files"]},
        found={(file, ban) for note in notes for file, ban in note.get("found", ())},
        has_run_script=any(note.get("is_script") for note in notes),
        has_applied_diff=any(note.get("applies_diff") for note in notes),
    )


def end(host: Host, event: Event, storage: Storage, flags: Flags, send: Callable[[Answer], None]) -> None:
    """Judge the turn. Send the model back, or else close the turn and tell the user what still stands."""
    if _is_duplicate(event, flags):
        return
    library = storage.library(event)
    matcher = Matcher(seconds_in_all=storage.seconds_for_checks())
    verdict = verdict_on(_turn_so_far(flags), library, matcher, partial(storage.written_since, apart_from=event))
    if not verdict.files:
        flags.drop(TURN)
        return

    transaction = Transaction(host, event, storage, flags)
    try:
        transaction.begin(library.project.roots[0])
        # Another registration's hook may have had the lock first.
        if _is_duplicate(event, flags):
            transaction.close()
            return
        transaction.record(Decision([changes.ReplyEnded()]))
        transaction.record(send_back.outcomes(transaction.history, verdict))
        errors = send_back.new_errors(verdict.findings, set(flags.get(_SENT_BACK_FOR).split()))
        if errors and not event.was_sent_back and _use_up_send_back(flags, map(send_back.name_of, errors)):
            decision = send_back.decision_for(transaction.history, errors)
            transaction.record(decision)
            answer = decision.answer
            # The next stop has to look at these files even if they are put back, to record that as a fix.
            flags.append(TURN, json.dumps({"files": sorted({finding.file for finding in errors})}) + "\n")
        else:
            answer = send_back.still_standing(verdict.findings)
            flags.drop(TURN)
        transaction.prepare()
    except Exception as error:
        transaction.abandon(error)
        flags.drop(TURN)
        send(send_back.still_standing(verdict.findings))
        return
    transaction.confirm_after(lambda: send(answer))


def _is_duplicate(event: Event, flags: Flags) -> bool:
    """Return whether this stop was answered already: the turn is closed, or nothing has followed the send-back."""
    return not flags.has(TURN) or (flags.has(JUST_SENT_BACK) and not event.was_sent_back)


def _use_up_send_back(flags: Flags, names: Iterable[str]) -> bool:
    """Use up the prompt's one send-back for the named findings. Return False if it is gone or cannot be stored."""
    prompt = flags.get(PROMPT) or f"number {rewinds.turn(flags)}"
    if not (flags.mark(f"sent back at {prompt}") and flags.append(_SENT_BACK_FOR, " ".join(names) + "\n")):
        return False
    flags.mark(JUST_SENT_BACK)
    return True
