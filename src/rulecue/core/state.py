"""Manages the state folder, which is private to the user and never in a repository."""

import os
import re
import time
import zlib

CONVERSATIONS, INDEXES, TEXTS = "conversations", "indexes", "texts"
LEDGER = "ledger.db"

_DAY = 86400
KEEP_SECONDS = 30 * _DAY
# The rest waits for the next conversation, so that a long absence does not slow one event.
_PRUNING_SECONDS = 0.05
_OUR_FOLDER = r"[a-z]+-[0-9a-f]{16}"
_OUR_FILE = r"(?:[0-9a-f]{16,32}(?:\.[a-z]+)?|ledger\.db(?:-journal)?)(?:\.\d+\.tmp)?"


def folder(*parts: str) -> str:
    """Return the path of the state folder or, given `parts`, of something inside it."""
    parent = os.environ.get("TRELLIS_SPEC_STATE_DIR") or os.path.join("~", ".trellis", "spec-inject")
    # A relative setting would follow the hook's working folder into the repository.
    parent = os.path.join(os.path.expanduser("~"), os.path.expanduser(parent))
    # So would a user with no home folder, who gets no state instead.
    return os.path.join(parent if os.path.isabs(parent) else os.devnull, "rulecue", *parts)


def short_hash(text: str) -> str:
    """Return sixteen hex digits that tell names apart. The hash is not secure, since hashlib is slow to import."""
    data = text.encode("utf-8", "surrogatepass")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def make_folder(path: str) -> None:
    """Create a folder and its parents for this user alone. os.makedirs would leave the parents open to others."""
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        pass
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    """Open or create a file that only this user can read, and return its descriptor."""
    flags |= os.O_CREAT | getattr(os, "O_NONBLOCK", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        return os.open(path, flags, 0o600)


def remove(path: str) -> None:
    """Delete a file, and ignore any failure."""
    try:
        os.unlink(path)
    except OSError:
        pass


def write(path: str, data: bytes) -> None:
    """Replace a file in one step, so that no reader sees half of it."""
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(draft, "wb", opener=open_private) as file:
            file.write(data)
        os.replace(draft, path)
    except OSError:
        remove(draft)
        raise


def append(log: str, text: str, *, limit: int) -> None:
    """Add to a log if that is possible. One that has grown past `limit` bytes starts afresh."""
    try:
        with open(folder(log), "a", encoding="utf-8", errors="replace", opener=open_private) as file:
            if file.tell() > limit:
                file.truncate(0)
            file.write(text)
    except OSError:
        pass


def why_unwritable() -> str | None:
    """Return the system's reason why the state folder cannot be written, or None if it can."""
    probe = folder(f"probe-{os.getpid()}")
    try:
        write(probe, b"probe")
    except OSError as error:
        return str(error.strerror)
    remove(probe)
    return None


def prune_daily() -> None:
    """Delete old state, at most once a day. Only files with names like ours go, and no link is followed."""
    now, marker = time.time(), folder("pruned")
    try:
        if os.path.exists(marker) and abs(now - os.path.getmtime(marker)) < _DAY:
            return
        if _prune(now - KEEP_SECONDS, time.monotonic() + _PRUNING_SECONDS):
            write(marker, b"")
    except OSError:
        pass


def _prune(cutoff: float, deadline: float) -> bool:
    for kind in (CONVERSATIONS, INDEXES, TEXTS):
        for entry in _entries(folder(kind)):
            if entry.stat(follow_symlinks=False).st_mtime >= cutoff:
                continue
            if kind != CONVERSATIONS:
                _remove_ours(entry)
            elif _is_named(entry, _OUR_FOLDER):
                _remove_conversation(entry.path, cutoff)
            if time.monotonic() > deadline:
                return False
    return True


def _entries(path: str) -> list[os.DirEntry[str]]:
    if os.path.islink(path) or not os.path.isdir(path):
        return []
    with os.scandir(path) as entries:
        return list(entries)


def _is_named(entry: os.DirEntry[str], expression: str) -> bool:
    return bool(re.fullmatch(expression, entry.name))


def _remove_ours(entry: os.DirEntry[str]) -> None:
    if entry.is_file(follow_symlinks=False) and _is_named(entry, _OUR_FILE):
        remove(entry.path)


def _remove_conversation(path: str, cutoff: float) -> None:
    entries = _entries(path)
    if all(entry.stat(follow_symlinks=False).st_mtime < cutoff for entry in entries):
        for entry in entries:
            _remove_ours(entry)
        try:
            os.rmdir(path)
        except OSError:
            pass
