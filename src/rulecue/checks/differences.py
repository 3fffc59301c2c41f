"""Which files have changed since a commit, in a checkout and in its submodules."""

from __future__ import annotations

import os

from rulecue.core.records import Record
from rulecue.system import checkouts, git

_SUBMODULE_MODE = "160000"
_RAW = ("--raw", "-z", "--no-abbrev", "--find-renames", "--no-ext-diff", "--ignore-submodules=none")


class Difference(Record):
    """How one checkout differs from a commit. Paths start at that checkout."""

    checkout: str
    # Empty where there is no commit to compare with.
    base: str
    # The commit on the other side. Empty for the files on disk.
    tip: str
    # Both names of a renamed file are here.
    changed: list[str]
    deleted: list[str]
    # The earlier name of each renamed file.
    renamed_from: dict[str, str]

    def file(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.checkout, path))


def since(root: str, revision: str, *, staged: bool = False) -> list[Difference]:
    """The root's difference, then its submodules'. Untracked files count only against the files on disk."""
    base, tip = _sides(root, revision)
    if not staged:
        return _Comparer().compare(root, base, tip)
    tree = _line(root, "write-tree")
    own, *inner = _Comparer().compare(root, base, tree)
    if merged := _commit(root, "MERGE_HEAD"):
        # What a merge takes whole from the other branch is not this commit's change.
        (theirs, *_) = _Comparer().compare(root, merged, tree)
        own = own.replace(changed=sorted(set(own.changed).intersection(theirs.changed)))
    return [own, *inner]


def uncommitted(root: str, seconds: float) -> list[Difference]:
    """For the hook. It takes no lock that the agent's own git may need, and so also names files that were touched."""
    return _Comparer(seconds, ("-c", "diff.autoRefreshIndex=false")).compare(root, _commit(root, "HEAD"), "")


def _sides(root: str, revision: str) -> tuple[str, str]:
    if not revision:
        return _commit(root, "HEAD"), ""
    start, dots, end = revision.partition("..." if "..." in revision else "..")
    base, tip = _commit(root, start or "HEAD"), _commit(root, end or "HEAD")
    if not (base and tip):
        fix = "name a commit or a branch that this checkout has; a shallow clone may need to fetch it"
        raise git.GitError(f"bad revision {revision!r}: {fix}")
    if dots != "..":
        # What the other branch has gained since the two parted is not this one's change.
        base = _line(root, "merge-base", base, tip, ok=(0, 1)) or base
    return base, tip if dots else ""


def _line(checkout: str, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
    return git.run(checkout, *arguments, ok=ok).decode().strip()


def _commit(checkout: str, name: str) -> str:
    """Empty if there is none of that name."""
    return _line(checkout, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", ok=(0, 1))


class _Comparer(Record):
    seconds: float = 60
    git_options: tuple[str, ...] = ()

    def compare(self, checkout: str, base: str, tip: str) -> list[Difference]:
        start = base or _line(checkout, "hash-object", "-t", "tree", "--stdin")
        sides = (start, tip) if tip else (start,)
        fields = iter(self._names(checkout, "diff", *_RAW, *sides, "--"))
        changed, deleted, renamed_from, inner = [], [], {}, []
        for header in fields:
            old_mode, new_mode, old_id, new_id, status = header[1:].split()
            path = next(fields)
            if status.startswith(("R", "D")):
                deleted.append(path)
            if status.startswith("R"):
                changed.append(path)
                earlier, path = path, next(fields)
                renamed_from[path] = earlier
            changed.append(path)
            folder = os.path.normpath(os.path.join(checkout, path))
            if new_mode == _SUBMODULE_MODE and checkouts.git_folders(folder):
                inner += self._in_submodule(folder, old_id if old_mode == new_mode else "", new_id if tip else "")
        if not tip:
            changed += self._names(checkout, "ls-files", "-z", "--others", "--exclude-standard")
        return [Difference(checkout, base, tip, sorted(set(changed)), deleted, renamed_from), *inner]

    def _names(self, checkout: str, *arguments: str) -> list[str]:
        return git.names(git.run(checkout, *self.git_options, *arguments, timeout=self.seconds))

    def _in_submodule(self, folder: str, base: str, tip: str) -> list[Difference]:
        """A submodule that is new, or whose old commit was not fetched, is compared with its own HEAD."""
        if base and _commit(folder, base) and (not tip or _commit(folder, tip)):
            return self.compare(folder, base, tip)
        return [] if tip else self.compare(folder, _commit(folder, "HEAD"), "")
