"""Records what a command line would do to the disk, without changing anything."""

import itertools
import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from rulecue.core.text import Unreadable, read_bytes
from rulecue.touches import model
from rulecue.touches.model import NO_MATCH, TEMPORARY, UNKNOWN, UNKNOWN_PART, UNKNOWN_WORD, PlannedChange, absolute

# These limits keep the cost of a command from growing with the repository. Past them, it counts as a script.
MAX_FILES = 500
_MAX_MATCHES = 1000
_MAX_FOLDERS = 2000
_MAX_CHANGES = 50_000
_MAX_TEXT = 1 << 21
_DEVICES = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/")


def locate(name: str, cwd: str) -> str | None:
    """Return the path that a word names, with UNKNOWN_PART for unknown parts, or None if its folder is unknown."""
    if name.startswith(UNKNOWN):
        # `$DIR/a.sql` and `$FILE.bak` could be anywhere, but `${STAMP}_add.sql` is in the current folder.
        rest = name.replace(UNKNOWN, "")
        if "/" in rest or not rest.partition(".")[0]:
            return None
    return absolute(name.replace(UNKNOWN_WORD, UNKNOWN).replace(UNKNOWN, UNKNOWN_PART), cwd)


def looks_like_file(name: str) -> bool:
    """Return whether a word has the form of a file's name, with an extension."""
    suffix = os.path.splitext(name)[1].removeprefix(".")
    if not suffix.isalnum() or not suffix[0].isalpha() or set(name) & set(" \n:*={"):
        return False
    return "/" in name or len(suffix) < 5


def has_wildcard(name: str) -> bool:
    """Return whether a name has a character that is special in a glob."""
    return bool(set(name) & set("*?["))


def _matches_glob(path: str, pattern: str) -> bool:
    """Return whether a path matches a glob in which `*` stays inside one name and `**` crosses any number."""
    names = path.split("/")
    # These are the numbers of names that the segments so far can have matched.
    counts = {0}
    for segment in pattern.split("/"):
        if segment == "**" and counts:
            counts = set(range(min(counts), len(names) + 1))
        else:
            counts = {count + 1 for count in counts if count < len(names) and fnmatchcase(names[count], segment)}
    return len(names) in counts


class VirtualDisk:
    """The real disk plus the changes recorded so far. Methods take names as the command spells them."""

    def __init__(self) -> None:
        self.reads: dict[str, None] = {}
        self.changes: list[PlannedChange] = []
        # The text of each file that was written, for a later part of the command to read back.
        self.written: dict[str, str] = {}
        # Something ran that may have written anything.
        self.has_unknown_writes = False
        # git or one of its hooks may have changed files that the command does not name.
        self.has_side_effects = False
        # git moved the working tree to other commits.
        self.git_moved_tree = False
        # A formatter ran, or git restored files by name.
        self.formatted_or_restored = False
        self.failed_to_enter_folder = False
        # The number of branches around the command that is being followed.
        self.branch_depth = 0
        self.git_calls = 0
        self._folders_walked = 0
        self._made_folders: set[str] = set()
        self._serial = itertools.count(1)
        self._limit = model.WorkLimit(_MAX_CHANGES)

    def make_folder(self, path: str | None) -> None:
        """Record that a folder and its parents are created."""
        while path and path not in self._made_folders:
            self._made_folders.add(path)
            path = os.path.dirname(path)

    def temporary_path(self) -> str:
        """Return a new made-up path that belongs to no project."""
        return os.path.abspath(f"/{TEMPORARY}{next(self._serial)}").replace(os.sep, "/")

    def temporary_file(self, text: str) -> str:
        """Record a temporary file with this text, and return its path."""
        name = self.temporary_path()
        self.write(model.PUT, name, "", text)
        return name

    def is_folder(self, path: str | None) -> bool:
        """Return whether a path is a folder on disk, or one that the command has created."""
        return path is not None and (path in self._made_folders or os.path.isdir(path))

    def may_be_folder(self, path: str) -> bool:
        """Return whether a folder exists, or may have been made by a part of the command that was not understood."""
        return self.has_unknown_writes or self.git_moved_tree or TEMPORARY in path or self.is_folder(path)

    def is_file(self, path: str | None) -> bool:
        """Return whether a path is a file on disk, or one that the command has written."""
        return path is not None and (path in self.written or os.path.isfile(path))

    def read(self, name: str, cwd: str) -> None:
        """Record a read. Not every operand is a file, so one that does not exist must at least look like one."""
        path = absolute(name, cwd)
        if path and name != "-" and not self.is_folder(path) and (os.path.isfile(path) or looks_like_file(name)):
            self.reads[path] = None

    def write(self, action: str, name: str, cwd: str, text: str = "", source: str = "") -> None:
        """Record a change to a file. If the name is not fully known, the command becomes a script."""
        if name in ("", "-") or name.endswith("/") or name.startswith(_DEVICES) or NO_MATCH in name:
            return
        path = locate(name, cwd)
        if not path or (UNKNOWN_PART in path and TEMPORARY not in path):
            self.has_unknown_writes = True
        if not path or self.is_folder(path):
            return
        if text == model.GIT_OUTPUT and (action == model.PUT or self.written.get(path) == ""):
            action, text = model.RESTORE, ""
        text = text.replace(model.GIT_OUTPUT, model.UNKNOWN_OUTPUT).replace(NO_MATCH, "").replace(TEMPORARY, UNKNOWN)
        self.add(PlannedChange(action, path, text, source))

    def add(self, change: PlannedChange) -> None:
        """Record a change to a file, and work out the file's new text if that is possible."""
        self._limit.spend()
        text = UNKNOWN
        if change.action == model.PUT:
            text = change.text
        elif change.action == model.APPEND:
            at_first = UNKNOWN if os.path.lexists(change.file) else ""
            text = self.written.get(change.file, at_first) + change.text
        elif change.action == model.COPY:
            text = self.written.get(change.source, UNKNOWN)
        self.written[change.file] = text if len(text) <= _MAX_TEXT else UNKNOWN
        self.changes.append(change.replace(may_not_run=self.branch_depth > 0))

    def text_of(self, name: str, cwd: str, *, expects_diff: bool = False) -> str:
        """Return a file's text if this command wrote it, or if it is a diff and so names the files that change."""
        path = locate(name, cwd)
        if path in self.written:
            return self.written[path]
        is_called_diff = name.endswith((".diff", ".patch"))
        # Opening a pipe or a device, even without reading it, could disturb the program at its other end.
        if not path or not (is_called_diff or expects_diff) or not os.path.isfile(path):
            return UNKNOWN
        try:
            text = read_bytes(path, _MAX_TEXT).decode(errors="replace")
        except Unreadable:
            return UNKNOWN
        is_diff = is_called_diff or text.startswith(("@@ ", "diff ", "--- ", "*** ", "From ", "Index: "))
        return text if is_diff and os.path.getsize(path) <= _MAX_TEXT else UNKNOWN

    def destination(self, name: str, target: str, cwd: str) -> str:
        """Return the new name of a file that is copied or moved to `target`, which may be a folder."""
        if target.endswith("/") or self.is_folder(locate(target, cwd)):
            return f"{target}/{os.path.basename(name.rstrip('/')) or UNKNOWN_WORD}"
        return target

    def remove(self, name: str, cwd: str, *, recursive: bool) -> None:
        """Record that a file is deleted or, with `recursive`, the files in a folder."""
        folder = self._real_folder(name, cwd)
        if not folder:
            self.write(model.DELETE, name, cwd)
        elif recursive:
            for file in self.first(MAX_FILES, self._files_below(folder)):
                self.write(model.DELETE, f"./{file}", folder)

    def copy(self, name: str, new_name: str, cwd: str, *, recursive: bool) -> None:
        """Record that a file is copied or, with `recursive`, the files in a folder."""
        if NO_MATCH in name:
            return
        folder = self._real_folder(name, cwd)
        if not folder:
            source = locate(name, cwd)
            self.write(model.COPY if source else model.ALTER, new_name, cwd, source=source or "")
        elif recursive:
            for file in self.first(MAX_FILES, self._files_below(folder)):
                self.write(model.COPY, f"{new_name}/{file}", cwd, source=os.path.normpath(os.path.join(folder, file)))
            self.make_folder(locate(new_name, cwd))

    def move(self, name: str, new_name: str, cwd: str) -> None:
        """Record that a file or a folder is moved."""
        path = locate(name, cwd)
        if not path or path != locate(new_name, cwd):
            self.copy(name, new_name, cwd, recursive=True)
            self.remove(name, cwd, recursive=True)

    def _real_folder(self, name: str, cwd: str) -> str | None:
        """Return the path of a folder, or None for anything else. A link to a folder is treated as a file."""
        path = locate(name, cwd)
        if path and self.is_folder(path) and not os.path.islink(path):
            return path
        return None

    def glob(self, pattern: str, cwd: str, *, recursive: bool = False) -> list[str]:
        """Return the names that match a glob, in order. With `recursive`, `**` crosses folders."""
        import glob

        fixed = itertools.takewhile(lambda name: not has_wildcard(name), pattern.split("/")[:-1])
        start = "".join(name + "/" for name in fixed)
        folder, rest = absolute(start or ".", cwd), pattern.removeprefix(start)
        if not folder or len(pattern) > model.MAX_PATH:
            return [UNKNOWN]
        found: Iterable[str] = ()
        if recursive and "**" in rest:
            # `glob` could do this too, but it would walk any number of folders.
            candidates = self._files_below(folder)
        else:
            rest = rest.replace("**", "*")
            found, candidates = glob.iglob(rest, root_dir=folder), self._written_below(folder)
        visible = (name for name in candidates if "/." not in f"/{name}" or "/." in f"/{rest}")
        matches = itertools.chain(found, (name for name in visible if _matches_glob(name, rest)))
        return sorted(start + name.replace(os.sep, "/") for name in self.first(_MAX_MATCHES, matches))

    def first(self, count: int, names: Iterable[str]) -> list[str]:
        """Return the first `count` names without repeats. If there are more, the command becomes a script."""
        taken = list(itertools.islice(names, count + 1))
        if len(taken) > count:
            self.has_unknown_writes = True
        return list(dict.fromkeys(taken[:count]))

    def _written_below(self, folder: str) -> Iterator[str]:
        inside = os.path.join(folder, "")
        return (path.removeprefix(inside).replace(os.sep, "/") for path in self.written if path.startswith(inside))

    def _files_below(self, folder: str) -> Iterator[str]:
        """Yield the paths of a folder's files at every depth, relative to it and with forward slashes."""
        yield from self._written_below(folder)
        if os.path.basename(folder) in model.NOT_SOURCE:
            return
        for parent, folders, names in os.walk(folder):
            self._folders_walked += 1
            if self._folders_walked > _MAX_FOLDERS:
                self.has_unknown_writes = True
                return
            folders[:] = sorted(name for name in folders if name not in model.NOT_SOURCE)
            for name in sorted(names):
                yield os.path.join(parent, name).removeprefix(os.path.join(folder, "")).replace(os.sep, "/")
