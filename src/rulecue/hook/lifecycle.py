"""The two events that touch no file: the start of a conversation, and a reset."""

from __future__ import annotations

from rulecue.core import state
from rulecue.core.events import START, Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.core.events import Event
    from rulecue.core.flags import Flags
    from rulecue.hook.ledger import Ledger
    from rulecue.hook.storage import Storage
    from rulecue.hosts.host import Host


def handle(host: Host, event: Event, storage: Storage, flags: Flags, send: Callable[[Answer], None]) -> None:
    if event.kind == START and (cause := state.why_unwritable()):
        notice = f"rulecue: {state.folder()} cannot be written ({cause}), so rules are named and not sent."
        send(Answer(notice=notice, is_warning=True))
    if (event.kind != START or event.resumed) and event.conversation and storage.has_ledger(flags):
        _reset(host, event, storage, flags)


def _reset(host: Host, event: Event, storage: Storage, flags: Flags) -> None:
    from rulecue.hook.ledger import FromLaterRelease, Unusable

    try:
        ledger = storage.open_ledger(flags, host.name, event, event.cwd)
        try:
            _forget(ledger, event, storage.now())
        finally:
            ledger.close()
    except Unusable as error:
        if event.kind != START and not isinstance(error.__cause__, FromLaterRelease):
            # A reset that went unrecorded would lose every rule.
            storage.discard_ledger(flags)


def _forget(ledger: Ledger, event: Event, now: float) -> None:
    from rulecue.delivery import changes

    history = ledger.history
    entries: list[dict[str, object]] = []
    if event.kind == START:
        history.apply([changes.Resumed()])
    elif event.dropped:
        if lost := history.rules_carried_by(event.dropped):
            entries.append({"kind": "dropped", "count": len(lost)})
        history.apply([changes.Dropped(event.dropped)])
    else:
        if history.context.receipts:
            entries.append({"kind": "reset"})
        history.apply([changes.Reset()])
        if not event.agent:
            ledger.reset_others()
    ledger.prepare(entries, now)
    ledger.confirm()
