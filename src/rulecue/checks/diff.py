"""Finds the files that differ between two revisions, and runs the checks on them for `rulecue check --diff`."""

from collections.abc import Callable, Iterator

from rulecue.checks import revisions
from rulecue.checks.applying import checked_files, met_by_any
from rulecue.checks.judge import judge, needing_shipped
from rulecue.checks.matcher import Matcher
from rulecue.checks.model import Ban, CheckedFile, Finding, Verdict
from rulecue.checks.revisions import STAGED
from rulecue.checks.versions import FileVersion
from rulecue.core import checkouts, git
from rulecue.core.problems import NOTE, Problem
from rulecue.core.records import Record
from rulecue.rules.library import Library

# No tool call is waiting here, so only an expression that truly runs away is dropped.
_SECONDS_EACH = 2.0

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
        """Return the absolute name of a path in this checkout."""
        return git.file_of(self.checkout, path)


class Violations(Record):
    """The result of running the checks on a diff."""

    findings: list[Finding]
    # What could not be checked.
    problems: list[Problem]
    changed_files: int
    checked_files: int
    new_waivers: int


def violations(library: Library, root: str, revision: str, *, staged: bool = False) -> Violations:
    """Judge the change since a revision, as `differences_since` reads it. Raise GitError if git cannot tell."""
    return _violations(library, differences_since(root, revision, staged=staged))


def violations_of_commit(library: Library, root: str, commit: str) -> Violations:
    """Judge what one commit changed. Raise GitError if git cannot tell."""
    return _violations(library, [_compare(root, _resolve(root, f"{commit}^"), commit)])


def _violations(library: Library, changes: list[Difference]) -> Violations:
    matcher = Matcher(_SECONDS_EACH)
    is_met = met_by_any(library, lambda: [file for difference in changes for file in _changed_on_branch(difference)])
    verdicts = [
        _judge(difference, checked_files(library, map(difference.file, difference.changed)), matcher, is_met)
        for difference in changes
    ]
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    return Violations(
        findings=sorted(findings, key=lambda finding: (finding.path, finding.line)),
        problems=matcher.problems,
        changed_files=sum(len(difference.changed) for difference in changes),
        checked_files=sum(len(verdict.files) for verdict in verdicts),
        new_waivers=sum(state.new_waivers for verdict in verdicts for state in verdict.states.values()),
    )


def _changed_on_branch(difference: Difference) -> set[str]:
    """Return the files that a difference changes or adds, and those that earlier commits of its branch did."""
    start = revisions.position(difference.checkout)
    if difference.tip not in (ON_DISK, STAGED):
        start = start.replace(head=difference.tip)
    files = set(revisions.committed_on_branch(difference.checkout, start, start.head))
    return files.union(map(difference.file, difference.changed)).difference(map(difference.file, difference.deleted))


def _judge(
    difference: Difference, checked: dict[str, CheckedFile], matcher: Matcher, is_met: Callable[[Ban], bool]
) -> Verdict:
    if not checked:
        return Verdict([], [], {})
    checkout = difference.checkout
    deleted = set(difference.deleted)
    paths = {difference.file(path): path for path in difference.changed}
    paths = {file: path for file, path in paths.items() if file in checked or path in deleted}
    before = revisions.versions_in(checkout, difference.base, paths)
    for file, path in paths.items():
        if path in difference.renamed_from:
            before[file] = before[difference.file(difference.renamed_from[path])]
    if difference.tip == ON_DISK:
        after = {file: FileVersion.on_disk(file, follow_link=False) for file in paths}
    else:
        after = revisions.versions_in(checkout, difference.tip, paths)

    for file, target in checked.items():
        if after[file].is_oversized and any(ban.expression for ban in target.bans):
            message = "it is over 2 MiB, so no expression was tried on it"
            matcher.problems.append(Problem(NOTE, "oversized", target.path, 1, message, "leave it out with `in`"))
    compared = {file: paths[file] for file in needing_shipped(checked, after)}
    shipped = revisions.shipped(checkout, compared, difference.base, revisions.position(checkout).default_branch)
    return judge(before, after, checked, shipped, matcher, is_met)


def differences_since(root: str, revision: str, *, staged: bool = False) -> list[Difference]:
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
