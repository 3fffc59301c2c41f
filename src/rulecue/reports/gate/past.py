"""What git knows of the paths that a project no longer has: that it had them, and where they went."""

from __future__ import annotations

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from rulecue.reports.gate.file_tree import FileTree
from rulecue.reports.paths import ancestors, below, by_name, folders_of, is_within, join, name_of
from rulecue.system import git
from rulecue.system.checkouts import git_folders

# A limit in commits, unlike one in seconds, gives the same findings on every machine.
MAX_COMMITS = 2000
# So many of a folder's files are enough to tell where it went.
_SAMPLE = 200


@dataclass(eq=False)
class Change:
    before: str
    # None for what is not committed yet.
    commit: str | None
    deleted: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)

    @cached_property
    def added_by_name(self) -> dict[str, list[str]]:
        return by_name(self.added)


@dataclass(frozen=True)
class Fate:
    # The change that took the path away.
    change: Change
    # Where it is today, if it was moved.
    now: str | None


class Past:
    """Without git, or without history, it knows of nothing."""

    def __init__(self, root: str, tree: FileTree) -> None:
        self._root = root
        self._tree = tree
        self._destinations: dict[tuple[Change, str], str | None] = {}
        self._answers: dict[tuple[str, ...], bytes] = {}

    def fate(self, path: str) -> Fate | None:
        """None for a file or folder that is still there, or that git never had."""
        change = None if self._tree.has(path) else self._removals.get(path)
        return Fate(change, self._follow(path)) if change else None

    def ending_with(self, tail: str) -> list[str]:
        """The files and folders that are gone, and whose paths end with these names."""
        namesakes = self._removed_by_name.get(name_of(tail), ())
        return [path for path in namesakes if f"/{path}".endswith(f"/{tail}") and not self._tree.has(path)]

    def was_named_before(self, change: Change, rule_path: str, written: str) -> bool:
        """Whether a rule had these words before the change, so that they cannot be telling of it."""
        earlier = self._origin(rule_path, change)
        return os.fsencode(written) in self._ask("cat-file", "blob", f"{change.before}:./{earlier}")

    def _origin(self, path: str, change: Change) -> str:
        """Where a file was before a change that moved it, as a sub-project's rules move with their folder."""
        if path not in change.added_by_name.get(name_of(path), ()):
            return path
        namesakes = (each for each in change.deleted if name_of(each) == name_of(path))
        return max(namesakes, key=lambda each: _shared_ending(each, path), default=path)

    def _follow(self, path: str) -> str | None:
        seen = set()
        while not self._tree.has(path):
            change = self._removals.get(path)
            moved = self._destination(path, change) if change and path not in seen else None
            if moved is None:
                return None
            seen.add(path)
            path = moved
        return path

    def _destination(self, path: str, change: Change) -> str | None:
        # The widest folder that went as a whole tells most surely, as its files may have namesakes all over.
        for folder in reversed([path, *ancestors(path)]):
            is_gone = self._removals.get(folder) is change and not self._tree.has(folder)
            if is_gone and (home := self._folder_destination(folder, change)) is not None:
                moved = join(home, below(path, folder)).rstrip("/")
                if self._tree.has(moved) or moved in self._removals:
                    return moved
        if renamed := self._renames(change).get(path):
            return renamed
        # Git tells no rename to a file that it does not track yet.
        namesakes = change.added_by_name.get(name_of(path), [])
        return namesakes[0] if change.commit is None and len(namesakes) == 1 else None

    def _folder_destination(self, folder: str, change: Change) -> str | None:
        """The folder in which most of this one's files appeared, under the same names, as they left it."""
        if (change, folder) not in self._destinations:
            files = [below(path, folder) for path in change.deleted if is_within(path, folder) and path != folder]
            sample = files[:: len(files) // _SAMPLE + 1]
            homes = Counter(
                added.removesuffix(path).rstrip("/")
                for path in sample
                for added in change.added_by_name.get(name_of(path), ())
                if f"/{added}".endswith(f"/{path}")
            )
            # Of two folders that fit alike, as two Python packages with only an `__init__.py`, the name decides.
            home = max(homes, key=lambda each: (homes[each], name_of(each) == name_of(folder)), default=None)
            self._destinations[change, folder] = home if home is not None and homes[home] * 2 >= len(sample) else None
        return self._destinations[change, folder]

    def _renames(self, change: Change) -> dict[str, str]:
        if not change.added:
            return {}
        command = (
            ("diff-tree", "-r", change.before, change.commit) if change.commit else ("diff-index", "--cached", "HEAD")
        )
        options = ("-z", "--relative", "--name-status", "--find-renames", "--no-rename-empty", "--diff-filter=R")
        fields = git.names(self._ask(*command, *options, "--"))
        # Each rename is its status, the old path and the new one.
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    @cached_property
    def _removals(self) -> dict[str, Change]:
        """For each file that was deleted, and each folder above one, the last change that did so."""
        removals: dict[str, Change] = {}
        for change in self._changes() if git_folders(self._root) else ():
            for path in (*change.deleted, *folders_of(change.deleted)):
                removals.setdefault(path, change)
        return removals

    @cached_property
    def _removed_by_name(self) -> dict[str, list[str]]:
        return by_name(sorted(self._removals))

    def _changes(self) -> Iterator[Change]:
        """From the newest. A merge counts as one change, with all that its branch did."""
        committed = set(git.names(self._ask("ls-tree", "-r", "-z", "--name-only", "HEAD")))
        yield Change("HEAD", None, sorted(committed - self._tree.files), sorted(self._tree.files - committed))

        commits = (
            self._ask("rev-list", "--first-parent", f"--max-count={MAX_COMMITS + 1}", "HEAD", "--").decode().split()
        )
        parents = dict(itertools.pairwise(commits))
        pairs = "".join(f"{commit} {before}\n" for commit, before in parents.items()).encode()
        options = ("-r", "-z", "--relative", "--name-status", "--no-renames", "--diff-filter=AD")
        fields = iter(git.names(self._ask("diff-tree", "--stdin", *options, stdin=pairs)))
        changes: list[Change] = []
        for each in fields:
            if each == "D":
                changes[-1].deleted.append(next(fields))
            elif each == "A":
                changes[-1].added.append(next(fields))
            else:
                changes.append(Change(parents[each], each))
        yield from changes

    def _ask(self, *arguments: str, stdin: bytes = b"") -> bytes:
        if arguments not in self._answers:
            try:
                self._answers[arguments] = git.run(self._root, *arguments, stdin=stdin)
            except git.GitError:
                self._answers[arguments] = b""
        return self._answers[arguments]


def _shared_ending(one: str, other: str) -> int:
    """How many of their last names two paths have in common."""
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return next(
        (at for at, (ours, theirs) in enumerate(pairs) if ours != theirs), min(one.count("/"), other.count("/")) + 1
    )


def the_move(old: str, new: str) -> str:
    """A move in words, by the folders that differ: `a/x/y.rs` and `b/x/y.rs` give "`a/` moved to `b/`"."""
    before, after = old.split("/"), new.split("/")
    shared = min(_shared_ending(old, new), len(before) - 1, len(after) - 1)
    if not shared:
        return f"`{old}` moved to `{new}`"
    return f"`{'/'.join(before[:-shared])}/` moved to `{'/'.join(after[:-shared])}/`"
