"""One event's turn with the ledger: begin, record, prepare, answer, confirm."""

from __future__ import annotations

from rulecue.core.events import BOUNDARY
from rulecue.core.flags import MISSED_REPLY, pending
from rulecue.delivery.request import Decision
from rulecue.hook import removed_rules
from rulecue.hook.ledger import Unusable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.core.events import Answer, Event
    from rulecue.core.flags import Flags
    from rulecue.delivery.history import History
    from rulecue.hook.ledger import Ledger
    from rulecue.hook.storage import Storage
    from rulecue.hosts.host import Host


class Transaction:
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
        self._ledger.history.apply(decision.changes)
        answer = decision.answer if decision.answer.context or decision.answer.denial else self.outcome.answer
        entries = [*self.outcome.entries, *decision.entries]
        self.outcome = Decision(entries=entries, answer=answer, gave_up=self.outcome.gave_up or decision.gave_up)

    def prepare(self) -> Answer:
        """The answer, once it is sure that it can be recorded."""
        if self.outcome.gave_up:
            self._flags.mark(MISSED_REPLY)
        # Set before the answer, since the boundary may follow it at once.
        if self._ledger.history.awaits_boundary() and not self._flags.has(pending(self._event.agent)):
            self._flags.mark(pending(self._event.agent))
        self._ledger.prepare(self.outcome.entries, self.now)
        if self._ledger.healed:
            notice = f"rulecue: {self._ledger.healed} was damaged and has been started afresh, so rules may repeat."
            return self.outcome.answer.replace(notice=notice, is_warning=True)
        return self.outcome.answer

    def withdraw(self) -> Answer:
        """The answer, with nothing recorded."""
        self._ledger.close()
        return self.outcome.answer

    def confirm_after(self, answering: Callable[[], None]) -> None:
        """If answering fails, what was prepared stays owed."""
        try:
            answering()
            self._ledger.confirm()
            removed_rules.note(self.history, self._flags, self._event.agent)
            if self._event.kind == BOUNDARY and not self._ledger.history.awaits_boundary():
                self._flags.drop(pending(self._event.agent))
        finally:
            self._ledger.close()
        if self._ledger.is_new:
            self._flags.start("has a ledger")

    def abandon(self, error: Exception) -> None:
        self._storage.report_failure(error.__cause__ or error)
        if self._is_open:
            self._ledger.close()
        if not isinstance(error, Unusable):
            # A history that makes us fail would do so at every event.
            self._storage.discard_ledger(self._flags)
