"""Saves a file in a way that keeps its links, its owner, its mode and its access list."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import sys

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def has_hard_links(path: str) -> bool:
    return os.path.isfile(path) and os.stat(path).st_nlink > 1


def is_read_only(path: str) -> bool:
    """Return whether the file is marked read-only. Trying would not tell, since renaming over it succeeds."""
    return os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & _WRITE_BITS)


def remove(path: str, keep: str) -> None:
    """Remove the file, and each folder below `keep` that this leaves empty."""
    os.unlink(path)
    with contextlib.suppress(OSError):
        while (path := os.path.dirname(path)).startswith(os.path.join(keep, "")) and not os.path.islink(path):
            os.rmdir(path)


def save(path: str, data: bytes, *, private: bool) -> None:
    """Write the file. A new one that is private can be read by its owner alone."""
    # A settings file is often a link into a dotfiles repository, and must stay one.
    path = os.path.realpath(path)
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _replace(path, data, 0o600 if private else 0o666)
    elif has_hard_links(path) or sys.platform == "win32":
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
