"""Lays out some pieces of a rule in document order, with a marker for each gap, and writes the rule's outline."""

from __future__ import annotations

from rulecue.core.text import units
from rulecue.delivery import wording
from rulecue.rules.layout import DIVIDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from rulecue.delivery.holdings import Holdings
    from rulecue.rules.body import Body
    from rulecue.rules.layout import Layout, Piece

    # For each piece that is shown, the span of the body that is shown of it.
    Taken: TypeAlias = dict[int, tuple[int, int]]

_MAX_TITLE = 60


def render(body: Body, taken: Taken, holdings: Holdings) -> str:
    pieces = body.layout().pieces
    parts = []
    # The first piece after the last run, and the line where that run broke off inside a piece, if it did.
    following, broken_at = 0, 0
    for first, last in runs(pieces, taken):
        start, end = taken[first][0], taken[last][1]
        parts += _marker(pieces, range(following, first), broken_at, holdings)
        if start > pieces[first].start:
            parts.append(wording.gap(pieces[first].first_line, _line_at(body, pieces[first], start), is_given=True))
        parts.append(_framed(body, first, last, start, end))
        following = last + 1
        broken_at = _line_at(body, pieces[last], end + 1) if end < pieces[last].end else 0
    parts += _marker(pieces, range(following, len(pieces)), broken_at, holdings)
    return "\n\n".join(parts) if taken else ""


def runs(pieces: list[Piece], taken: Taken) -> list[tuple[int, int]]:
    """The first and last piece of each stretch that stands together as it does in the rule."""
    found: list[tuple[int, int]] = []
    for number in sorted(taken):
        previous = number - 1
        if previous not in taken and previous - 1 in taken and pieces[previous].kind == DIVIDER:
            previous -= 1
        is_joined = previous in taken and taken[previous][1] == pieces[previous].end
        first = found.pop()[0] if is_joined and taken[number][0] == pieces[number].start else number
        found.append((first, number))
    return found


def _marker(pieces: list[Piece], gap: range, broken_at: int, holdings: Holdings) -> list[str]:
    if broken_at:
        return [wording.gap(broken_at, pieces[gap.stop - 1].last_line, is_given=False)]
    saying = [number for number in gap if pieces[number].fingerprint]
    if not saying:
        return []
    is_given = not any(holdings.is_news(number) for number in saying)
    return [wording.gap(pieces[gap.start].first_line, pieces[saying[-1]].last_line, is_given=is_given)]


def _line_at(body: Body, piece: Piece, offset: int) -> int:
    return min(piece.first_line + body.text.count("\n", piece.start, offset), piece.last_line)


def _framed(body: Body, first: int, last: int, start: int, end: int) -> str:
    """A stretch that starts or ends inside a code block or a table gets the fence or the header."""
    pieces = body.layout().pieces
    text = body.text[start:end].removeprefix("\n")
    if pieces[first].opener and not text.startswith(pieces[first].opener) and _starts_inside(pieces, first, start):
        text = f"{pieces[first].opener}\n{text}"
    if pieces[last].closer and (end < pieces[last].end or pieces[last].goes_on):
        text = f"{text}\n{pieces[last].closer}"
    return text


def _starts_inside(pieces: list[Piece], number: int, start: int) -> bool:
    return start > pieces[number].start or (number > 0 and pieces[number - 1].goes_on)


def outline(layout: Layout, room: float) -> str:
    """The headings with their lines in the file, as deep as there is room for."""
    depths = [section.depth for section in layout.sections]
    # A lone title spans everything, and says nothing about where to look.
    top = 2 if depths.count(1) == 1 else 1
    entries: list[str] = []
    for deepest in range(max(depths, default=0), top - 1, -1):
        entries = []
        for section in layout.sections:
            if top <= section.depth <= deepest:
                lines = f"{layout.pieces[section.start].first_line}-{layout.pieces[section.end - 1].last_line}"
                entries.append(f"{' ' * (section.depth - top)}{lines} {section.title[:_MAX_TITLE]}\n")
        text = "Outline (lines):\n" + "".join(entries) + "\n"
        if units(text) <= room:
            return text
    if room < 100:
        return ""
    # Too many even at the top: name evenly spaced ones, which still lead to every part.
    for step in range(int(units("".join(entries)) / room) + 1, len(entries)):
        text = "Outline (lines, abridged):\n" + "".join(entries[::-step][::-1]) + "\n"
        if units(text) <= room:
            return text
    return ""
