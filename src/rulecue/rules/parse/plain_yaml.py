"""Reads the plainest YAML, which is nearly all that we meet. Importing PyYAML takes longer than a whole event."""

from __future__ import annotations

import re

from rulecue.core.records import Record

_QUOTED = r""""[^"\\]*+"|'[^']*+'"""
_WORD = r"[\w./~$(][\w./~$()*+-]*+"
# Outside brackets, more marks are plain text.
_BARE = r"[\w./~$(][^\s:#]*+(?: ++[^\s:#]++)*+"
_IN_LIST = re.compile(rf"{_QUOTED}|{_WORD}")
_LINE = re.compile(
    rf"(?P<indent> *+)(?:(?P<key>[A-Za-z_][\w-]{{0,99}}+):|(?P<dash>-))"
    rf"(?: ++(?:(?P<scalar>{_QUOTED}|{_BARE})|\[(?P<list>[^\[\]#]*+)\]))?(?: ++#.*| *+)"
)


class Entry(Record):
    key: str
    line: int
    # None for anything but a text or a list of texts.
    value: str | list[str] | None


def entries(lines: list[str], first_line: int = 1) -> list[Entry] | None:
    """The keys of one flat mapping, as PyYAML's BaseLoader reads them. None if there is more to it than that."""
    found: list[Entry] = []
    margin = item_margin = -1
    # The list that a key with no value on its line is open for.
    items: list[str] | None = None
    for number, line in enumerate(lines, first_line):
        if not line.isprintable():
            return None
        if line.lstrip(" ")[:1] in ("", "#"):
            continue
        parts = _LINE.fullmatch(line)
        if not parts or (value := _value(parts)) is None:
            return None
        indent = len(parts["indent"])
        if parts["key"] and (not found or indent == margin):
            found.append(Entry(parts["key"], number, value))
            margin = indent
            items = [] if parts["scalar"] is None and parts["list"] is None else None
        elif parts["dash"] and items is not None and isinstance(value, str):
            if indent < margin or (items and indent != item_margin):
                return None
            item_margin = indent
            items.append(value)
            found[-1] = found[-1].replace(value=items)
        else:
            return None
    return found


def _value(parts: re.Match[str]) -> str | list[str] | None:
    if parts["list"] is None:
        return _unquoted(parts["scalar"] or "")
    items = _IN_LIST.findall(parts["list"])
    between = _IN_LIST.sub("x", parts["list"]).replace(" ", "")
    return [_unquoted(item) for item in items] if between == ",".join("x" * len(items)) else None


def _unquoted(scalar: str) -> str:
    return scalar[1:-1] if scalar.startswith(("'", '"')) else scalar
