"""Keeps parsed data in the state folder between events, and detects by a file's stat that it is out of date."""

from __future__ import annotations

import marshal
import os
import sys
import time
import zlib
from collections.abc import Callable

from rulecue import __version__
from rulecue.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Value = TypeVar("Value")

_TOO_RECENT = -1
_MOST_REMEMBERED = 600
# By path, the stat hash of a file and what was unpacked from it.
_remembered: dict[str, tuple[int, Any]] = {}


def stat_hash(path: str) -> int:
    """Return a number that changes whenever a file or a folder does, or 0 if the path is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def are_current(paths: list[str], stat_hashes: list[int]) -> bool:
    """Return whether each path still has the stat hash that was stored for it."""
    return list(map(stat_hash, paths)) == stat_hashes


def storable_stat_hash(path: str) -> int:
    """Return a stat hash that is safe to store.

    File times move in ticks, so a second change in the same tick as the first would leave the hash as it is. A path
    that changed just now therefore gets a value that nothing equals, and is read again at the next event.
    """
    try:
        status = os.stat(path)
    except OSError:
        return 0
    # Windows keeps the time of creation where other systems keep the time of change.
    changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    if abs(time.time_ns() - changed) < tick:
        return _TOO_RECENT
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


# An install or a checkout replaces files in these folders, so even builds of one version never share their data.
_RULES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "rules")
_FOLDERS = ["", *sorted(filter(str.isalpha, os.listdir(_RULES)))]
_CODE = [stat_hash(os.path.join(_RULES, folder)) for folder in _FOLDERS]
_SEED = zlib.crc32(f"{__version__} {sys.version_info[:2]} {_CODE}".encode())


def load(path: str) -> Any:
    """Return what was saved at a path, or None if it is missing, damaged or was written by other code."""
    try:
        with open(path, "rb", buffering=0) as file:
            data = memoryview(file.read())
    except OSError:
        return None
    # marshal can crash on damaged data, so the checksum comes first.
    return marshal.loads(data[4:]) if len(data) > 4 and data[:4] == _checksum(data[4:]) else None


def load_remembered(path: str, unpack: Callable[[Any], Value]) -> Value | None:
    """Return what `unpack` makes of the data at a path, or None as `load` does.

    A process that answers many events keeps the result for as long as the file stays the same.
    """
    version = stat_hash(path)
    remembered_version, remembered = _remembered.pop(path, (None, None))
    value: Value | None = remembered
    if version != remembered_version:
        stored = load(path)
        value = unpack(stored) if stored else None
    # The entry goes to the end, so the first one is always the one that was used longest ago.
    _remembered[path] = version, value
    if len(_remembered) > _MOST_REMEMBERED:
        del _remembered[next(iter(_remembered))]
    return value


def save(path: str, value: Any) -> bool:
    """Write plain values to a path, and return whether that worked. If not, the next event parses again."""
    data = marshal.dumps(value)
    try:
        state.write(path, _checksum(data) + data)
    except OSError:
        return False
    return True


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, _SEED).to_bytes(4)
