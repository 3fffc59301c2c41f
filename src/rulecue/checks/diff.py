"""Runs the checks on what differs between two revisions, for `rulecue check --diff`."""

from __future__ import annotations

from collections.abc import Collection

from rulecue.checks import differences, revisions
from rulecue.checks.applying import checked_files
from rulecue.checks.differences import ON_DISK, Difference
from rulecue.checks.judge import judge
from rulecue.checks.matcher import Matcher
from rulecue.checks.model import CheckedFile, Finding, Verdict
from rulecue.checks.versions import FileVersion
from rulecue.core.problems import NOTE, Problem
from rulecue.core.records import Record
from rulecue.rules.library import Library

# No tool call is waiting here, so only an expression that truly runs away is dropped.
_SECONDS_EACH = 2.0


class Violations(Record):
    findings: list[Finding]
    # What could not be checked.
    problems: list[Problem]
    changed_files: int
    checked_files: int
    new_waivers: int


def violations(library: Library, root: str, revision: str, *, staged: bool = False) -> Violations:
    """Judge the change since a revision, as `differences.since` reads it. Raise GitError if git cannot tell."""
    matcher = Matcher(_SECONDS_EACH)
    changes = differences.since(root, revision, staged=staged)
    verdicts = [_judge(each, checked_files(library, map(each.file, each.changed)), matcher) for each in changes]
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    return Violations(
        findings=sorted(findings, key=lambda finding: (finding.path, finding.line)),
        problems=matcher.problems,
        changed_files=sum(len(each.changed) for each in changes),
        checked_files=sum(len(verdict.files) for verdict in verdicts),
        new_waivers=sum(state.new_waivers for verdict in verdicts for state in verdict.states.values()),
    )


def _judge(difference: Difference, checked: dict[str, CheckedFile], matcher: Matcher) -> Verdict:
    if not checked:
        return Verdict([], [], {})
    checkout, file_of = difference.checkout, difference.file
    paths = {path for path in difference.changed if file_of(path) in checked}.union(difference.deleted)
    before = _committed(difference, difference.base, paths)
    for path, earlier in difference.renamed_from.items():
        if path in paths:
            before[file_of(path)] = before[file_of(earlier)]
    if difference.tip == ON_DISK:
        after = {file_of(path): FileVersion.on_disk(file_of(path), follow_link=False) for path in paths}
    else:
        after = _committed(difference, difference.tip, paths)

    for file, target in checked.items():
        if after[file].is_oversized and any(ban.expression for ban in target.bans):
            message = "it is over 2 MiB, so no `forbid` was tried on it"
            matcher.problems.append(Problem(NOTE, "oversized", target.path, 1, message, "leave it out with `in`"))
    frozen = {file_of(path): path for path in paths if file_of(path) in checked and checked[file_of(path)].is_frozen}
    shipped = revisions.shipped(checkout, frozen, difference.base, revisions.position(checkout).default_branch)
    return judge(before, after, checked, shipped, matcher)


def _committed(difference: Difference, commit: str, paths: Collection[str]) -> dict[str, FileVersion]:
    found = revisions.contents(difference.checkout, commit, paths)
    return {difference.file(path): FileVersion.of_bytes(found.get(path)) for path in paths}
