"""Finds git checkouts by looking for `.git`. Every event needs this, and most events must not start git."""

import os
import stat
from collections.abc import Sequence

from rulecue.core.records import Record

# The real path of the home folder, by its name. It is cached because each of many rules needs it.
_HOMES: dict[str, str] = {}


class GitFolders(Record):
    """The folders in which git keeps a checkout's data. They differ only for a linked worktree."""

    own: str
    # The one that a checkout shares with its linked worktrees.
    shared: str


def read_small(path: str) -> str:
    """Return the start of one of git's small pointer files, or "" if there is none."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(1 << 16)).strip()
    except OSError:
        return ""


def is_checkout(folder: str) -> bool:
    """Return whether a folder has a `.git`. An empty one, such as Codex's sandbox leaves behind, does not count."""
    own = f"{folder.rstrip(os.sep)}{os.sep}.git"
    return os.access(own, os.F_OK) and (os.access(os.path.join(own, "HEAD"), os.F_OK) or bool(read_small(own)))


def git_folders(checkout: str) -> GitFolders | None:
    """Return the folders in which git keeps a checkout's data, or None if it is no checkout."""
    own = os.path.join(checkout, ".git")
    if os.access(os.path.join(own, "HEAD"), os.F_OK):
        return GitFolders(own, own)
    pointer = read_small(own)
    if not pointer.startswith("gitdir:") or "\0" in pointer:
        return None
    own = os.path.realpath(os.path.join(checkout, pointer[len("gitdir:") :].strip()))
    return GitFolders(own, os.path.realpath(os.path.join(own, read_small(os.path.join(own, "commondir")))))


def main_checkout(folder: str) -> str:
    """Return the main checkout of a linked worktree, or "" for any other folder."""
    folders = git_folders(folder)
    if not folders or folders.own == folders.shared:
        return ""
    main, name = os.path.split(folders.shared)
    return main if name == ".git" and share_a_repository(folder, main) else ""


def home() -> str:
    """Return the real path of the home folder."""
    named = os.path.expanduser("~")
    if named not in _HOMES:
        _HOMES[named] = os.path.realpath(named)
    return _HOMES[named]


def find_root(start: str, signs: Sequence[str] = ()) -> str:
    """Return the checkout around `start`. Without git, return the outermost folder that has one of `signs`."""
    folders = [os.path.realpath(start)]
    while not is_checkout(folders[-1]):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            return _root_without_git(folders, signs)
        folders.append(parent)
    return folders[-1]


def _root_without_git(folders: list[str], signs: Sequence[str]) -> str:
    """Pick the root among a folder and those above it, stopping short of the home and the temporary folder."""

    def has_sign(folder: str) -> bool:
        return any(os.path.exists(os.path.join(folder, sign)) for sign in signs)

    # The hosts keep their user settings in the home folder, and a temporary folder holds anybody's files.
    shared = {home(), *(os.path.realpath(os.environ[name]) for name in ("TMPDIR", "TEMP") if name in os.environ)}
    root = folders[0]
    for folder in folders[1:]:
        if root in shared or folder in shared or not os.path.isdir(folder) or os.stat(folder).st_mode & stat.S_ISVTX:
            break
        # A sandbox was here, so this folder is another session's, and the project below has rules of its own.
        if os.path.lexists(os.path.join(folder, ".git")) and has_sign(root):
            break
        if has_sign(folder):
            root = folder
    return root


def share_a_repository(folder: str, checkout: str) -> bool:
    """Return whether `folder` is a linked worktree of `checkout`'s repository, or its main checkout."""
    theirs, ours = git_folders(folder), git_folders(checkout)
    if not theirs or not ours or theirs.shared != ours.shared:
        return False
    # Anyone can write a `.git` file that names our repository, so the repository must name the folder too.
    named = theirs.shared
    if theirs.own != theirs.shared:
        named = os.path.join(theirs.own, read_small(os.path.join(theirs.own, "gitdir")))
    return os.path.realpath(named) == os.path.join(folder, ".git")


def is_submodule(folder: str, root: str) -> bool:
    """Return whether the nearest checkout above `folder`, up to `root`, lists it in `.gitmodules`."""
    parent = os.path.dirname(folder)
    while parent != root and not git_folders(parent):
        parent = os.path.dirname(parent)
    path = os.path.relpath(folder, parent).replace(os.sep, "/")
    settings = (line.partition("=") for line in read_small(os.path.join(parent, ".gitmodules")).split("\n"))
    return any(key.strip() == "path" and value.strip().strip('"') == path for key, _, value in settings)
