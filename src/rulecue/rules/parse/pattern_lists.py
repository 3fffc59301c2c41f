"""Reads a frontmatter value as a list of patterns, in every way that authors write one."""

from __future__ import annotations

import itertools
import json
import re

from rulecue.rules.parse.frontmatter import BLOCK_SCALAR, BadFrontmatter, Field

_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_SEPARATORS = ",;，"
_BULLET = re.compile(r"-\s*|[*•–]\s+")


def read(field: Field) -> list[tuple[int, str]]:
    """Return each pattern of a field with its line number, or raise BadFrontmatter."""
    lines = [(number, value) for number, line in field.lines if (value := _without_comment(line))]
    if lines and BLOCK_SCALAR.fullmatch(lines[0][1]):
        del lines[0]
    if not lines:
        return []
    joined = " ".join(value for _, value in lines)
    if joined[0] == "[" and (inside := _flow_list(joined, field.line)) is not None:
        return [(_line_of(item, lines), item) for item in _items(inside, field.line, listed=True)]

    patterns = []
    for number, value in lines:
        bullet = _BULLET.match(value)
        value = value[bullet.end() :] if bullet else value
        if re.match(r"[A-Za-z_]+:(?:\s|$)|\{\s*\w+:\s", value):
            raise BadFrontmatter(number, f"`{field.key}` holds keys, not patterns", "list the patterns themselves")
        patterns += [(number, item) for item in _items(value, number, listed=bool(bullet))]
    return patterns


def looks_like_several(pattern: str) -> bool:
    """Return whether a pattern seems to be several, with only spaces or `|` between them."""
    if "|" in re.sub(r"\([^()]*\)", "", pattern):
        return True
    words = re.sub(r"\{[^{}]*\}", "x", pattern).split()
    return any(
        re.search(r"(?:\*|/|\.[A-Za-z]\w{0,5})$", before) and re.search(r"[*/]|^\w+\.[A-Za-z]+$", after)
        for before, after in itertools.pairwise(words)
    )


def _line_of(item: str, lines: list[tuple[int, str]]) -> int:
    return next((number for number, value in lines[:200] if item in value), lines[0][0])


def _quote_end(text: str, at: int) -> int:
    """Return the position at which the quotation that opens at `at` closes, or -1."""
    close = _QUOTES[text[at]]
    at += 1
    while at < len(text):
        if (close == '"' and text[at] == "\\") or (close == "'" and text.startswith("''", at)):
            at += 1
        elif text[at] == close:
            return at
        at += 1
    return -1


def _outside_quotes(text: str) -> list[int]:
    """Return the positions that are not quoted. A quote inside a name, as in `bob's/`, opens nothing."""
    positions = []
    at, at_start = 0, True
    while at < len(text):
        if at_start and text[at] in _QUOTES:
            end = _quote_end(text, at)
            at = end if end > 0 else len(text)
        else:
            positions.append(at)
            at_start = text[at] in "[-!" + _SEPARATORS or text[at].isspace()
        at += 1
    return positions


def _without_comment(line: str) -> str:
    if "#" not in line:
        return line
    for at in _outside_quotes(line):
        if line[at] == "#" and (at == 0 or line[at - 1].isspace()):
            return line[:at].strip()
    return line


def _flow_list(text: str, line: int) -> str | None:
    """Return what is between the brackets of `[a, b]`, or None for a pattern that starts with one, as `[id]/*` does."""
    depth = 0
    for at in _outside_quotes(text):
        depth += (text[at] == "[") - (text[at] == "]")
        if depth == 0:
            return text[1:at] if not text[at + 1 :].strip(" ,;") else None
    raise BadFrontmatter(line, "the list never ends", "close its quotes and its [")


def _split(text: str) -> list[str]:
    """Split a text at the commas and semicolons that are outside quotes and brackets."""
    parts, start, depth = [], 0, 0
    for at in _outside_quotes(text):
        depth = max(0, depth + (text[at] in "{[(") - (text[at] in "}])"))
        if depth == 0 and text[at] in _SEPARATORS and text[at - 1 : at] != "\\":
            parts.append(text[start:at])
            start = at + 1
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def _items(text: str, line: int, *, listed: bool) -> list[str]:
    """Return the patterns in a text. `listed` says that the text is already an item, or the inside, of a list."""
    items = []
    for part in _split(text):
        if part[0] == "!" and part[1:2] in _QUOTES:
            items += ["!" + item for item in _unquote(part[1:], line, listed=listed)]
        elif part[0] in _QUOTES:
            items += _unquote(part, line, listed=listed)
        elif part.lower() not in ("null", "~"):
            items.append(part)
    return items


def _unquote(part: str, line: int, *, listed: bool) -> list[str]:
    """Return the patterns inside a pair of quotes, which may hold a whole list."""
    end = _quote_end(part, 0)
    if end != len(part) - 1:
        cause = "a quote is never closed" if end < 0 else "text follows a closing quote"
        raise BadFrontmatter(line, cause, "quote each pattern whole, with commas between them")
    value = part[1:-1].replace("''", "'") if part[0] == "'" else part[1:-1]
    if part[0] == '"' and "\\" in value:
        value = re.sub(r'(?:\\["\\/]|\\u[0-9a-fA-F]{4})+', lambda escapes: json.loads(f'"{escapes[0]}"'), value)
    if value[:2] in ('["', "['") and (inside := _flow_list(value, line)) is not None:
        return _items(inside, line, listed=True)
    parts = _split(value)
    # An item of a list is one pattern, and may name a file with a comma, unless every part is a pattern too.
    if listed and len(parts) > 1 and not all(re.search(r"[*/]", each) for each in parts):
        return [value.strip()]
    return parts
