"""Holds a file's contents at one moment, and finds the lines in it that a ban's expression matches."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from rulecue.checks.matcher import ExpressionDropped, Matcher
from rulecue.checks.model import REQUIRE, Ban, CheckedFile, line_checksum
from rulecue.core.records import Record
from rulecue.core.text import Unreadable, read_bytes
from rulecue.rules.model import Expression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# No `forbid` is tried on a file over the first limit, and `frozen` compares a file only up to the second.
MAX_TEXT_BYTES, MAX_COMPARED_BYTES = 2 << 20, 16 << 20
# The reason has to be a word, and not just the end of the comment.
_WAIVER = re.compile(r"rulecue-allow:[^\w\n]*\w")
# What formatters add, remove and change.
_LAYOUT = b" \t\r\n\"'`,;()\\"
_COMMENT_MARKS = ("#", "//", "/*", "--", "<!--")


class MatchedLine(Record):
    """A line that a `forbid` matches. It holds no text, so it can be stored."""

    # From 1.
    number: int
    is_waived: bool
    # The checksums of the line above, the line itself and the line below.
    above: int
    checksum: int
    below: int


class FileVersion:
    """A file's contents at one moment, as far as they are known. With no arguments, nothing is known of them."""

    def __init__(self, text: str | None = None, checksum: int | None = None, *, exists: bool = True) -> None:
        # None for a binary or very large file, and for a version that was stored.
        self.text = text
        # None where the whole of the contents is not known. `text` may then be the part that an edit spells out.
        self.checksum = checksum
        self.exists = exists
        self.is_oversized = False
        self._matched: dict[str, list[MatchedLine] | None] = {}
        self._comments: list[list[range]] = []
        self._later_comments: Iterator[list[range]] | None = None

    @classmethod
    def of_text(cls, text: str | None) -> FileVersion:
        """Return the version with this whole text. None gives an unknown version."""
        return cls() if text is None else cls(text, zlib.crc32(text.encode("utf-8", "surrogatepass")))

    @classmethod
    def of_bytes(cls, data: bytes | None) -> FileVersion:
        """Return the version with these bytes. None stands for a file that does not exist."""
        if data is None:
            return cls("", -1, exists=False)
        if (text := as_text(data)) is not None:
            return cls.of_text(text)
        version = cls(None, zlib.crc32(data[:MAX_COMPARED_BYTES]))
        version.is_oversized = len(data) > MAX_TEXT_BYTES
        return version

    @classmethod
    def on_disk(cls, file: str, *, follow_link: bool = True) -> FileVersion:
        """Read a file. Without `follow_link`, a link's contents are the path that it leads to, as in git."""
        if not follow_link and os.path.islink(file):
            return cls.of_bytes(os.fsencode(os.readlink(file)))
        try:
            return cls.of_bytes(read_bytes(file, MAX_COMPARED_BYTES))
        except Unreadable:
            return cls() if os.path.isfile(file) else cls.of_bytes(None)

    def as_json(self, checked: CheckedFile | None, matcher: Matcher) -> dict[str, Any]:
        """Return what it takes to judge a later version against this one: checksums, and none of the text."""
        matched = {}
        if checked:
            for ban in checked.bans:
                if (lines := self.matched_lines(ban, checked.path, matcher)) is not None:
                    matched[ban.id] = [line.as_tuple() for line in lines]
        return {
            "checksum": self.checksum,
            "exists": self.exists,
            "bare": self.checksum_without_layout,
            "lines": matched,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> FileVersion:
        """Return the version that `as_json` stored."""
        version = cls(None, stored["checksum"], exists=stored["exists"])
        version.checksum_without_layout = stored["bare"]
        version._matched = {ban: [MatchedLine(*line) for line in lines] for ban, lines in stored["lines"].items()}
        return version

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def checksum_without_layout(self) -> int | None:
        """Return a checksum that a formatter leaves as it is."""
        if self.text is None or not self.exists:
            return self.checksum
        return zlib.crc32(self.text.encode("utf-8", "surrogatepass").translate(None, _LAYOUT))

    @cached_property
    def waivers(self) -> set[int]:
        """Return the checksums of the lines that have a `rulecue-allow` comment."""
        return {line_checksum(line) for line in self.lines if _WAIVER.search(line)}

    def is_same_as(self, other: FileVersion) -> bool:
        """Return whether both versions are known and have the same contents."""
        return self.checksum is not None and self.checksum == other.checksum

    def differs_only_in_layout(self, other: FileVersion) -> bool:
        """Return whether both versions are known and differ at most in what a formatter changes."""
        return self.checksum is not None and self.checksum_without_layout == other.checksum_without_layout

    def line_checksums(self) -> list[int]:
        """Return the checksum of each line or, for a stored version, of each line that matched."""
        if self.text is not None:
            return list(map(line_checksum, self.lines))
        return list({line.number: line.checksum for lines in self._matched.values() for line in lines or ()}.values())

    def matched_lines(self, ban: Ban, path: str, matcher: Matcher) -> list[MatchedLine] | None:
        """Return the lines that a `forbid` matches outside comments, or None if that cannot be told.

        A `require` is tried on the whole text, and gives one item if it matches.
        """
        if ban.id not in self._matched and ban.expression and self.text is not None:
            try:
                self._matched[ban.id] = list(self._find(ban, ban.expression, path, matcher))
            except ExpressionDropped:
                self._matched[ban.id] = None
        return self._matched.get(ban.id)

    def _find(self, ban: Ban, expression: Expression, path: str, matcher: Matcher) -> Iterator[MatchedLine]:
        rule_path, lines = ban.rule.path, ["", *self.lines, ""]
        if ban.kind == REQUIRE:
            if matcher.search(expression, self.text or "", rule_path):
                yield MatchedLine(number=0, is_waived=False, above=0, checksum=0, below=0)
            return
        for number, line in enumerate(self.lines, 1):
            if not matcher.search(expression, line, rule_path):
                continue
            if any(matcher.search(excuse, line, rule_path) for excuse in ban.check.unless):
                continue
            comments = self._comments_on(number, path, lambda: matcher.require_time(expression, rule_path))
            if _matches_as_code(expression, line, comments, rule_path, matcher):
                is_waived = bool(_WAIVER.search(line) or _WAIVER.search(lines[number - 1]))
                yield MatchedLine(number, is_waived, *map(line_checksum, lines[number - 1 : number + 2]))

    def _comments_on(self, number: int, path: str, require_time: Callable[[], None]) -> list[range]:
        """Return the columns of the comments on a line. Pygments is slow, so it reads no further than that line."""
        if self._later_comments is None:
            from rulecue.checks.comments import spans_by_line

            self._later_comments = spans_by_line(self.text or "", path, require_time)
        while len(self._comments) < number:
            self._comments.append(next(self._later_comments, []))
        return self._comments[number - 1]


def _matches_as_code(
    expression: Expression, line: str, comments: Sequence[range], rule_path: str, matcher: Matcher
) -> bool:
    """Return whether a matching line still matches without its comments.

    An expression that spells out the mark which opens a comment, as `// @ts-ignore` does, matches that comment too.
    """
    if not comments:
        return True
    code = line
    for span in reversed(comments):
        code = code[: span.start] + code[span.stop :]
    if code.strip() and matcher.search(expression, code, rule_path):
        return True
    marks = tuple(mark for mark in _COMMENT_MARKS if mark in expression.source.replace("\\", ""))
    opening = len(line) - len(line[comments[0].start :].lstrip())
    if not line.startswith(marks, opening):
        return False
    match = matcher.search(expression, line, rule_path)
    return match is not None and match.start() <= opening < match.end()


def as_text(data: bytes) -> str | None:
    """Decode a file as checks read it. Return None for a binary file, and for one over the limit."""
    if len(data) > MAX_TEXT_BYTES:
        return None
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    return None if "\0" in text else text.replace("\r\n", "\n")
