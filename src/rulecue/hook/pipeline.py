"""One event's way through rulecue. The hook, `preview` and the tests all take it.

Most events have nothing to do with any rule, so each step is imported only once the one before it has found work.
"""

from __future__ import annotations

from rulecue.core.events import BOUNDARY, RESET, START, Answer
from rulecue.system.debug import step
from rulecue.system.flags import MARKS_PROMPTS, MARKS_REPLIES, pending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.core.events import Event
    from rulecue.hook.lookup import Lookup
    from rulecue.hook.storage import Storage
    from rulecue.hosts.host import Host
    from rulecue.system.flags import Flags


def handle(host: Host, event: Event, storage: Storage, send: Callable[[Answer], None]) -> None:
    """Calls `send` at most once. `send` raises if the host cannot have got the answer."""
    flags = storage.flags(host.name, event.conversation)
    if event.kind in (START, RESET):
        from rulecue.hook import lifecycle

        return lifecycle.handle(host, event, storage, flags, send)
    if event.prompted:
        flags.drop_call_notes()
    is_awaited = step("awaited boundary", _note_boundary(event, flags))
    if not (event.call or is_awaited):
        return None

    from rulecue.hook import lookup

    touches = step("touches", lookup.find_touches(event))
    if not (is_awaited or lookup.may_concern_rules(event, touches, flags)):
        return None
    found = step("lookup", lookup.look_up(host, event, touches, storage.library(event), flags))
    if found.is_on:
        storage.note_writes(touches.writes)
    if touches.unexplained or found.has_checks:
        from rulecue.hook import inspection

        found = step("checks", inspection.inspect(found, storage, flags))
    tell = lookup.adding_problems(send, found, flags)
    if lookup.waits_for_the_index(found, flags):
        from rulecue.delivery.wording import STILL_INDEXING

        return tell(Answer(denial=STILL_INDEXING))
    if not (found.has_work or is_awaited):
        return tell(Answer())
    return _deliver(found, storage, flags, tell)


def _deliver(found: Lookup, storage: Storage, flags: Flags, tell: Callable[[Answer], None]) -> None:
    """The steps that need the agent's history."""
    from rulecue.delivery.decide import decide
    from rulecue.hook import given, turn
    from rulecue.hook.transaction import Transaction

    host, event = found.host, found.event
    if not event.conversation:
        return tell(turn.pointer(found))
    transaction = Transaction(host, event, storage, flags)
    try:
        history = transaction.begin(found.library.project.roots[0])
        transaction.record(step("catch up", turn.catch_up(history, event)))
        found = step("waiting files", turn.add_waiting_files(history, found))
        transaction.record(step("end of reply", turn.end_reply(history, event)))
        request = step("request", turn.request(found, transaction.now))
        if not step("duplicate", turn.is_duplicate(history, event, request)):
            transaction.record(step("given", given.take(history, found, request)))
            transaction.record(step("decision", decide(history, request)))
            transaction.record(step("wrap up", turn.wrap_up(history, event, request, transaction.outcome, flags)))
        # Only a script gets a trial's denial. The plugin asks again when the model can be told.
        is_withdrawn = event.is_trial and bool(transaction.outcome.answer.denial)
        answer = transaction.withdraw() if is_withdrawn else transaction.prepare()
    except Exception as error:
        transaction.abandon(error)
        return tell(turn.pointer(found))
    if is_withdrawn:
        return tell(Answer(denial=answer.denial))
    return transaction.confirm_after(lambda: tell(answer))


def _note_boundary(event: Event, flags: Flags) -> bool:
    """Whether this is a boundary with work to do. Most have none, and need not open the ledger."""
    if event.kind != BOUNDARY or not event.conversation:
        return False
    flag = MARKS_PROMPTS if event.prompted else MARKS_REPLIES
    if not flags.has(flag):
        flags.start(flag)
    return bool(event.dropped) or flags.has(pending(event.agent))
