"""Tells from git's own files whether a script checked out, merged, reset, stashed or restored."""

from __future__ import annotations

import os

from rulecue.system import checkouts
from rulecue.system.stamps import stamp

_MAX_BYTES = 1 << 16


def position(checkout: str) -> tuple[int, int]:
    """The length of HEAD's log, and a stamp of the stash's."""
    folders = checkouts.git_folders(checkout)
    if not folders:
        return 0, 0
    try:
        length = os.stat(os.path.join(folders.own, "logs", "HEAD")).st_size
    except OSError:
        length = 0
    return length, stamp(os.path.join(folders.shared, "logs", "refs", "stash"))


def index_stamp(checkout: str) -> int:
    """It changes when git puts a file back, and at most other times that git runs."""
    folders = checkouts.git_folders(checkout)
    return stamp(os.path.join(folders.own, "index")) if folders else 0


def brought_in_files(checkout: str, earlier: tuple[int, int]) -> bool:
    """Whether git has put other text in the files since then. A commit and a new branch put none."""
    length, stash = earlier
    folders = checkouts.git_folders(checkout)
    if not folders or position(checkout) == (length, stash):
        return False
    try:
        with open(os.path.join(folders.own, "logs", "HEAD"), "rb") as file:
            file.seek(length)
            entries = file.read(_MAX_BYTES).splitlines()
    except OSError:
        entries = []
    for entry in entries:
        commits, _, action = entry.partition(b"\t")
        stays = len(set(commits.split()[:2])) == 1
        if not (action.startswith((b"commit:", b"commit (i", b"commit (a")) or (stays and action.startswith(b"check"))):
            return True
    return position(checkout)[1] != stash
