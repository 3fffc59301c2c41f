"""Counts the past commits that would have broken each check, so that its author can choose its level."""

from collections import defaultdict
from collections.abc import Sequence

from rulecue.checks import diff
from rulecue.checks.applying import bans_of
from rulecue.commands.replay.commits import Commit
from rulecue.commands.shared.terminal import Json, say_heading, say_table
from rulecue.commands.shared.workspace import Workspace


def shares(workspace: Workspace, commits: Sequence[Commit]) -> list[Json]:
    """Return each check with the share of commits in which `check --diff` finds it broken, the highest first."""
    # A check and its copies in other formats have the same sentence and the same bans.
    checks: dict[tuple[str, ...], Json] = {}
    for rule in workspace.rules:
        bans = list(bans_of(rule))
        for check in rule.directives.checks if rule.directives else ():
            key = (check.sentence, *(ban.id for ban in bans if ban.check is check))
            about = {"rule": rule.path, "rule_line": check.line, "sentence": check.sentence, "level": check.level}
            checks.setdefault(key, about)
    if not (checks and commits):
        return []

    broken_in = defaultdict(set)
    for commit in commits:
        for finding in diff.violations_of_commit(workspace.library, workspace.root, commit.hash).findings:
            broken_in[finding.ban.check.sentence, finding.ban.id].add(commit.hash)
    for (sentence, *ban_ids), about in checks.items():
        broken = set().union(*(broken_in[sentence, ban_id] for ban_id in ban_ids))
        about |= {"broken_in": len(broken), "commits": len(commits), "share": len(broken) / len(commits)}
    return sorted(checks.values(), key=lambda about: -about["broken_in"])


def say_shares(checks: list[Json]) -> None:
    """Print the result of `shares`."""
    if checks:
        say_heading("Commits that would have broken each check")
        rows = [
            (
                f"{check['broken_in']:,} of {check['commits']:,}",
                f"{check['share']:.0%}",
                check["level"],
                f"{check['rule']}:{check['rule_line']} {check['sentence'][:50]}",
            )
            for check in checks
        ]
        say_table(("commits", "share", "level", "check"), rows)
