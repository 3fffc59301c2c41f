"""Records in the ledger what an event did: a delivery, a hold, or a reset of the agent's context."""

from collections.abc import Callable

from rulecue.core.events import BOUNDARY, START, Answer, Event
from rulecue.core.flags import MISSED_REPLY, Flags, boundary_flag, rules_flag
from rulecue.delivery import changes
from rulecue.delivery.history import History
from rulecue.delivery.request import Decision
from rulecue.hook.ledger import FromLaterRelease, Ledger, Unusable
from rulecue.hook.storage import Storage
from rulecue.hosts.host import Host


class Transaction:
    """Takes one event through the ledger: `begin`, `record` for each step, `prepare`, and `confirm_after`."""

    _ledger: Ledger

    def __init__(self, host: Host, event: Event, storage: Storage, flags: Flags) -> None:
        self._host = host
        self._event = event
        self._storage = storage
        self._flags = flags
        self._is_open = False
        self.now = storage.now()
        # The log entries and the answer of the steps so far.
        self.outcome = Decision()

    def begin(self, root: str) -> None:
        """Open and lock the ledger of the project at `root`. Raise Unusable if that fails."""
        self._ledger = self._storage.open_ledger(self._flags, self._host.name, self._event, root)
        self._is_open = True

    @property
    def history(self) -> History:
        return self._ledger.history

    def savepoint(self) -> Callable[[], None]:
        """Return a function that takes back all that is recorded from now on."""
        history, outcome = self.history.copy(), self.outcome

        def undo() -> None:
            self._ledger.history, self.outcome = history, outcome

        return undo

    def record(self, decision: Decision) -> None:
        """Apply a step's changes to the history, and add its log entries and its answer to the outcome."""
        self._ledger.history.apply(decision.changes)
        answer = decision.answer if decision.answer.context or decision.answer.denial else self.outcome.answer
        entries = [*self.outcome.entries, *decision.entries]
        self.outcome = Decision(entries=entries, answer=answer, gave_up=self.outcome.gave_up or decision.gave_up)

    def prepare(self) -> Answer:
        """Store the outcome as a draft, and return the answer. Raise Unusable if it cannot be stored."""
        if self.outcome.gave_up:
            self._flags.mark(MISSED_REPLY)
        # Set before the answer, since the boundary may follow it at once.
        if self._ledger.history.awaits_boundary() and not self._flags.has(boundary_flag(self._event.agent)):
            self._flags.mark(boundary_flag(self._event.agent))
        self._ledger.prepare(self.outcome.entries, self.now)
        if path := self._ledger.recreated_path:
            notice = f"rulecue: {path} was damaged and has been started afresh, so rules may repeat."
            return self.outcome.answer.replace(notice=notice, is_warning=True)
        return self.outcome.answer

    def close(self) -> None:
        """Close the ledger without storing anything."""
        self._ledger.close()

    def confirm_after(self, answering: Callable[[], None]) -> None:
        """Call `answering`, and then confirm the draft. If the call raises, the rules stay pending."""
        try:
            answering()
            self._ledger.confirm()
            self._list_rules_in_flag()
            if self._event.kind == BOUNDARY and not self._ledger.history.awaits_boundary():
                self._flags.drop(boundary_flag(self._event.agent))
        finally:
            self._ledger.close()
        if self._ledger.is_new:
            self._flags.mark_and_prune("has a ledger")

    def _list_rules_in_flag(self) -> None:
        """Copy the names of the agent's rules to a flag, so that any event can notice a removal without the ledger."""
        flag, files = rules_flag(self._event.agent), "\0".join(self.history.context.receipts)
        if files != self._flags.get(flag):
            self._flags.put(flag, files)

    def abandon(self, error: Exception) -> None:
        """Log an error and close the ledger. Delete the ledger if its contents may have caused the error."""
        self._storage.report_failure(error.__cause__ or error)
        if self._is_open:
            self._ledger.close()
        if not isinstance(error, Unusable):
            # If the stored history caused the error, it would do so again at every event.
            self._storage.discard_ledger(self._flags)


def record_reset(host: Host, event: Event, storage: Storage, flags: Flags) -> None:
    """Record that an agent's context was cleared or shortened, or that its conversation was resumed."""
    try:
        ledger = storage.open_ledger(flags, host.name, event, event.cwd)
        try:
            _record_reset_in(ledger, event, storage.now())
        finally:
            ledger.close()
    except Unusable as error:
        if event.kind != START and not isinstance(error.__cause__, FromLaterRelease):
            # If the old history stayed, no rule would be sent to the emptied context.
            storage.discard_ledger(flags)


def _record_reset_in(ledger: Ledger, event: Event, now: float) -> None:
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
