"""Which files differ between two revisions, in a checkout and in its submodules."""

from collections.abc import Iterator

from rulecue.checks.revisions import STAGED
from rulecue.core import checkouts, git
from rulecue.core.records import Record

# This stands for the later side where that is the files as they are now.
ON_DISK = ""


class Difference(Record):
    """How one checkout differs from a commit. Paths start at that checkout."""

    checkout: str
    # Empty where there is no commit to compare with.
    base: str
    # A commit, ON_DISK or STAGED.
    tip: str
    # Both names of a renamed file are here.
    changed: list[str]
    deleted: list[str]
    # The earlier name of each renamed file.
    renamed_from: dict[str, str]

    def file(self, path: str) -> str:
        return git.file_of(self.checkout, path)


def since(root: str, revision: str, *, staged: bool = False) -> list[Difference]:
    """Return the root's difference, and then its submodules'. Raise GitError if git cannot tell.

    `revision` is empty for HEAD, a commit, or two with dots between them.
    """
    base, tip = _sides(root, revision)
    own, *inner = _with_submodules(root, base, STAGED if staged else tip)
    if staged and (merged := _resolve(root, "MERGE_HEAD")):
        # What a merge takes whole from the other branch is not this commit's change.
        theirs = _compare(root, merged, STAGED)
        own = own.replace(changed=sorted(set(own.changed).intersection(theirs.changed)))
    return [own, *inner]


def _sides(root: str, revision: str) -> tuple[str, str]:
    if not revision:
        return _resolve(root, "HEAD"), ON_DISK
    start, dots, end = revision.partition("..." if "..." in revision else "..")
    base, tip = (_resolve(root, f"{name or 'HEAD'}^{{commit}}") for name in (start, end))
    if not (base and tip):
        fix = "name a commit or a branch that this checkout has; a shallow clone may need to fetch it"
        raise git.GitError(f"bad revision {revision!r}: {fix}")
    if dots != "..":
        # What the other branch has gained since the two parted is not this one's change.
        fork = _line(root, "merge-base", base, tip)
        if not fork and _line(root, "rev-parse", "--is-shallow-repository") == "true":
            fix = "fetch more with `git fetch --unshallow`, or check out with `fetch-depth: 0`"
            raise git.GitError(f"this shallow clone does not show where {end or 'HEAD'} left {start}: {fix}")
        base = fork or base
    return base, tip if dots else ON_DISK


def _with_submodules(checkout: str, base: str, tip: str) -> Iterator[Difference]:
    yield _compare(checkout, base, tip)
    for path in git.submodules(checkout):
        folder = git.file_of(checkout, path)
        if not checkouts.is_checkout(folder):
            continue
        old = _recorded_commit(checkout, base, path)
        if tip == ON_DISK:
            # A submodule that is new, or whose old commit was not fetched, is compared with its own HEAD.
            yield from _with_submodules(folder, old or _resolve(folder, "HEAD"), ON_DISK)
        elif old and (new := _recorded_commit(checkout, tip, path)):
            yield from _with_submodules(folder, old, new)


def _recorded_commit(checkout: str, revision: str, path: str) -> str:
    """Return the commit that a revision records for a submodule, or "" if the submodule lacks that commit."""
    recorded = revision and _resolve(checkout, f"{revision}:{path}")
    return recorded and _resolve(git.file_of(checkout, path), f"{recorded}^{{commit}}")


def _compare(checkout: str, base: str, tip: str) -> Difference:
    start = base or _line(checkout, "hash-object", "-t", "tree", "--stdin")
    sides = ("diff-index", "--cached", start) if tip in (ON_DISK, STAGED) else ("diff-tree", "-r", start, tip)
    options = ("--name-status", "-z", "--find-renames", "--ignore-submodules=none", "--")
    fields = iter(git.names(git.run(checkout, *sides, *options)))
    entries, renamed_from = [], {}
    for status in fields:
        path = next(fields)
        if status.startswith("R"):
            entries.append(("D", path))
            earlier, path = path, next(fields)
            renamed_from[path] = earlier
        entries.append((status, path))
    if tip == ON_DISK:
        # `git diff` could compare with the disk in one step, but it would take the lock on the index. The second
        # letter of a status says how the disk differs from the index.
        entries += [(code[1], path) for code, path in git.status(checkout) if code[1] != " "]
    deleted = [path for status, path in entries if status == "D"]
    return Difference(checkout, base, tip, sorted({path for _, path in entries}), deleted, renamed_from)


def _line(checkout: str, *arguments: str) -> str:
    return git.run(checkout, *arguments, ok=(0, 1)).decode().strip()


def _resolve(checkout: str, name: str) -> str:
    """Return the id of the object with this name, or "" if there is none."""
    return _line(checkout, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
