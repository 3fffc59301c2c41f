"""What the programs that a command line starts do to files. bash and PowerShell share all of this."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.touches.model import UNKNOWN, UNKNOWN_PART

__all__ = [
    "GIT_OUTPUT",
    "NO_MATCH",
    "SCRATCH",
    "UNKNOWN",
    "UNKNOWN_OUTPUT",
    "UNKNOWN_WORD",
    "Budget",
    "Command",
    "Script",
    "Unreadable",
]

# Unknown, but no path of its own: a date, a number. A name that starts with it is in the current folder.
UNKNOWN_WORD = UNKNOWN_PART + UNKNOWN
UNKNOWN_OUTPUT = UNKNOWN + "\n"
# What `git show REV:FILE` prints: an unknown text, marked as one that comes from git.
GIT_OUTPUT = UNKNOWN + "\ufdd0\n"
# Ends a pattern that the shell passed on because no file matched it. Unicode sets this character aside for such use.
NO_MATCH = "\uffff"
# In the made-up path of a temporary file, whose real name is unknown but belongs to no project.
SCRATCH = "\ufffe"


class Unreadable(Exception):
    """The rest of a script is not valid, or is past a limit."""


class Budget:
    """Bounds one kind of work for a whole call, whatever its input."""

    def __init__(self, limit: int) -> None:
        self._left = limit

    def spend(self, amount: int = 1) -> None:
        self._left -= amount
        if self._left < 0:
            raise Unreadable


class Command(Record):
    """A program and its arguments, once the shell has expanded them."""

    words: list[str]
    cwd: str
    stdin: str = UNKNOWN
    # bash's variables, for a shell that the command starts. Whoever uses one there means it to be exported.
    variables: dict[str, dict[str, str]] | None = None


class Script(Record):
    """Code for a shell of its own."""

    # SHELL or POWERSHELL.
    language: str
    code: str
    cwd: str
    arguments: tuple[str, ...] = (UNKNOWN,)
    stdin: str = UNKNOWN
    variables: dict[str, dict[str, str]] | None = None
