"""Notices what a command that could not be read has written."""

from __future__ import annotations

import os
import time

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable
    from typing import Any

    from rulecue.checks.baseline import Baseline
    from rulecue.checks.look import Look
    from rulecue.checks.matcher import Matcher
    from rulecue.checks.model import Checked, Finding
    from rulecue.checks.reach import Reach
    from rulecue.rules.library import Library

# Each costs the event before a script about a fiftieth of a start of Python.
_MAX_SUB_PROJECTS = 50
# File times lag the clock by up to a tick.
_TICK_NS = 10_000_000
# What may pass between the end of a command and the look.
_HOOK_START_SECONDS = 1.0


class Start(Record):
    """What has to be kept while a script runs. Its fields are fit for JSON."""

    root: str
    at_ns: int
    reflog: tuple[int, int]
    index_stamp: int
    # A packed Baseline. None in a project without checks.
    baseline: Any


class Aftermath(Record):
    # Absolute.
    changed: list[str]
    # Those of the changed and removed files that have checks.
    checked: dict[str, Checked]
    findings: list[Finding]
    is_complete: bool


def prepare(root: str, library: Library, matcher: Matcher) -> Start:
    from rulecue.checks import look, reflog

    inner = look.sub_projects(root)
    if inner is None:
        look.current_tree(root, _reach(root, library))
        inner = look.sub_projects(root) or []
    folders = [root, *(os.path.join(root, folder) for folder in inner[:_MAX_SUB_PROJECTS])]
    indexes = [index for folder in folders for index in library.indexes(os.path.join(folder, "_"))]
    packed = None
    if any(index.has_checks for index in indexes):
        from rulecue.checks import baseline

        version = hash(tuple(stamp for index in dict.fromkeys(indexes) if index.has_checks for stamp in index.stamps))
        packed = baseline.current(library, root, version, _reach(root, library), _now(), matcher).as_tuple()
    return Start(root, _now(), reflog.position(root), reflog.index_stamp(root), packed)


def start_in_hindsight(root: str, seconds_run: float) -> Start:
    """For a script that nobody announced. How the files stood is not known, so it gets rules and no findings."""
    from rulecue.checks import reflog

    at_ns = max(0, _now() - int((seconds_run + _HOOK_START_SECONDS) * 1e9))
    return Start(root, at_ns, reflog.position(root), reflog.index_stamp(root), None)


def aftermath(
    start: Start, named: Container[str], library: Library, matcher: Matcher, *, checks_out: bool
) -> Aftermath:
    """`named` are the files that the command was seen to write. `checks_out` is for one that moves to a commit."""
    from rulecue.checks import look, reflog

    seen = look.changed_since(start.root, start.at_ns, _reach(start.root, library))
    changed = [file for file in _absolute(start, seen.paths) if file not in named]
    gone = [file for file in _absolute(start, seen.gone) if file not in named]
    if not (changed or gone):
        return Aftermath([], {}, [], seen.is_complete)
    if checks_out or reflog.brought_in_files(start.root, start.reflog):
        return Aftermath(_uncommitted(start.root, changed), {}, [], seen.is_complete)
    if start.baseline is None:
        return Aftermath(changed, {}, [], seen.is_complete)

    from rulecue.checks.applying import checked_files
    from rulecue.checks.baseline import Baseline

    checked = checked_files(library, [*changed, *gone])
    findings = _findings(start, seen, checked, Baseline(*start.baseline), matcher) if checked else []
    return Aftermath(changed, checked, findings, seen.is_complete)


def _now() -> int:
    return time.time_ns() - _TICK_NS


def _reach(root: str, library: Library) -> Reach:
    from rulecue.checks.reach import reach_of

    return reach_of(root, library.indexes(os.path.join(root, "_")))


def _absolute(start: Start, paths: Iterable[str]) -> list[str]:
    return [os.path.normpath(os.path.join(start.root, path)) for path in paths]


def _uncommitted(root: str, files: list[str]) -> list[str]:
    """What a checkout or a merge put there is as it was committed, and nobody has written it."""
    from rulecue.checks import differences, revisions
    from rulecue.system.git import GitError

    try:
        found = differences.uncommitted(root, revisions.HOOK_SECONDS)
    except GitError:
        return []
    differing = {each.file(path) for each in found for path in each.changed}
    return [file for file in files if file in differing]


def _findings(start: Start, seen: Look, files: dict[str, Checked], before: Baseline, matcher: Matcher) -> list[Finding]:
    from rulecue.checks import landed, reflog, source, tallies

    new, uncounted = set(_absolute(start, seen.new)), set(before.uncounted)
    pairs, as_committed = [], []
    for file, checked in files.items():
        if file in before.counted:
            _, packed = before.counted[file]
            pairs.append((checked, tallies.Tally(*packed)))
        elif file in new:
            pairs.append((checked, tallies.take(checked, None, matcher)))
        elif before.commits is not None and file not in uncounted:
            # Starting git costs as much as starting Python, so it is asked only where a check has a say.
            data = source.read(file)
            if data is None or tallies.is_caught(checked, data, matcher):
                as_committed.append(checked)
    if as_committed:
        from rulecue.checks import revisions

        committed = revisions.ask_for([checked.file for checked in as_committed], before.commits)
        pairs += [(files[file], tallies.take(files[file], data, matcher)) for file, data in committed.items()]
    may_restore = reflog.index_stamp(start.root) != start.index_stamp
    findings = landed.against_tallies(landed.beyond_layout(pairs), matcher, before.commits, may_restore=may_restore)
    if not seen.gone:
        # Nothing was moved, so an old time is that of a copy: `cp -p`, `rsync -a` and `tar x` keep it too.
        return findings
    return [finding for finding in findings if finding.ban.is_frozen or not _was_moved(finding.file, start)]


def _was_moved(file: str, start: Start) -> bool:
    """A move keeps the time at which the text was written."""
    try:
        return os.stat(file).st_mtime_ns < start.at_ns
    except OSError:
        return False
