"""Finds git checkouts by looking at their files, which is far quicker than asking git."""

from __future__ import annotations

import os
import stat

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class GitFolders(Record):
    own: str
    # The one that a checkout shares with its linked worktrees.
    shared: str


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(1 << 16)).strip()
    except OSError:
        return ""


def git_folders(checkout: str) -> GitFolders | None:
    own = os.path.join(checkout, ".git")
    if os.path.isdir(own):
        return GitFolders(own, own)
    pointer = _read(own)
    if not pointer.startswith("gitdir:") or "\0" in pointer:
        return None
    own = os.path.realpath(os.path.join(checkout, pointer[len("gitdir:") :].strip()))
    return GitFolders(own, os.path.realpath(os.path.join(own, _read(os.path.join(own, "commondir")))))


def find_root(start: str, signs: Sequence[str] = ()) -> str:
    """The checkout around `start`. Without git, the outermost folder that has one of `signs`, short of home or /tmp."""
    folders = [os.path.realpath(start)]
    while not os.access(os.path.join(folders[-1], ".git"), os.F_OK):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            return _root_without_git(folders, signs)
        folders.append(parent)
    return folders[-1]


def _root_without_git(folders: list[str], signs: Sequence[str]) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    root = folders[0]
    for folder in folders[1:]:
        # The hosts keep their user settings in the home folder, and anyone may write to a folder such as /tmp.
        if home in (root, folder) or not os.path.isdir(folder) or os.stat(folder).st_mode & stat.S_ISVTX:
            break
        if any(os.path.exists(os.path.join(folder, sign)) for sign in signs):
            root = folder
    return root


def share_a_repository(folder: str, checkout: str) -> bool:
    """Whether `folder` is a linked worktree of `checkout`'s repository, or its main checkout."""
    theirs, ours = git_folders(folder), git_folders(checkout)
    if not theirs or not ours or theirs.shared != ours.shared:
        return False
    # Anyone can write a `.git` file that names our repository, so the repository must name the folder too.
    named = theirs.shared
    if theirs.own != theirs.shared:
        named = os.path.join(theirs.own, _read(os.path.join(theirs.own, "gitdir")))
    return os.path.realpath(named) == os.path.join(folder, ".git")


def is_submodule(folder: str, root: str) -> bool:
    """Whether the nearest checkout above `folder`, up to `root`, lists it as a submodule."""
    parent = os.path.dirname(folder)
    while parent != root and not git_folders(parent):
        parent = os.path.dirname(parent)
    path = os.path.relpath(folder, parent).replace(os.sep, "/")
    settings = (line.partition("=") for line in _read(os.path.join(parent, ".gitmodules")).split("\n"))
    return any(key.strip() == "path" and value.strip().strip('"') == path for key, _, value in settings)
