"""Lifts the directive comments out of a rule's body, and says which heading or sentence each one follows."""

import bisect
import re

from rulecue.core.problems import closest_match
from rulecue.core.records import Record
from rulecue.rules.parse import markdown

NAME = "rulecue"
CHECK_KEYS, OPTION_KEYS = ("forbid", "require", "frozen", "also"), ("in", "unless", "level", "bad", "good")
KEYS = ("first", "paths", "when", "commands", "ignore", *CHECK_KEYS, *OPTION_KEYS)
_CLOSE = "-->"
# The longest comment that is looked through for its end.
_MAX_LINES = 200
_KEY = rf"(?:{'|'.join(KEYS)})\b"
# Our name, or a word in its place that a key follows, or `forbid:` alone. A waiver is not a directive.
OPENER = re.compile(
    rf"<!---?\s*+(?:(?P<name>{NAME})(?!\w|-(?!->))|(?P<other>[\w-]{{5,9}}|rule cue):(?=\s*+(?:{_KEY}|$))|(?=forbid:))",
    re.IGNORECASE | re.MULTILINE,
)
_NAME_FIRST = re.compile(rf"\s*{NAME}(?![\w-])", re.IGNORECASE)
_KEY_LINE = re.compile(r"\s*[\w-]+\s*[:：]|\s*-->")
_KNOWN_KEY_LINE = re.compile(rf"\s*{_KEY}\s*[:：]")
_CODE_OR_COMMENT = re.compile(r"\\.|(`++).*?(?<!`)\1(?!`)|`++|<!--")
# What is left of a line that held nothing but a comment.
_BARE = re.compile(r"[\s>]*+(?:[-*+]|\d{1,9}[.)])?\s*+")
MAX_SENTENCE = 500
_MARKS = re.compile(r"[\s>]*+(?:#{1,6}\s++|(?:[-*+]|\d{1,9}[.)])\s++(?:\[[ xX]\]\s++)?)?")
_NOT_PROSE = re.compile(r"\s*+(?:<!--|(?:[-*_]\s*+){3,}$)")
# A heading of fewer words, with text under it, is a label and not a rule.
_SENTENCE_WORDS = 3


class Comment(Record):
    """One directive comment, and where it stood."""

    # Its text after the name, a line at a time, with the file's line numbers.
    lines: list[tuple[int, str]]
    # How many of the remaining lines start before it, and how much of the last one it follows. None is all of it.
    after: int
    column: int | None
    # Why it cannot be read, and the fix.
    fault: tuple[str, str] | None = None

    @property
    def line(self) -> int:
        return self.lines[0][0]


class Lifted(Record):
    """The lines of a body that remain without its directive comments, and those comments."""

    lines: list[str]
    # The file's line number of each.
    numbers: list[int]
    comments: list[Comment]


class _Span(Record):
    """One comment: its inside, a line at a time, and what follows it on its last line."""

    inside: list[str]
    rest: str
    fault: tuple[str, str] | None = None


def lift(body: str, first_line: int) -> Lifted:
    """Split a body into its directive comments and the lines that remain without them."""
    lines = body.split("\n")
    examples = _code_lines(lines)
    lifted = Lifted(lines=[], numbers=[], comments=[])
    at, after_gap = 0, False
    while at < len(lines):
        start, line = at, lines[at]
        found = len(lifted.comments)
        if "<!--" in line and at not in examples:
            line, at = _lift_from_line(lines, at, first_line, lifted)
        at += 1
        if len(lifted.comments) > found and _BARE.fullmatch(line):
            after_gap = True
        elif not (after_gap and _is_blank(line) and (not lifted.lines or _is_blank(lifted.lines[-1]))):
            lifted.lines.append(line)
            lifted.numbers.append(first_line + start)
            after_gap = False
    while after_gap and lifted.lines and _is_blank(lifted.lines[-1]):
        del lifted.lines[-1], lifted.numbers[-1]
    return lifted


def _is_blank(line: str) -> bool:
    return not line.strip(" \t>")


def _code_lines(lines: list[str]) -> set[int]:
    """Return the lines of fenced code, in a quotation too, and of indented code that a sentence announces."""
    code = markdown.fenced_lines(lines)
    announced = False
    for block in markdown.scan(lines):
        if not markdown.is_indented(lines[block.start]):
            announced = lines[block.start][0].isalpha() and lines[block.end - 1].rstrip().endswith(":")
        elif announced and not lines[block.start - 1].strip():
            code.update(range(block.start, block.end))
    return code


def _lift_from_line(lines: list[str], at: int, first_line: int, lifted: Lifted) -> tuple[str, int]:
    """Return a line without its comments, which may run on, and the number of the last line that they take."""
    kept, rest = "", lines[at]
    while (start := _next_directive(rest, lines[at + 1 : at + 2])) is not None:
        kept += rest[:start]
        span = _span(rest[start:], lines[at + 1 : at + _MAX_LINES], quoted=kept.lstrip().startswith(">"))
        numbered = list(enumerate(span.inside, first_line + at))
        if _BARE.fullmatch(kept):
            lifted.comments.append(Comment(numbered, len(lifted.lines), None, span.fault))
            rest = span.rest.lstrip()
        else:
            kept = kept.rstrip()
            lifted.comments.append(Comment(numbered, len(lifted.lines) + 1, len(kept), span.fault))
            rest = " " + span.rest.lstrip() if span.rest.strip() else ""
        at += len(span.inside) - 1
    return kept + rest, at


def _next_directive(text: str, following: list[str]) -> int | None:
    for token in _CODE_OR_COMMENT.finditer(text):
        if token[0] != "<!--":
            continue
        if opener := OPENER.match(text, token.start()):
            if not opener["other"] or closest_match(opener["other"], [NAME]):
                return token.start()
        elif not text[token.end() :].strip() and following and _NAME_FIRST.match(markdown.unquoted(following[0])):
            return token.start()
    return None


def _span(first: str, following: list[str], *, quoted: bool) -> _Span:
    if quoted:
        following = [markdown.unquoted(line) for line in following]
    fault = None
    if opener := OPENER.match(first):
        lines = [first[opener.end() :].lstrip().lstrip(":："), *following]
        if not opener["name"]:
            written = f"starts with `{opener['other']}`" if opener["other"] else "lacks our name"
            fault = f"it {written}", f"start it with `<!-- {NAME}:`"
    else:
        lines = ["", _NAME_FIRST.sub("", following[0], count=1).lstrip().lstrip(":："), *following[1:]]

    last = _closing_line(lines)
    if last is None:
        count = 1
        while count < len(lines) and _KNOWN_KEY_LINE.match(lines[count]):
            count += 1
        return _Span(lines[:count], "", ("it is never closed", f"end it with {_CLOSE}"))
    inside, _, rest = lines[last].partition(_CLOSE)
    stray = _stray_close([rest, *lines[last + 1 :]] if last and inside.strip() else [rest])
    if stray is not None:
        fix = r"an HTML comment ends at the first one, so write `--\>` in an expression"
        return _Span(lines[: last + stray + 1], "", (f"it has {_CLOSE} inside it", fix))
    return _Span([*lines[:last], inside], rest, fault)


def _closing_line(lines: list[str]) -> int | None:
    """Find the line that closes a comment. Return None if the next `-->` is another's, lest it swallow the rule."""
    for at, line in enumerate(lines):
        after_blank = at > 1 and not lines[at - 1].strip()
        if at and (OPENER.search(line) or (line.strip() and after_blank and not _KEY_LINE.match(line))):
            return None
        if at and "<!--" in line and not _KEY_LINE.match(line):
            return None
        if _CLOSE in line:
            return at
    return None


def _stray_close(lines: list[str]) -> int | None:
    """Find the line that ends with a `-->` which closes nothing."""
    for at, line in enumerate(lines):
        if "<!--" in line or (at and not _KEY_LINE.match(line)):
            return None
        if line.rstrip().endswith(_CLOSE):
            return at
    return None


class CommentLocator:
    """Answers where a comment stood, in the lines that remain without the comments."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._blocks = [block for block in markdown.scan(lines) if not _NOT_PROSE.match(lines[block.start])]
        self._starts = [block.start for block in self._blocks]

    def _blocks_before(self, comment: Comment) -> int:
        return bisect.bisect_left(self._starts, comment.after)

    def is_top(self, comment: Comment) -> bool:
        """Return whether no heading or text comes before a comment."""
        return self._blocks_before(comment) == 0

    def is_under_title(self, comment: Comment) -> bool:
        """Return whether only the document's title comes before a comment."""
        return self._blocks_before(comment) == 1 and self.heading(comment) is not None and self._blocks[0].depth == 1

    def heading(self, comment: Comment) -> int | None:
        """Return the line of the heading that a comment stands directly under, if there is one."""
        count = self._blocks_before(comment)
        if count and self._blocks[count - 1].kind == markdown.HEADING:
            return self._blocks[count - 1].start
        return None

    def sentence(self, comment: Comment, previous: Comment | None) -> str:
        """Return the paragraph, item or row before a comment, from where the previous comment left off, if any."""
        number = self._blocks_before(comment) - 1
        # An example often stands between a sentence and its check.
        while number >= 0 and self._blocks[number].kind == markdown.CODE:
            number -= 1
        if number < 0:
            return ""
        block = self._blocks[number]
        if block.kind == markdown.HEADING:
            return self._heading_as_sentence(number)
        end = min(block.end, comment.after)
        if block.kind == markdown.ROW:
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
        stands_alone = not following or following[0].kind != markdown.TEXT
        return _shortened(title) if stands_alone or len(title.split()) >= _SENTENCE_WORDS else ""

    def _lead_in(self, number: int) -> str:
        """Return the line that leads into an item's list, such as "Never use:" above "- eval"."""
        item = self._lines[self._blocks[number].start]
        if not markdown.BULLET.match(item):
            return ""
        for block in reversed(self._blocks[max(0, number - 100) : number]):
            if block.kind == markdown.HEADING:
                break
            line = self._lines[block.start]
            is_in_list = markdown.BULLET.match(line) or _indent(line)
            if block.kind == markdown.TEXT and (not is_in_list or _indent(line) < _indent(item)):
                text = _prose(self._lines[block.start : block.end])
                return text if text.rstrip("*_").endswith((":", "：")) else ""
        return ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _prose(lines: list[str]) -> str:
    words = " ".join(line.lstrip(" \t>") for line in lines).strip()
    return " ".join(_MARKS.sub("", words, count=1).split())


def _shortened(text: str) -> str:
    """Keep the end of a long paragraph, which is the part that the check follows."""
    if len(text) <= MAX_SENTENCE:
        return text
    tail = text[-MAX_SENTENCE:]
    sentence_start = re.search(r"[.!?]\s+(?=\S)|[。！？](?=.)", tail)
    return tail[sentence_start.end() :] if sentence_start else "…" + tail
