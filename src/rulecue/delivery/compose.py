"""Turns what is owed into the text of one event, within its budget."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.core.text import units
from rulecue.delivery import drafting, wording
from rulecue.delivery.draft import NO_LIMIT, TICKET, Block, Draft
from rulecue.delivery.sources import Source
from rulecue.delivery.wording import GAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.delivery.debts import Account, Debt
    from rulecue.delivery.request import Request

# Rules are read until they have asked for this many times the room, or are this long together. The rest are named.
_READ_AHEAD, _MOST_READ = 2, 600_000
# A rule that is cut to its essentials may need no more than this, or than this share of the room.
_LEAST_ASKED, _LEAST_SHARE = 1000, 1 / 16


class Composition(Record):
    blocks: Sequence[Block] = ()
    # The debts that found no room, and the index that names them.
    left: Sequence[Debt] = ()
    index: str = ""
    # Whether another event for the same files would have something to send.
    more: bool = False
    # The debts whose first page will not be filled up any more.
    closed: Sequence[Debt] = ()

    def texts(self) -> list[str]:
        texts = [block.text for block in self.blocks]
        if self.index:
            texts.append(self.index)
        return texts


class Composer:
    def __init__(self, account: Account, request: Request, *, holding: bool) -> None:
        self._account = account
        self._request = request
        self._holding = holding
        self._written = set(request.writes)

    def compose(self, debts: list[Debt], room: float) -> Composition:
        """`room` is what the host and our own lines leave of the budget."""
        # Each block is counted with the gap after it, and the last has none.
        room = int(min(room, NO_LIMIT)) + len(GAP)
        wishes, unread = self._wishes(debts, room)
        blocks = [block for _, block in wishes.values() if block.text]
        left = [debt for debt in debts if debt in unread or (debt in wishes and not wishes[debt][1].text)]
        if _size(blocks) + _size_of(self._index(left, room // 3)) > room:
            blocks, left = self._within(debts, wishes, unread, room)
        room -= _size(blocks)
        index = self._index(left, room - len(GAP))
        more = any(not debt.is_only_named for debt in left) or any(block.overflowed for block in blocks)
        closed = [debt for debt in debts if debt not in wishes and debt not in unread and not self._fills(debt)]
        return Composition([*blocks, *self._tickets(blocks, room - _size_of(index))], left, index, more, closed)

    def _draft(self, debt: Debt, earlier: list[Source]) -> Draft | None:
        """None if the rule's file has just changed."""
        body = self._request.load(debt.rule)
        if not body:
            return None
        return Draft(debt, body, earlier, self._request, holding=self._holding, fills=self._fills(debt))

    def _fills(self, debt: Debt) -> bool:
        """Background is not worth a hold, and is of no use after the write. So it comes before, or not at all."""
        return self._holding or self._written.isdisjoint(debt.match.files())

    def _wishes(self, debts: list[Debt], room: int) -> tuple[dict[Debt, tuple[Draft, Block]], set[Debt]]:
        """What each rule would send if there were room for all, and the rules that were not looked at."""
        wishes = {}
        unread = set()
        sources = self._account.sources() if debts else []
        asked = read = 0
        for debt in debts:
            is_too_far = asked > _READ_AHEAD * room or read > max(_MOST_READ, room)
            if debt.is_only_named or is_too_far or not (draft := self._draft(debt, sources)):
                unread.add(debt)
            elif block := drafting.write(draft, NO_LIMIT):
                wishes[debt] = draft, block
                sources.append(_as_source(draft, block))
                # Outside a hold, further pages wait for first ones, and so must not keep those from being read.
                if self._holding or not debt.receipt:
                    asked += min(len(block.text), max(_LEAST_ASKED, int(room * _LEAST_SHARE)))
                read += debt.rule.size
        return wishes, unread

    def _within(
        self, debts: list[Debt], wishes: dict[Debt, tuple[Draft, Block]], unread: set[Debt], room: int
    ) -> tuple[list[Block], list[Debt]]:
        """Writes each rule again, in its share of the room and knowing what those before it really said."""
        shares = self._share(debts, wishes, unread, room)
        blocks, left = [], []
        sources = self._account.sources()
        spare = 0
        for debt in debts:
            if debt in unread or not (draft := self._draft(debt, sources)):
                left.append(debt)
                continue
            share = shares.get(debt, 0)
            given = share + spare if share else 0
            block = drafting.write(draft, given - len(GAP))
            if block and block.text:
                blocks.append(block)
                sources.append(_as_source(draft, block))
            elif block:
                left.append(debt)
            spare += share - (_size_of(block.text) if block else 0)
        return blocks, left

    def _share(
        self, debts: list[Debt], wishes: dict[Debt, tuple[Draft, Block]], unread: set[Debt], room: int
    ) -> dict[Debt, int]:
        """The index needs room for whatever is left out, and that room may leave out more."""
        from rulecue.delivery.budget import Claim, allot
        from rulecue.delivery.paging import essential_size

        claims = {}
        for debt, (draft, block) in wishes.items():
            wanted = _size_of(block.text)
            essential = essential_size(draft)
            claims[debt] = Claim(wanted, min(wanted, essential and essential + len(GAP)), draft.page, draft.is_long)
        # Where later events can bring the rest, each rule gets a first page before any gets a second.
        first = [debt for debt in claims if self._holding or not debt.receipt]
        turns = [first, [debt for debt in claims if debt not in first]]
        kept = 0
        while True:
            shares: dict[Debt, int] = {}
            for turn in turns:
                rooms = allot(
                    [claims[debt] for debt in turn], room - kept - sum(shares.values()), holding=self._holding
                )
                shares |= zip(turn, rooms, strict=True)
            left = [debt for debt in debts if debt in unread or shares.get(debt) == 0]
            needed = _size_of(self._index(left, room // 3) or self._index(left, min(room - len(GAP), 250)))
            if needed <= max(kept, room - sum(shares.values())):
                return shares
            kept = max(needed, min(kept + room // 20, room // 3 + len(GAP)) if kept else 0)

    def _index(self, left: list[Debt], room: float) -> str:
        # A rule that was cut has said so itself. Only a hold, as the last word before the write, names it again.
        named = [debt for debt in left if self._holding or not debt.receipt]
        return wording.index([debt.match for debt in named], room)

    def _tickets(self, blocks: list[Block], room: int) -> list[Block]:
        tickets = []
        spoken = {block.debt.key for block in blocks}
        for debt in self._account.standing:
            if debt.receipt and debt.key not in spoken and self._account.needs_reminder(debt.match, debt.receipt):
                text = wording.ticket(debt.match, whole=debt.receipt.whole)
                if _size_of(text) <= room:
                    tickets.append(Block(TICKET, debt, text))
                    room -= _size_of(text)
        return tickets


def _as_source(draft: Draft, block: Block) -> Source:
    debt = block.debt
    files = set(debt.match.files())
    return Source(debt.key, debt.rule.path, set(block.fingerprints), files, whole_text=draft.body.fingerprints)


def _size_of(text: str) -> int:
    return units(text) + len(GAP) if text else 0


def _size(blocks: list[Block]) -> int:
    return sum(_size_of(block.text) for block in blocks)
