"""One page of a long rule: takes pieces while they fit, and lays them out in document order."""

from __future__ import annotations

from bisect import bisect_left

from rulecue.core.text import head, units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from rulecue.rules.body import Body

_GAP = "\n\n"
# Room for the fence that closes a code block which the page's end cuts.
_CLOSER = 24


class Page:
    def __init__(self, body: Body, sent: Sequence[Sequence[int]], room: int, full: float) -> None:
        self.text = body.text
        self.sections, self.pieces, self._frames, _ = body.layout()
        self.room = room
        # The most that a page could hold with no other rule beside it.
        self.full = full
        # Whether a piece was turned away for lack of room.
        self.overflowed = False
        self._resume = {span[0]: span[1] for span in sent}
        # The span taken of each piece, and the sections whose headings are paid for.
        self.taken: dict[int, tuple[int, int]] = {}
        self._headed: set[int] = set()

    def take_all(self, numbers: Iterable[int], limit: float | None = None) -> None:
        """Take those that the agent lacks and that fit, using no more than `limit` of the room."""
        floor = 0 if limit is None else max(0, self.room - int(limit))
        for number in numbers:
            start, end, _, _, _ = self.pieces[number]
            # Pieces go out from their start, so one offset says how much of each was sent.
            start = self._resume.get(start, start)
            if number not in self.taken and start < end and not self._take(number, start, self.room - floor):
                self.overflowed = self.overflowed or not floor

    def _ancestry(self, section: int, known: set[int]) -> list[int]:
        """The sections, outermost first, whose headings must stand above a piece of this one."""
        line: list[int] = []
        while section > 0 and section not in known:
            line.insert(0, section)
            section = self.sections[section][2]
        return line

    def _frame(self, at: int) -> tuple[str, str]:
        """What must come before and after a cut at this offset: a code fence, or a table's header."""
        number = bisect_left(self._frames, (at,)) - 1
        if number < 0 or at >= self._frames[number][1] or units(self._frames[number][2]) > self.full / 4:
            return "", ""
        _, _, opener, closer = self._frames[number]
        return opener + "\n", ("\n" + closer) * (0 < len(closer) < _CLOSER)

    def _take(self, number: int, start: int, room: int) -> bool:
        first, end, size, section, _ = self.pieces[number]
        size = size if start == first else units(self.text[start:end])
        if self.taken and room < size <= self.full / 4:
            return False
        headings = self._ancestry(section, self._headed)
        extra = sum(units(self.sections[each][0] + _GAP) for each in headings)
        if extra > self.full / 2:
            # On a tiny page the headings would leave no room for what they head.
            headings, extra = [], 0
        extra += units(_GAP + self._frame(start)[0])
        if extra + size + len(self._frame(end)[1]) > room:
            # Only a piece that would seldom fit is worth cutting.
            if self.taken and extra + size <= self.full / 2:
                return False
            closing = _CLOSER * bool(self._frames)
            end = self._cut(start, end, room - extra - closing, self.full - extra - closing)
            if not self.text[start:end].strip():
                return False
            size, self.overflowed = units(self.text[start:end]), True
        self.taken[number] = start, end
        self._headed.update(headings)
        self.room -= extra + size + len(self._frame(end)[1])
        return True

    def _cut(self, start: int, end: int, room: int, most: float) -> int:
        """The end of the whole lines that fit. A line is cut only if no page could hold it."""
        stop = start + len(head(self.text[start : min(end, start + max(room, 0))], max(room, 0)))
        last_break = self.text.rfind("\n", start, stop + 1)
        line_start = max(last_break + 1, start)
        line_end = self.text.find("\n", line_start, end)
        too_long = units(self.text[line_start : end if line_end < 0 else line_end]) > most
        return stop if too_long and room >= min(200, most / 3) else max(last_break, start)

    def _ends(self) -> dict[int, int]:
        return self._resume | {self.pieces[number][0]: end for number, (_, end) in self.taken.items()}

    def spans(self) -> list[list[int]]:
        """What the agent has once this page is sent, as the start of each piece and how far it was sent."""
        return [list(span) for span in sorted(self._ends().items())]

    def is_last(self) -> bool:
        ends = self._ends()
        return all(ends.get(piece[0]) == piece[1] for piece in self.pieces)

    def render(self) -> str:
        # Neighbours stand together as they do in the rule.
        runs: list[tuple[int, int, int]] = []
        for number in sorted(self.taken):
            (start, end), section = self.taken[number], self.pieces[number][3]
            if runs and runs[-1][2] == section and self.text[runs[-1][1] : start] in ("\n", _GAP):
                start = runs.pop()[0]
            runs.append((start, end, section))
        parts = []
        shown: set[int] = set()
        for start, end, section in runs:
            headings = [each for each in self._ancestry(section, shown) if each in self._headed]
            shown.update(headings)
            parts += [self.sections[each][0] for each in headings]
            parts.append(self._frame(start)[0] + self.text[start:end].removeprefix("\n") + self._frame(end)[1])
        return _GAP.join(parts)
