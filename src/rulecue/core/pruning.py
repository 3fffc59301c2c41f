"""Deletes old state. It removes only files whose names rulecue itself would give, and follows no link."""

from __future__ import annotations

import os
import re
import time

from rulecue.core import state

DAY = 86400
KEEP_SECONDS = 30 * DAY
# The rest waits for the next conversation, so that a long absence does not slow one event.
_WORK_SECONDS = 0.05
_OUR_FOLDER = r"[a-z]+-[0-9a-f]{16}"
_OUR_FILE = r"(?:[0-9a-f]{16,32}(?:\.[a-z]+)?|ledger\.db(?:-journal)?)(?:\.\d+\.tmp)?"


def prune_daily(now: float) -> None:
    marker = state.folder("pruned")
    try:
        if os.path.exists(marker) and abs(now - os.path.getmtime(marker)) < DAY:
            return
        if _prune(now - KEEP_SECONDS, time.monotonic() + _WORK_SECONDS):
            state.write(marker, b"")
    except OSError:
        pass


def _prune(cutoff: float, deadline: float) -> bool:
    for kind in (state.CONVERSATIONS, state.INDEXES, state.TEXTS):
        for entry in _entries(state.folder(kind)):
            if entry.stat(follow_symlinks=False).st_mtime >= cutoff:
                continue
            if kind != state.CONVERSATIONS:
                _remove_ours(entry)
            elif _is_named(entry, _OUR_FOLDER):
                _remove_conversation(entry.path, cutoff)
            if time.monotonic() > deadline:
                return False
    return True


def _entries(folder: str) -> list[os.DirEntry[str]]:
    if os.path.islink(folder) or not os.path.isdir(folder):
        return []
    with os.scandir(folder) as entries:
        return list(entries)


def _is_named(entry: os.DirEntry[str], expression: str) -> bool:
    return bool(re.fullmatch(expression, entry.name))


def _remove_ours(entry: os.DirEntry[str]) -> None:
    if entry.is_file(follow_symlinks=False) and _is_named(entry, _OUR_FILE):
        state.remove(entry.path)


def _remove_conversation(folder: str, cutoff: float) -> None:
    entries = _entries(folder)
    if all(entry.stat(follow_symlinks=False).st_mtime < cutoff for entry in entries):
        for entry in entries:
            _remove_ours(entry)
        try:
            os.rmdir(folder)
        except OSError:
            pass
