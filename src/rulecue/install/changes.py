"""Planned changes to files. All are planned before any is made, so a refusal touches nothing."""

from __future__ import annotations

import contextlib
import difflib
import os
from dataclasses import dataclass, field

from rulecue.core import text
from rulecue.core.errors import UserError
from rulecue.install import saving

_MAX_BYTES = 16 << 20


@dataclass
class Change:
    path: str
    # None where there is no file.
    before: bytes | None
    after: bytes | None
    # Every path by which the file was read, since links give it several.
    names: set[str] = field(default_factory=set)
    # Whether the file may hold secrets, which a diff must not show and others must not read.
    private: bool = False

    def diff(self, shown: str) -> str:
        old, new = ((data or b"").decode(errors="replace").splitlines() for data in (self.before, self.after))
        old_name, new_name = ("/dev/null" if data is None else shown for data in (self.before, self.after))
        if self.private:
            return f"--- {old_name}\n+++ {new_name}\n(This file may hold secrets, so its lines are not shown.)"
        return "\n".join(difflib.unified_diff(old, new, old_name, new_name, lineterm=""))


class Plan:
    def __init__(self) -> None:
        self._changes: dict[object, Change] = {}
        self._by_name: dict[str, Change] = {}

    def _change(self, path: str) -> Change:
        """Paths that lead to one file share one change, or the last to be written would undo the others."""
        if path not in self._by_name:
            key = identity(path)
            if key not in self._changes:
                data = _read(path)
                self._changes[key] = Change(path, data, data)
            self._by_name[path] = self._changes[key]
            self._by_name[path].names.add(path)
        return self._by_name[path]

    def read(self, path: str) -> bytes | None:
        """The file as the changes so far would leave it."""
        return self._change(path).after

    def read_text(self, path: str) -> str | None:
        """With its byte-order mark and line ends, so that writing it back changes neither."""
        data = self.read(path)
        try:
            return None if data is None else data.decode()
        except UnicodeDecodeError as error:
            raise UserError(f"{path}: it is not UTF-8; save it as UTF-8") from error

    def has(self, path: str) -> bool:
        """Whether there is a file, or will be. A link that leads nowhere is none."""
        return (path in self._by_name or os.path.isfile(path)) and self.read(path) is not None

    def write(self, path: str, content: bytes | str | None, *, private: bool = False) -> None:
        change = self._change(path)
        if change.before == change.after:
            change.path = path
        change.after = content.encode() if isinstance(content, str) else content
        change.private = change.private or private

    def remove(self, path: str, *, blank: bytes) -> None:
        """A link is the user's doing, so a linked file stays, with `blank` in it."""
        change = self._change(path)
        is_linked = any(map(os.path.islink, change.names)) or saving.has_hard_links(path)
        self.write(path, blank if is_linked else None)

    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.before != change.after]

    def refuse_read_only(self) -> None:
        for change in self.changes():
            if saving.is_read_only(change.path):
                raise UserError(f"{change.path}: it is read-only, so nothing was changed; make it writable first")

    def apply(self, keep: str) -> None:
        """Make the changes, or none of them. Emptied folders go too, up to `keep`."""
        self.refuse_read_only()
        done: list[Change] = []
        # Removals come last, since undoing one cannot bring back the file's owner and mode.
        for change in sorted(self.changes(), key=lambda change: change.after is None):
            try:
                _put(change, change.after, keep)
            except OSError as error:
                for earlier in reversed(done):
                    with contextlib.suppress(OSError):
                        _put(earlier, earlier.before, keep)
                cause = f"it cannot be written ({error.strerror}), so nothing was changed"
                raise UserError(f"{change.path}: {cause}; mend that and run this again") from error
            done.append(change)


def identity(path: str) -> object:
    """Equal for all the paths that lead to one file."""
    if saving.has_hard_links(path):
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


def _put(change: Change, data: bytes | None, keep: str) -> None:
    if data is None:
        saving.remove(change.path, keep)
    else:
        saving.save(change.path, data, private=change.private)


def newline_of(content: str) -> str:
    return "\r\n" if "\r\n" in content else "\n"
