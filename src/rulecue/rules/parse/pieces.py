"""Cuts a text into pieces, finds what each leans on for its meaning, and fingerprints it."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Iterator

from rulecue.core.records import Record
from rulecue.rules.layout import CODE, DIVIDER, HEADING, ITEM, PARAGRAPH, ROW
from rulecue.rules.parse import blocks, weights
from rulecue.rules.parse.blocks import Block

# A paragraph or a code block is cut between its lines only past the first length, into pieces of about the second.
_LONG_BLOCK, _CHUNK = 2000, 900
# A longer "heading" is a paragraph that happens to stand on a horizontal rule.
_LONG_HEADING = 300
# A shorter text may mean something else in another place.
_SELF_CONTAINED = 200
_ANNOUNCEMENT = r"(?i)(?:[:：]|\be\.g\.,?|\bfor (?:example|instance)[,.]?|\b(?:as follows|like this|below)\.)[*_>\s]*$"
_BOLD_LINE = r"\W{0,4}(\*\*|__)[^*\n]+\1"


class Part(Record):
    """A piece, as far as its neighbours tell. `layout.Piece` explains the fields."""

    kind: str
    # The body's lines from `start` up to, and not including, `end`.
    start: int
    end: int
    # A heading's level, or the indent of anything else.
    depth: int
    text: str
    leans_on: int | None
    announces: bool
    passage: int
    opener: str
    closer: str
    goes_on: bool
    fingerprint: str


def find(lines: list[str]) -> list[Part]:
    finder = _Finder(lines)
    found = blocks.scan(lines)
    for block, following in zip(found, [*found[1:], None], strict=False):
        finder.add(block, following)
    return finder.parts


class _Finder:
    def __init__(self, lines: list[str]) -> None:
        self.parts: list[Part] = []
        self._lines = lines
        # The headings and the list items that are open, outermost first, and the last paragraph under the heading.
        self._headings: list[int] = []
        self._items: list[int] = []
        self._lead_in: int | None = None
        self._negated: dict[int, bool] = {}

    def add(self, block: Block, following: Block | None) -> None:
        text = "\n".join(self._lines[block.start : block.end])
        kind = _kind(block, text)
        margin = " \t>" if kind == ITEM else " \t"
        depth = block.depth if kind == HEADING else len(text) - len(text.lstrip(margin))
        leans_on = self._support(kind, depth)
        passage = self._passage(kind)
        has_sequel = following is not None and following.kind != blocks.HEADING
        announces = has_sequel and kind in (PARAGRAPH, ITEM) and _announces(text)
        if kind == HEADING:
            # A heading with nothing under it is itself what the author had to say.
            is_silent = following is not None and (has_sequel or following.depth > block.depth)
        else:
            is_silent = kind == DIVIDER
        row_follows = (
            kind == ROW and following is not None and (following.kind, following.start) == (blocks.ROW, block.end)
        )
        said = "" if is_silent else self._meaning(block, kind, text, leans_on)
        for number, (start, end) in enumerate(_chunks(self._lines, block, len(text))):
            self.parts.append(
                Part(
                    kind,
                    start,
                    end,
                    depth,
                    text="\n".join(self._lines[start:end]),
                    leans_on=leans_on,
                    announces=announces and end == block.end,
                    passage=passage,
                    opener=block.opener,
                    closer=block.closer,
                    goes_on=end < block.end or row_follows,
                    fingerprint=said and f"{said}{number or ''}",
                )
            )
        self._open(kind, text)

    def _support(self, kind: str, depth: int) -> int | None:
        """What a new piece leans on. It closes the headings and items that the piece is not inside."""
        previous = len(self.parts) - 1
        if kind == HEADING:
            self._items, self._lead_in = [], None
            while self._headings and self.parts[self._headings[-1]].depth >= depth:
                self._headings.pop()
        while self._items and self.parts[self._items[-1]].depth >= depth:
            self._items.pop()
        if self.parts and self.parts[previous].announces and self.parts[previous].kind != kind:
            return previous
        if self.parts and self.parts[previous].goes_on:
            return self.parts[previous].leans_on
        if self._items:
            sibling = self.parts[previous]
            if kind == ITEM == sibling.kind and sibling.depth == depth:
                return sibling.leans_on
            return self._items[-1]
        if self._lead_in is not None and (kind != PARAGRAPH or self.parts[previous].announces):
            return self._lead_in
        return self._headings[-1] if self._headings else None

    def _passage(self, kind: str) -> int:
        if self.parts:
            previous = self.parts[-1]
            in_list = self.parts[previous.passage].kind == ITEM and (kind == ITEM or bool(self._items))
            if in_list or previous.goes_on:
                return previous.passage
        return len(self.parts)

    def _open(self, kind: str, text: str) -> None:
        number = len(self.parts) - 1
        if kind == HEADING:
            self._headings.append(number)
        elif kind == ITEM:
            self._items.append(number)
        elif kind == DIVIDER:
            self._lead_in = None
        elif kind == PARAGRAPH and not self._items and not text.startswith("<!--"):
            self._lead_in = number

    def _meaning(self, block: Block, kind: str, text: str, leans_on: int | None) -> str:
        """A hash of what a block says. The same words under "Always" and under "Never" say different things."""
        words = _code(block, text) if kind == CODE else _words(text)
        # A row says what its header makes of it.
        header = _words(block.opener.partition("\n")[0]) if kind == ROW else ""
        said = f"{self._setting(kind, words, leans_on)}\0{header}\0{words}"
        data = unicodedata.normalize("NFC", said).encode("utf-8", "surrogatepass")
        return hashlib.blake2s(data, digest_size=6).hexdigest()

    def _setting(self, kind: str, words: str, leans_on: int | None) -> str:
        """What a block takes of its meaning from the piece that it leans on."""
        if leans_on is None:
            return ""
        parent = self.parts[leans_on]
        is_short = len(words) < _SELF_CONTAINED
        if parent.kind == ITEM and is_short:
            return parent.fingerprint
        if kind == PARAGRAPH and not is_short and not parent.announces:
            return ""
        return "not" if self._is_negated(leans_on) else ""

    def _is_negated(self, number: int) -> bool:
        """Whether what leans on this piece may be what not to do."""
        if number not in self._negated:
            part = self.parts[number]
            above = part.leans_on
            # Only a short way up: "Wrong" stands over a lead-in, but a title says nothing of what its sections list.
            is_inherited = part.kind != HEADING and above is not None and self._negated_here(above)
            self._negated[number] = is_inherited or self._negated_here(number)
        return self._negated[number]

    def _negated_here(self, number: int) -> bool:
        part = self.parts[number]
        last_sentence = re.split(r"[.!?]\s+(?=[A-Z])|。(?=.)", part.text[-_SELF_CONTAINED:])[-1]
        return weights.negates(part.text if part.kind == HEADING else last_sentence)


def _kind(block: Block, text: str) -> str:
    if block.kind == blocks.HEADING and len(text) < _LONG_HEADING:
        return HEADING
    if block.kind == blocks.CODE:
        return CODE
    if block.kind == blocks.ROW:
        return ROW
    if blocks.is_divider(text):
        return DIVIDER
    return ITEM if blocks.BULLET.match(text) else PARAGRAPH


def _words(text: str) -> str:
    """Prose without its bullet, its marks of quotation and its spacing."""
    bullet = blocks.BULLET.match(text)
    lines = text[bullet.end() if bullet else 0 :].split("\n")
    return " ".join(word for line in lines for word in line.lstrip(" \t>").split())


def _code(block: Block, text: str) -> str:
    """The lines inside the fence. Their indentation within it may be the very point of an example."""
    fence = block.closer.strip()
    margin = " " * block.closer.index(fence)
    return "\n".join(line.removeprefix(margin).rstrip() for line in text.split("\n")[1:] if line.strip() != fence)


def _announces(text: str) -> bool:
    return bool(re.search(_ANNOUNCEMENT, text[-40:]) or (len(text) < 80 and re.fullmatch(_BOLD_LINE, text.strip())))


def _chunks(lines: list[str], block: Block, length: int) -> Iterator[tuple[int, int]]:
    start = block.start
    if length > _LONG_BLOCK and block.kind != blocks.ROW:
        so_far = 0
        # A fence is never a piece by itself.
        for at in range(block.start, block.end - 1):
            so_far += len(lines[at]) + 1
            if so_far > _CHUNK and at > max(start, block.start + 1):
                yield start, at
                start, so_far = at, len(lines[at]) + 1
    yield start, block.end
