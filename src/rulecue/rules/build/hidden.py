"""Looks where git's list of a project's files does not: in ignored folders, and in other checkouts."""

from __future__ import annotations

import glob
import os
from collections import deque
from collections.abc import Iterator

from rulecue.rules.formats import MARKERS, PLACES
from rulecue.system import git
from rulecue.system.checkouts import git_folders, is_checkout

# Nobody takes what a package manager fetched for the team's rules.
DEPENDENCIES = frozenset(("node_modules", "site-packages", ".venv", "venv", ".tox", "Pods", "bower_components"))
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_MAX_DEPTH = 3
_MAX_FOLDERS = 500


def folders(root: str) -> Iterator[str]:
    """Those near the top of each hidden one that are checkouts or have rules. Each path ends with a slash."""
    for top in _tops(root):
        waiting = deque([(top, 0)])
        for _ in range(_MAX_FOLDERS):
            if not waiting:
                break
            path, depth = waiting.popleft()
            folder = os.path.join(root, path)
            if is_checkout(folder) or has_rules(folder):
                yield path
            if depth < _MAX_DEPTH:
                waiting += [(f"{path}{name}/", depth + 1) for name in _subfolders(folder)]


def files(root: str) -> Iterator[str]:
    """Ignored files that stand alone, and those in the `rules` of an ignored tool's folder that no format knows."""
    for name in _ignored(root):
        if not all(map(_may_matter, name.split("/"))):
            continue
        if not name.endswith("/"):
            yield name
        elif os.path.basename(name[:-1]).startswith("."):
            for file in glob.iglob("rules*/*", root_dir=os.path.join(root, name)):
                yield name + file.replace(os.sep, "/")


def _ignored(root: str) -> list[str]:
    """A folder that is ignored whole stands for what is in it."""
    try:
        return git.names(git.run(root, *_UNTRACKED, "--ignored", "--directory")) if git_folders(root) else []
    except git.GitError:
        return []


def has_rules(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, place)) for place in PLACES)


def _tops(root: str) -> list[str]:
    if not git_folders(root):
        return []
    try:
        names = git.names(git.run(root, *_UNTRACKED)) + _ignored(root)
        # A checkout that was added to the index without being made a submodule.
        staged = git.names(git.run(root, "ls-files", "-z", "--stage"))
    except git.GitError:
        return []
    names += [entry.partition("\t")[2] + "/" for entry in staged if entry.startswith("160000")]
    return [name for name in dict.fromkeys(names) if name.endswith("/") and all(map(_may_matter, name.split("/")))]


def _may_matter(name: str) -> bool:
    return name not in DEPENDENCIES and name not in MARKERS and name != ".git"


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(
                each.name for each in entries if each.is_dir(follow_symlinks=False) and _may_matter(each.name)
            )
    except OSError:
        return []
