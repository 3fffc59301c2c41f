"""Takes one event through all the steps to its answer. The hook, `preview`, `replay` and the tests all use this.

Most events have nothing to do with any rule, so each step is imported only once the one before it has found work.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from rulecue.core import state
from rulecue.core.events import BEFORE, BOUNDARY, RESET, START, STOP, Answer, Event
from rulecue.core.flags import (
    JUST_SENT_BACK,
    MARKS_PROMPTS,
    MARKS_REPLIES,
    PROMPT,
    TURN,
    Flags,
    boundary_flag,
    rules_flag,
)
from rulecue.core.logs import step
from rulecue.hook.storage import Storage
from rulecue.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hook.lookup import Lookup
    from rulecue.hook.transaction import Transaction
    from rulecue.touches import Touches

_MOST_PROBLEMS_SHOWN, _MOST_PROBLEMS = 5, 200


def handle(host: Host, event: Event, storage: Storage, send: Callable[[Answer], None]) -> None:
    """Answer one event. `send` is called at most once, and raises if the host cannot have got the answer."""
    flags = storage.flags(host.name, event.conversation)
    if event.kind in (START, RESET):
        return _start_or_reset(host, event, storage, flags, send)
    _follow_turn(event, flags)
    if event.kind == STOP:
        return _end_turn(host, event, storage, flags, send)
    rewound_to = _note_prompt(event, flags)
    # An event without a call needs the ledger only after a rewind, or if something there waits for this boundary.
    is_awaited = step("awaited boundary", _note_boundary(event, flags)) or rewound_to is not None
    if not (event.call or is_awaited):
        return None

    from rulecue.hook.lookup import look_up, waits_for_the_index
    from rulecue.touches import Touches, find

    touched = step("touches", find(event.call, event.cwd) if event.call else Touches())
    _note_writes(event, touched, flags)
    may_change_something = touched.writes or touched.commands or touched.has_unknown_writes
    if not (is_awaited or may_change_something or (touched.reads and event.room)):
        return None
    lookup = step("lookup", look_up(host, event, touched, storage.library(event)))
    if lookup.is_on:
        storage.note_writes(event, touched.writes)
    if touched.has_unknown_writes or lookup.has_checks:
        from rulecue.hook import call_checks

        lookup = step("checks", call_checks.run_checks(lookup, storage, flags))

    send = _with_problems(send, lookup, flags)
    if waits_for_the_index(lookup, flags):
        from rulecue.delivery.messages import STILL_INDEXING

        return send(Answer(denial=STILL_INDEXING))
    if lookup.has_work or is_awaited or (lookup.is_on and event.room and _is_any_rule_removed(event, flags)):
        return _deliver(lookup, storage, flags, send, rewound_to)
    return send(Answer())


def _start_or_reset(host: Host, event: Event, storage: Storage, flags: Flags, send: Callable[[Answer], None]) -> None:
    """Handle the two events that touch no file: the start of a conversation, and a reset of its context."""
    if event.kind == START and (cause := state.why_unwritable()):
        notice = f"rulecue: {state.folder()} cannot be written ({cause}), so rules are named and not sent."
        send(Answer(notice=notice, is_warning=True))
    if (event.kind != START or event.resumed) and event.conversation and storage.has_ledger(flags):
        from rulecue.hook.transaction import record_reset

        record_reset(host, event, storage, flags)


def _follow_turn(event: Event, flags: Flags) -> None:
    """Forget the notes of the last turn if this event shows a new prompt. That turn may have been interrupted."""
    if event.agent or event.parent or not event.conversation:
        return
    is_new_prompt = bool(event.prompt) and event.prompt != flags.get(PROMPT)
    if is_new_prompt or event.prompted:
        flags.drop(TURN)
    if is_new_prompt:
        flags.put(PROMPT, event.prompt)
    if event.kind != STOP:
        flags.drop(JUST_SENT_BACK)


def _end_turn(host: Host, event: Event, storage: Storage, flags: Flags, send: Callable[[Answer], None]) -> None:
    """Handle the end of the main agent's turn, if any of its calls may have broken a check."""
    if event.conversation and not (event.agent or event.parent) and flags.has(TURN):
        from rulecue.hook import turns

        turns.end(host, event, storage, flags, send)


def _is_any_rule_removed(event: Event, flags: Flags) -> bool:
    """Return whether the file of a rule that the agent was given is gone. No lookup would find such a rule."""
    files = flags.get(rules_flag(event.agent)).split("\0")
    return not all(os.path.exists(file) for file in files if file)


def _deliver(
    lookup: Lookup, storage: Storage, flags: Flags, send: Callable[[Answer], None], rewound_to: int | None
) -> None:
    """Take the steps that need the agent's history, answer, and record what was sent."""
    from rulecue.hook import steps
    from rulecue.hook.transaction import Transaction

    event = lookup.event
    if not event.conversation:
        return send(steps.index_answer(lookup.without_ignored_files()))
    transaction = Transaction(lookup.host, event, storage, flags)
    try:
        transaction.begin(lookup.library.project.roots[0])
        transaction.record(step("catch up", steps.catch_up(transaction.history, event, rewound_to)))
        lookup = step("waiting files", steps.add_waiting_files(transaction.history, lookup))
        transaction.record(step("end of reply", steps.end_reply(transaction.history, event)))
        _decide_without_ignored_files(transaction, lookup, flags)
        # The model never sees a denial inside a script, so it is not recorded. The plugin asks again afterwards.
        is_withdrawn = event.is_trial and bool(transaction.outcome.answer.denial)
        answer = transaction.outcome.answer if is_withdrawn else transaction.prepare()
    except Exception as error:
        transaction.abandon(error)
        return send(steps.index_answer(lookup.without_ignored_files()))
    if is_withdrawn:
        transaction.close()
        return send(Answer(denial=answer.denial))
    return transaction.confirm_after(lambda: send(answer))


def _decide_without_ignored_files(transaction: Transaction, lookup: Lookup, flags: Flags) -> None:
    """Decide the event, and again if git ignores a touched file. git is asked only if there is something to send."""
    undo = transaction.savepoint()
    _decide(transaction, lookup, flags)
    if transaction.outcome.entries and (governed := lookup.without_ignored_files()) is not lookup:
        undo()
        _decide(transaction, governed, flags)


def _decide(transaction: Transaction, lookup: Lookup, flags: Flags) -> None:
    """Work out what the agent lacks of the rules in this lookup, and record the answer in the transaction."""
    from rulecue.delivery.decide import decide
    from rulecue.delivery.pending import whole_rules
    from rulecue.hook import already_loaded, steps

    history, event = transaction.history, lookup.event
    request = step("request", steps.request(lookup, flags, transaction.now))
    if step("duplicate", steps.is_duplicate(history, event, request)):
        return
    for receipt in already_loaded.receipts(history, lookup, request):
        transaction.record(step("already loaded", receipt))
    whole = whole_rules(request, already_loaded.sizes_to_send(history, lookup, request))
    request = request.replace(whole=whole, removed=steps.removed_rules(history, lookup))
    if len(whole) < len(request.matches):
        from rulecue.hook import section_choice

        request = step("choice", section_choice.choose_sections(transaction, lookup, request))
    request = steps.with_texts(history, lookup, request)
    transaction.record(step("decision", decide(history, request)))
    transaction.record(step("wrap up", steps.wrap_up(history, event, request, transaction.outcome, flags)))


def _note_prompt(event: Event, flags: Flags) -> int | None:
    """At the user's prompt, return the earliest turn that they have rewound, or None."""
    if not (event.prompted and event.conversation):
        return None
    from rulecue.hook import rewinds

    flags.drop_call_notes()
    return rewinds.at_prompt(flags)


def _note_writes(event: Event, touched: Touches, flags: Flags) -> None:
    """Keep track of the files that the agent changes, so that a rewind can be detected later."""
    may_write_anything = touched.has_unknown_writes or touched.rearranges
    if event.conversation and (touched.writes or may_write_anything):
        from rulecue.hook import rewinds

        if event.kind == BEFORE:
            rewinds.before_write(flags, list(touched.writes))
        else:
            rewinds.after_call(flags, None if may_write_anything else touched.writes)


def _note_boundary(event: Event, flags: Flags) -> bool:
    """Record that the host reports boundaries, and return whether this is one that has to open the ledger."""
    if event.kind != BOUNDARY or not event.conversation:
        return False
    flag = MARKS_PROMPTS if event.prompted else MARKS_REPLIES
    if not flags.has(flag):
        flags.mark_and_prune(flag)
    return bool(event.dropped) or flags.has(boundary_flag(event.agent))


def _with_problems(send: Callable[[Answer], None], lookup: Lookup, flags: Flags) -> Callable[[Answer], None]:
    """Return a `send` that also tells the user of problems in the rules, each once in a conversation."""
    if not (lookup.is_on and lookup.event.conversation and lookup.event.kind in lookup.host.shows_notices_at):
        return send

    def send_with_problems(answer: Answer) -> None:
        problems = [*lookup.problems, *lookup.library.problems()][:_MOST_PROBLEMS]
        new_problems = [text for text in dict.fromkeys(map(str, problems)) if flags.mark(f"told {text}")]
        lines = [f"rulecue: {text}" for text in new_problems[:_MOST_PROBLEMS_SHOWN]]
        if len(new_problems) > _MOST_PROBLEMS_SHOWN:
            lines.append(f"rulecue: and {len(new_problems) - _MOST_PROBLEMS_SHOWN} more; `rulecue check` lists them")
        if lines:
            answer = answer.replace(notice="\n".join([answer.notice, *lines]).strip(), is_warning=True)
        try:
            send(answer)
        except OSError:
            for text in new_problems:
                flags.drop(f"told {text}")
            raise

    return send_with_problems
