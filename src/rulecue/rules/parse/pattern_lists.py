"""Reads a frontmatter value as a list of patterns, in every way that authors write one."""

import itertools
import json
import re

from rulecue.rules.parse.frontmatter import BLOCK_SCALAR, BadFrontmatter, Field

_QUOTES = tuple("\"'`“‘")
_SEPARATORS = ",;，"
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*+"|'(?:''|[^'])*+'|`[^`]*+`|“[^”]*+”|‘[^’]*+’""")
# A quotation opens only at the start of an item, so that `bob's/` has none. One that never closes takes the rest.
_QUOTATION = re.compile(rf"(?<![^\s\[!{_SEPARATORS}-])(?:{_QUOTED.pattern}|[{''.join(_QUOTES)}].*)")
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


def _masked(text: str) -> str:
    """Return a text of the same length with its quotations blotted out, so that the marks inside them do not count."""
    return _QUOTATION.sub(lambda quotation: "x" * len(quotation[0]), text)


def _without_comment(line: str) -> str:
    comment = re.search(r"(?<!\S)#", _masked(line))
    return line[: comment.start()].strip() if comment else line


def _flow_list(text: str, line: int) -> str | None:
    """Return what is between the brackets of `[a, b]`, or None for a pattern that starts with one, as `[id]/*` does."""
    depth = 0
    for at, character in enumerate(_masked(text)):
        depth += (character == "[") - (character == "]")
        if depth == 0:
            return text[1:at] if not text[at + 1 :].strip(" ,;") else None
    raise BadFrontmatter(line, "the list never ends", "close its quotes and its [")


def _split(text: str) -> list[str]:
    """Split a text at the commas and semicolons that are outside quotes and brackets."""
    parts, start, depth = [], 0, 0
    for at, character in enumerate(_masked(text)):
        depth = max(0, depth + (character in "{[(") - (character in "}])"))
        if depth == 0 and character in _SEPARATORS and text[at - 1 : at] != "\\":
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
    if not _QUOTED.fullmatch(part):
        cause = "text follows a closing quote" if _QUOTED.match(part) else "a quote is never closed"
        raise BadFrontmatter(line, cause, "quote each pattern whole, with commas between them")
    value = part[1:-1].replace("''", "'") if part[0] == "'" else part[1:-1]
    if part[0] == '"' and "\\" in value:
        value = re.sub(r'(?:\\["\\/]|\\u[0-9a-fA-F]{4})+', lambda escapes: json.loads(f'"{escapes[0]}"'), value)
    if value[:2] in ('["', "['") and (inside := _flow_list(value, line)) is not None:
        return _items(inside, line, listed=True)
    parts = _split(value)
    # An item of a list is one pattern, and may name a file with a comma, unless every part is a pattern too.
    if listed and len(parts) > 1 and not all(re.search(r"[*/]", item) for item in parts):
        return [value.strip()]
    return parts
