"""Runs the checks on what differs between two revisions, for `rulecue check --diff`."""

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
            message = "it is over 2 MiB, so no `forbid` was tried on it"
            matcher.problems.append(Problem(NOTE, "oversized", target.path, 1, message, "leave it out with `in`"))
    frozen = {file: paths[file] for file, target in checked.items() if target.is_frozen}
    shipped = revisions.shipped(checkout, frozen, difference.base, revisions.position(checkout).default_branch)
    return judge(before, after, checked, shipped, matcher)
