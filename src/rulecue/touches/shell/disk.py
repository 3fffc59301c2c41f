"""Collects a command's reads and writes, and knows the folders that it has made so far."""

from __future__ import annotations

import os

from rulecue.touches import NOT_SOURCE, Touches, absolute

# A whole folder is judged by its first files, so that the cost does not grow with the repository.
MAX_TREE_FILES = 500


class Disk:
    def __init__(self) -> None:
        self.touches = Touches()
        self._made: set[str] = set()
        # Whether something ran that may have made any folder.
        self.surprised = False

    def make_folder(self, path: str | None) -> None:
        while path and path not in self._made:
            self._made.add(path)
            path = os.path.dirname(path)

    def is_folder(self, path: str | None) -> bool:
        return path is not None and (path in self._made or os.path.isdir(path))

    def read(self, name: str, cwd: str) -> None:
        """Operands are not all files, so one that does not exist must at least look like one."""
        path = absolute(name, cwd)
        if not path or name == "-" or self.is_folder(path):
            return
        suffix = os.path.splitext(name)[1][1:]
        plausible = suffix.isalnum() and suffix[0].isalpha() and not set(name) & set(" \n:*={")
        if os.path.isfile(path) or (plausible and ("/" in name or len(suffix) < 5)):
            self.touches.reads[path] = None

    def write(self, name: str, cwd: str) -> None:
        path = absolute(name, cwd)
        if path and name != "-" and not name.endswith("/") and not self.is_folder(path):
            self.touches.writes[path] = None

    def write_tree(self, name: str, cwd: str) -> None:
        path = absolute(name, cwd)
        if path and self.is_folder(path) and not os.path.islink(path):
            self.touches.writes.update((os.path.join(path, file), None) for file in self.files_below(path))
        else:
            self.write(name, cwd)

    def files_below(self, folder: str) -> list[str]:
        inside = os.path.join(folder, "")
        files = [path[len(inside) :] for path in self.touches.writes if path.startswith(inside)]
        if os.path.basename(folder) in NOT_SOURCE:
            return files
        for visited, (parent, folders, names) in enumerate(os.walk(folder)):
            folders[:] = sorted(name for name in folders if name not in NOT_SOURCE)
            files += [os.path.join(parent, name)[len(inside) :] for name in sorted(names)]
            if max(len(files), visited) >= MAX_TREE_FILES:
                break
        return files[:MAX_TREE_FILES]
