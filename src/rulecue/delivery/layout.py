"""Lays out some parts of a rule in their own order, with a marker for each gap between them."""

import itertools
from collections.abc import Mapping, Sequence, Set

from rulecue.core.records import Record
from rulecue.delivery import messages
from rulecue.delivery.sources import Overlap
from rulecue.rules.model import Rule
from rulecue.rules.text.body import CODE, DIVIDER, ITEM, ROW, Body, Piece

# For each piece that a block shows, by its number, the offsets of the part that is shown.
Shown = dict[int, tuple[int, int]]


class Layout(Record):
    """The parts of a rule that one block shows, and what the agent has of the rest."""

    rule: Rule
    body: Body
    shown: Shown
    # The pieces that the agent still lacks after this block, and how far it had the others' starts before it.
    missing: Set[int]
    had_until: Mapping[int, int]
    # The pieces that the agent has from `overlap`, and whose heading or lead-in this block shows for the first time.
    under_new_heading: Set[int]
    overlap: Overlap

    def stretches(self) -> list[tuple[int, int]]:
        """Return the first and the last piece of each stretch that stands together as it does in the rule."""
        pieces, shown = self.body.pieces, self.shown
        stretches: list[tuple[int, int]] = []
        for number in sorted(shown):
            if stretches:
                first, last = stretches[-1]
                is_next = number == last + 1 or (number == last + 2 and pieces[last + 1].kind == DIVIDER)
                if is_next and shown[last][1] == pieces[last].end and shown[number][0] == pieces[number].start:
                    stretches[-1] = first, number
                    continue
            stretches.append((number, number))
        return stretches

    def text(self) -> str:
        """Return the shown parts, with the markers."""
        pieces = self.body.pieces
        if len(self.shown) == len(pieces) and not self.missing and not self.had_until:
            return self.body.text
        parts = []
        # The first piece after the last stretch, and the line at which that broke off inside a piece, if it did.
        following, broken_at = 0, 0
        for first, last in self.stretches():
            start, end = self.shown[first][0], self.shown[last][1]
            parts += self._markers(range(following, first), broken_at)
            if start > pieces[first].start:
                parts.append(self._marker_before(first, start))
            parts.append(self._stretch_text(first, last, start, end))
            following = last + 1
            broken_at = self._line_at(pieces[last], end + 1) if end < pieces[last].end else 0
        return "\n\n".join([*parts, *self._markers(range(following, len(pieces)), broken_at)])

    def _markers(self, gap: range, broken_at: int) -> list[str]:
        pieces = self.body.pieces
        if broken_at:
            return [messages.gap(self.rule, broken_at, pieces[gap.stop - 1].last_line, is_given=False)]
        with_text = [number for number in gap if pieces[number].fingerprint]
        if not with_text:
            return []
        first_line = pieces[gap.start].first_line
        if with_text[0] not in self.under_new_heading:
            is_given = self.missing.isdisjoint(with_text)
            return [messages.gap(self.rule, first_line, pieces[with_text[-1]].last_line, is_given=is_given)]
        # The heading above this marker is news, so the marker has to say which passage the heading is about.
        given = list(itertools.takewhile(lambda number: number not in self.missing, with_text))
        paths = self.overlap.paths({pieces[number].fingerprint for number in given})
        what = _describe([pieces[number] for number in given])
        marker = messages.given_elsewhere(self.rule, first_line, pieces[given[-1]].last_line, what, paths)
        return [marker, *self._markers(range(given[-1] + 1, gap.stop), broken_at=0)]

    def _marker_before(self, number: int, start: int) -> str:
        """Return the marker for the first lines of a piece of which only the rest is shown."""
        piece = self.body.pieces[number]
        last_line = max(self._line_at(piece, start + 1) - 1, piece.first_line)
        is_given = start <= self.had_until.get(number, 0) + 1 or piece.fingerprint in self.overlap.known
        return messages.gap(self.rule, piece.first_line, last_line, is_given=is_given)

    def _line_at(self, piece: Piece, offset: int) -> int:
        return min(piece.first_line + self.body.text.count("\n", piece.start, offset), piece.last_line)

    def _stretch_text(self, first: int, last: int, start: int, end: int) -> str:
        """Return a stretch of text, with the fence or the header if it starts or ends inside code or a table."""
        pieces = self.body.pieces
        text = self.body.text[start:end].removeprefix("\n")
        starts_inside = start > pieces[first].start or (first > 0 and pieces[first - 1].continues)
        if pieces[first].opener and starts_inside and not text.startswith(pieces[first].opener):
            text = f"{pieces[first].opener}\n{text}"
        if pieces[last].closer and (end < pieces[last].end or pieces[last].continues):
            text = f"{text}\n{pieces[last].closer}"
        return text


def _describe(pieces: Sequence[Piece]) -> str:
    """Return a few words by which the model can find a passage that it has."""
    kinds = {piece.kind for piece in pieces}
    if kinds == {ITEM}:
        return f"the list with these {len(pieces)} items" if len(pieces) > 1 else "the item"
    if kinds == {ROW}:
        return "the table"
    return "the code" if kinds == {CODE} else "the text"
