"""What is known of a call once it has been read."""

from __future__ import annotations

import os

from rulecue.core.events import EDIT
from rulecue.core.records import Record

_MAX_PATH = 4096
# Folders that a walk of a project leaves out.
NOT_SOURCE = (".git", "node_modules", "__pycache__", ".venv")
# In a text: something that only running the command would tell. No command line can hold this character.
UNKNOWN = "\0"
# The same in a path, where `*` matches it and a person can read it: migrations/…_add.sql.
UNKNOWN_PART = "…"

# What a change does to its file.
PUT = "put"  # makes `text` the whole file
APPEND = "append"  # adds `text` at the end
DELETE = "delete"
COPY = "copy"  # gives it the text of `source`; a move is a copy and a delete
APPLY_PATCH = "apply patch"  # `text` has the hunks of an apply_patch update
APPLY_DIFF = "apply diff"  # `text` has the hunks of a unified diff
FORMAT = "format"
RESTORE = "restore"  # puts back a text that git has
ALTER = "alter"  # changes it in a way that cannot be known


class Change(Record):
    """One step of a call, on one file."""

    action: str
    file: str
    text: str = ""
    source: str = ""
    # In one branch of several, such as an `else`.
    may_not_run: bool = False
    # Whether `text` may come from a file on disk, and not from the call itself.
    is_copied: bool = False


class Touches(Record):
    # Absolute paths, each once and in order.
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    # The logical trigger of the writes. That of the reads is always Read.
    write_tool: str = EDIT

    # The other fields are for command lines.
    changes: tuple[Change, ...] = ()
    # The words of each simple command. A wrapped one is here with its wrapper, and again without.
    commands: tuple[tuple[str, ...], ...] = ()
    # Some part may write files that are not in `writes`. What git and formatters do by themselves does not count.
    unexplained: bool = False
    # What changes while it runs is not the agent's text: git moves to other commits, or it only formats or restores.
    rearranges: bool = False


def absolute(path: str, cwd: str) -> str | None:
    """None for a text that can name no file here."""
    if os.name == "nt":
        path, cwd = with_drive_first(path), with_drive_first(cwd)
    elif path[1:3] in (":/", ":\\"):
        return None
    if not path:
        return None
    path = os.path.join(cwd, path)
    if UNKNOWN in path or len(path) > _MAX_PATH:
        return None
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        return None
    return os.path.abspath(path)


def with_drive_first(path: str) -> str:
    r"""Git Bash writes /c/repo, Cursor /c:/repo, and programs that resolve links \\?\c:\repo."""
    if path.startswith(("\\\\?\\", "//?/")):
        rest = path[len("//?/") :]
        return "\\" + rest.removeprefix("UNC") if rest.startswith("UNC") else rest
    drive, rest = path[1:2], path[2:]
    if path.startswith("/") and drive.isalpha() and rest[:1] in ("", "/", ":"):
        return f"{drive.upper()}:{rest.removeprefix(':') or '/'}"
    return path
