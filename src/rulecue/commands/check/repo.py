"""Asks git about a project: what it ignores, and when the paths that are gone went, and where to."""

import contextlib
import itertools
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from posixpath import basename

from rulecue.commands.shared.paths import FileTree, ancestors, by_name, folders_of, is_within, shared_start
from rulecue.core import git
from rulecue.core.checkouts import git_folders

# A limit in commits, unlike one in seconds, gives the same findings on every machine.
MAX_COMMITS = 2000
# This many of a folder's files are enough to tell where it went.
_SAMPLE = 200


@dataclass(eq=False)
class TreeChange:
    """The files that one commit deleted and added. A moved file is in both lists."""

    parent: str
    # None for what is not committed yet.
    commit: str | None
    deleted: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Removal:
    """The change that took a path away, and where the path went."""

    change: TreeChange
    # Where the path is today, or None if it was deleted.
    moved_to: str | None


class Repo:
    """The project that rules are compared with. Without git, or without its history, it knows of no removal."""

    def __init__(self, root: str, tree: FileTree) -> None:
        self.tree = tree
        self._root = root
        self._moves: dict[TreeChange, dict[str, str]] = {}
        self._absent_submodules: list[str] = []
        with contextlib.suppress(git.GitError):
            self._absent_submodules = [folder for folder in git.submodules(root) if folder not in tree.folders]

    def is_unlisted(self, path: str) -> bool:
        """Return whether a path that git does not list is on disk anyway, or in a submodule that is not checked out."""
        is_on_disk = os.path.lexists(os.path.join(self._root, path))
        return is_on_disk or any(is_within(path, folder) for folder in self._absent_submodules)

    def real_path(self, file: str) -> str:
        """Return a file's path from the project's root, with links followed."""
        return os.path.realpath(file).removeprefix(os.path.join(self._root, "")).replace(os.sep, "/")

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

    def removal(self, path: str) -> Removal | None:
        """Return how a file or folder went, or None if it is still there or git never had it."""
        if self.tree.has(path) or path not in self._last_changes:
            return None
        seen = set()
        current: str | None = path
        while current is not None and not self.tree.has(current):
            if current in seen or current not in self._last_changes:
                return Removal(self._last_changes[path], None)
            seen.add(current)
            current = self._destination(current, self._last_changes[current])
        return Removal(self._last_changes[path], current)

    def removed_ending_with(self, tail: str) -> list[str]:
        """Return the files and folders that are gone, and whose paths end with these names."""
        namesakes = self._removed_by_name.get(basename(tail), ())
        return [path for path in namesakes if f"/{path}".endswith(f"/{tail}") and not self.tree.has(path)]

    def content_before(self, change: TreeChange, path: str) -> bytes:
        """Return a file as it was before a change, which may have moved it. It is empty if git did not have it."""
        old_paths = {new: old for old, new in self._moved_files(change).items()}
        return self._ask("cat-file", "blob", f"{change.parent}:./{old_paths.get(path, path)}")

    def _destination(self, path: str, change: TreeChange) -> str | None:
        """Return where a change moved a file, or the folder to which it moved at least half of a folder's files."""
        moves = self._moved_files(change)
        if path in moves:
            return moves[path]
        tails = [file.removeprefix(path) for file in change.deleted if file.startswith(f"{path}/")][:_SAMPLE]
        moved = {tail: f"/{moves.get(path + tail, '')}" for tail in tails}
        folders = Counter(new.removesuffix(tail)[1:] for tail, new in moved.items() if new.endswith(tail))
        return next((folder for folder, files in folders.most_common(1) if files * 2 >= len(tails)), None)

    def _moved_files(self, change: TreeChange) -> dict[str, str]:
        """Return the new path of each file that a change moved."""
        if change not in self._moves:
            command = ["diff-index", "--cached", "HEAD"]
            if change.commit:
                command = ["diff-tree", "-r", change.parent, change.commit]
            options = ("-z", "--relative", "--name-status", "--find-renames", "--no-rename-empty", "--diff-filter=R")
            # Each rename has three fields: its status, the old path and the new one.
            fields = git.names(self._ask(*command, *options, "--"))
            self._moves[change] = dict(_moves_by_name(change)) | dict(zip(fields[1::3], fields[2::3], strict=True))
        return self._moves[change]

    @cached_property
    def _last_changes(self) -> dict[str, TreeChange]:
        """Return the last change that deleted each file, or a file in each folder."""
        last: dict[str, TreeChange] = {}
        for change in self._changes():
            for path in (*change.deleted, *folders_of(change.deleted)):
                last.setdefault(path, change)
        return last

    @cached_property
    def _removed_by_name(self) -> dict[str, list[str]]:
        return by_name(sorted(self._last_changes))

    def _changes(self) -> list[TreeChange]:
        """Return the changes, the newest first. A merge is one change, with all that its branch did."""
        committed = set(git.names(self._ask("ls-tree", "-r", "-z", "--name-only", "HEAD")))
        changes = [TreeChange("HEAD", None, sorted(committed - self.tree.files), sorted(self.tree.files - committed))]
        commits = self._ask("rev-list", "--first-parent", f"--max-count={MAX_COMMITS + 1}", "HEAD", "--")
        parents = dict(itertools.pairwise(commits.decode().split()))
        pairs = "".join(f"{commit} {parent}\n" for commit, parent in parents.items()).encode()
        options = ("-r", "-z", "--relative", "--name-status", "--no-renames", "--diff-filter=AD")
        fields = iter(git.names(self._ask("diff-tree", "--stdin", *options, stdin=pairs)))
        for word in fields:
            if word == "D":
                changes[-1].deleted.append(next(fields))
            elif word == "A":
                changes[-1].added.append(next(fields))
            else:
                changes.append(TreeChange(parents[word], word))
        return changes

    def _ask(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            return git.run(self._root, *arguments, stdin=stdin)
        except git.GitError:
            return b""


def _moves_by_name(change: TreeChange) -> Iterator[tuple[str, str]]:
    """Pair deleted and added files by the ends of their paths. Git finds no rename of an empty or an untracked file."""
    added = by_name(change.added)
    for old in change.deleted:
        shared = {new: _shared_ending(old, new) for new in added.get(basename(old), [])[:_SAMPLE]}
        longest = max(shared.values(), default=0)
        best = [new for new, length in shared.items() if length == longest]
        # In a commit, git would have found the rename if only the file's own name were the same.
        if len(best) == 1 and (longest > 1 or change.commit is None):
            yield old, best[0]


def _shared_ending(one: str, other: str) -> int:
    """Return how many of their last names two paths have in common."""
    return shared_start(reversed(one.split("/")), reversed(other.split("/")))


def describe_move(old: str, new: str) -> str:
    """Name a move by the folders that differ: `a/x/y.rs` and `b/x/y.rs` give "`a/` moved to `b/`"."""
    before, after = old.split("/"), new.split("/")
    shared = min(_shared_ending(old, new), len(before) - 1, len(after) - 1)
    if not shared:
        return f"`{old}` moved to `{new}`"
    return f"`{'/'.join(before[:-shared])}/` moved to `{'/'.join(after[:-shared])}/`"
