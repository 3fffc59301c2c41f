"""Cuts a Markdown text into pieces, finds the headings and lead-ins over each, and fingerprints them."""

import hashlib
import itertools
import re
import unicodedata
import zlib
from collections.abc import Iterator

from rulecue.rules.parse import markdown
from rulecue.rules.parse.markdown import Block
from rulecue.rules.text.body import CODE, DIVIDER, HEADING, ITEM, PARAGRAPH, ROW, Piece

# A paragraph or code block longer than the first number is cut between lines, into pieces of about the second.
_LONG_BLOCK, _CHUNK = 2000, 900
# A longer "heading" is a paragraph that happens to stand above a horizontal rule.
_LONG_HEADING = 300
# Lists that are nested deeper than any person writes would make the work quadratic.
_MOST_CONTEXT = 12
_ANNOUNCEMENT = re.compile(
    r"(?i)(?:[:：]|\be\.g\.,?|\bfor (?:example|instance)[,.]?|\b(?:as follows|like this|below)\.)[*_>\s]*$"
)
# A heading means the same at any level, and with or without a number before it.
_HEADING_MARKS = re.compile(r"^#+ (?:[\d.]+\. )?| [#=-]+$")
_BOLD_LINE = re.compile(r"\W{0,4}(\*\*|__)[^*\n]+\1")


def split(text: str) -> list[Piece]:
    """Return the pieces of a text, in order."""
    splitter = _Splitter(text.split("\n"))
    for block, following in itertools.pairwise([*markdown.scan(splitter.lines), None]):
        if block:
            splitter.add(block, following)
    return splitter.pieces


def announces(text: str) -> bool:
    """Return whether a paragraph or an item is incomplete without what follows it, as "for example:" is."""
    return bool(_ANNOUNCEMENT.search(text[-40:]) or (len(text) < 80 and _BOLD_LINE.fullmatch(text.strip())))


def kind_of(block: Block, text: str) -> str:
    """Return which kind of piece a block of Markdown gives."""
    if block.kind == markdown.HEADING and len(text) < _LONG_HEADING:
        return HEADING
    if block.kind == markdown.CODE:
        return CODE
    if block.kind == markdown.ROW:
        return ROW
    if markdown.is_divider(text):
        return DIVIDER
    return ITEM if markdown.BULLET.match(text) else PARAGRAPH


class _Splitter:
    """Takes a text's blocks in order, and keeps track of the headings and lists that each one is inside."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.pieces: list[Piece] = []
        self._offsets = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
        # For each piece, its level if it is a heading or else its indent, and a checksum of its words.
        self._depths: list[int] = []
        self._checksums: list[int] = []
        # The headings and the list items that are open, outermost first, and the last paragraph under the heading.
        self._headings: list[int] = []
        self._items: list[int] = []
        self._lead_in: int | None = None

    def add(self, block: Block, following: Block | None) -> None:
        text = "\n".join(self.lines[block.start : block.end])
        kind = kind_of(block, text)
        depth = _depth(block, kind, text)
        self._close(kind, depth)
        parent = self._parent(kind, depth)
        context = [] if parent is None else [parent, *self.pieces[parent].context][:_MOST_CONTEXT]
        passage = self._passage(kind)
        words = _code(block, text) if kind == CODE else _words(text)
        block_fingerprint = _fingerprint(block, kind, words) if _says_something(block, kind, following) else ""
        checksum = zlib.crc32(_encoded(_HEADING_MARKS.sub("", words).lower() if kind == HEADING else words))
        is_lead_in = following is not None and following.kind != markdown.HEADING and kind in (PARAGRAPH, ITEM)
        row_follows = following is not None and kind == ROW and (following.kind, following.start) == (ROW, block.end)
        for number, (start, end) in enumerate(_chunks(self.lines, block, len(text))):
            fingerprint = block_fingerprint and f"{block_fingerprint}{number or ''}"
            self.pieces.append(
                Piece(
                    kind=kind,
                    start=self._offsets[start],
                    end=self._offsets[end] - 1,
                    first_line=start + 1,
                    last_line=end,
                    fingerprint=fingerprint,
                    context=context,
                    context_fingerprints=[
                        f"{zlib.crc32(fingerprint.encode(), self._checksums[above]):08x}" for above in context
                    ],
                    announces=is_lead_in and end == block.end and announces(text),
                    passage=passage,
                    opener=block.opener,
                    closer=block.closer,
                    continues=end < block.end or row_follows,
                )
            )
            self._depths.append(depth)
            self._checksums.append(checksum)
        self._open(kind, text)

    def _close(self, kind: str, depth: int) -> None:
        """Close the headings and the items that a new piece is not inside."""
        if kind == HEADING:
            self._items, self._lead_in = [], None
            while self._headings and self._depths[self._headings[-1]] >= depth:
                self._headings.pop()
        while self._items and self._depths[self._items[-1]] >= depth:
            self._items.pop()

    def _open(self, kind: str, text: str) -> None:
        number = len(self.pieces) - 1
        if kind == HEADING:
            self._headings.append(number)
        elif kind == ITEM:
            self._items.append(number)
        elif kind == DIVIDER:
            self._lead_in = None
        elif kind == PARAGRAPH and not self._items and not text.startswith("<!--"):
            self._lead_in = number

    def _parent(self, kind: str, depth: int) -> int | None:
        """Return the piece without which a new one could mislead: its parent item, its lead-in or its heading."""
        if not self.pieces:
            return None
        previous = self.pieces[-1]
        if previous.announces and previous.kind != kind:
            return len(self.pieces) - 1
        is_next_item = bool(self._items) and kind == ITEM == previous.kind and self._depths[-1] == depth
        if previous.continues or is_next_item:
            return previous.context[0] if previous.context else None
        if self._items:
            return self._items[-1]
        if self._lead_in is not None and (kind != PARAGRAPH or previous.announces):
            return self._lead_in
        return self._headings[-1] if self._headings else None

    def _passage(self, kind: str) -> int:
        """Return the number of the first piece of the passage that a new piece belongs to."""
        if self.pieces:
            previous = self.pieces[-1]
            is_in_list = self.pieces[previous.passage].kind == ITEM and (kind == ITEM or bool(self._items))
            if is_in_list or previous.continues:
                return previous.passage
        return len(self.pieces)


def _depth(block: Block, kind: str, text: str) -> int:
    if kind == HEADING:
        return block.depth
    margin = " \t>" if kind == ITEM else " \t"
    return len(text) - len(text.lstrip(margin))


def _says_something(block: Block, kind: str, following: Block | None) -> bool:
    """Return whether a block is worth sending by itself. A heading is, only if there is nothing under it."""
    if kind == HEADING:
        return following is None or (following.kind == markdown.HEADING and following.depth <= block.depth)
    return kind != DIVIDER


def _fingerprint(block: Block, kind: str, words: str) -> str:
    """Hash a block's words. Ledgers store these hashes, so a change here makes old conversations repeat passages."""
    # A row means what its table's header makes of it.
    header = _words(block.opener.partition("\n")[0]) if kind == ROW else ""
    return hashlib.blake2s(_encoded(f"\0{header}\0{words}"), digest_size=6).hexdigest()


def _encoded(text: str) -> bytes:
    return unicodedata.normalize("NFC", text).encode("utf-8", "surrogatepass")


def _words(text: str) -> str:
    """Return prose without its bullet, its `>` marks and its spacing."""
    bullet = markdown.BULLET.match(text)
    lines = text[bullet.end() if bullet else 0 :].split("\n")
    return " ".join(" ".join(line.lstrip(" \t>") for line in lines).split())


def _code(block: Block, text: str) -> str:
    """Return the lines inside a fence. Their indentation is kept, since it may be the very point of an example."""
    fence = block.closer.strip()
    margin = " " * block.closer.index(fence)
    return "\n".join(line.removeprefix(margin).rstrip() for line in text.split("\n")[1:] if line.strip() != fence)


def _chunks(lines: list[str], block: Block, length: int) -> Iterator[tuple[int, int]]:
    """Yield the first line and the line after the last of each piece of a block."""
    start = block.start
    if length > _LONG_BLOCK and block.kind != markdown.ROW:
        size = 0
        for line in range(block.start, block.end - 1):
            size += len(lines[line]) + 1
            # A fence is never a piece by itself.
            if size > _CHUNK and line > max(start, block.start + 1):
                yield start, line
                start, size = line, len(lines[line]) + 1
    yield start, block.end
