"""Output that has colour in a terminal and is plain in a pipe."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from rulecue.core.text import one_line

if TYPE_CHECKING:
    from rich.console import Console

STYLES = {"error": "bold red", "warning": "yellow", "note": "cyan", "ok": "green"}
_PATIENCE_SECONDS = 0.5


@cache
def _console() -> Console:
    from rich.console import Console

    return Console(highlight=False, soft_wrap=True)


def say(*parts: str | tuple[str, str]) -> None:
    """Print one line of texts and (text, style) pairs. No text is read as markup or reaches the terminal as a code."""
    styled = [(one_line(part), "") if isinstance(part, str) else (one_line(part[0]), part[1]) for part in parts]
    if sys.stdout.isatty():
        from rich.text import Text

        _console().print(Text.assemble(*styled))
    else:
        print("".join(text for text, _ in styled))


def say_text(text: str) -> None:
    """Print a rule's text: exactly in a pipe, and without its control characters in a terminal."""
    print("\n".join(one_line(line.expandtabs()) for line in text.split("\n")) if sys.stdout.isatty() else text)


def say_heading(text: str) -> None:
    say()
    say((text, "bold"))


def say_table(headings: Sequence[str], rows: Sequence[Sequence[float | str]]) -> None:
    """Numbers go to the right of their column. Put paths last, where a long one moves nothing else."""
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
    for line in lines[:most]:
        say("  ", line)
    if len(lines) > most:
        say((f"  and {len(lines) - most:,} more; --json has them all", "dim"))


def some(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def clock(at: float, form: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(form, time.localtime(at))


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


class Progress:
    """A counter on stderr that appears only in a terminal, and only once the work has proved slow."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._next = time.monotonic() + _PATIENCE_SECONDS
        self._shown = False

    def __call__(self, done: int, total: int) -> bool:
        if time.monotonic() > self._next and sys.stderr.isatty():
            print(f"\r{self._label} {done:,}/{total:,}\x1b[K", end="", file=sys.stderr, flush=True)
            self._next, self._shown = time.monotonic() + 0.1, True
        if done + 1 >= total:
            self.clear()
        return True

    def clear(self) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._shown = False
