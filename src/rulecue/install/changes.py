"""Plans changes to files and then makes them all at once, so that a refusal leaves every file as it was."""

import contextlib
import difflib
import os
import shutil
import stat
import sys
from dataclasses import dataclass, field

from rulecue.core import text
from rulecue.core.problems import UserError

_MAX_BYTES = 16 << 20
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@dataclass
class FileChange:
    """One file's contents before and after the plan."""

    path: str
    # Either is None where there is no file.
    before: bytes | None
    after: bytes | None
    # Every path by which the file was read, since links give it several.
    names: set[str] = field(default_factory=set)
    # Whether the file may hold secrets, which a diff must not show and others must not read.
    private: bool = False

    @property
    def verb(self) -> str:
        if self.before is None:
            return "created"
        return "removed" if self.after is None else "updated"

    def diff(self, shown: str) -> str:
        """Return the change as a unified diff, in which the file is called `shown`."""
        old, new = ((data or b"").decode(errors="replace").splitlines() for data in (self.before, self.after))
        old_name, new_name = ("/dev/null" if data is None else shown for data in (self.before, self.after))
        if self.private:
            return f"--- {old_name}\n+++ {new_name}\n(This file may hold secrets, so its lines are not shown.)"
        return "\n".join(difflib.unified_diff(old, new, old_name, new_name, lineterm=""))


class Plan:
    """A set of changes to files. Reading a file through the plan gives it as the changes so far would leave it."""

    def __init__(self) -> None:
        self._changes: dict[object, FileChange] = {}
        self._by_name: dict[str, FileChange] = {}

    def _change(self, path: str) -> FileChange:
        """Return the file's change. Links to one file share it, or the last to be written would undo the others."""
        if path not in self._by_name:
            key = identity(path)
            if key not in self._changes:
                data = _read(path)
                self._changes[key] = FileChange(path, data, data)
            self._by_name[path] = self._changes[key]
            self._by_name[path].names.add(path)
        return self._by_name[path]

    def read(self, path: str) -> bytes | None:
        """Return the file's contents, or None if there is no such file."""
        return self._change(path).after

    def bytes_of(self, path: str) -> bytes:
        """Return the file's contents, which are empty for anything that is not a file, such as a broken link."""
        return (self.read(path) or b"") if self.has(path) else b""

    def read_text(self, path: str) -> str | None:
        """Return the file's text with its byte-order mark and line ends, so that writing it back changes neither."""
        data = self.read(path)
        try:
            return None if data is None else data.decode()
        except UnicodeDecodeError as error:
            raise UserError(f"{path}: it is not UTF-8; save it as UTF-8") from error

    def has(self, path: str) -> bool:
        """Return whether the path is a file. A link that leads nowhere is not."""
        return (path in self._by_name or os.path.isfile(path)) and self.read(path) is not None

    def write(self, path: str, content: bytes | str | None, *, private: bool = False) -> None:
        """Plan to write the file or, given None, to delete it."""
        change = self._change(path)
        if change.before == change.after:
            change.path = path
        change.after = content.encode() if isinstance(content, str) else content
        change.private = change.private or private

    def remove(self, path: str, *, blank: bytes) -> None:
        """Plan to delete the file. If the user has linked it, it stays with `blank` in it, so that no link breaks."""
        change = self._change(path)
        is_linked = any(map(os.path.islink, change.names)) or _has_hard_links(path)
        self.write(path, blank if is_linked else None)

    def changes(self) -> list[FileChange]:
        """Return the files that the plan would create, update or remove."""
        return [change for change in self._changes.values() if change.before != change.after]

    def refuse_read_only(self) -> None:
        """Raise an error if the plan would change a file that is read-only."""
        for change in self.changes():
            if _is_read_only(change.path):
                raise UserError(f"{change.path}: it is read-only, so nothing was changed; make it writable first")

    def apply(self, keep: str) -> None:
        """Make all the changes or none of them. Folders below `keep` that become empty are removed."""
        self.refuse_read_only()
        done: list[FileChange] = []
        # Removals come last, since undoing one cannot bring back the file's owner and mode.
        for change in sorted(self.changes(), key=lambda change: change.after is None):
            try:
                _put(change, change.after, keep)
            except OSError as error:
                _remove_empty_folders(change.path, keep)
                for earlier in reversed(done):
                    with contextlib.suppress(OSError):
                        _put(earlier, earlier.before, keep)
                cause = f"it cannot be written ({error.strerror}), so nothing was changed"
                raise UserError(f"{change.path}: {cause}; fix that and run this again") from error
            done.append(change)


def identity(path: str) -> object:
    """Return a value that is equal for all the paths that lead to one file."""
    if _has_hard_links(path):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def _read(path: str) -> bytes | None:
    try:
        data = text.read_bytes(path, _MAX_BYTES) if os.path.lexists(path) else None
    except text.Unreadable as error:
        raise UserError(f"{path}: {error.args[0]}; {error.args[1]}") from error
    if data is not None and len(data) == _MAX_BYTES:
        raise UserError(f"{path}: it is over 16 MiB; shorten it")
    return data


def _put(change: FileChange, data: bytes | None, keep: str) -> None:
    if data is None:
        os.unlink(change.path)
        _remove_empty_folders(change.path, keep)
    else:
        _save(change.path, data, private=change.private)


def newline_of(content: str) -> str:
    """Return the line end that this text uses. YAML also takes a carriage return alone for one."""
    if "\r" in content and "\n" not in content:
        return "\r"
    return "\r\n" if "\r\n" in content else "\n"


def _has_hard_links(path: str) -> bool:
    return os.path.isfile(path) and os.stat(path).st_nlink > 1


def _is_read_only(path: str) -> bool:
    """Return whether the file is marked read-only. Trying would not tell, since renaming over it succeeds."""
    return os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & _WRITE_BITS)


def _remove_empty_folders(path: str, keep: str) -> None:
    """Remove each empty folder above a file's path and below `keep`."""
    with contextlib.suppress(OSError):
        while (path := os.path.dirname(path)).startswith(os.path.join(keep, "")) and not os.path.islink(path):
            os.rmdir(path)


def _save(path: str, data: bytes, *, private: bool) -> None:
    """Write the file, keeping its links, owner, mode and access list. Only its owner can read a new private one."""
    # A settings file is often a link into a dotfiles repository, and must stay one.
    path = os.path.realpath(path)
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _replace(path, data, 0o600 if private else 0o666)
    elif _has_hard_links(path) or sys.platform == "win32":
        _overwrite(path, data)
    else:
        try:
            _replace(path, data, 0o600)
        except PermissionError:
            # The folder is read-only, or the file is someone else's and only root can give one away.
            _overwrite(path, data)


def _replace(path: str, data: bytes, mode: int) -> None:
    """Write a temporary file and rename it, so that neither a reader nor a crash meets half of the contents."""
    draft = f"{path}.rulecue-{os.getpid()}"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        if os.path.exists(path):
            status = os.stat(path)
            os.chown(draft, status.st_uid, status.st_gid)
            shutil.copystat(path, draft)
            os.utime(draft)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _overwrite(path: str, data: bytes) -> None:
    """Write the file in place, and put its old contents back if that fails."""
    with open(path, "rb") as file:
        old = file.read()
    try:
        _write_over(path, data)
    except OSError:
        # The file was not shortened first, so the old contents need no new room on a full disk.
        _write_over(path, old)
        raise


def _write_over(path: str, data: bytes) -> None:
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
