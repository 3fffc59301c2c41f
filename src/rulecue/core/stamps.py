"""Tells from a path's stat whether it has changed."""

from __future__ import annotations

import os
import time

UNSETTLED = -1


def stamp(path: str) -> int:
    """Return a number that changes whenever a file or a folder does, or 0 if the path is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def are_current(paths: list[str], stamps: list[int]) -> bool:
    """Return whether each path still has the stamp that was stored for it."""
    return list(map(stamp, paths)) == stamps


def settled_stamp(path: str) -> int:
    """Return a stamp that is safe to store.

    File times move in ticks, so a second change in the same tick as the first would leave the stamp as it is. A path
    that changed just now therefore gets a stamp that nothing equals, and is read again at the next event.
    """
    try:
        status = os.stat(path)
    except OSError:
        return 0
    # Windows keeps the time of creation where other systems keep the time of change.
    changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    if abs(time.time_ns() - changed) < tick:
        return UNSETTLED
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
