"""Finds the headings of a Markdown text, and the places between lines where it may be cut.

A full Markdown parser can spend the hook's whole deadline on one large rule. This reads each line once, and the
tests compare its headings with markdown-it's.
"""

import re

from rulecue.core.records import Record

HEADING, TEXT, CODE, ROW = "heading", "text", "code", "row"
# Keeps the largest rule inside an event's deadline. What follows is plain text, to be cut between any two lines.
MAX_BLOCKS = 10_000
_ATX = re.compile(r" {0,3}(#{1,6})(?:[ \t]|$)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)[ \t]*")
# Markdown's bullets, in a quotation too, and those that people type although Markdown does not know them.
BULLET = re.compile(
    r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]|[a-z]\)|\((?:\d{1,3}|[a-z])\))[ \t]+"
    r"|(?:[•・●①-⑳]|\d{1,3}[、）]|（\d{1,3}）)[ \t]*)"
)
_FENCE = re.compile(r"([ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?)(`{3,}+(?!.*`)|~{3,})")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+")
_BREAK = re.compile(r" {0,3}(?:(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,})")


class Block(Record):
    """A run of lines that is one heading, paragraph, list item, code block or table row."""

    kind: str
    # Lines from `start` up to, and not including, `end`.
    start: int
    end: int
    # A heading's level.
    depth: int = 0
    # For a table's row, the header's lines. For code, the lines that open and close the fence.
    opener: str = ""
    closer: str = ""


def scan(lines: list[str]) -> list[Block]:
    """Split lines into headings, paragraphs, list items, fenced code and table rows."""
    blocks: list[Block] = []
    at = 0
    while at < len(lines):
        if len(blocks) == MAX_BLOCKS:
            return [*blocks, Block(TEXT, at, len(lines))]
        if lines[at].strip():
            blocks.append(_block(lines, at, blocks[-1] if blocks else None))
            at = blocks[-1].end
        else:
            at += 1
    return blocks


def _block(lines: list[str], at: int, previous: Block | None) -> Block:
    line = lines[at]
    if heading := _ATX.match(line):
        return Block(HEADING, at, at + 1, len(heading[1]))
    if fence := _FENCE.match(line):
        indent, marks = " " * len(fence[1]), fence[2]
        end = _fence_end(lines, at, marks, len(indent))
        return Block(CODE, at, end, 0, indent + line[len(indent) :], indent + marks)
    if line.lstrip().startswith("<!--"):
        return Block(TEXT, at, next((end + 1 for end in range(at, len(lines)) if "-->" in lines[end]), len(lines)))
    if _starts_table(lines, at):
        end = min(at + 3, len(lines)) if _is_row(lines, at + 2) else at + 2
        return Block(ROW, at, end, 0, "\n".join(lines[at : at + 2]))
    if previous and previous.kind == ROW and previous.end == at and "|" in line:
        return Block(ROW, at, at + 1, 0, previous.opener)
    if _BREAK.fullmatch(line):
        return Block(TEXT, at, at + 1)

    may_be_heading = not (BULLET.match(line) or line.startswith((" ", "\t", ">", "<")))
    end = at + 1
    while end < len(lines) and lines[end].strip():
        if may_be_heading and _UNDERLINE.fullmatch(lines[end]):
            return Block(HEADING, at, end + 1, 1 if "=" in lines[end] else 2)
        if _interrupts(lines, end):
            break
        end += 1
    return Block(TEXT, at, end)


def _fence_end(lines: list[str], start: int, marks: str, indent: int) -> int:
    for at in range(start + 1, len(lines)):
        bare = lines[at].strip()
        if bare.startswith(marks) and not bare.strip(marks[0]) and lines[at].index(marks) < indent + 4:
            return at + 1
    return len(lines)


def _is_row(lines: list[str], at: int) -> bool:
    return at < len(lines) and "|" in lines[at] and not _ATX.match(lines[at])


def _starts_table(lines: list[str], at: int) -> bool:
    return "|" in lines[at] and at + 1 < len(lines) and bool(_TABLE_RULE.fullmatch(lines[at + 1]))


def _interrupts(lines: list[str], at: int) -> bool:
    line = lines[at]
    if line[:2].isalpha():
        return _starts_table(lines, at)
    return bool(
        BULLET.match(line)
        or _ATX.match(line)
        or _FENCE.match(line)
        or _BREAK.fullmatch(line)
        or line.lstrip().startswith("<!--")
        or _starts_table(lines, at)
    )


def is_divider(text: str) -> bool:
    """Return whether a line is a horizontal rule."""
    return bool(_BREAK.fullmatch(text))


def is_indented(line: str) -> bool:
    """Return whether a line is indented as far as code is."""
    return line.startswith(("    ", "\t"))


def unquoted(line: str) -> str:
    """Return a line without the `>` marks of a quotation."""
    return re.sub(r"^(?:\s*+>)*+", "", line)


def fenced_lines(lines: list[str]) -> set[int]:
    """Return the positions of the lines in fenced code, also inside a quotation."""
    fenced = {at for block in scan(lines) if block.kind == CODE for at in range(block.start, block.end)}
    quoted = [unquoted(line) if line.lstrip().startswith(">") else "" for line in lines]
    for block in scan(quoted):
        if block.kind == CODE:
            fenced.update(at for at in range(block.start, block.end) if quoted[at])
    return fenced
