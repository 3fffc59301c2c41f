"""One page of a rule: takes pieces while they fit, each with what it needs to keep its meaning."""

from __future__ import annotations

import re

from rulecue.core.text import head, units
from rulecue.delivery import excerpt
from rulecue.delivery.wording import MARKER_SIZE
from rulecue.rules.layout import CODE, DIVIDER, HEADING, PARAGRAPH, ROW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rulecue.delivery.excerpt import Taken
    from rulecue.delivery.holdings import Holdings
    from rulecue.rules.body import Body

_SEPARATOR = 2
# A page with less room than this is full, and so is one that has turned away this many pieces.
_FULL, _MAX_REFUSALS = 40, 30
_SCRAP = 300
# A paragraph this short, such as "Wrong", is a label for what follows it.
_LABEL = 80
_WORTH_SHORTENING = 200


class Page:
    def __init__(self, body: Body, holdings: Holdings, room: float, full: float) -> None:
        """`full` is the most that a page could hold with no other rule beside it."""
        self._body = body
        self._pieces = body.layout().pieces
        self._holdings = holdings
        self._size = room
        self._full = full
        self._steps: list[list[int]] = []
        # The span taken of each piece, in the body.
        self.taken: Taken = {}
        self.room = room - MARKER_SIZE
        # Whether a piece was turned away for lack of room.
        self.overflowed = False

    @property
    def used(self) -> float:
        return self._size - self.room

    def take_all(self, numbers: Iterable[int], limit: float | None = None) -> None:
        """Take those that the agent lacks and that fit, using no more than `limit` of the room."""
        floor = 0 if limit is None else max(0, self.room - limit)
        refusals = 0
        for number in numbers:
            if number in self.taken or not self._holdings.lacks(number):
                continue
            is_full = self.taken and self.room - floor < _FULL
            if is_full or not self._take(number, self.room - floor):
                self.overflowed = self.overflowed or limit is None
                refusals += 1
                # The last few characters of a share would go to scraps from anywhere.
                if refusals == _MAX_REFUSALS or (limit is not None and self.taken and self.room - floor < _SCRAP):
                    return

    def take_start(self) -> None:
        """For a page so small that nothing fits with what it leans on. The start of a text leans on nothing."""
        stop = len(head(self._body.text, max(0, int(self.room))))
        self.taken = {
            at: (each.start, min(each.end, stop)) for at, each in enumerate(self._pieces) if each.start < stop
        }
        self._steps = [list(self.taken)]

    def _take(self, number: int, room: float) -> bool:
        bundle = self._bundle(range(*self._pieces[number].group))
        cost = self._cost(bundle)
        if cost > room and self._may_break(cost):
            bundle = self._bundle([number])
            cost = self._cost(bundle)
        if cost > room and self._may_break(cost):
            bundle = self._cut(bundle, number, room)
            cost = self._cost(bundle)
            self.overflowed = True
        if not bundle or cost > room:
            return False
        self.taken |= bundle
        self._steps.append(list(bundle))
        self.room -= cost
        return True

    def _may_break(self, cost: int) -> bool:
        """Only what would seldom fit is worth breaking up."""
        return not self.taken or cost > self._full / 2

    def _bundle(self, numbers: Iterable[int]) -> Taken:
        """Those that the agent lacks, with what they announce and what they lean on."""
        pieces, holdings = self._pieces, self._holdings
        bundle: Taken = {}
        for number in numbers:
            while number not in self.taken and number not in bundle and holdings.lacks(number):
                bundle[number] = holdings.resumes_at(number), pieces[number].end
                if not pieces[number].announces:
                    break
                number += 1
        for number in list(bundle):
            support = pieces[number].leans_on
            while support is not None and support not in bundle and support not in self.taken:
                if not self._can_do_without(number, support):
                    bundle[support] = self._support_from(support), pieces[support].end
                support = pieces[support].leans_on
        return dict(sorted(bundle.items()))

    def _support_from(self, support: int) -> int:
        """Of a paragraph that the agent has, only the lines of the last sentence are needed to lead in again."""
        piece, text = self._pieces[support], self._body.text
        if piece.kind != PARAGRAPH or self._holdings.lacks(support) or piece.size < _WORTH_SHORTENING:
            return piece.start
        sentences = re.finditer(r"[.!?]\s+(?=[A-Z])|。\s*(?=\S)", text[piece.start : piece.end])
        start = piece.start + max((found.end() for found in sentences), default=0)
        if piece.end - start > self._full / 3:
            # It would leave no room for what it leads into.
            start = piece.end
        return max(text.rfind("\n", piece.start, start), piece.start)

    def _can_do_without(self, number: int, support: int) -> bool:
        """A paragraph that merely stands before code or a table is not worth sending twice."""
        before = self._pieces[support]
        if before.kind != PARAGRAPH or before.announces or before.size <= _LABEL:
            return False
        return self._pieces[number].kind in (CODE, ROW) and not self._holdings.lacks(support)

    def _cost(self, bundle: Taken) -> int:
        """An estimate, with the gaps that the bundle opens or closes. `finish` makes up for any error."""
        cost = 0
        for number, (start, end) in bundle.items():
            piece = self._pieces[number]
            is_whole = (start, end) == (piece.start, piece.end)
            cost += (piece.size if is_whole else units(self._body.text[start:end]) + MARKER_SIZE) + 1
            follows = not self._is_gap(number - 1) or number - 1 in bundle
            precedes = not self._is_gap(number + 1)
            if follows and precedes:
                cost -= MARKER_SIZE
            elif not follows and not precedes:
                cost += MARKER_SIZE
            if piece.passage == number or not follows:
                cost += 1
            if piece.opener and not (is_whole and (follows or piece.passage == number)):
                cost += units(piece.opener + piece.closer) + _SEPARATOR
        return cost

    def _is_gap(self, number: int) -> bool:
        return 0 <= number < len(self._pieces) and number not in self.taken and self._pieces[number].kind != DIVIDER

    def _cut(self, bundle: Taken, number: int, room: float) -> Taken:
        """The bundle with only the start of its last piece, or nothing."""
        headings = {
            each: span for each, span in bundle.items() if self._pieces[each].kind == HEADING and each != number
        }
        if self._cost(headings) > self._full / 2:
            # On a tiny page the headings would leave no room for what they head.
            bundle = {each: span for each, span in bundle.items() if each not in headings}
            if self._cost(bundle) <= room:
                return bundle
        last = max(bundle)
        start, end = bundle[last]
        around = self._cost(bundle | {last: (start, start)})
        stop = _stop(self._body.text, start, end, int(room - around), self._full - around)
        said = self._body.text[start:stop].strip()
        if not said or said == self._pieces[last].opener.strip():
            return {}
        return bundle | {last: (start, stop)}

    def spans(self) -> list[list[int]]:
        return [[self.taken[first][0], self.taken[last][1]] for first, last in excerpt.runs(self._pieces, self.taken)]

    def finish(self) -> str:
        """The page's text. What was taken last goes, until the text surely fits."""
        while (excess := units(text := excerpt.render(self._body, self.taken, self._holdings)) - self._size) > 0:
            if not self._steps:
                return ""
            self.overflowed = True
            while self._steps and excess > 0:
                for number in self._steps.pop():
                    start, end = self.taken.pop(number)
                    excess -= end - start
        return text


def _stop(text: str, start: int, end: int, room: int, most: float) -> int:
    """The end of the whole lines that fit. A line is cut only if no page could hold it."""
    room = max(room, 0)
    stop = start + len(head(text[start : min(end, start + room)], room))
    last_break = text.rfind("\n", start, stop + 1)
    line_start = max(last_break + 1, start)
    line_end = text.find("\n", line_start, end)
    too_long = units(text[line_start : end if line_end < 0 else line_end]) > most
    return stop if too_long and room >= min(200, most / 3) else max(last_break, start)
