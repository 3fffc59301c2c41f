"""The project that rules are compared with: its files today, its history, and what git ignores."""

from __future__ import annotations

import os
from functools import cached_property

from rulecue.commands.check.file_tree import FileTree
from rulecue.commands.check.history import GitHistory
from rulecue.commands.shared.paths import ancestors, is_within
from rulecue.core import git
from rulecue.core.checkouts import git_folders


class Repo:
    def __init__(self, root: str, files: list[str]) -> None:
        self._root = root
        self.tree = FileTree(files)
        self.history = GitHistory(root, self.tree)

    def is_unlisted(self, path: str) -> bool:
        """Return whether a path that git does not list is on disk anyway, or in a submodule that is not checked out."""
        return os.path.lexists(os.path.join(self._root, path)) or any(
            is_within(path, each) for each in self._absent_submodules
        )

    def real_path(self, file: str) -> str:
        """Return a file's path from the project's root, with links followed."""
        return os.path.realpath(file).removeprefix(os.path.join(self._root, "")).replace(os.sep, "/")

    @cached_property
    def _absent_submodules(self) -> list[str]:
        if not os.path.isfile(os.path.join(self._root, ".gitmodules")):
            return []
        try:
            listed = git.run(self._root, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$", ok=(0, 1))
        except git.GitError:
            return []
        folders = [entry.partition("\n")[2] for entry in git.names(listed)]
        return [folder for folder in folders if folder not in self.tree.folders]

    def ignored(self, paths: list[str]) -> set[str]:
        """Return the paths that git ignores. A rule may name build output, though a fresh checkout has none."""
        # Git refuses the whole list for one path that leads through a link or into a submodule.
        inside = [path for path in dict.fromkeys(paths) if not self._leaves_checkout(path)]
        if not inside or not git_folders(self._root):
            return set()
        try:
            # A pattern such as `dist/` fits only what git is told is a folder.
            found = git.ignored(self._root, [path + end for path in inside for end in ("", "/")])
            return {path.rstrip("/") for path in found}
        except git.GitError:
            return set()

    def _leaves_checkout(self, path: str) -> bool:
        folders = (os.path.join(self._root, folder) for folder in (path, *ancestors(path)) if folder)
        return any(os.path.islink(folder) or os.path.lexists(os.path.join(folder, ".git")) for folder in folders)
