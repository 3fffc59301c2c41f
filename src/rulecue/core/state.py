"""The folder where rulecue keeps what it knows, private to the user and never in a repository."""

from __future__ import annotations

import os
import zlib

CONVERSATIONS, INDEXES, TEXTS = "conversations", "indexes", "texts"
LEDGER = "ledger.db"


def folder(*parts: str) -> str:
    parent = os.environ.get("TRELLIS_SPEC_STATE_DIR") or os.path.join("~", ".trellis", "spec-inject")
    # A relative setting would follow the hook's working folder into the repository.
    parent = os.path.join(os.path.expanduser("~"), os.path.expanduser(parent))
    # So would a user with no home folder, who gets no state instead.
    return os.path.join(parent if os.path.isabs(parent) else os.devnull, "rulecue", *parts)


def short_hash(text: str) -> str:
    """Sixteen hex digits that tell names apart. It is no secure hash: hashlib is too slow to import."""
    data = text.encode("utf-8", "surrogatepass")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def make_folder(path: str) -> None:
    """Like os.makedirs, which would leave the parents that it makes open to other users."""
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        pass
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    flags |= os.O_CREAT | getattr(os, "O_NONBLOCK", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        return os.open(path, flags, 0o600)


def remove(path: str) -> None:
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
    probe = folder(f"probe-{os.getpid()}")
    try:
        write(probe, b"probe")
    except OSError as error:
        return str(error.strerror)
    remove(probe)
    return None
