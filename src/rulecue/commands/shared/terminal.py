"""Prints output that has colour in a terminal and is plain in a pipe."""

import json
import sys
import time
from collections.abc import Sequence
from typing import Any

from rulecue.core.text import one_line

# A report as `--json` prints it, a part of one, or an entry of a conversation's log.
Json = dict[str, Any]
STYLES = {"error": "bold red", "warning": "yellow", "note": "cyan", "ok": "green"}
_PATIENCE_SECONDS = 0.5


def say(*parts: str | tuple[str, str]) -> None:
    """Print one line of texts and (text, style) pairs. No text is read as markup or reaches the terminal as a code."""
    styled = [(one_line(part), "") if isinstance(part, str) else (one_line(part[0]), part[1]) for part in parts]
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.text import Text

        Console(highlight=False, soft_wrap=True).print(Text.assemble(*styled))
    else:
        print("".join(text for text, _ in styled))


def say_text(text: str) -> None:
    """Print a rule's text: exactly in a pipe, and without its control characters in a terminal."""
    print("\n".join(one_line(line.expandtabs()) for line in text.split("\n")) if sys.stdout.isatty() else text)


def say_heading(text: str) -> None:
    """Print an empty line and then a bold one."""
    say()
    say((text, "bold"))


def say_table(headings: Sequence[str], rows: Sequence[Sequence[float | str]]) -> None:
    """Print a table with its numbers aligned to the right. The last column is not padded, so it suits paths."""
    cells = [[_cell(value) for value in row] for row in (headings, *rows)]
    for at in range(len(headings) - 1):
        width = max(len(row[at]) for row in cells)
        is_numeric = any(not isinstance(row[at], str) for row in rows)
        for row in cells:
            row[at] = row[at].rjust(width) if is_numeric else row[at].ljust(width)
    for number, row in enumerate(cells):
        say(("  " + "  ".join(row).rstrip(), "" if number else "dim"))


def _cell(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:,.1f}".removesuffix(".0")


def say_some(lines: Sequence[str], most: int = 20) -> None:
    """Print the first lines of a list, and say how many more it has."""
    for line in lines[:most]:
        say("  ", line)
    if len(lines) > most:
        say((f"  and {len(lines) - most:,} more; --json has them all", "dim"))


def some(names: Sequence[str], most: int = 3) -> str:
    """Join the first few names, and say how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def clock(at: float, form: str = "%Y-%m-%d %H:%M") -> str:
    """Return seconds since 1970 as a local time."""
    return time.strftime(form, time.localtime(at))


def say_json(value: object) -> None:
    """Print a report as `--json` gives it."""
    print(json.dumps(value, indent=2))


class Progress:
    """Shows a counter on stderr, but only in a terminal and once the work has proved slow."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._next = time.monotonic() + _PATIENCE_SECONDS
        self._is_shown = False

    def __call__(self, done: int, total: int) -> bool:
        """Note that a step begins, counted from 0, and return True to say that the work should go on."""
        if time.monotonic() > self._next and sys.stderr.isatty():
            print(f"\r{self._label} {done:,}/{total:,}\x1b[K", end="", file=sys.stderr, flush=True)
            self._next, self._is_shown = time.monotonic() + 0.1, True
        if self._is_shown and done + 1 >= total:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        return True
