"""Says what a directive stood under or after, in the text that remains without it."""

from __future__ import annotations

import bisect
import re

from rulecue.rules.parse import blocks
from rulecue.rules.parse.directives_comments import Comment

MAX_SENTENCE = 500
_MARKS = re.compile(r"[\s>]*+(?:#{1,6}\s++|(?:[-*+]|\d{1,9}[.)])\s++(?:\[[ xX]\]\s++)?)?")
_ITEM = re.compile(r"\s*+(?:[-*+]|\d{1,9}[.)])\s")
_NOT_PROSE = re.compile(r"\s*+(?:<!--|(?:[-*_]\s*+){3,}$)")
# A heading of fewer words, with text under it, is a label and not a rule.
_SENTENCE_WORDS = 3


class Places:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._blocks = [block for block in blocks.scan(lines) if not _NOT_PROSE.match(lines[block.start])]
        self._starts = [block.start for block in self._blocks]

    def _blocks_before(self, comment: Comment) -> int:
        return bisect.bisect_left(self._starts, comment.after)

    def is_top(self, comment: Comment) -> bool:
        return self._blocks_before(comment) == 0

    def is_under_title(self, comment: Comment) -> bool:
        """Whether only the document's title comes before it."""
        return self._blocks_before(comment) == 1 and self.heading(comment) is not None and self._blocks[0].depth == 1

    def heading(self, comment: Comment) -> int | None:
        """The line of the heading that it stands directly under."""
        count = self._blocks_before(comment)
        if count and self._blocks[count - 1].kind == blocks.HEADING:
            return self._blocks[count - 1].start
        return None

    def sentence(self, comment: Comment, previous: Comment | None) -> str:
        """The paragraph, item or row before the comment, from where the previous comment left it. May be empty."""
        number = self._blocks_before(comment) - 1
        # An example often stands between a sentence and its check.
        while number >= 0 and self._blocks[number].kind == blocks.CODE:
            number -= 1
        if number < 0:
            return ""
        block = self._blocks[number]
        if block.kind == blocks.HEADING:
            return self._heading_as_sentence(number)
        end = min(block.end, comment.after)
        if block.kind == blocks.ROW:
            return _shortened(_prose([self._lines[end - 1]]))
        start = block.start
        lines = self._lines[start:end]
        if end == comment.after:
            lines[-1] = lines[-1][: comment.column]
        if previous and start < previous.after <= end:
            since = lines[previous.after - 1 - start :]
            since[0] = "" if previous.column is None else since[0][previous.column :]
            if _prose(since):
                lines = since
        return _shortened(f"{self._lead_in(number)} {_prose(lines)}".strip())

    def _heading_as_sentence(self, number: int) -> str:
        title = _prose([self._lines[self._blocks[number].start]]).rstrip("# ")
        following = self._blocks[number + 1 : number + 2]
        stands_alone = not following or following[0].kind != blocks.TEXT
        return _shortened(title) if stands_alone or len(title.split()) >= _SENTENCE_WORDS else ""

    def _lead_in(self, number: int) -> str:
        """ "Never use:", without which the item "- eval" would say nothing."""
        item = self._blocks[number]
        if not _ITEM.match(self._lines[item.start]):
            return ""
        for block in reversed(self._blocks[max(0, number - 100) : number]):
            if block.kind == blocks.HEADING:
                break
            is_in_list = _ITEM.match(self._lines[block.start]) or block.depth
            if block.kind == blocks.TEXT and (not is_in_list or block.depth < item.depth):
                text = _prose(self._lines[block.start : block.end])
                return text if text.rstrip("*_").endswith((":", "：")) else ""
        return ""


def _prose(lines: list[str]) -> str:
    words = " ".join(line.lstrip(" \t>") for line in lines).strip()
    return " ".join(_MARKS.sub("", words, count=1).split())


def _shortened(text: str) -> str:
    """The end of a long paragraph is what the check follows."""
    if len(text) <= MAX_SENTENCE:
        return text
    tail = text[-MAX_SENTENCE:]
    sentence_start = re.search(r"[.!?]\s+(?=\S)|[。！？](?=.)", tail)
    return tail[sentence_start.end() :] if sentence_start else "…" + tail
