"""Takes out of a shell command's findings those for text that git brought, by a merge, a stash or `git show`."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rulecue.checks import revisions
from rulecue.checks.matcher import Matcher
from rulecue.checks.model import Finding
from rulecue.checks.revisions import GitPosition
from rulecue.checks.versions import FileVersion
from rulecue.core.git import GitError
from rulecue.touches import Touches


def not_from_git(
    findings: Sequence[Finding],
    after: Mapping[str, FileVersion],
    positions: Mapping[str, GitPosition],
    touched: Touches,
    matcher: Matcher,
) -> list[Finding]:
    """Return the findings that no earlier version of their file explains.

    `positions` say where each checkout stood before the command, so that its own commits excuse nothing.
    """
    # `git diff other | git apply` merges text into a file too, and leaves the index as it was.
    applies_diff = any(words[0] == "patch" or (words[0] == "git" and "apply" in words) for words in touched.commands)
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(finding.file, []).append(finding)
    for checkout, paths in revisions.by_checkout(by_file).items():
        if earlier := positions.get(checkout):
            try:
                known = revisions.known_versions(checkout, list(paths.values()), earlier, matcher.seconds_left())
            except GitError:
                # A finding that goes untold does less harm than a wrong one, and `check --diff` still has it.
                known = {path: [after[file]] for file, path in paths.items()}
            may_have_merged = applies_diff or revisions.has_git_written(checkout, earlier)
            for file, path in paths.items():
                if any(map(after[file].is_same_as, known[path])):
                    by_file[file] = []
                elif may_have_merged:
                    by_file[file] = _not_merged_in(by_file[file], after[file], known[path])
    return [finding for own in by_file.values() for finding in own]


def _not_merged_in(findings: list[Finding], version: FileVersion, known: list[FileVersion]) -> list[Finding]:
    """Leave out each line that some known version has just as often, and a frozen file that has a conflict."""
    most_often = Counter[int]()
    for each in known:
        most_often |= Counter(each.line_checksums())
    brought = {line for line, times in Counter(version.line_checksums()).items() if times <= most_often[line]}
    has_conflict = "=======" in version.lines
    return [each for each in findings if not (has_conflict if each.ban.is_frozen else each.checksum in brought)]
