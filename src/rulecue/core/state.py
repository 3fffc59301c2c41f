"""Manages the state folder, which is private to the user and never in a repository."""

import os
import re
import stat
import time
import zlib

CONVERSATIONS, INDEXES, TEXTS = "conversations", "indexes", "texts"
LEDGER = "ledger.db"

_VARIABLE = "TRELLIS_SPEC_STATE_DIR"
# Windows has no user ids and gives every file the owner 0. Each user has a temporary folder of their own there.
_USER = os.getuid() if hasattr(os, "getuid") else 0
_DAY = 86400
KEEP_SECONDS = 30 * _DAY
# The rest waits for the next conversation, so that a long absence does not slow one event.
_PRUNING_SECONDS = 0.05
_OUR_FOLDER = r"[a-z]+-[0-9a-f]{16}"
_OUR_FILE = r"(?:[0-9a-f]{16,32}(?:\.[a-z]+)?|ledger\.db(?:-journal)?)(?:\.\d+\.tmp)?"


def folder(*parts: str) -> str:
    """Return the path of the state folder or, given `parts`, of something inside it."""
    chosen = usual_folder()
    if not os.environ.get(_VARIABLE) and not _can_write(chosen):
        temporary = temporary_folder()
        try:
            os.mkdir(temporary, 0o700)
        except OSError:
            pass
        if is_private(temporary):
            chosen = temporary
    return os.path.join(chosen, *parts)


def folders_to_read() -> list[str]:
    """Return each folder that may have state. A command need not run in the same sandbox as the hook."""
    if not os.environ.get(_VARIABLE) and is_private(temporary_folder()):
        return [usual_folder(), temporary_folder()]
    return [usual_folder()]


def usual_folder() -> str:
    """Return the state folder that the user has set, or else the one in the home folder."""
    parent = os.environ.get(_VARIABLE) or os.path.join("~", ".trellis", "spec-inject")
    # A relative setting would follow the hook's working folder into the repository.
    parent = os.path.join(os.path.expanduser("~"), os.path.expanduser(parent))
    # So would a user with no home folder, who gets a path that cannot be written instead.
    return os.path.join(parent if os.path.isabs(parent) else os.devnull, "rulecue")


def temporary_folder() -> str:
    """Return the state folder for a user whose home cannot be written."""
    # tempfile is not asked, since its last resort is the working folder, which is in the repository.
    choices = (os.environ.get("TMPDIR", ""), os.environ.get("TEMP", ""))
    return os.path.join(next(filter(os.path.isabs, choices), "/tmp"), f"rulecue-{_USER}")


def is_private(path: str) -> bool:
    """Return whether a path is a folder, and no link, that only this user can open. Others could plant rules in it."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    is_shared = os.name == "posix" and status.st_mode & 0o077
    return stat.S_ISDIR(status.st_mode) and status.st_uid == _USER and not is_shared


def _can_write(path: str) -> bool:
    """Return whether a folder can be written or, if it is missing, made. This leaves nothing behind."""
    if os.path.isdir(path):
        return os.access(path, os.W_OK)
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    # Only trying tells, since a sandbox can refuse what the permissions allow.
    probe = os.path.join(path, f".rulecue-probe-{os.urandom(8).hex()}")
    try:
        os.mkdir(probe)
        os.rmdir(probe)
    except OSError:
        return False
    return True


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
        is_refused = not os.environ.get(_VARIABLE) and not is_private(temporary_folder())
        if is_refused and os.path.lexists(temporary_folder()):
            return f"{error.strerror}, and {temporary_folder()} is not a private folder of yours"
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
