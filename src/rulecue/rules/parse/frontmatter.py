"""Splits a rule into frontmatter fields and body.

Over half of real frontmatter is not YAML, mostly for an unquoted `*`, so this reads lines and leaves each value's
text to whoever knows what the key means.
"""

import re
from collections.abc import Sequence

from rulecue.core.records import Record
from rulecue.rules.formats import MODES, PATTERN_KEYS

MAX_FRONTMATTER = 64 << 10
KNOWN_KEYS = ("name", "description", *PATTERN_KEYS, *(mode.key for mode in MODES))
_KEY = re.compile(r"""(\s*+)["']?([A-Za-z_][\w-]*+)["']?\s*+[:：](.*)""")
_FENCE = re.compile(r"\s?-{3,}\s*")
_PATTERN_KEY = re.compile(rf"\s*(?:{'|'.join(PATTERN_KEYS)})\s*[:=：]", re.IGNORECASE)
BLOCK_SCALAR = re.compile(r"[|>][+\-\d]{0,2}\s*(?:#.*)?")


class BadFrontmatter(Exception):
    """Frontmatter cannot be read. The arguments are the line, the cause and the fix."""


class Field(Record):
    """One key of the frontmatter, with its value as it is written."""

    key: str
    # Numbered lines: what follows the colon, then the lines that continue it.
    lines: list[tuple[int, str]]

    @property
    def line(self) -> int:
        return self.lines[0][0]

    def prose(self) -> str:
        """Return the value as one line of text, without its quotes and comments."""
        parts = [part for _, part in self.lines if part]
        if parts and BLOCK_SCALAR.fullmatch(parts[0]):
            return " ".join(parts[1:])
        value = " ".join(part for part in parts if not part.startswith("#"))
        if quoted := re.fullmatch(r"""(["'])(.*)\1(?:\s+#.*)?""", value):
            return quoted[2].replace("''", "'") if quoted[1] == "'" else re.sub(r'\\(["\\])', r"\1", quoted[2])
        return re.split(r"\s#\s", value, maxsplit=1)[0].rstrip()

    def takes_keys(self) -> bool:
        """Return whether an indented `key:` belongs to this value, and is not the next field after a stray space."""
        first = self.lines[0][1]
        return bool(BLOCK_SCALAR.fullmatch(first)) or (not any(part[:1] == "-" for _, part in self.lines) and not first)


class Document(Record):
    """A file's text, split into frontmatter and body."""

    body: str
    # The file's line number of the body's first line.
    body_line: int
    fields: Sequence[Field] = ()
    # The frontmatter, if it stands where and how every tool expects it.
    regular: str | None = None

    def named(self, *keys: str) -> list[Field]:
        """Return the fields with any of these keys, in any spelling."""
        wanted = {normal_key(key) for key in keys}
        return [entry for entry in self.fields if normal_key(entry.key) in wanted]

    def pattern_fields(self) -> list[Field]:
        """Return the fields with any tool's key for patterns. `patterns` counts only beside JetBrains' `apply`."""
        return self.named(*PATTERN_KEYS, "patterns") if self.named("apply") else self.named(*PATTERN_KEYS)


class RuleFile(Record):
    """The bytes of a rule's file, and what they say."""

    data: bytes
    document: Document


def normal_key(key: str) -> str:
    """Return a key in the form in which all its spellings are equal."""
    return key.lower().replace("_", "").replace("-", "")


NORMAL_KEYS = {normal_key(key) for key in (*KNOWN_KEYS, "excludeAgent", "patterns", "apply", "type")}


def parse(text: str) -> Document:
    """Split a file's text into fields and body, or raise BadFrontmatter."""
    # Joining two files leaves a byte-order mark inside, and some editors add a second one.
    lines = text.lstrip("\ufeff").split("\n")
    start = _skip_preamble(lines)
    end = _block_end(lines, start)
    if end is None:
        _refuse_misplaced(lines)
        return _document(lines, 0, [], None)
    fields = _fields(lines, start + 1, end)
    regular = "\n".join(lines[1:end]) if lines[0] == lines[end] == "---" else None

    # Tools that add frontmatter to a file that has some leave two blocks in a row.
    second = _skip_blank(lines, end + 1)
    second_end = _block_end(lines, second, must_close=False)
    if second_end is not None and sum(map(len, lines[second:second_end])) <= MAX_FRONTMATTER:
        more = _fields(lines, second + 1, second_end)
        if repeated := {normal_key(entry.key) for entry in more} & NORMAL_KEYS:
            fields = [entry for entry in fields if normal_key(entry.key) not in repeated] + more
            end, regular = second_end, None

    document = _document(lines, end + 1, fields, regular)
    if not document.named(*PATTERN_KEYS):
        _refuse_buried(fields, lines, start + 1, end)
    return document


def parse_leniently(text: str) -> Document:
    """Parse a file that needs no frontmatter. What looks like frontmatter but cannot be read stays in the body."""
    try:
        return parse(text)
    except BadFrontmatter:
        return Document(text.rstrip(), 1)


def _document(lines: list[str], start: int, fields: list[Field], regular: str | None) -> Document:
    start = _skip_blank(lines, start)
    return Document("\n".join(lines[start:]).rstrip(), start + 1, fields, regular)


def _skip_blank(lines: list[str], at: int) -> int:
    while at < len(lines) and not lines[at].strip():
        at += 1
    return at


def _skip_preamble(lines: list[str]) -> int:
    """Return the first line after the blank lines and comments, such as a licence header, that may come first."""
    at = _skip_blank(lines, 0)
    while at < len(lines) and lines[at].lstrip().startswith("<!--"):
        while at < len(lines) and "-->" not in lines[at]:
            at += 1
        at = _skip_blank(lines, at + 1)
    return at


def _block_end(lines: list[str], start: int, *, must_close: bool = True) -> int | None:
    """Return the line that closes the frontmatter opening at `start`, or None if none opens there."""
    if start >= len(lines) or not _FENCE.fullmatch(lines[start].strip()):
        return None
    for end in range(start + 1, len(lines)):
        if _FENCE.fullmatch(lines[end]) or lines[end].rstrip() == "...":
            inside = [line for line in lines[start + 1 : end] if line.strip() and not line.lstrip().startswith("#")]
            # Otherwise these are two horizontal rules with prose between them.
            has_keys = any(_KEY.match(line) or _PATTERN_KEY.match(line) for line in inside)
            return end if has_keys or end == start + 1 else None
    if must_close and any(_PATTERN_KEY.match(line) for line in lines[start:]):
        raise BadFrontmatter(start + 1, "the frontmatter never ends", "add a line of --- after its last key")
    return None


def _fields(lines: list[str], start: int, end: int) -> list[Field]:
    if sum(map(len, lines[start:end])) > MAX_FRONTMATTER:
        raise BadFrontmatter(start, "the frontmatter is over 64 KiB", "shorten it")
    fields: list[Field] = []
    margin = 0
    for number, line in enumerate(lines[start:end], start + 1):
        key = _KEY.match(line)
        if key and not fields:
            margin = len(key[1])
        if key and (len(key[1]) <= margin or (normal_key(key[2]) in NORMAL_KEYS and not fields[-1].takes_keys())):
            fields.append(Field(key[2], [(number, key[3].strip())]))
        elif fields:
            fields[-1].lines.append((number, line.strip()))
    return fields


def _refuse_buried(fields: list[Field], lines: list[str], start: int, end: int) -> None:
    """Raise BadFrontmatter if patterns are indented under another key, where they would be lost without a word."""
    prose = {number for entry in fields if normal_key(entry.key) == "description" for number, _ in entry.lines}
    for number, line in enumerate(lines[start:end], start + 1):
        if number not in prose and _PATTERN_KEY.match(line):
            raise BadFrontmatter(number, "these patterns are not a top-level key", "write `key: value`, not indented")


def _refuse_misplaced(lines: list[str]) -> None:
    """Raise BadFrontmatter for patterns near the top of a file without frontmatter, which were meant to be in some."""
    opened = False
    for number, line in enumerate(lines[:12], 1):
        if line.lstrip().startswith(("```", "~~~")):
            return
        opened = opened or bool(re.fullmatch(r"[-–—+]{2,}|[–—]", line.strip()))
        if (opened or number == 1) and _PATTERN_KEY.match(line) and not line.startswith("    "):
            fix = "start the file with a line of ---, then the keys, then another ---"
            raise BadFrontmatter(number, "these patterns are outside the frontmatter", fix)
