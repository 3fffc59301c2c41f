"""Splits a hook's line into the commands that are chained in it, whether it is for sh or for PowerShell."""

from __future__ import annotations

import re
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""
    (?P<text> '[^']*' | "(?:[^"\\]|\\.)*" | `[^`]*` | \\. | [<>]& | &> )
    | (?P<comment> (?<!\S)\#[^\n]* )
    | (?P<opens> [({] ) | (?P<closes> [)}] )
    | (?P<separator> && | \|\| | [;|&\n] )
    """,
    re.VERBOSE | re.DOTALL,
)
_KEYWORD = re.compile(r"(if|then|else|elif|fi|for|while|until|do|done|case|esac)(\s|$)")


@dataclass(frozen=True)
class LinePart:
    """One command of a line, and where it stands."""

    text: str
    start: int
    end: int
    # The separators on either side, or "" at an end of the line.
    before: str
    after: str


def split(line: str) -> list[LinePart]:
    """Return the line's commands, without its comments. Text in quotes or brackets is never split."""
    parts: list[LinePart] = []
    start = depth = 0

    def close(end: int, separator: str) -> None:
        raw = line[start:end]
        if text := raw.strip():
            at = start + raw.index(text)
            parts.append(LinePart(text, at, at + len(text), parts[-1].after if parts else "", separator))

    for token in _TOKEN.finditer(line):
        if token["opens"]:
            depth += 1
        elif token["closes"]:
            depth = max(0, depth - 1)
        elif token["separator"] == "&" and not line[start : token.start()].strip():
            # PowerShell's call operator belongs to its command.
            continue
        elif depth == 0 and (token["separator"] or token["comment"]):
            close(token.start(), token["separator"] or "\n")
            start = token.end()
    close(len(line), "")
    return parts


def is_compound(parts: list[LinePart]) -> bool:
    """Return whether the line has an `if` or a loop, which taking a command out could leave unfinished."""
    return any(_KEYWORD.match(part.text) for part in parts)
