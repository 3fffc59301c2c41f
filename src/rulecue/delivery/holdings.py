"""What an agent has of one rule's pieces: from its earlier pages, from other rules, or from its host."""

from __future__ import annotations

import itertools
from bisect import bisect_right

from rulecue.rules.layout import ITEM, ROW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence, Set

    from rulecue.rules.layout import Piece

# A repeat that is shorter costs hardly more than the marker that would stand for it.
_WORTH_A_MARKER = 160


class Holdings:
    def __init__(self, pieces: list[Piece], spans: Sequence[Sequence[int]], known: Set[str]) -> None:
        """`spans` are those of the rule that were sent, and `known` the fingerprints that came in other ways."""
        self._pieces = pieces
        self._known = known
        self._sent_to = _sent_to(pieces, spans)
        # The pieces that are left out because the agent has them from elsewhere.
        self.repeats = _repeats(pieces, known) if known else set()

    def resumes_at(self, number: int) -> int:
        """The offset of the first character of a piece that was not sent."""
        return self._sent_to.get(number, self._pieces[number].start)

    def lacks(self, number: int) -> bool:
        """Whether a piece is to be sent where it is wanted."""
        piece = self._pieces[number]
        return bool(piece.fingerprint) and number not in self.repeats and self.resumes_at(number) < piece.end

    def is_news(self, number: int) -> bool:
        return self.lacks(number) and self._pieces[number].fingerprint not in self._known


def _sent_to(pieces: list[Piece], spans: Sequence[Sequence[int]]) -> dict[int, int]:
    """How far each piece was sent. Pieces go out from their start."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted((start, end) for start, end in spans):
        if merged and start <= merged[-1][1] + 1:
            earlier_start, earlier_end = merged.pop()
            start, end = earlier_start, max(end, earlier_end)
        merged.append((start, end))
    sent_to = {}
    for start, end in merged:
        number = bisect_right(pieces, start - 1, key=lambda piece: piece.start)
        while number < len(pieces) and pieces[number].start < end:
            sent_to[number] = min(end, pieces[number].end)
            number += 1
    return sent_to


def _repeats(pieces: list[Piece], known: Set[str]) -> set[int]:
    def size(numbers: list[int]) -> int:
        return sum(pieces[number].size + 1 for number in numbers)

    saying = [number for number, piece in enumerate(pieces) if piece.fingerprint]
    repeats = set()
    for is_known, neighbours in itertools.groupby(saying, lambda number: pieces[number].fingerprint in known):
        run = list(neighbours)
        if is_known and size(run) >= _WORTH_A_MARKER:
            repeats.update(run)
    for first, members in itertools.groupby(saying, lambda number: pieces[number].passage):
        passage = list(members)
        had = [number for number in passage if pieces[number].fingerprint in known]
        # A long list or table that the agent mostly has gives only what is new.
        if pieces[first].kind in (ITEM, ROW) and size(had) >= max(_WORTH_A_MARKER, size(passage) / 2):
            repeats.update(had)
    return repeats
