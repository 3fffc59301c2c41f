"""When a very large index is checked whole: every few seconds, at each prompt, and after a rule file was touched.

A stat of 10,000 files takes longer than all the rest of an event. In between, an event still checks the folders, so it
sees rules come and go, and the rules that it uses.
"""

from __future__ import annotations

import os
import time

from rulecue.system import state

SECONDS = 3


def _file() -> str:
    """It names the indexes that were checked since it was made."""
    return state.folder(state.INDEXES, "checked")


def take_turn(index_file: str) -> bool:
    """Whether the index is to be checked whole now."""
    name = os.path.basename(index_file).encode() + b"\n"
    names = b""
    try:
        with open(_file(), "rb") as file:
            made, _, listed = file.read().partition(b"\n")
        if 0 <= time.time() - float(made) < SECONDS:
            if name in listed:
                return False
            names = made + b"\n" + listed
    except (OSError, ValueError):
        pass
    try:
        state.write(_file(), (names or f"{time.time()}\n".encode()) + name)
    except OSError:
        pass
    return True


def hasten() -> None:
    """Have the next event check every index whole."""
    state.remove(_file())
