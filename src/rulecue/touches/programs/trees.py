"""The files that a folder or a pattern stands for."""

from __future__ import annotations

import itertools
import os
from fnmatch import fnmatchcase

from rulecue.touches.model import NOT_SOURCE
from rulecue.touches.programs.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# A folder or a pattern is judged by its first files, so that the cost does not grow with the repository.
MAX_FILES = 500
MAX_FOLDERS = 2000


def has_wildcard(name: str) -> bool:
    return bool(set(name) & set("*?["))


def files_below(folder: str, disk: Disk, is_wanted: Callable[[str], object] | None = None) -> list[str]:
    """Paths from `folder`, with forward slashes."""
    names = (name for name in _names_below(folder, disk) if is_wanted is None or is_wanted(name))
    return list(dict.fromkeys(itertools.islice(names, MAX_FILES)))


def _names_below(folder: str, disk: Disk) -> Iterator[str]:
    inside = os.path.join(folder, "")
    for path in disk.written:
        if path.startswith(inside):
            yield path.removeprefix(inside).replace(os.sep, "/")
    if os.path.basename(folder) in NOT_SOURCE:
        return
    for parent, folders, names in os.walk(folder):
        disk.folders_walked += 1
        if disk.folders_walked > MAX_FOLDERS:
            return
        folders[:] = sorted(name for name in folders if name not in NOT_SOURCE)
        for name in sorted(names):
            yield os.path.join(parent, name).removeprefix(inside).replace(os.sep, "/")


def split_pattern(pattern: str) -> tuple[str, str]:
    """The folder that a pattern starts in, and the rest of it."""
    folders = pattern.split("/")[:-1]
    start = "".join(name + "/" for name in itertools.takewhile(lambda name: not has_wildcard(name), folders))
    return start or ".", pattern.removeprefix(start)


def matches_glob(segments: list[str], names: list[str]) -> bool:
    """`*` stays in one name, and `**` crosses any number."""
    # How many of the names the segments so far can have taken.
    counts = {0}
    for segment in segments:
        if segment == "**":
            counts = set(range(min(counts), len(names) + 1))
        else:
            counts = {count + 1 for count in counts if count < len(names) and fnmatchcase(names[count], segment)}
        if not counts:
            return False
    return len(names) in counts
