"""What may be owed to an agent for the files at hand. This goes by receipts; `drafting` looks at the text."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.delivery.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence, Set

    from rulecue.core.settings import Settings
    from rulecue.delivery.history import History
    from rulecue.delivery.receipt import Receipt
    from rulecue.delivery.request import Request
    from rulecue.rules.matches import Hit, Match
    from rulecue.rules.model import Rule

# Less than this share of a page is not worth another.
_LEAST_PAGE = 0.25


class Debt(Record):
    """One rule, and what the agent has of it."""

    # Its `rule` is the copy to send from.
    match: Match
    # The touches that it is sent for.
    hits: Sequence[Hit]
    settings: Settings
    # The receipt for the rule's present text, and where the history keeps it. The debts of one rule share the key.
    receipt: Receipt | None
    key: str
    # Whether the rule is only to be named: it is too large to send, or the agent cannot write.
    is_only_named: bool = False
    # Whether it comes again in place of a ticket. Like a ticket, it then holds nothing.
    is_reminder: bool = False
    # For the lines that were added to another copy: the fingerprints that this copy had before.
    baseline: Set[str] | None = None

    @property
    def rule(self) -> Rule:
        return self.match.rule

    def pages_left(self) -> float:
        if not self.receipt:
            return self.settings.max_pages
        if self.receipt.whole or self.receipt.body_hash != self.rule.body_hash:
            return 0
        # A rule that was cut only for what came with it is always finished: all of it is still one event's worth.
        if self.rule.size <= min(self.settings.rule_budget(), self.settings.event_budget()):
            return 1
        left = self.settings.max_pages - self.receipt.pages
        return left if left >= _LEAST_PAGE else 0


class Account:
    """All the rules of one event."""

    def __init__(self, history: History, request: Request) -> None:
        self._history = history
        self._request = request
        self._sources: list[Source] | None = None
        # One for each match that has any text, in order.
        self.standing = [self._debt(match) for match in request.matches if match.rule.size or match.rule.oversized]

    def _debt(self, match: Match) -> Debt:
        request = self._request
        found = None if match.is_in_context else self._history.find_receipt(match.copies)
        key, rule = found or (match.rule.file, match.rule)
        receipt = self._history.receipt(key, rule)
        is_only_named = rule.oversized or not request.can_write
        is_reminder = self.needs_reminder(match, receipt) and (is_only_named or not request.tickets)
        if is_reminder:
            receipt = None
        settings = request.settings_of(match.best.file)
        key = key if receipt else rule.file
        sent = match if rule is match.rule else match.replace(rule=rule)
        return Debt(sent, match.hits, settings, receipt, key, is_only_named, is_reminder)

    def needs_reminder(self, match: Match, receipt: Receipt | None) -> bool:
        return receipt is not None and not match.is_in_context and self._is_stale(receipt)

    def _is_stale(self, receipt: Receipt) -> bool:
        # After the clock has jumped back, the true age is unknown, and a ticket is the cheap side to err on.
        return 0 < self._request.settings.refresh_window_seconds <= abs(self._request.now - receipt.at)

    def open_debts(self) -> list[Debt]:
        """Those for which there may be something to send."""
        debts = []
        for debt in self.standing:
            if not debt.receipt:
                debts.append(debt)
            elif not debt.is_only_named:
                if debt.pages_left() or self._has_lost_passages(debt.receipt):
                    debts.append(debt)
                debts += _additions(debt, debt.receipt)
        return debts

    def _has_lost_passages(self, receipt: Receipt) -> bool:
        if not receipt.borrowed:
            return False
        return bool(set(receipt.borrowed.split()).difference(*(source.fingerprints for source in self._of_rules())))

    def sources(self) -> list[Source]:
        return [*self._request.host_sources(), *self._of_rules()]

    def _of_rules(self) -> list[Source]:
        if not self._history.context.receipts:
            return []
        if self._sources is None:
            standing = {debt.key: debt for debt in self.standing}
            governed: dict[str, set[str]] = {}
            for debt in self.standing:
                for file in {debt.key, *(hit.rule.file for hit in debt.hits)}:
                    governed.setdefault(file, set()).update(debt.match.files())
            self._sources = []
            for key, receipt in self._history.context.receipts.items():
                # The text of a rule that is about to come again, changed, is no longer the project's word.
                is_outdated = key in standing and not standing[key].receipt
                may_be_gone = not self._request.tickets and self._is_stale(receipt)
                if not is_outdated and not may_be_gone:
                    self._sources.append(self._source(key, receipt, standing.get(key), governed.get(key, set())))
        return self._sources

    def _source(self, key: str, receipt: Receipt, debt: Debt | None, files: set[str]) -> Source:
        sent = set(receipt.fingerprints.split())
        if debt and not receipt.whole and (body := self._request.load(debt.rule)):
            return Source(key, receipt.path, sent, files, whole_text=body.fingerprints)
        # The first release kept neither paths nor fingerprints.
        if debt and not receipt.path and not sent and (body := self._request.load(debt.rule)):
            return Source(key, debt.rule.path, set(body.fingerprints), files)
        return Source(key, receipt.path, sent, files)


def _additions(debt: Debt, receipt: Receipt) -> list[Debt]:
    """A debt for each other copy that has changed since the agent got the rule."""
    additions: list[Debt] = []
    if receipt.other_copies is None:
        return additions
    for copy in debt.match.copies:
        content_id, _, fingerprints = receipt.other_copies.get(copy.path, "").partition(" ")
        if copy.content_id not in (content_id, debt.rule.content_id):
            additions.append(debt.replace(match=debt.match.replace(rule=copy), baseline=set(fingerprints.split())))
    return additions
