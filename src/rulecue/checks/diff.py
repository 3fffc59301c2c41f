"""Judges the files that differ from a commit, as the hook judges one write."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from rulecue.checks import differences, forbidden, judge, revisions, source
from rulecue.checks.applying import checked_files
from rulecue.checks.differences import Difference
from rulecue.checks.matcher import Matcher
from rulecue.checks.model import Checked, Finding
from rulecue.checks.source import as_text
from rulecue.core.problems import NOTE, Problem
from rulecue.core.records import Record
from rulecue.rules.library import Library

# For one file. Nobody's tool call is waiting here, so only a true runaway is dropped.
_SECONDS_EACH, _SECONDS_IN_ALL = 2.0, 60.0
# Files that are in memory together.
_BATCH = 200


class Violations(Record):
    findings: list[Finding]
    # What could not be checked.
    problems: list[Problem]
    changed_files: int
    checked_files: int


def violations(library: Library, root: str, revision: str, *, staged: bool = False) -> Violations:
    """`revision` is empty for HEAD, a commit, or two with dots between them. Raises GitError."""
    matcher = Matcher(_SECONDS_EACH, _SECONDS_IN_ALL)
    findings: list[Finding] = []
    problems: list[Problem] = []
    changed_count = checked_count = 0
    for difference in differences.since(root, revision, staged=staged):
        files = checked_files(library, map(difference.file, difference.changed))
        changed_count += len(difference.changed)
        checked_count += len(files)
        moved = _MovedLines(difference)
        for checked, versions in _versions(difference, files):
            matcher.renew()
            findings += _frozen(checked, versions)
            found = _forbidden(checked, versions, matcher)
            findings += [finding for finding in found if versions.origin is not None or not moved.excuses(finding.text)]
            if len(versions.after or b"") > source.MAX_BYTES and any(ban.expression for ban in checked.bans):
                message = "it is over 2 MiB, so no `forbid` was tried on it"
                problems.append(Problem(NOTE, "oversized", checked.path, 1, message, "leave it out with `in`"))
    findings.sort(key=lambda finding: (finding.path, finding.line))
    return Violations(findings, problems + matcher.problems, changed_count, checked_count)


class _Versions(Record):
    """One changed file's bytes. None is no file."""

    before: bytes | None
    after: bytes | None
    # What it held before under this name, or under the one that it was moved from.
    origin: bytes | None


def _versions(difference: Difference, files: dict[str, Checked]) -> Iterator[tuple[Checked, _Versions]]:
    paths = [path for path in difference.changed if difference.file(path) in files]
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        origins = {path: difference.renamed_from.get(path, path) for path in batch}
        old = revisions.contents(difference.checkout, difference.base, {*batch, *origins.values()})
        new = revisions.contents(difference.checkout, difference.tip, batch)
        for path in batch:
            after = new.get(path) if difference.tip else _on_disk(difference.file(path))
            yield files[difference.file(path)], _Versions(old.get(path), after, old.get(origins[path]))


def _on_disk(file: str) -> bytes | None:
    # Git keeps where a link leads, and not what is there.
    return os.fsencode(os.readlink(file)) if os.path.islink(file) else source.read(file)


def _frozen(checked: Checked, versions: _Versions) -> list[Finding]:
    before, after = versions.before, versions.after
    # Git also names a file whose mode changed. Of a large one, only the start was read.
    if before is None or (before == after and len(before) <= source.MAX_BYTES):
        return []
    return judge.frozen_findings(checked, as_text(before), as_text(after or b""), deletes=after is None)


def _forbidden(checked: Checked, versions: _Versions, matcher: Matcher) -> list[Finding]:
    before, after = as_text(versions.origin or b""), as_text(versions.after or b"")
    if before is None or after is None:
        return []
    return forbidden.between(checked, before, after, matcher)


class _MovedLines:
    """The lines of the deleted files. Git sees no move where the new file is untracked, or differs too much."""

    def __init__(self, difference: Difference) -> None:
        self._difference = difference

    def excuses(self, line: str) -> bool:
        """Each line that left excuses one that came."""
        self._counts[line.strip()] -= 1
        return self._counts[line.strip()] >= 0

    @cached_property
    def _counts(self) -> Counter[str]:
        difference, counts = self._difference, Counter[str]()
        gone = sorted(set(difference.deleted) - set(difference.renamed_from.values()))
        for start in range(0, len(gone), _BATCH):
            for data in revisions.contents(difference.checkout, difference.base, gone[start : start + _BATCH]).values():
                counts.update(line.strip() for line in (as_text(data) or "").split("\n"))
        return counts
