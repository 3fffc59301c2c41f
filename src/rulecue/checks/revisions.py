"""Asks git about commits: where a checkout stands, and what files held in earlier versions."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from rulecue.checks.versions import FileVersion
from rulecue.core import checkouts, git
from rulecue.core.cache import stat_hash
from rulecue.core.records import Record

# This stands for the index in place of a commit, since `:0:PATH` is git's name for a staged file.
STAGED = ":0"
_DEFAULT_BRANCHES = ("refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master")
# How far back a version is looked for, besides the tip of every branch, tag and stash.
_RECENT_COMMITS = 1000
# The command line has a limit, on Windows above all.
_PATHS_AT_A_TIME = 100


class GitPosition(Record):
    """Where a checkout's references stood at one moment. Its fields are fit for JSON."""

    # Commit ids. Both are empty before the first commit, and the second also where there is no default branch.
    head: str
    default_branch: str
    # The ids of HEAD and of every branch, tag and stash.
    tips: list[str]
    # The stat of the index file, which changes whenever git puts text into the files.
    index_stat_hash: int


def position(checkout: str, seconds: float = 60) -> GitPosition:
    """Ask git where a checkout stands now."""
    ids = {}
    for line in git.run(checkout, "show-ref", "--head", "--dereference", ok=(0, 1), timeout=seconds).splitlines():
        commit, _, name = os.fsdecode(line).partition(" ")
        # An annotated tag is listed a second time, with this ending and with the commit that it stands for.
        ids[name.removesuffix("^{}")] = commit
    tips = list(ids.values())
    if "refs/stash" in ids:
        tips += _words(git.run(checkout, "stash", "list", "--format=%H", "--no-show-signature", timeout=seconds))
    default_branch = next((ids[name] for name in _DEFAULT_BRANCHES if name in ids), "")
    return GitPosition(ids.get("HEAD", ""), default_branch, list(dict.fromkeys(tips)), _index_stat_hash(checkout))


def by_checkout(files: Iterable[str]) -> dict[str, dict[str, str]]:
    """Group files by their git checkout, and give each its path there. Files outside any checkout are left out."""
    groups: dict[str, dict[str, str]] = {}
    for file in files:
        real = os.path.realpath(file)
        checkout = checkouts.find_root(os.path.dirname(real))
        if checkouts.is_checkout(checkout):
            groups.setdefault(checkout, {})[file] = os.path.relpath(real, checkout).replace(os.sep, "/")
    return groups


def positions_around(files: Iterable[str], seconds: float) -> dict[str, GitPosition]:
    """Return the position of each checkout that has one of the files, if git answers in time."""
    positions = {}
    for checkout in by_checkout(files):
        with suppress(git.GitError):
            positions[checkout] = position(checkout, seconds)
    return positions


def in_revision(revision: str, files: Collection[str], seconds: float) -> dict[str, FileVersion]:
    """Return each file's version in HEAD or STAGED. One that git does not have, or answer for, did not exist."""
    versions = {file: FileVersion.of_bytes(None) for file in files}
    for checkout, paths in by_checkout(files).items():
        with suppress(git.GitError):
            versions |= versions_in(checkout, revision, paths, seconds)
    return versions


def shipped_before(
    files: Iterable[str], positions: Mapping[str, GitPosition], seconds: float
) -> dict[str, list[FileVersion]]:
    """Return the default branch's versions of files in any checkout, as of `positions` or else as of now."""
    versions: dict[str, list[FileVersion]] = {}
    for checkout, paths in by_checkout(files).items():
        # In the hook, a slow git costs a finding and not the event.
        with suppress(git.GitError):
            start = positions.get(checkout) or position(checkout, seconds)
            versions |= shipped(checkout, paths, start.head, start.default_branch, seconds)
    return versions


def contents(checkout: str, commit: str, paths: Iterable[str], seconds: float = 60) -> dict[str, bytes]:
    """Return the bytes of those of the files that a commit has."""
    names = {f"{commit}:{path}": path for path in paths if commit}
    return {names[name]: data for name, data in blobs(checkout, names, seconds).items()}


def versions_in(checkout: str, commit: str, paths: Mapping[str, str], seconds: float = 60) -> dict[str, FileVersion]:
    """Return each file's version in a commit. `paths` gives each file's path in the checkout."""
    found = contents(checkout, commit, paths.values(), seconds)
    return {file: FileVersion.of_bytes(found.get(path)) for file, path in paths.items()}


def shipped(
    checkout: str, paths: Mapping[str, str], base: str, default_branch: str, seconds: float = 60
) -> dict[str, list[FileVersion]]:
    """Return, for each file that has reached the default branch, the versions that count as unchanged.

    `paths` gives each file's path in the checkout, and `base` is the commit that the change starts from. The versions
    are the one where `base` left the default branch and, unless `base` is on that branch, the branch's latest.
    """
    commits = [base]
    if paths and base and default_branch not in ("", base):
        fork = _words(git.run(checkout, "merge-base", base, default_branch, ok=(0, 1), timeout=seconds))
        if fork != [base]:
            commits = [*fork, default_branch]
    versions: dict[str, list[FileVersion]] = {}
    for commit in commits:
        for file, version in versions_in(checkout, commit, paths, seconds).items():
            if version.exists:
                versions.setdefault(file, []).append(version)
    return versions


def committed_on_branch(checkout: str, start: GitPosition, tip: str, seconds: float = 60) -> list[str]:
    """Return the files that the commit `tip` has changed or added since `start.head` left the default branch."""
    if not start.head:
        return []
    base = start.default_branch or start.head
    fork = _words(git.run(checkout, "merge-base", start.head, base, ok=(0, 1), timeout=seconds))
    options = ("-r", "-z", "--name-only", "--diff-filter=d", fork[0] if fork else start.head, tip, "--")
    paths = git.names(git.run(checkout, "diff-tree", *options, timeout=seconds))
    return [git.file_of(checkout, path) for path in paths]


def changed_on_branch(files: Iterable[str], positions: Mapping[str, GitPosition], seconds: float) -> list[str]:
    """Return the files on disk that differ from the default branch, in the checkouts that have these files."""
    changed = []
    for checkout in by_checkout(files):
        start = positions.get(checkout) or position(checkout, seconds)
        changed += committed_on_branch(checkout, start, "HEAD", seconds)
        changed += [git.file_of(checkout, path) for _, path in git.status(checkout, timeout=seconds)]
    return [file for file in changed if os.path.lexists(file)]


def has_git_written(checkout: str, earlier: GitPosition) -> bool:
    """Return whether git may have put text into a checkout's files since an earlier moment."""
    return _index_stat_hash(checkout) != earlier.index_stat_hash


def newly_committed(checkout: str, earlier: GitPosition, seconds: float) -> list[str]:
    """Return the paths changed by commits that were made here since an earlier moment, and not fetched or merged."""
    stdin = _as_lines(f"^{tip}" for tip in _tips_and_fetched(checkout, earlier))
    commits = git.run(checkout, "rev-list", "--ignore-missing", "HEAD", "--stdin", stdin=stdin, timeout=seconds)
    if not commits:
        return []
    options = ("--stdin", "-r", "-z", "--root", "--name-only", "--no-commit-id", "--ignore-submodules")
    return git.names(git.run(checkout, "diff-tree", *options, stdin=commits, timeout=seconds))


def known_versions(
    checkout: str, paths: Sequence[str], earlier: GitPosition, seconds: float
) -> dict[str, list[FileVersion]]:
    """Return the versions of files that git already had at an earlier moment, or has fetched since."""
    tips = _tips_and_fetched(checkout, earlier)
    options = ("--ignore-missing", f"--max-count={_RECENT_COMMITS}", "--stdin")
    recent = git.run(checkout, "rev-list", *options, stdin=_as_lines(tips), timeout=seconds)
    # Given two commits on a line, diff-tree compares them, which brings the version of a tip however old it is.
    stdin = recent + _as_lines(f"{earlier.head} {tip}" for tip in tips if earlier.head)
    names = {path: {f"{earlier.head}:{path}"} for path in paths}
    deleted = set()
    for start in range(0, len(paths), _PATHS_AT_A_TIME):
        command = ("--literal-pathspecs", "diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", "--")
        batch = paths[start : start + _PATHS_AT_A_TIME]
        fields = git.names(git.run(checkout, *command, *batch, stdin=stdin, timeout=seconds))
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            _, _, old_id, new_id, status = header.split()
            names.setdefault(path, set()).update((old_id, new_id))
            if status == "D":
                deleted.add(path)
    found = blobs(checkout, {name for group in names.values() for name in group}, seconds)
    versions = {path: [FileVersion.of_bytes(found[name]) for name in names[path] if name in found] for path in names}
    for path in deleted:
        versions[path].append(FileVersion.of_bytes(None))
    return versions


def _tips_and_fetched(checkout: str, earlier: GitPosition) -> list[str]:
    folders = checkouts.git_folders(checkout)
    # No command of git lists all that the last fetch brought. The file's format is documented.
    fetched = checkouts.read_small(os.path.join(folders.own, "FETCH_HEAD")) if folders else ""
    return [*earlier.tips, *(line.partition("\t")[0] for line in fetched.split("\n") if "\t" in line)]


def _index_stat_hash(checkout: str) -> int:
    folders = checkouts.git_folders(checkout)
    return stat_hash(os.path.join(folders.own, "index")) if folders else 0


def blobs(checkout: str, names: Iterable[str], seconds: float) -> dict[str, bytes]:
    """Return the bytes of each name, an object's id or `COMMIT:PATH`, that stands for a file."""
    asked = [name for name in names if "\n" not in name]
    if not asked:
        return {}
    batch = "--batch=%(objecttype) %(objectsize)"
    output = git.run(checkout, "cat-file", batch, stdin=_as_lines(asked), timeout=seconds)
    found, at = {}, 0
    for name in asked:
        end = output.index(b"\n", at)
        kind, _, size = output[at:end].rpartition(b" ")
        at = end + 1
        if size.isdigit():
            if kind == b"blob":
                found[name] = output[at : at + int(size)]
            at += int(size) + 1
    return found


def _as_lines(texts: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(f"{text}\n") for text in texts)


def _words(output: bytes) -> list[str]:
    return output.decode().split()
