"""Describes what is wrong in a user's file or command, and how to fix it."""

from collections.abc import Iterable

from rulecue.core.records import Record
from rulecue.core.text import one_line

ERROR, WARNING, NOTE = "error", "warning", "note"


class UserError(Exception):
    """The argument names the file, the cause and the fix."""


class Problem(Record):
    level: str
    code: str
    file: str
    line: int
    message: str
    fix: str

    def as_json(self) -> dict[str, object]:
        """These keys are public."""
        return {
            "level": self.level,
            "code": self.code,
            "file": self.file,
            "line": self.line,
            "message": self.message,
            "fix": self.fix,
        }

    def __str__(self) -> str:
        return one_line(f"{self.file}:{self.line}: {self.message}; {self.fix}")


def likely(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is a misspelling of."""
    import difflib

    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.75)
    return by_lower[close[0]] if close else None
