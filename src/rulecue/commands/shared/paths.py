"""Takes apart and joins paths that start at the project's root. The root itself is the empty path."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*[a-z]*|[^\W\x00-\x7f]+")


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def suffix_of(path: str) -> str:
    stem, _, suffix = name_of(path).rpartition(".")
    return suffix if stem else ""


def join(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder else path


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def below(path: str, folder: str) -> str:
    """Return the rest of a path that is within a folder."""
    return path[len(folder) :].lstrip("/")


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, from the nearest to the root."""
    while path:
        path = parent(path)
        yield path


def folders_of(files: Iterable[str]) -> set[str]:
    """Return every folder that holds one of the files, except the root."""
    return {folder for nearest in set(map(parent, files)) for folder in (nearest, *ancestors(nearest))} - {""}


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    """Group paths by their last name."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[name_of(path)].append(path)
    return dict(namesakes)


def shown(folder: str) -> str:
    return f"{folder or '.'}/"


def words_of(name: str) -> list[str]:
    """Return the lower-case words of a name in any style: `userProfile`, `user-profile` or `USER_PROFILE`."""
    return [word.lower() for word in _WORD.findall(name)]
