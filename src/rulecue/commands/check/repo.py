"""Asks git about a project: what it ignores, and when the paths that are gone went, and where to."""

import contextlib
import itertools
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from posixpath import basename

from rulecue.checks.revisions import blobs
from rulecue.commands.shared.paths import FileTree, ancestors, by_name, folders_of, is_within, shared_start
from rulecue.core import git
from rulecue.core.checkouts import git_folders
from rulecue.rules.model import Rule

# A limit in commits, unlike one in seconds, gives the same findings on every machine.
MAX_COMMITS = 2000
# This many of a folder's files are enough to tell where it went.
_SAMPLE = 200
# Git calls it a rename when half of a file is the same, which boilerplate alone can be.
_CERTAIN_SIMILARITY = 90
# All the files that are read from git at one time are in memory together.
_BLOBS_AT_A_TIME = 500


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
        self.root = root
        self._moves: dict[TreeChange, dict[str, str]] = {}
        self._renamed: set[tuple[TreeChange, str]] = set()
        # Many mentions of one folder ask git the same questions.
        self._ask_once = cache(self.ask)
        self._absent_submodules: list[str] = []
        with contextlib.suppress(git.GitError):
            self._absent_submodules = [folder for folder in git.submodules(root) if folder not in tree.folders]

    def is_unlisted(self, path: str) -> bool:
        """Return whether a path that git does not list is on disk anyway, or in a submodule that is not checked out."""
        is_on_disk = os.path.lexists(os.path.join(self.root, path))
        return is_on_disk or any(is_within(path, folder) for folder in self._absent_submodules)

    def real_path(self, rule: Rule) -> str:
        """Return the path of a rule's file from the project's root, with links followed."""
        file = os.path.realpath(rule.target or rule.file)
        return file.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")

    def ignored(self, paths: list[str]) -> set[str]:
        """Return the paths that git ignores. A rule may name build output, though a fresh checkout has none."""
        # Git refuses the whole list for one path that leads through a link or into a submodule.
        inside = [path for path in dict.fromkeys(paths) if not self._leaves_checkout(path)]
        if not inside or not git_folders(self.root):
            return set()
        try:
            # A pattern such as `dist/` fits only what git is told is a folder.
            found = git.ignored(self.root, [path + end for path in inside for end in ("", "/")])
            return {path.rstrip("/") for path in found}
        except git.GitError:
            return set()

    def _leaves_checkout(self, path: str) -> bool:
        folders = (os.path.join(self.root, folder) for folder in (path, *ancestors(path)) if folder)
        return any(os.path.islink(folder) or os.path.lexists(os.path.join(folder, ".git")) for folder in folders)

    def removal(self, path: str) -> Removal | None:
        """Return how a file or folder went, or None if it is still there or git never had it."""
        if self.tree.has(path) or path not in self._last_changes:
            return None
        end = self._route(path)[-1]
        return Removal(self._last_changes[path], end if self.tree.has(end) else None)

    def _route(self, path: str) -> list[str]:
        """Return a path, and each place that it has been moved to in turn."""
        route = [path]
        while not self.tree.has(path) and path in self._last_changes:
            destination = self._destination(path, self._last_changes[path])
            if destination is None or destination in route:
                break
            path = destination
            route.append(path)
        return route

    def is_certain(self, path: str, commit: str | None) -> bool:
        """Return whether git leaves no doubt about where a moved path went.

        For a folder, all that is left of the files which it had at `commit` has to be in the one new folder.
        """
        new = self._route(path)[-1]
        options = ("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only")
        commits = {commit, self._last_changes[path].parent}
        files = {file for each in commits if each for file in git.names(self._ask_once(*options, each, "--", path))}
        routes = [route for route in map(self._route, sorted(files)) if self.tree.has(route[-1])]
        if not new or not all(is_within(route[-1], new) for route in routes):
            return False
        return any(all(itertools.starmap(self._is_same_file, itertools.pairwise(route))) for route in routes)

    def _is_same_file(self, old: str, new: str) -> bool:
        """Return whether a file's move is a clear rename, or else left its content as it was."""
        change = self._last_changes[old]
        if (change, old) in self._renamed:
            return True
        before = self._ask_once("rev-parse", f"{change.parent}:./{old}")
        if change.commit:
            return before == self._ask_once("rev-parse", f"{change.commit}:./{new}")
        return before == self._ask_once("hash-object", "--no-filters", "--", new)

    def describe_move(self, old: str, new: str) -> str:
        """Name a move by the largest folder that moved as a whole, or else by the path itself."""
        before, after = old.split("/"), new.split("/")
        deleted = self._last_changes[old].deleted
        for shared in range(min(_shared_ending(old, new), len(before) - 1, len(after) - 1), 0, -1):
            source, target = "/".join(before[:-shared]), "/".join(after[:-shared])
            left = (file for file in self.tree.files if is_within(file, source))
            # A folder may move into one of its own, as `src/` does into `src/shop/`.
            is_emptied = all(is_within(target, source) and is_within(file, target) for file in left)
            if is_emptied and sum(is_within(file, source) for file in deleted) > 1:
                return f"`{source}/` moved to `{target}/`"
        end = "/" if new in self.tree.folders else ""
        return f"`{old}{end}` moved to `{new}{end}`"

    def removed_paths(self) -> list[str]:
        """Return every file that was deleted or moved, and every folder that held one."""
        return list(self._last_changes)

    def removed_ending_with(self, tail: str) -> list[str]:
        """Return the files and folders that are gone, and whose paths end with these names."""
        namesakes = self._removed_by_name.get(basename(tail), ())
        return [path for path in namesakes if f"/{path}".endswith(f"/{tail}") and not self.tree.has(path)]

    def had_file(self, change: TreeChange, path: str) -> bool:
        """Return whether git had a file before a change, which may have moved it."""
        old_paths = {new: old for old, new in self._moved_files(change).items()}
        return bool(self._ask_once("cat-file", "-t", f"{change.parent}:./{old_paths.get(path, path)}"))

    def is_before(self, commit: str, change: TreeChange) -> bool:
        """Return whether the branch had a commit before a change was made."""
        return self._ask_once("merge-base", commit, change.parent).decode().strip() == commit

    def changed_since(self, commit: str) -> dict[str, str]:
        """Return the path of each of a commit's files that is different or gone today, by a name that `blobs` takes."""
        options = ("-r", "-z", "--relative", "--no-renames", "--diff-filter=DMT")
        fields = git.names(self.ask("diff-tree", *options, commit, "HEAD", "--"))
        # Each entry has the two modes, the two blobs and the status, and then the path.
        changed = {entry.split()[2]: path for entry, path in zip(fields[::2], fields[1::2], strict=True)}
        return changed | {f"{commit}:{path}": path for path in self._uncommitted}

    def blobs(self, names: list[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each of these blobs that git has, with its content."""
        for start in range(0, len(names), _BLOBS_AT_A_TIME):
            with contextlib.suppress(git.GitError):
                yield from blobs(self.root, names[start : start + _BLOBS_AT_A_TIME], seconds=60).items()

    @cached_property
    def _uncommitted(self) -> list[str]:
        try:
            return [path for status, path in git.status(self.root) if status != git.UNTRACKED]
        except git.GitError:
            return []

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
            fields = git.names(self.ask(*command, *options, "--"))
            self._moves[change] = dict(_moves_by_name(change)) | dict(zip(fields[1::3], fields[2::3], strict=True))
            for status, old, new in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
                if int(status.removeprefix("R")) >= _CERTAIN_SIMILARITY or basename(old) == basename(new):
                    self._renamed.add((change, old))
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
        committed = set(git.names(self.ask("ls-tree", "-r", "-z", "--name-only", "HEAD")))
        changes = [TreeChange("HEAD", None, sorted(committed - self.tree.files), sorted(self.tree.files - committed))]
        commits = self.ask("rev-list", "--first-parent", f"--max-count={MAX_COMMITS + 1}", "HEAD", "--")
        parents = dict(itertools.pairwise(commits.decode().split()))
        pairs = "".join(f"{commit} {parent}\n" for commit, parent in parents.items()).encode()
        options = ("-r", "-z", "--relative", "--name-status", "--no-renames", "--diff-filter=AD")
        fields = iter(git.names(self.ask("diff-tree", "--stdin", *options, stdin=pairs)))
        for word in fields:
            if word == "D":
                changes[-1].deleted.append(next(fields))
            elif word == "A":
                changes[-1].added.append(next(fields))
            else:
                changes.append(TreeChange(parents[word], word))
        return changes

    def ask(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Return the output of a git command, which is empty if it fails."""
        try:
            return git.run(self.root, *arguments, stdin=stdin)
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
