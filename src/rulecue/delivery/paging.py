"""Chooses what goes out of a rule that does not simply go whole: it is long, lacks room, or is partly known."""

from __future__ import annotations

from rulecue.core.text import units
from rulecue.delivery import excerpt, wording
from rulecue.delivery.draft import BODY, FILLED, PAGE, Block
from rulecue.delivery.essentials import Choices
from rulecue.delivery.holdings import Holdings
from rulecue.delivery.page import Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.delivery.draft import Draft

_OUTLINE_SHARE = 0.1


def write(draft: Draft, room: float) -> Block | None:
    return _Pager(draft).write(room)


def essential_size(draft: Draft) -> int:
    """The room that the rule's essentials need. Zero if it has none that the agent lacks."""
    return _Pager(draft).essential_size()


class _Pager:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._debt = debt = draft.debt
        self._pieces = draft.body.layout().pieces
        self._is_addition = debt.baseline is not None
        # The receipt of another copy says nothing about places in this one.
        self._receipt = None if self._is_addition else debt.receipt
        self._holdings = self._find_holdings()
        self._pages_sent = self._receipt.pages if self._receipt else 0
        self._pages_left = debt.settings.max_pages if self._is_addition else debt.pages_left()

    def _find_holdings(self) -> Holdings:
        debt, receipt = self._debt, self._receipt
        known = self._draft.overlap.known
        if debt.baseline is not None:
            had = known | set(debt.baseline)
            spans = [(each.start, each.end) for each in self._pieces if each.fingerprint in had]
            return Holdings(self._pieces, spans, had)
        if receipt and not debt.pages_left():
            # All that is still owed is what was left out as a repeat of a rule that is gone.
            lost = set(receipt.borrowed.split()) - known
            spans = [(each.start, each.end) for each in self._pieces if each.fingerprint not in lost]
            return Holdings(self._pieces, spans, known)
        return Holdings(self._pieces, receipt.spans if receipt else (), known)

    def write(self, room: float) -> Block | None:
        if not any(map(self._holdings.is_news, range(len(self._pieces)))):
            return None
        draft = self._draft
        is_one_page = not draft.is_long or not self._pages_left or self._is_addition
        pages = self._pages_left if draft.has_several_pages else min(self._pages_left, 1)
        # Lines that were added to a copy are all owed, so they do not stop at a page where more may go.
        at_once = int(draft.page * pages) if self._is_addition else draft.page
        if (is_one_page or not self._receipt) and (block := self._all_the_rest(min(room, at_once))):
            return block

        allowed = at_once if is_one_page else int(draft.page * pages)
        top = self._top(min(room, allowed), is_cut=True)
        page = self._page(min(room, allowed), top)
        choices = Choices(draft.body, self._debt.hits, draft.change)
        self._take_essentials(page, choices)
        is_filled = self._fill(page, choices, top, is_one_page=is_one_page)
        if page.overflowed and not (page.taken or self._debt.receipt) and room >= allowed:
            page.take_start()
        text = page.finish() if page.taken else ""
        if not any(map(self._holdings.is_news, page.taken)):
            # Waiting helps only where a later event can have more room.
            return Block(PAGE, self._debt, "") if page.overflowed and (room < allowed or not self._receipt) else None

        # A page counts in full if only its own limit cut it, and the first page counts as one however little it had.
        size = allowed if page.overflowed and room >= allowed else draft.tags + units(top + text)
        pages_sent = self._pages_sent + size / draft.page
        had_room_to_fill = room >= min(size + draft.page * (1 - FILLED), draft.page * (1 - self._pages_sent))
        if is_filled and had_room_to_fill:
            pages_sent = max(pages_sent, 1.0)
        elif not draft.fills and not page.overflowed:
            pages_sent = max(pages_sent, FILLED)
        return self._block(page, top + text, pages_sent)

    def essential_size(self) -> int:
        draft = self._draft
        top = self._top(draft.page, is_cut=True)
        page = self._page(draft.page * max(self._pages_left, 1), top)
        self._take_essentials(page, Choices(draft.body, self._debt.hits, draft.change))
        return draft.tags + units(top) + int(page.used) if any(map(self._holdings.is_news, page.taken)) else 0

    def _all_the_rest(self, room: float) -> Block | None:
        lacking = [number for number in range(len(self._pieces)) if self._holdings.lacks(number)]
        if sum(self._pieces[number].end - self._holdings.resumes_at(number) for number in lacking) > room:
            return None
        page = Page(self._draft.body, self._holdings, float("inf"), float("inf"))
        page.take_all(lacking)
        block = self._block(page, self._top(room, is_cut=False) + page.finish(), max(self._pages_sent, 1.0))
        return block if units(block.text) <= room else None

    def _top(self, room: float, *, is_cut: bool) -> str:
        """Our own lines above the rule's."""
        draft = self._draft
        notes = []
        if self._is_addition:
            notes.append(wording.ADDED_TO_A_COPY)
        elif self._receipt and self._receipt.whole and not is_cut:
            notes.append(wording.GIVEN_NO_MORE)
        elif is_cut or self._receipt:
            notes.append(wording.cut_note(self._debt.rule))
        if self._holdings.repeats and not self._is_addition:
            notes.append(wording.repeats_note(draft.overlap.paths()))
        top = "".join(note + "\n" for note in notes)
        if is_cut and not self._debt.receipt:
            share = _OUTLINE_SHARE / 2 if self._debt.rule.size <= 2 * draft.page else _OUTLINE_SHARE
            top += excerpt.outline(draft.body.layout(), min(room, draft.page) * share)
        return top

    def _page(self, room: float, top: str) -> Page:
        overhead = self._draft.tags + units(top)
        return Page(self._draft.body, self._holdings, room - overhead, self._draft.page - overhead)

    def _take_essentials(self, page: Page, choices: Choices) -> None:
        if self._receipt and self._receipt.borrowed:
            lost = set(self._receipt.borrowed.split()) - self._draft.overlap.known
            page.take_all(number for number, piece in enumerate(self._pieces) if piece.fingerprint in lost)
        page.take_all(choices.marked())
        rule_sections = choices.rule_sections()
        # Where not all fits, the rule sections and what concerns the file share the room.
        page.take_all(rule_sections, page.room / 2)
        page.take_all(choices.topics())
        if self._draft.fills:
            page.take_all(choices.naming(), page.room / 2)
        page.take_all(rule_sections)

    def _fill(self, page: Page, choices: Choices, top: str, *, is_one_page: bool) -> bool:
        """Fills what the essentials leave of the first page. False if the agent has had that page."""
        draft = self._draft
        if is_one_page:
            page.take_all(choices.filling())
            return True
        if self._pages_sent >= FILLED or not draft.fills:
            return False
        passed_over = draft.overlap.passed_over()
        filling = [number for number in choices.filling() if self._pieces[number].fingerprint not in passed_over]
        page.take_all(filling, draft.page * (1 - self._pages_sent) - draft.tags - units(top) - page.used)
        if not page.taken:
            page.overflowed = any(map(self._holdings.is_news, filling))
        return True

    def _block(self, page: Page, inside: str, pages: float) -> Block:
        pieces, receipt = self._pieces, self._receipt
        finished = {
            number
            for number, (start, end) in page.taken.items()
            if start <= self._holdings.resumes_at(number) and end == pieces[number].end
        }
        whole = all(number in finished or not self._holdings.is_news(number) for number in range(len(pieces)))
        if receipt and not self._pages_left:
            whole, pages = receipt.whole, receipt.pages
        sent = [pieces[number].fingerprint for number in sorted(finished) if pieces[number].fingerprint]
        return Block(
            BODY if whole and not self._debt.receipt else PAGE,
            self._debt,
            wording.body(self._debt.match, inside),
            fingerprints=sent,
            borrowed=sorted(self._draft.overlap.borrowed.difference(sent)),
            whole=whole,
            spans=[*(receipt.spans if receipt else ()), *page.spans()],
            pages=pages,
            overflowed=page.overflowed or (pages < FILLED and not whole),
        )
