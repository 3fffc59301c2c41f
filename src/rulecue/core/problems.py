"""Describes what is wrong in a user's file or command, and how to fix it."""

from collections.abc import Iterable

from rulecue.core.records import Record
from rulecue.core.text import one_line

ERROR, WARNING, NOTE = "error", "warning", "note"


class UserError(Exception):
    """A command cannot go on. The argument names the file, the cause and the fix, and no traceback is shown."""


class Problem(Record):
    """Something that is wrong at one line of a user's file, with the way to fix it."""

    level: str
    code: str
    file: str
    line: int
    message: str
    fix: str

    def as_json(self) -> dict[str, object]:
        """Return the problem as `--json` prints it. Users' programs depend on these keys."""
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


def closest_match(word: str, known: Iterable[str]) -> str | None:
    """Return the known word that `word` is probably a misspelling of, or None."""
    import difflib

    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.75)
    return by_lower[close[0]] if close else None
