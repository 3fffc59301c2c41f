"""How a project's checked files stood before a script ran, so that it is not blamed for a person's edits.

Most files stand as they were committed. Git names the others once, and from then on a look finds what has changed.
"""

from __future__ import annotations

import os

from rulecue.checks import look, source, tallies
from rulecue.checks.applying import checked_files
from rulecue.checks.sweep import Deadline
from rulecue.core.records import Record
from rulecue.system import cache, checkouts, state
from rulecue.system.stamps import settled_stamp, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rulecue.checks.matcher import Matcher
    from rulecue.checks.reach import Reach
    from rulecue.rules.library import Library

MAX_TALLIES = 1000
_COUNTING_SECONDS = 0.4


class Baseline(Record):
    # Stands for the rules and for HEAD. When it changes, git is asked again.
    version: int
    taken_ns: int
    # The commit of each checkout. None without git, where a file that is not in `counted` has no known past.
    commits: dict[str, str] | None
    # Of the files that differ from their commit: a stamp and a packed Tally, or only the name.
    counted: dict[str, tuple[int, tuple[Any, ...]]]
    uncounted: list[str]


def current(library: Library, root: str, rules_version: int, reach: Reach, now_ns: int, matcher: Matcher) -> Baseline:
    stored_at = state.folder(state.INDEXES, state.short_hash(f"baseline\0{root}"))
    stored = cache.load(stored_at)
    version = hash((rules_version, *_head_stamps(root)))
    earlier = Baseline(*stored) if stored else None
    known = _since(earlier, root, reach) if earlier and earlier.version == version else None
    baseline = _counted(known or _from_git(root, version, reach), library, matcher).replace(taken_ns=now_ns)
    cache.save(stored_at, baseline.as_tuple())
    return baseline


def _head_stamps(root: str) -> list[int]:
    folders = checkouts.git_folders(root)
    return [stamp(os.path.join(folders.own, *name)) for name in (["HEAD"], ["logs", "HEAD"])] if folders else []


def _since(earlier: Baseline, root: str, reach: Reach) -> Baseline | None:
    """With the files that have changed since then among the uncounted. None if a look cannot tell them all."""
    seen = look.changed_since(root, earlier.taken_ns, reach)
    if not seen.is_complete:
        return None
    changed = [os.path.normpath(os.path.join(root, path)) for path in (*seen.paths, *seen.new)]
    return earlier.replace(uncounted=[*changed, *earlier.uncounted])


def _from_git(root: str, version: int, reach: Reach) -> Baseline:
    from rulecue.checks import differences, revisions
    from rulecue.system.git import GitError

    try:
        found = differences.uncommitted(root, revisions.HOOK_SECONDS) if checkouts.git_folders(root) else []
    except GitError:
        found = []
    if not found:
        # Every file has changed since the start of time, so the look names them all.
        paths = look.changed_since(root, 0, reach).paths
        return Baseline(version, 0, None, {}, [os.path.normpath(os.path.join(root, path)) for path in paths])
    # So that the look after the script can tell which files it made and removed.
    look.current_tree(root, reach)
    changed = [each.file(path) for each in found for path in each.changed]
    # Where there are too many to count, generated files are the likeliest cause, and they lie deeper.
    changed.sort(key=lambda file: file.count(os.sep))
    return Baseline(version, 0, {each.checkout: each.base for each in found}, {}, changed)


def _counted(baseline: Baseline, library: Library, matcher: Matcher) -> Baseline:
    """With a fresh tally of each file that needs one, as far as time and room go."""
    counted = {}
    for file, (counted_stamp, tally) in baseline.counted.items():
        if counted_stamp == stamp(file):
            counted[file] = counted_stamp, tally
    stale = [file for file in dict.fromkeys([*baseline.counted, *baseline.uncounted]) if file not in counted]
    room = MAX_TALLIES - len(counted)
    uncounted = stale[room:]
    deadline = Deadline(_COUNTING_SECONDS)
    for file, checked in checked_files(library, stale[:room]).items():
        if deadline.has_passed():
            uncounted.append(file)
        else:
            counted[file] = settled_stamp(file), tallies.take(checked, source.read(file), matcher).as_tuple()
    return baseline.replace(counted=counted, uncounted=uncounted)
