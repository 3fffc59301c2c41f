"""Turns what is due into the text of one event, within its budget."""

from __future__ import annotations

from rulecue.core.text import units
from rulecue.delivery import wording
from rulecue.delivery.budget import Claim, allot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.settings import Settings
    from rulecue.delivery.history import Receipt
    from rulecue.delivery.request import Request
    from rulecue.rules.matches import Match
    from rulecue.rules.model import Rule

BODY, PAGE, TICKET, NAME = "body", "page", "ticket", "name"
GAP = "\n\n"
# Under this many characters a rule's limit is all for its own text, and our note that it was cut comes on top.
_TINY_RULE_BUDGET = 1000
# Sizes stay whole numbers when there is no limit.
_NO_LIMIT = 1 << 40


class Due:
    """What the agent should get for the files at hand, narrow before broad."""

    def __init__(self) -> None:
        self.owed: list[Match] = []
        self.unfinished: list[tuple[Match, Receipt]] = []
        self.tickets: list[tuple[Match, Receipt]] = []


class Item:
    """One tagged block for one rule."""

    def __init__(self, kind: str, match: Match, text: str) -> None:
        self.kind = kind
        self.match = match
        self.text = text
        # For a page: what the agent then has of the rule, and the share of a full page that this one had room for.
        self.whole = kind == BODY
        self.spans: list[list[int]] = []
        self.pages = 1.0
        # Whether it adds to earlier pages.
        self.follows = False


class Composition:
    def __init__(self) -> None:
        self.items: list[Item] = []
        # The owed rules that found no room, and the index that names them.
        self.left: list[Match] = []
        self.index = ""
        # Whether another event for the same files would have something to send.
        self.more = False


def pages_left(rule: Rule, receipt: Receipt, config: Settings) -> float:
    if receipt.whole or receipt.body_hash != rule.body_hash:
        return 0
    # A rule that was cut only for what came with it is always finished: all of it is still one event's worth.
    if rule.size <= min(config.rule_budget(), config.event_budget()):
        return 1
    left = config.max_pages - receipt.pages
    return left if left >= 0.5 else 0


class Composer:
    def __init__(self, request: Request, *, holding: bool) -> None:
        config = self._config = request.settings
        self._load = request.load
        self._change = request.change
        self._holding = holding
        self._budget = int(min(request.hold_budget if holding else config.event_budget(), _NO_LIMIT))
        self._limit = int(min(config.rule_budget(), _NO_LIMIT))

    def compose(self, due: Due, room: float) -> Composition:
        """`room` is what the host and our own line leave of the budget."""
        result = Composition()
        # Each block is counted with the gap after it, and the last has none.
        room = int(min(room, self._budget)) + len(GAP)
        for match, given in zip(due.owed, self._share(due.owed, room), strict=True):
            if item := self._first(match, int(given)) if given else None:
                result.items.append(item)
                room -= units(item.text + GAP)
            else:
                result.left.append(match)
        result.index = wording.index(result.left, room - len(GAP))
        room -= units(result.index + GAP) * bool(result.index)
        result.more = any(not match.rule.oversized for match in result.left) or any(
            item.kind == PAGE for item in result.items
        )

        for match, receipt in due.unfinished:
            item, more = self._later(match, receipt, room)
            result.more = result.more or more
            if item:
                result.items.append(item)
                room -= units(item.text + GAP)
        paged = {item.match for item in result.items}
        for match, receipt in due.tickets:
            text = wording.ticket(match, whole=receipt.whole)
            if match not in paged and units(text + GAP) <= room:
                result.items.append(Item(TICKET, match, text))
                room -= units(text + GAP)
        return result

    def _claim(self, match: Match) -> Claim:
        tags = units(wording.body(match, "") + GAP)
        note = units(wording.cut_note(match)) + 1
        size = match.rule.size
        if size <= self._limit and tags + size <= self._budget + len(GAP):
            page = min(tags + self._limit, self._budget + len(GAP), max(tags + size, 9500))
            return Claim(tags + size, page, tags + note)
        page = tags + self._limit + note * (self._limit < _TINY_RULE_BUDGET)
        return Claim(float("inf"), min(page, self._budget + len(GAP)), tags + note)

    def _share(self, owed: list[Match], room: int) -> list[float]:
        """The index needs room for whatever is left out, and that room may leave out more."""
        never = Claim(float("inf"), 0, _NO_LIMIT << 1)
        claims = [never if match.rule.oversized else self._claim(match) for match in owed]
        kept = 0
        while True:
            rooms = allot(claims, room - kept, holding=self._holding)
            left = [match for match, given in zip(owed, rooms, strict=True) if not given]
            index = wording.index(left, room // 3) or wording.index(left, min(room - len(GAP), 250))
            needed = units(index + GAP) * bool(index)
            if needed <= max(kept, room - sum(rooms)):
                return rooms
            kept = max(needed, min(kept + room // 20, room // 3 + len(GAP)) if kept else 0)

    def _first(self, match: Match, room: int) -> Item | None:
        claim, body = self._claim(match), self._load(match.rule)
        if body is None:
            return None
        if claim.whole <= room:
            return Item(BODY, match, wording.body(match, body.text))
        from rulecue.delivery.paging import first_page

        outline, page = first_page(body, match, self._change, room - claim.overhead, claim.page - claim.overhead)
        if not page.taken and not outline:
            return None
        item = Item(PAGE, match, wording.body(match, f"{wording.cut_note(match)}\n{outline}{page.render()}"))
        item.spans, item.pages, item.whole = page.spans(), room / claim.page, page.is_last()
        return item

    def _later(self, match: Match, receipt: Receipt, room: int) -> tuple[Item | None, bool]:
        """A further page, and whether there is still something to send after this event."""
        claim, body = self._claim(match), self._load(match.rule)
        left = pages_left(match.rule, receipt, self._config)
        given = int(min(room, claim.page, claim.page * left))
        if body is None or given <= claim.overhead:
            return None, True
        from rulecue.delivery.paging import later_page

        page = later_page(body, match, self._change, receipt, given - claim.overhead, claim.page - claim.overhead, left)
        # A squeezed page that leaves things out is better sent by the next event.
        if not page.taken or (page.overflowed and given < claim.page / 3):
            return None, page.overflowed
        item = Item(PAGE, match, wording.body(match, f"{wording.cut_note(match)}\n{page.render()}"))
        item.spans, item.pages, item.whole = page.spans(), given / claim.page, page.is_last()
        item.follows = True
        return item, page.overflowed
