"""The text of a file, as checks look at it."""

from __future__ import annotations

import re

from rulecue.core.text import Unreadable, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.rules.model import Expression

MAX_BYTES = 2 << 20
WAIVER = "rulecue-allow:"
# The reason has to be a word, and not just the end of the comment.
_WAIVER = rf"{WAIVER}[^\w\n]*\w"
# An expression that starts with a comment's mark and a space, as `// @ts-ignore` does.
_ABOUT_COMMENTS = r"(?:\(\?i\))?\^?(?:\\s[*+])?(?:#|//|\\/\\/|--|/\\\*|<!--)(?: |\\s)"


class Source:
    """Each view of the text is made when it is first asked for, and most never are."""

    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self._path = path
        self._folded: str | None = None
        self._lines: list[str] | None = None
        self._comments: set[int] | None = None

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = self.text.removesuffix("\n").split("\n") if self.text else []
        return self._lines

    def _folded_text(self) -> str:
        if self._folded is None:
            self._folded = self.text.casefold()
        return self._folded

    def may_match(self, expression: Expression) -> bool:
        return not expression.needles or any(needle in self._folded_text() for needle in expression.needles)

    def lines_affected_since(self, old: Source) -> range:
        """The lines that may be caught now and were not: those from the first change to the last, and one more."""
        from rulecue.checks.comments import syntax_of

        start = common_length(self.lines, old.lines)
        common_end = common_length(self.lines[start:][::-1], old.lines[start:][::-1])
        end = len(self.lines) - common_end
        changed = "\n".join(self.lines[start:end] + old.lines[start : len(old.lines) - common_end])
        marks = [mark for pair in syntax_of(self._path, self.text[:100]).blocks for mark in pair]
        # Opening or closing a comment changes what every later line is.
        if any(mark in changed for mark in marks):
            return range(start, len(self.lines))
        # The one more may have lost its waiver.
        return range(start, min(end + 1, len(self.lines)))

    def candidates(self, expression: Expression, among: range | None) -> Sequence[int]:
        """The numbers, from 0, of the lines that may match."""
        among = range(len(self.lines)) if among is None else among
        if not expression.needles:
            return among
        folded, numbers = self._folded_text(), set()
        for needle in expression.needles:
            number = counted = 0
            at = folded.find(needle)
            while at >= 0:
                number += folded.count("\n", counted, at)
                numbers.add(number)
                counted = folded.find("\n", at)
                at = folded.find(needle, counted) if counted >= 0 else -1
        return sorted(number for number in numbers if number in among)

    def is_exempt(self, number: int, expression: Expression) -> bool:
        """Whether the line is waived, or is a comment."""
        for line in self.lines[max(0, number - 1) : number + 1]:
            if WAIVER in line and re.search(_WAIVER, line):
                return True
        if self._comments is None:
            from rulecue.checks.comments import comment_lines, syntax_of

            self._comments = comment_lines(self.lines, syntax_of(self._path, self.text[:100]))
        return number in self._comments and not re.match(_ABOUT_COMMENTS, expression.source)


def common_length(these: list[str], those: list[str]) -> int:
    for number, (this, that) in enumerate(zip(these, those, strict=False)):
        if this != that:
            return number
    return min(len(these), len(those))


def as_text(data: bytes) -> str | None:
    """None for what no check reads: a binary file, or one past the limit."""
    if len(data) > MAX_BYTES:
        return None
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    return None if "\0" in text else text.replace("\r\n", "\n")


def read(file: str) -> bytes | None:
    """None where there is no regular file. One byte past the limit shows that there is more."""
    try:
        return read_bytes(file, MAX_BYTES + 1)
    except Unreadable:
        return None
