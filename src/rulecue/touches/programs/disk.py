"""Collects what a command line does to files, and knows what it has made so far."""

from __future__ import annotations

import os

from rulecue.touches.model import APPEND, COPY, PUT, RESTORE, UNKNOWN_PART, Change, absolute
from rulecue.touches.programs import GIT_OUTPUT, NO_MATCH, SCRATCH, UNKNOWN, UNKNOWN_OUTPUT, UNKNOWN_WORD, Budget

MAX_CHANGES = 50_000
# The most text that is kept of one file, to be read back by a later part of the command.
MAX_TEXT = 1 << 21
_DEVICES = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/")


def locate(name: str, cwd: str) -> str | None:
    """The path that a word names, with UNKNOWN_PART for any unknown part. None if even its folder is unknown."""
    if name.startswith(UNKNOWN):
        # `$DIR/a.sql` and `$FILE.bak` could be anywhere, but in `${STAMP}_add.sql` the unknown only starts a name.
        rest = name.replace(UNKNOWN, "")
        if "/" in rest or not rest.partition(".")[0]:
            return None
    return absolute(name.replace(UNKNOWN_WORD, UNKNOWN).replace(UNKNOWN, UNKNOWN_PART), cwd)


def looks_like_file(name: str) -> bool:
    suffix = os.path.splitext(name)[1].removeprefix(".")
    if not suffix.isalnum() or not suffix[0].isalpha() or set(name) & set(" \n:*={"):
        return False
    return "/" in name or len(suffix) < 5


class Disk:
    def __init__(self) -> None:
        self.reads: dict[str, None] = {}
        self.changes: list[Change] = []
        # Each file written so far, with its text.
        self.written: dict[str, str] = {}
        # Something ran that may have written any file.
        self.unexplained = False
        # git ran a command that starts the repository's hooks, which may write any file.
        self.ran_git_hooks = False
        # Whether text was read from a saved diff, which the command line therefore does not spell out.
        self._has_read_diff = False
        # git moved the working tree to other commits.
        self.rearranged = False
        # A formatter ran, or git restored files by name.
        self.tidied = False
        # A `cd` named a folder that is not there.
        self.missed_a_folder = False
        # How many branches the walk is inside of.
        self.branch_depth = 0
        # Walks of folders share one limit, so that a loop cannot multiply it.
        self.folders_walked = 0
        self.times_git_asked = 0
        self._made_folders: set[str] = set()
        self._scratch_paths = 0
        self._budget = Budget(MAX_CHANGES)

    def make_folder(self, path: str | None) -> None:
        while path and path not in self._made_folders:
            self._made_folders.add(path)
            path = os.path.dirname(path)

    def new_scratch_path(self) -> str:
        self._scratch_paths += 1
        return os.path.abspath(f"/{SCRATCH}{self._scratch_paths}").replace(os.sep, "/")

    def scratch_file(self, text: str) -> str:
        name = self.new_scratch_path()
        self.write(PUT, name, "", text)
        return name

    def is_folder(self, path: str | None) -> bool:
        return path is not None and (path in self._made_folders or os.path.isdir(path))

    def may_be_folder(self, path: str) -> bool:
        return self.unexplained or self.rearranged or SCRATCH in path or self.is_folder(path)

    def is_file(self, path: str | None) -> bool:
        return path is not None and (path in self.written or os.path.isfile(path))

    def read(self, name: str, cwd: str) -> None:
        """Operands are not all files, so one that does not exist must at least look like one."""
        path = absolute(name, cwd)
        if path and name != "-" and not self.is_folder(path) and (os.path.isfile(path) or looks_like_file(name)):
            self.reads[path] = None

    def write(self, action: str, name: str, cwd: str, text: str = "", source: str = "") -> None:
        if name in ("", "-") or name.endswith("/") or name.startswith(_DEVICES) or NO_MATCH in name:
            return
        path = locate(name, cwd)
        if not path or (UNKNOWN_PART in path and SCRATCH not in path):
            self.unexplained = True
        if path and text == GIT_OUTPUT and (action == PUT or self.written.get(path) == ""):
            action, text = RESTORE, ""
        text = text.replace(GIT_OUTPUT, UNKNOWN_OUTPUT)
        if path and not self.is_folder(path):
            self.add(Change(action, path, text.replace(NO_MATCH, "").replace(SCRATCH, UNKNOWN), source))

    def add(self, change: Change) -> None:
        self._budget.spend()
        text = UNKNOWN
        if change.action == PUT:
            text = change.text
        elif change.action == APPEND:
            at_first = UNKNOWN if os.path.lexists(change.file) else ""
            text = self.written.get(change.file, at_first) + change.text
        elif change.action == COPY:
            text = self.written.get(change.source, UNKNOWN)
        self.written[change.file] = text if len(text) <= MAX_TEXT else UNKNOWN
        self.changes.append(change.replace(may_not_run=self.branch_depth > 0, is_copied=self._has_read_diff))

    def text_of(self, name: str, cwd: str, *, expects_diff: bool = False) -> str:
        """A file's text if this command wrote it. A saved diff is read too, since it names the files that change."""
        path = locate(name, cwd)
        if path in self.written:
            return self.written[path]
        is_called_diff = name.endswith((".diff", ".patch"))
        if not path or not (is_called_diff or expects_diff) or not os.path.isfile(path):
            return UNKNOWN
        try:
            with open(path, encoding="utf-8", errors="replace", newline="") as file:
                text = file.read(MAX_TEXT + 1)
        except OSError:
            return UNKNOWN
        is_diff = is_called_diff or text.startswith(("@@ ", "diff ", "--- ", "*** ", "From ", "Index: "))
        if not is_diff or len(text) > MAX_TEXT:
            return UNKNOWN
        self._has_read_diff = True
        return text
