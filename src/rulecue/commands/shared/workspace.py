"""Gives a command the project that it is run in, with its files and all its rules."""

import os
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property

from rulecue.commands.shared.paths import FileTree
from rulecue.commands.shared.terminal import Progress
from rulecue.core import git
from rulecue.core.checkouts import git_folders
from rulecue.core.settings import Settings
from rulecue.rules import left_out
from rulecue.rules.index import Index
from rulecue.rules.library import Library
from rulecue.rules.matches import Hit
from rulecue.rules.model import Rule
from rulecue.touches import NOT_SOURCE
from rulecue.touches.model import with_drive_first

# Files are matched in batches, since git is asked once for each batch which of them it ignores.
_BATCH = 500


class Workspace:
    """The project around `folder` or the working folder. Without `store`, nothing is written to rulecue's state."""

    def __init__(self, *, folder: str = "", store: bool = True, overrides: Mapping[str, object] | None = None) -> None:
        self.library = Library([folder or os.getcwd()], Progress("Reading rules"), store=store, overrides=overrides)
        self.root = self.library.project.roots[0]

    def absolute(self, path: str) -> str:
        """Return the absolute form of a path that starts at the root."""
        return os.path.normpath(os.path.join(self.root, path))

    def resolve(self, written: str) -> str:
        """Make a user's path absolute, from the working folder or the root, whichever has more of that path."""
        if os.name == "nt":
            written = with_drive_first(written)
        if "\\" in written and not os.path.lexists(written):
            written = written.replace("\\", "/")
        choices = [os.path.abspath(written), self.absolute(written)]
        return min(choices, key=_missing_parts)

    def shown(self, file: str) -> str:
        """Return a file's path from the root, or its absolute path if it is outside the project."""
        places = self.library.places(file)
        return places[0].path if places else file

    @property
    def settings(self) -> Settings:
        return self.library.settings(self.absolute("any"))

    @cached_property
    def files(self) -> list[str]:
        """Return the path from the root of every file that git does not ignore."""
        files = set(_list_files(self.root))
        if self.settings.checkouts:
            for checkout in left_out.named_checkouts(self.library):
                files.update(checkout + name for name in _list_files(self.absolute(checkout)))
        return sorted(files)

    @cached_property
    def tree(self) -> FileTree:
        return FileTree(self.files)

    def files_in(self, folder: str) -> list[str]:
        """Return the absolute paths of the files below a folder, which may be in another worktree of the project."""
        place = self.library.places(os.path.join(folder, "_"))[-1]
        listed = self.files if place.root == self.root else sorted(_list_files(place.root))
        start = place.path.removesuffix("_")
        return [os.path.normpath(os.path.join(place.root, path)) for path in listed if path.startswith(start)]

    @cached_property
    def indexes(self) -> list[Index]:
        """Return the index of each folder of the project that has rules of its own."""
        in_each_folder = {path.rpartition("/")[0]: path for path in ["any", *self.files]}
        found = (index for path in in_each_folder.values() for index in self.library.indexes(self.absolute(path)))
        return [index for index in dict.fromkeys(found) if index.root == self.root]

    @cached_property
    def rules(self) -> list[Rule]:
        return [rule for index in self.indexes for rule in index.rules()]

    @cached_property
    def governed(self) -> dict[str, list[str]]:
        """Map each rule's file to the paths that its own patterns govern. A rule that governs none is absent."""
        governed: dict[str, list[str]] = {}
        for path, hits in zip(self.files, self.hits_of_each([*map(self.absolute, self.files)]), strict=True):
            for rule_file in {hit.rule.file for hit in hits}:
                governed.setdefault(rule_file, []).append(path)
        return governed

    def hits_of_each(self, files: list[str]) -> Iterator[list[Hit]]:
        """Yield the hits of each of many files in turn, and show the progress."""
        progress = Progress("Matching files")
        for start in range(0, len(files), _BATCH):
            batch = files[start : start + _BATCH]
            progress(start + len(batch) - 1, len(files))
            hits: dict[str, list[Hit]] = {file: [] for file in batch}
            for hit in self.library.hits(hits):
                hits[hit.file].append(hit)
            yield from (hits[file] for file in batch)


def warn_if_turned_off(file: str) -> None:
    """Warn that the hook is off for a file. Commands that simulate the hook do so whatever the settings say."""
    if not Workspace(store=False).library.settings(file).enabled:
        print("rulecue: `enabled` is false, so the hook sends none of this", file=sys.stderr)


def _missing_parts(path: str) -> int:
    missing = 0
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path, missing = os.path.dirname(path), missing + 1
    return missing


def _list_files(folder: str) -> Iterator[str]:
    """Yield the files of a checkout and its submodules that git does not ignore. Without git, walk the folder."""
    try:
        deleted = set(git.names(git.run(folder, "ls-files", "-z", "--deleted"))) if git_folders(folder) else None
    except git.GitError:
        deleted = None
    if deleted is None:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if name not in NOT_SOURCE]
            yield from (os.path.relpath(os.path.join(parent, name), folder).replace(os.sep, "/") for name in names)
        return
    has_submodules = os.path.exists(os.path.join(folder, ".gitmodules"))
    for name in git.files(folder):
        inside = os.path.join(folder, name)
        # A name that ends with a slash is another checkout.
        if name in deleted or name.endswith("/"):
            continue
        if has_submodules and os.path.isdir(inside) and not os.path.islink(inside):
            yield from (f"{name}/{below}" for below in _list_files(inside))
        else:
            yield name
