"""One event's way through rulecue. The hook, `preview` and the tests all take it.

Most events have nothing to do with any rule, so each step is imported only once the one before it has found work.
"""

from __future__ import annotations

from rulecue.core.debug import step
from rulecue.core.events import BEFORE, BOUNDARY, RESET, START, Answer
from rulecue.core.flags import MARKS_PROMPTS, MARKS_REPLIES, pending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.core.events import Event
    from rulecue.core.flags import Flags
    from rulecue.hook.lookup import Lookup
    from rulecue.hook.storage import Storage
    from rulecue.hook.transaction import Transaction
    from rulecue.hosts.host import Host
    from rulecue.touches import Touches


def handle(host: Host, event: Event, storage: Storage, send: Callable[[Answer], None]) -> None:
    """Answer one event. `send` is called at most once, and raises if the host cannot have got the answer."""
    flags = storage.flags(host.name, event.conversation)
    if event.kind in (START, RESET):
        from rulecue.hook import lifecycle

        return lifecycle.handle(host, event, storage, flags, send)
    rewound_to = _note_prompt(event, flags)
    is_awaited = step("awaited boundary", _note_boundary(event, flags)) or rewound_to is not None
    if not (event.call or is_awaited):
        return None

    from rulecue.hook import lookup, notices, removed_rules
    from rulecue.touches import Touches, find

    touches = step("touches", find(event.call, event.cwd) if event.call else Touches())
    _note_writes(event, touches, flags)
    if not (is_awaited or touches.writes or touches.commands or touches.unexplained or (touches.reads and event.room)):
        return None
    found = step("lookup", lookup.look_up(host, event, touches, storage.library(event)))
    if found.is_on:
        storage.note_writes(touches.writes)
    if touches.unexplained or found.has_checks:
        from rulecue.hook import inspection

        found = step("checks", inspection.inspect(found, storage, flags))

    tell = notices.with_problems(send, found, flags)
    if lookup.waits_for_the_index(found, flags):
        from rulecue.delivery.messages import STILL_INDEXING

        return tell(Answer(denial=STILL_INDEXING))
    if found.has_work or is_awaited or (found.is_on and event.room and removed_rules.may_have_any(flags, event.agent)):
        return _deliver(found, storage, flags, tell, rewound_to)
    return tell(Answer())


def _deliver(
    found: Lookup, storage: Storage, flags: Flags, tell: Callable[[Answer], None], rewound_to: int | None
) -> None:
    """Take the steps that need the agent's history, answer, and record what was sent."""
    from rulecue.hook import steps
    from rulecue.hook.transaction import Transaction

    event = found.event
    if not event.conversation:
        return tell(steps.pointer(found.without_ignored_files()))
    transaction = Transaction(found.host, event, storage, flags)
    try:
        transaction.begin(found.library.project.roots[0])
        transaction.record(step("catch up", steps.catch_up(transaction.history, event, rewound_to)))
        found = step("waiting files", steps.add_waiting_files(transaction.history, found))
        transaction.record(step("end of reply", steps.end_reply(transaction.history, event)))
        _decide(transaction, found, flags)
        # Only a script gets a trial's denial. The plugin asks again when the model can be told.
        is_withdrawn = event.is_trial and bool(transaction.outcome.answer.denial)
        answer = transaction.withdraw() if is_withdrawn else transaction.prepare()
    except Exception as error:
        transaction.abandon(error)
        return tell(steps.pointer(found.without_ignored_files()))
    if is_withdrawn:
        return tell(Answer(denial=answer.denial))
    return transaction.confirm_after(lambda: tell(answer))


def _decide(transaction: Transaction, found: Lookup, flags: Flags) -> None:
    """Decide the event. Most have nothing to send, so git is asked what it ignores only once there is something."""
    undo = transaction.savepoint()
    _decide_for(transaction, found, flags)
    if transaction.outcome.entries and (governed := found.without_ignored_files()) is not found:
        undo()
        _decide_for(transaction, governed, flags)


def _decide_for(transaction: Transaction, found: Lookup, flags: Flags) -> None:
    from rulecue.delivery.decide import decide
    from rulecue.delivery.whole import whole_rules
    from rulecue.hook import already_loaded, removed_rules, steps

    history, event = transaction.history, found.event
    request = step("request", steps.request(found, flags, transaction.now))
    if step("duplicate", steps.is_duplicate(history, event, request)):
        return
    for receipt in already_loaded.receipts(history, found, request):
        transaction.record(step("already loaded", receipt))
    whole = whole_rules(request, already_loaded.sizes_to_send(history, found, request))
    request = request.replace(whole=whole, removed=removed_rules.find(history, found))
    if len(whole) < len(request.matches):
        from rulecue.hook import choosing

        request = step("choice", choosing.choose_sections(transaction, found, request))
    request = steps.with_texts(history, found, request)
    transaction.record(step("decision", decide(history, request)))
    transaction.record(step("wrap up", steps.wrap_up(history, event, request, transaction.outcome, flags)))


def _note_prompt(event: Event, flags: Flags) -> int | None:
    """At the person's prompt, return the earliest turn that they have rewound, if they have."""
    if not (event.prompted and event.conversation):
        return None
    from rulecue.hook import rewinds

    flags.drop_call_notes()
    return rewinds.at_prompt(flags)


def _note_writes(event: Event, touches: Touches, flags: Flags) -> None:
    """Keep track of the files that the agent changes, from which a rewind can be told."""
    may_write_anything = touches.unexplained or touches.rearranges
    if event.conversation and (touches.writes or may_write_anything):
        from rulecue.hook import rewinds

        if event.kind == BEFORE:
            rewinds.before_write(flags, list(touches.writes))
        else:
            rewinds.after_call(flags, None if may_write_anything else touches.writes)


def _note_boundary(event: Event, flags: Flags) -> bool:
    """Record that the host reports boundaries, and return whether this is one that has to open the ledger."""
    if event.kind != BOUNDARY or not event.conversation:
        return False
    flag = MARKS_PROMPTS if event.prompted else MARKS_REPLIES
    if not flags.has(flag):
        flags.start(flag)
    return bool(event.dropped) or flags.has(pending(event.agent))
