"""Defines the records and markers that all of this package shares."""

import os

from rulecue.core.events import EDIT
from rulecue.core.records import Record

MAX_PATH = 4096
# These folders are left out when the files of a project are listed.
NOT_SOURCE = (".git", "node_modules", "__pycache__", ".venv")

# Markers are put inside ordinary strings. They use characters that no real command line has.
# UNKNOWN stands for text that only running the command would reveal, such as `$(cat name.txt)`.
UNKNOWN = "\0"
# In a reported path it is shown as an ellipsis, which `*` matches: migrations/…_add.sql.
UNKNOWN_PART = "…"
# An unknown text that has no folder in it, such as a date or a number.
UNKNOWN_WORD = UNKNOWN_PART + UNKNOWN
UNKNOWN_OUTPUT = UNKNOWN + "\n"
# The output of `git show REV:FILE`, which is unknown but comes from git.
GIT_OUTPUT = UNKNOWN + "\ufdd0\n"
# This ends a glob that the shell passed on unchanged because no file matched it.
NO_MATCH = "\uffff"
# This is part of the made-up path of a temporary file, which belongs to no project.
TEMPORARY = "\ufffe"

# The actions of a PlannedChange.
PUT = "put"  # `text` becomes the whole file.
APPEND = "append"  # `text` is added at the end.
DELETE = "delete"
COPY = "copy"  # The file gets the text of `source`. A move is a copy and a delete.
APPLY_PATCH = "apply patch"  # `text` has the hunks of an apply_patch update.
APPLY_DIFF = "apply diff"  # `text` has the hunks of a unified diff.
FORMAT = "format"
RESTORE = "restore"  # The file gets a text that git has.
ALTER = "alter"  # The file changes in a way that cannot be known in advance.


class PlannedChange(Record):
    """One thing that a call does to one file."""

    action: str
    file: str
    text: str = ""
    source: str = ""
    # Whether the change is in a branch that may be skipped, such as an `else`.
    may_not_run: bool = False


class Touches(Record):
    """The files that a call reads and writes, as absolute paths, each once and in order."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    # The name in the `tools` setting under which the writes count. Reads always count as Read.
    write_tool: str = EDIT

    # The other fields are only set for command lines.
    changes: tuple[PlannedChange, ...] = ()
    # The words of each simple command. A wrapped command is listed with its wrapper, and again without it.
    commands: tuple[tuple[str, ...], ...] = ()
    # Whether some part of the call may write files that are not in `writes`. Such a call is called a script.
    # The files that a known formatter or `git stash` finds by itself do not count, since their text is not the agent's.
    has_unknown_writes: bool = False
    # Whether git moves the working tree to other commits, or the call does nothing but format or restore files.
    rearranges: bool = False


class ShellScript(Record):
    """Code that a new shell is started with."""

    # SHELL or POWERSHELL.
    language: str
    code: str
    cwd: str
    arguments: tuple[str, ...] = (UNKNOWN,)
    stdin: str = UNKNOWN
    # The variables of the bash that starts it. All are passed on, since code that uses one expects it to be exported.
    variables: dict[str, dict[str, str]] | None = None


class ExpandedCommand(Record):
    """A program and its arguments, after the shell has expanded them."""

    words: list[str]
    cwd: str
    stdin: str = UNKNOWN
    variables: dict[str, dict[str, str]] | None = None


class CannotFollow(Exception):
    """The rest of a script has a syntax error, or is past a limit."""


class WorkLimit:
    """Counts one kind of work for a whole call, and raises CannotFollow when there has been too much."""

    def __init__(self, limit: int) -> None:
        self._left = limit

    def spend(self, amount: int = 1) -> None:
        """Count some work, and raise CannotFollow if that passes the limit."""
        self._left -= amount
        if self._left < 0:
            raise CannotFollow


def absolute(path: str, cwd: str) -> str | None:
    """Return the absolute form of a path, or None if it is unknown or cannot name a file on this system."""
    if os.name == "nt":
        path, cwd = with_drive_first(path), with_drive_first(cwd)
    elif path[1:3] in (":/", ":\\"):
        return None
    if not path:
        return None
    path = os.path.join(cwd, path)
    if UNKNOWN in path or len(path) > MAX_PATH:
        return None
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        return None
    return os.path.abspath(path)


def with_drive_first(path: str) -> str:
    r"""Turn Git Bash's /c/repo, Cursor's /c:/repo and the long form \\?\c:\repo into ordinary Windows paths."""
    if path.startswith(("\\\\?\\", "//?/")):
        rest = path[len("//?/") :]
        return "\\" + rest.removeprefix("UNC") if rest.startswith("UNC") else rest
    drive, rest = path[1:2], path[2:]
    if path.startswith("/") and drive.isalpha() and rest[:1] in ("", "/", ":"):
        return f"{drive.upper()}:{rest.removeprefix(':') or '/'}"
    return path
