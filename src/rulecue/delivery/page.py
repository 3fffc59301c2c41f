"""One page of a long rule: takes pieces while they fit, and lays them out in document order."""

from __future__ import annotations

from rulecue.text import head, units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rulecue.rules.bodies import Body

_GAP = "\n\n"


class Page:
    def __init__(self, body: Body, sent: list[list[int]], room: int, full: float) -> None:
        self.text = body.text
        self.sections, self.pieces, _ = body.layout()
        self.room = room
        self.full = full
        # Whether a piece was turned away for lack of room.
        self.overflowed = False
        self._resume = {span[0]: span[1] for span in sent}
        # The span taken of each piece, and the sections whose headings are paid for.
        self.taken: dict[int, tuple[int, int]] = {}
        self._headed: set[int] = set()

    def unsent_from(self, number: int) -> int:
        """Where the part of a piece that the agent lacks starts. Pieces go out from their start."""
        start = self.pieces[number][0]
        return self._resume.get(start, start)

    def is_open(self, number: int) -> bool:
        return number not in self.taken and self.unsent_from(number) < self.pieces[number][1]

    def take_all(self, numbers: Iterable[int], limit: float | None = None) -> None:
        """Take those that fit, using no more than `limit` of the room."""
        floor = 0 if limit is None else max(0, self.room - int(limit))
        for number in numbers:
            if self.is_open(number) and not self._take(number, self.room - floor):
                self.overflowed = self.overflowed or not floor

    def _ancestry(self, section: int, known: set[int]) -> list[int]:
        """The sections, outermost first, whose headings must stand above a piece of this one."""
        line: list[int] = []
        while section > 0 and section not in known:
            line.insert(0, section)
            section = self.sections[section][2]
        return line

    def _take(self, number: int, room: int) -> bool:
        first, end, size, section, _, opener, closer = self.pieces[number]
        start = self.unsent_from(number)
        headings = self._ancestry(section, self._headed)
        frame = sum(units(self.sections[each][0]) + len(_GAP) for each in headings) + len(_GAP)
        frame += sum(units(line) + 1 for line in (opener, closer) if line)
        if frame > self.full / 2:
            # On a tiny page the headings would leave no room for what they head.
            headings, frame = [], len(_GAP)
        size = size if start == first else units(self.text[start:end])
        if frame + size > room:
            if frame + size <= self.full / 2 and self.taken:
                return False
            end = self._cut(start, end, room - frame, self.full - frame)
            if end <= start:
                return False
            size, self.overflowed = units(self.text[start:end]), True
        self.taken[number] = start, end
        self._headed.update(headings)
        self.room -= frame + size
        return True

    def _cut(self, start: int, end: int, room: int, most: float) -> int:
        """The end of the whole lines that fit. A line is cut only if no page could hold it."""
        fitting = head(self.text[start:end], max(room, 0))
        last_break = self.text.rfind("\n", start, start + len(fitting) + 1)
        line_start = max(last_break + 1, start)
        line_end = self.text.find("\n", line_start, end)
        too_long = units(self.text[line_start : end if line_end < 0 else line_end]) > most or (
            not self.taken and last_break <= start
        )
        return start + len(fitting) if too_long and room >= min(200, most / 2) else last_break

    def spans(self) -> list[list[int]]:
        """What the agent has once this page is sent, as the start of each piece and how far it was sent."""
        return [list(span) for span in sorted(self._ends().items())]

    def _ends(self) -> dict[int, int]:
        return self._resume | {self.pieces[number][0]: end for number, (_, end) in self.taken.items()}

    def is_last(self) -> bool:
        ends = self._ends()
        return all(ends.get(piece[0]) == piece[1] for piece in self.pieces)

    def render(self) -> str:
        parts = []
        shown: set[int] = set()
        for number in sorted(self.taken):
            start, end = self.taken[number]
            _, _, _, section, _, opener, closer = self.pieces[number]
            headings = [each for each in self._ancestry(section, shown) if each in self._headed]
            shown.update(headings)
            parts += [_GAP + self.sections[each][0] for each in headings]
            framed = units(opener + closer) + 2 * len(_GAP) <= self.full / 2 and (
                section <= 0 or section in self._headed
            )
            if self._joins(number - 1, number):
                parts.append(self.text[self.pieces[number - 1][1] : start][-2:])
            else:
                parts.append(_GAP + (opener + "\n") * bool(opener and framed))
            parts.append(self.text[start:end].removeprefix("\n"))
            if closer and framed and not self._joins(number, number + 1):
                parts.append("\n" + closer)
        return "".join(parts).removeprefix(_GAP)

    def _joins(self, one: int, other: int) -> bool:
        """Whether two pieces stand on the page as they do in the rule."""
        if one not in self.taken or other not in self.taken or self.pieces[one][3] != self.pieces[other][3]:
            return False
        between = self.text[self.taken[one][1] : self.taken[other][0]]
        return between in ("\n", _GAP)
