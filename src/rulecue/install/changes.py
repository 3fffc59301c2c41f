"""Planned changes to files. All are planned before any is made, so a refusal touches nothing."""

from __future__ import annotations

import contextlib
import difflib
import os
import shutil
from dataclasses import dataclass

from rulecue.core import text
from rulecue.core.errors import UserError

_MAX_BYTES = 16 << 20


@dataclass
class Change:
    path: str
    # None where there is no file.
    before: bytes | None
    after: bytes | None

    def diff(self, shown: str) -> str:
        old, new = ((data or b"").decode(errors="replace").splitlines() for data in (self.before, self.after))
        old_name, new_name = ("/dev/null" if data is None else shown for data in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, old_name, new_name, lineterm=""))


class Plan:
    def __init__(self) -> None:
        self._changes: dict[str, Change] = {}

    def read(self, path: str) -> bytes | None:
        """The file as the changes so far would leave it."""
        if path not in self._changes:
            try:
                data = text.read_bytes(path, _MAX_BYTES) if os.path.lexists(path) else None
            except text.Unreadable as error:
                raise UserError(f"{path}: {error.args[0]}; {error.args[1]}") from error
            if data is not None and len(data) == _MAX_BYTES:
                raise UserError(f"{path}: it is over 16 MiB; shorten it")
            self._changes[path] = Change(path, data, data)
        return self._changes[path].after

    def read_text(self, path: str) -> str | None:
        """With its byte-order mark and line ends, so that writing it back changes neither."""
        data = self.read(path)
        try:
            return None if data is None else data.decode()
        except UnicodeDecodeError as error:
            raise UserError(f"{path}: it is not UTF-8; save it as UTF-8") from error

    def write(self, path: str, content: bytes | str | None) -> None:
        self.read(path)
        self._changes[path].after = content.encode() if isinstance(content, str) else content

    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.before != change.after]

    def apply(self, keep: str) -> None:
        """Make the changes, or none of them. Emptied folders go too, up to `keep`."""
        done: list[Change] = []
        try:
            for change in self.changes():
                _put(change.path, change.after, keep)
                done.append(change)
        except OSError as error:
            for earlier in done:
                _put(earlier.path, earlier.before, keep)
            raise UserError(f"{change.path}: it cannot be written: {error.strerror}; mend its permissions") from error


def _put(path: str, data: bytes | None, keep: str) -> None:
    if data is None and not os.path.islink(path):
        os.unlink(path)
        with contextlib.suppress(OSError):
            while (path := os.path.dirname(path)).startswith(os.path.join(keep, "")):
                os.rmdir(path)
        return
    # A settings file is often a link into a dotfiles repository, and must stay one.
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.rulecue-{os.getpid()}"
    try:
        with open(draft, "xb") as file:
            if os.path.exists(path):
                shutil.copymode(path, draft)
            file.write(b"{}\n" if data is None and path.endswith(".json") else data or b"")
        os.replace(draft, path)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def newline_of(content: str) -> str:
    return "\r\n" if "\r\n" in content else "\n"
