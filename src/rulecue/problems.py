"""Something wrong in a user's file."""

from __future__ import annotations

from rulecue.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

ERROR, WARNING, NOTE = "error", "warning", "note"


class Problem:
    def __init__(self, level: str, code: str, file: str, line: int, message: str, fix: str) -> None:
        self.level = level
        self.code = code
        self.file = file
        self.line = line
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return one_line(f"{self.file}:{self.line}: {self.message}; {self.fix}")


def likely(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is a misspelling of."""
    import difflib

    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.75)
    return by_lower[close[0]] if close else None
