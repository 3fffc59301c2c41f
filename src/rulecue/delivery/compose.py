"""Turns an event's pending rules into its text, within its budget."""

from __future__ import annotations

from collections.abc import Sequence

from rulecue.core.records import Record
from rulecue.core.text import utf16_length
from rulecue.delivery import messages
from rulecue.delivery.messages import GAP
from rulecue.delivery.pending import TICKET, USEFUL_CHARS, PendingRule, PendingRules, RuleBlock
from rulecue.delivery.request import Request
from rulecue.delivery.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.delivery.excerpt import Excerpt

# These are the characters that a block's tags take, roughly, and the fewest that an index can do with.
_TAG_CHARS, _LEAST_INDEX = 150, 250


class Composition(Record):
    """The rules' part of one answer."""

    blocks: Sequence[RuleBlock] = ()
    # The rules that found no room and stay pending, and those of which no text is wanted.
    waiting: Sequence[PendingRule] = ()
    named: Sequence[PendingRule] = ()
    index: str = ""

    @property
    def has_more(self) -> bool:
        """Return whether another event for the same files would have something to send."""
        return bool(self.waiting) or not all(block.is_complete for block in self.blocks)

    def texts(self) -> list[str]:
        """Return the text of each block, and then the index."""
        return [text for text in (*(block.text for block in self.blocks), self.index) if text]


class Composer:
    """Shares one event's room among its rules. `holding` says that the text is for a hold."""

    def __init__(self, rules: PendingRules, request: Request, *, holding: bool) -> None:
        self._rules = rules
        self._request = request
        self._holding = holding
        self._for_short_rules = 0.0

    def compose(self, unsent: Sequence[PendingRule], room: float) -> Composition:
        """Return the blocks, the tickets and the index that fit in `room`."""
        # Each text is counted with the gap after it, and the last has none.
        room += len(GAP)
        kept_for_index = 0
        while True:
            composition = self._fill(unsent, room - kept_for_index)
            left = room - sum(_size(block.text) for block in composition.blocks)
            index = self._index(composition, room / 3) or self._index(composition, min(room - len(GAP), _LEAST_INDEX))
            if _size(index) <= max(left, kept_for_index):
                break
            # The room for the index may leave out more rules, which makes the index longer.
            kept_for_index = max(_size(index), min(2 * kept_for_index, int(room / 3) + len(GAP)))
        index = self._index(composition, left - len(GAP))
        tickets = self._tickets(composition.blocks, left - _size(index))
        return composition.replace(blocks=[*composition.blocks, *tickets], index=index)

    def _fill(self, unsent: Sequence[PendingRule], room: float) -> Composition:
        """Give each rule in turn a block while there is room, and sort the rest into waiting and named."""
        if not unsent:
            return Composition()
        from rulecue.delivery.excerpt import Excerpt

        blocks: list[RuleBlock] = []
        waiting, named = [], []
        sources = self._rules.sources()
        # A rule that is cut in any case leaves up to this much to the short rules after it.
        self._for_short_rules = room / 2
        for place, pending in enumerate(unsent):
            body = self._request.bodies.get(pending.rule.file)
            if not pending.wants_text:
                named.append(pending)
            elif not body:
                waiting.append(pending)
            elif not (excerpt := Excerpt(pending, body, sources)).has_news(pending.match.hits):
                if not (pending.receipt or pending.goes_whole or pending.rule.is_searched or excerpt.is_all_known()):
                    # No section of this long rule was chosen, so the agent is at least told that it governs the file.
                    named.append(pending)
            elif block := self._block(excerpt, unsent[place + 1 :], room, is_first=not blocks):
                blocks.append(block)
                room -= _size(block.text)
                governed = set(pending.match.files())
                sources.append(Source(pending.key, pending.rule.path, set(block.fingerprints), governed))
            else:
                waiting.append(pending)
        return Composition(blocks, waiting, named)

    def _block(self, excerpt: Excerpt, rest: Sequence[PendingRule], room: float, *, is_first: bool) -> RuleBlock | None:
        """Return a rule's block, cut if need be, or None if the rule had better wait for a later event."""
        from rulecue.delivery.excerpt import fit

        room -= len(GAP)
        if room < _TAG_CHARS and not is_first:
            return None
        event_budget = self._request.settings.event_budget()
        full = fit(excerpt, max(room, event_budget), holding=self._holding)
        if full and full.is_complete:
            if utf16_length(full.text) <= room:
                return full
            # A hold is the last event before the write. Anywhere else, a later event can carry the rule in one piece.
            if not (self._holding or is_first):
                return None
        share = room - _size_of_short_rules(rest, min(room, self._for_short_rules))
        block = fit(excerpt, share, holding=self._holding) if share >= USEFUL_CHARS else None
        if block or not is_first:
            return block
        return fit(excerpt, room, holding=self._holding, must_send=True)

    def _index(self, composition: Composition, room: float) -> str:
        # A rule that was cut has said so itself. Only a hold, as the last word before the write, names it again.
        waiting = [pending for pending in composition.waiting if self._holding or not pending.has_text]
        outlines = {pending.match: pending.chosen.outline for pending in composition.named}
        return messages.index([pending.match for pending in (*waiting, *composition.named)], room, outlines)

    def _tickets(self, blocks: Sequence[RuleBlock], room: float) -> list[RuleBlock]:
        """Return the tickets that fit in `room`, for the rules that were sent long ago and have no block now."""
        tickets = []
        with_block = {block.pending.key for block in blocks}
        for pending in self._rules.all:
            receipt = pending.receipt
            if receipt and pending.key not in with_block and self._rules.needs_reminder(pending.match, receipt):
                text = messages.ticket(pending.match, whole=receipt.whole)
                if _size(text) <= room:
                    tickets.append(RuleBlock(TICKET, pending, text))
                    room -= _size(text)
        return tickets


def _size_of_short_rules(rules: Sequence[PendingRule], room: float) -> int:
    """Return the length of the unsent whole rules that fit in `room`, taken in order."""
    total = 0
    for pending in rules:
        size = pending.rule.size + _TAG_CHARS
        if pending.goes_whole and not pending.has_text and total + size <= room:
            total += size
    return total


def _size(text: str) -> int:
    return utf16_length(text) + len(GAP) if text else 0
