"""What the rules are held against."""

from __future__ import annotations

import os

from rulecue.reports.gate.file_tree import FileTree
from rulecue.reports.gate.past import Past
from rulecue.reports.paths import ancestors
from rulecue.system import git
from rulecue.system.checkouts import git_folders


class Ground:
    def __init__(self, root: str, files: list[str]) -> None:
        self._root = root
        self.tree = FileTree(files)
        self.past = Past(root, self.tree)

    def is_on_disk(self, path: str) -> bool:
        """The tree lacks what git ignores, and folders that are still empty."""
        return os.path.lexists(os.path.join(self._root, path))

    def ignored(self, paths: list[str]) -> set[str]:
        """Build output and local settings are absent from a fresh checkout, and rightly named all the same."""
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
