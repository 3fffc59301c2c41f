"""Two things that only git knows for sure. Starting it costs more than an event does, so its files are seen first."""

from __future__ import annotations

import os

from rulecue.system import cache, state
from rulecue.system.checkouts import GitFolders, read_small
from rulecue.system.stamps import settled_stamp, stamp

# After so many questions, one list of every tracked file is cheaper than more of them.
_ASKED_ONE_BY_ONE = 8
_SECONDS = 2
# These keep a folder in git without making it a part of the source.
_PLACEHOLDERS = ("/.gitkeep", "/.keep", "/.gitignore")
# In later versions of git's index, a path is stored as its difference from the one before.
_WHOLE_PATHS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")


def _ask(checkout: str, *arguments: str) -> list[str]:
    """Nothing where git cannot answer."""
    from rulecue.system import git

    try:
        return git.names(git.run(checkout, *arguments, timeout=_SECONDS))
    except git.GitError:
        return []


class Tracked:
    """The files in a checkout's index. git ignores none of them, whatever its patterns say."""

    def __init__(self, checkout: str, folders: GitFolders) -> None:
        self.index_file = os.path.join(folders.own, "index")
        self._checkout = checkout
        # The files at or below each path that git was asked about, with the folders above them. "" is all.
        self._below: dict[str, set[str]] = {}

    def has(self, path: str, top: str) -> bool:
        """Whether `path` is a tracked file, or a folder with one. `top` is the path itself or a folder above it."""
        if top not in self._below and len(self._below) >= _ASKED_ONE_BY_ONE:
            top = ""
        if top not in self._below:
            self._below[top] = self._list(top) if self._may_hold(top) else set()
        return path in self._below[top]

    def _may_hold(self, top: str) -> bool:
        try:
            with open(self.index_file, "rb") as file:
                data = file.read()
            is_split = any(name.startswith("sharedindex.") for name in os.listdir(os.path.dirname(self.index_file)))
        except OSError:
            return False
        if is_split or not data.startswith(_WHOLE_PATHS) or not top.isascii():
            return True
        return not top or f"{top}/".encode() in data or f"{top}\0".encode() in data

    def _list(self, top: str) -> set[str]:
        files = _ask(self._checkout, "ls-files", "-z", "--cached", "--", f":(literal){top or '.'}")
        paths = set(files)
        folders = {file.rpartition("/")[0] for file in files if not file.endswith(_PLACEHOLDERS)}
        while folders := folders - paths:
            paths |= folders
            folders = {folder.rpartition("/")[0] for folder in folders}
        return paths


def _config_home() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")


def config_files(folders: GitFolders) -> list[str]:
    own = os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig")
    return ["/etc/gitconfig", os.path.join(_config_home(), "config"), own, os.path.join(folders.shared, "config")]


def excludes_file(checkout: str, folders: GitFolders, *, store: bool) -> str:
    """The person's own ignore file, for every repository."""
    files = config_files(folders)
    default = os.path.join(_config_home(), "ignore")
    written = "".join(map(read_small, files)).lower()
    if "excludesfile" not in written and "[include" not in written:
        return default
    path = state.folder(state.INDEXES, state.short_hash("\0".join(files)))
    stamps, file = cache.load(path) or ({}, "")
    if not stamps or any(stamp(each) != value for each, value in stamps.items()):
        stamps = {each: settled_stamp(each) for each in files}
        listed = _ask(checkout, "config", "-z", "--show-origin", "--list")
        file = default
        for origin, setting in zip(listed[::2], listed[1::2], strict=False):
            source = os.path.join(checkout, origin.removeprefix("file:"))
            stamps.setdefault(source, settled_stamp(source))
            key, _, value = setting.partition("\n")
            if key == "core.excludesfile":
                file = os.path.join(checkout, os.path.expanduser(value))
        if store and listed:
            cache.save(path, (stamps, file))
    return str(file)
