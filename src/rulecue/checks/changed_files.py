"""Finds the files that changed between two moments, by running `git status` at each.

A snapshot lists the files that differ from HEAD. Every other file can be read from that commit later.
"""

from __future__ import annotations

import itertools
import os
import time
from collections.abc import Iterable, Iterator

from rulecue.checks import revisions
from rulecue.checks.applying import checked_files
from rulecue.checks.matcher import Matcher
from rulecue.checks.revisions import GitPosition
from rulecue.checks.versions import FileVersion
from rulecue.core import checkouts, git
from rulecue.core.records import Record
from rulecue.rules.globs import fold
from rulecue.rules.library import Library
from rulecue.touches import NOT_SOURCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_FILES = 2000
# The stat hash of a file that does not exist.
_GONE = 0


class Snapshot(Record):
    """How a project's files stood at one moment. It holds paths and checksums, and is fit for JSON."""

    root: str
    taken_at: float
    # The fields of each checkout's GitPosition: the root's, and those of the submodules. Empty without git.
    positions: dict[str, tuple[Any, ...]]
    # A stat hash of each file that differs from HEAD or, without git, of every file.
    stat_hashes: dict[str, int]
    # A stored FileVersion of those of them that a rule or a check applies to.
    versions: dict[str, dict[str, Any]]


class ChangedFiles(Record):
    """What has happened to a project's files since a snapshot."""

    # The two versions of each changed file that a rule or a check applies to, or that was deleted.
    before: dict[str, FileVersion]
    after: dict[str, FileVersion]
    # Those of them that git or a formatter has not merely put back or laid out anew.
    written: set[str]
    # False if more files changed than are looked at.
    is_complete: bool


def take(root: str, library: Library, matcher: Matcher) -> Snapshot:
    """Take a snapshot of a project. Raise GitError or TimeoutError if its files cannot be listed in time."""
    taken_at = time.time()
    uncommitted = _uncommitted(root, library, matcher)
    stat_hashes = {file: _stat_hash(file) for files in uncommitted.values() for file in files}
    positions = {}
    for checkout in filter(checkouts.is_checkout, uncommitted):
        positions[checkout] = revisions.position(checkout, matcher.seconds_left()).as_tuple()

    files = _shallowest(stat_hashes)
    checked = checked_files(library, files)
    versions = {}
    # The command is waiting, so this stops well before the deadline. A file that is left out gets no findings.
    stop = matcher.seconds_left() / 2
    for file in dict.fromkeys([*checked, *(hit.file for hit in library.hits(files))]):
        if matcher.seconds_left() > stop:
            versions[file] = FileVersion.on_disk(file, follow_link=False).as_json(checked.get(file), matcher)
    return Snapshot(root, taken_at, positions, stat_hashes, versions)


def since(snapshot: Snapshot, library: Library, matcher: Matcher) -> ChangedFiles:
    """Compare a project with a snapshot of it. Raise GitError or TimeoutError if that cannot be done in time."""
    uncommitted = _uncommitted(snapshot.root, library, matcher)
    candidates = {file: checkout for checkout, files in uncommitted.items() for file in files}
    for checkout, fields in snapshot.positions.items():
        earlier = GitPosition(*fields)
        if checkout in uncommitted and revisions.has_git_written(checkout, earlier):
            for path in revisions.newly_committed(checkout, earlier, matcher.seconds_left()):
                candidates[git.file_of(checkout, path)] = checkout

    stat_hashes = {file: _stat_hash(file) for file in (*snapshot.stat_hashes, *candidates)}
    changed = [file for file, stat_hash in stat_hashes.items() if stat_hash != snapshot.stat_hashes.get(file)]
    files = _shallowest(changed)
    governed = {*checked_files(library, files), *(hit.file for hit in library.hits(files))}
    # A deleted file matters even if no rule applies to it, since its lines may have moved to one that has checks.
    files = [file for file in files if governed and (file in governed or stat_hashes[file] == _GONE)]
    before = _earlier_versions(snapshot, {file: candidates.get(file, "") for file in files}, matcher)
    # A file that has the stat hash which another had was moved, and has not been written.
    vacated = [file for file, old in snapshot.stat_hashes.items() if old not in (_GONE, stat_hashes[file])]
    moved_from = {snapshot.stat_hashes[file]: file for file in vacated}
    after, written = {}, set()
    for file in files:
        after[file] = FileVersion.on_disk(file, follow_link=False) if matcher.seconds_left() > 0 else FileVersion()
        is_put_back = file not in candidates and stat_hashes[file] != _GONE
        if not (is_put_back or after[file].differs_only_in_layout(before[file])):
            written.add(file)
        if stat_hashes[file] in moved_from and not before[file].exists:
            before[file] = before.get(moved_from[stat_hashes[file]], after[file])
    return ChangedFiles(before, after, written, is_complete=len(changed) <= MAX_FILES)


def modified_since(root: str, moment: float, library: Library, matcher: Matcher) -> list[str]:
    """Return the uncommitted files that were written after a moment of which there is no snapshot."""
    files = (file for files in _uncommitted(root, library, matcher).values() for file in files)
    return _shallowest(file for file in files if os.path.exists(file) and os.path.getmtime(file) >= moment)


def _earlier_versions(snapshot: Snapshot, checkout_of: dict[str, str], matcher: Matcher) -> dict[str, FileVersion]:
    """Return each file's version at the snapshot: the stored one, or else the one in the commit that was HEAD."""
    versions = {}
    committed: dict[str, dict[str, str]] = {}
    for file, checkout in checkout_of.items():
        if file in snapshot.versions:
            versions[file] = FileVersion.from_json(snapshot.versions[file])
        elif file in snapshot.stat_hashes:
            versions[file] = FileVersion()
        elif checkout in snapshot.positions:
            committed.setdefault(checkout, {})[file] = os.path.relpath(file, checkout).replace(os.sep, "/")
        else:
            # Without git, the snapshot had every file. Of a repository that is new, nothing is known.
            versions[file] = FileVersion() if checkouts.is_checkout(checkout) else FileVersion.of_bytes(None)
    for checkout, paths in committed.items():
        head = GitPosition(*snapshot.positions[checkout]).head
        versions |= revisions.versions_in(checkout, head, paths, matcher.seconds_left())
    return versions


def _uncommitted(root: str, library: Library, matcher: Matcher) -> dict[str, list[str]]:
    """List the files that differ from HEAD, by checkout: the root, its submodules and other repositories in it."""
    if not checkouts.is_checkout(root):
        return {root: list(_walk(root, library, matcher))}
    files, inner = [], git.submodules(root)
    for code, path in git.status(root, "--ignored=matching", timeout=matcher.seconds_left()):
        if not path.endswith("/"):
            files.append(git.file_of(root, path))
        elif code == git.UNTRACKED:
            inner.append(path)
        else:
            files += _in_ignored_folder(git.file_of(root, path), library)
    found = {root: files}
    for folder in (git.file_of(root, path) for path in inner):
        # A linked worktree is where another agent is at work.
        if checkouts.is_checkout(folder) and not checkouts.share_a_repository(folder, root):
            found |= _uncommitted(folder, library, matcher)
    return found


def _in_ignored_folder(folder: str, library: Library) -> list[str]:
    """List the files of an ignored folder if a pattern spells out its name, as `dist/**` does, and it is not huge."""
    name = os.path.basename(folder)
    if name in NOT_SOURCE:
        return []
    rules = (rule for index in library.indexes(folder) for rule in index.rules())
    patterns = (pattern for rule in rules for pattern in (*rule.patterns, *rule.checked) if not pattern.excludes)
    if not any(fold(name) in segments for pattern in patterns for _, segments in pattern.globs):
        return []
    walked = (os.path.join(parent, file) for parent, _, names in os.walk(folder) for file in names)
    files = list(itertools.islice(walked, MAX_FILES))
    return files if len(files) < MAX_FILES else []


def _walk(root: str, library: Library, matcher: Matcher) -> Iterator[str]:
    """Yield the files of a project that has no git, apart from those in ignored folders that no pattern names."""
    for folder, subfolders, names in os.walk(root):
        if matcher.seconds_left() <= 0:
            raise TimeoutError("listing the files took too long")
        if folder != root and (os.path.basename(folder) in (*NOT_SOURCE, ".jj") or library.ignored(folder)):
            subfolders.clear()
            yield from _in_ignored_folder(folder, library)
        else:
            yield from (os.path.join(folder, name) for name in names)


def _stat_hash(file: str) -> int:
    """Return a number that changes when a file is written, and stays when it is moved or its mode changes."""
    try:
        status = os.lstat(file)
    except OSError:
        return _GONE
    return hash((status.st_mtime_ns, status.st_size, status.st_ino))


def _shallowest(files: Iterable[str]) -> list[str]:
    """Keep at most MAX_FILES. Where there are more, a build's output is the likely cause, and it lies deeper."""
    return sorted(sorted(files, key=lambda file: (file.count(os.sep), file))[:MAX_FILES])
