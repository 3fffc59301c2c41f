"""The names in a project's folders, kept between events so that only a folder that changed is listed again."""

from __future__ import annotations

import os
import time
from collections import deque

from rulecue.checks.sweep import Deadline, changed_at
from rulecue.core.records import Record
from rulecue.rules.formats import MARKERS
from rulecue.system import checkouts
from rulecue.touches import NOT_SOURCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from rulecue.checks.reach import Reach

    # When it last changed, its files' names with NUL between them, its folders' names, and whether it may hold rules.
    # There are thousands, so they stay bare tuples.
    Listing: TypeAlias = tuple[int, str, list[str], bool]

# The first look in a project lists all of it, as the first event indexes its rules. The next goes on from there.
_LISTING_SECONDS, _CHECKING_SECONDS = 0.5, 0.1
# File times move in ticks, so a folder that changed this recently may change again without a sign.
_TICK_NS = 20_000_000
_EVERY_FILE = ("",)
_CHANGED = 0


class Tree(Record):
    # By the path from the root, which ends with a slash unless it is empty.
    listings: dict[str, Listing]
    # The folders that rules may govern, with the endings of such files.
    endings: dict[str, tuple[str, ...]]
    # Files that the stored listings did not have, and those that only they had.
    new_files: list[str]
    gone_files: list[str]
    is_complete: bool
    has_changed: bool


def refresh(root: str, stored: dict[str, Listing], reach: Reach) -> Tree:
    """Governed folders go first. The others matter only because a sub-project may appear in one."""
    for_listing, for_checking = Deadline(_LISTING_SECONDS), Deadline(_CHECKING_SECONDS)
    base = os.path.join(root, "")
    listings: dict[str, Listing] = {}
    governed: dict[str, tuple[str, ...]] = {}
    relisted = []
    is_complete = True
    urgent: deque[tuple[str, tuple[str, ...]]] = deque([("", ())])
    later: deque[tuple[str, tuple[str, ...]]] = deque()
    while urgent or later:
        folder, endings = (urgent or later).popleft()
        listing = stored.get(folder)
        if not (for_checking if listing else for_listing).has_passed():
            earlier, listing = listing, _current(root, base + folder, listing)
            if listing and listing is not earlier:
                relisted.append(folder)
        elif endings or folder in reach.on_the_way:
            is_complete = False
        if not listing:
            continue
        listings[folder] = listing
        _, _, subfolders, may_hold_rules = listing
        if folder and may_hold_rules:
            endings = _EVERY_FILE
        elif folder in reach.endings:
            endings = (*endings, *reach.endings[folder])
        if endings:
            governed[folder] = endings
        for name in subfolders:
            below = f"{folder}{name}/"
            if below in reach.on_the_way:
                urgent.append((below, endings))
            elif name not in NOT_SOURCE and name not in reach.ignored and f"/{below}" not in reach.ignored:
                (urgent if endings else later).append((below, endings))
    new_files = _only_in(listings, stored, relisted) if stored else []
    gone_files = _only_in(stored, listings, [*relisted, *(stored.keys() - listings.keys())])
    return Tree(listings, governed, new_files, gone_files, is_complete, has_changed=bool(relisted))


def _current(root: str, folder: str, listing: Listing | None) -> Listing | None:
    try:
        changed = changed_at(os.stat(folder))
        if listing and listing[_CHANGED] == changed:
            return listing
        files: list[str] = []
        folders: list[str] = []
        with os.scandir(folder) as entries:
            for entry in entries:
                (folders if entry.is_dir(follow_symlinks=False) else files).append(entry.name)
    except OSError:
        return None
    if abs(time.time_ns() - changed) < _TICK_NS:
        # No folder has such a time, so this one is listed again.
        changed = -changed
    own = os.path.normpath(folder)
    if own != root and (".git" in files or ".git" in folders) and checkouts.share_a_repository(own, root):
        # A worktree, where another agent may be at work.
        return changed, "", [], False
    return changed, "\0".join(files), folders, any(name in files or name in folders for name in MARKERS)


def _files_in(listing: Listing | None) -> list[str]:
    _, names, _, _ = listing or (0, "", [], False)
    return names.split("\0") if names else []


def _only_in(these: dict[str, Listing], those: dict[str, Listing], folders: list[str]) -> list[str]:
    paths = []
    for folder in folders:
        known = set(_files_in(those.get(folder)))
        paths += [folder + name for name in _files_in(these.get(folder)) if name not in known]
    return paths
