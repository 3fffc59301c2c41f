"""Plays commits, and sums what the rules would have cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rulecue.core.text import units
from rulecue.hosts.host import Host
from rulecue.reports.gaps import folders_with_no_rule, unused_rules
from rulecue.reports.logged_findings import Entry, finding_as_json
from rulecue.reports.replay.commits import Commit
from rulecue.reports.replay.playing import DELETED, Reply, Script, play
from rulecue.reports.tally import Cost, Tally
from rulecue.reports.terminal import Progress
from rulecue.reports.workspace import Workspace

# A commit of more files is an import, a reformat or a generator's work, and no model of a conversation.
MOST_FILES = 100


def summarise(workspace: Workspace, host: Host, commits: Sequence[Commit], script: Script) -> dict[str, Any]:
    played = [commit for commit in commits if len(commit.files) <= MOST_FILES]
    tally = Tally(workspace)
    conversations, findings = [], []
    # Rules that govern an edited file. Not all are logged: the host may have one in every request.
    used: set[str] = set()
    ungoverned: Counter[str] = Counter()
    progress = Progress("Replaying commits")
    for done, commit in enumerate(played):
        progress(done, len(played))
        files = [workspace.absolute(file.path) for file in commit.files]
        hits = workspace.library.hits(files)
        used.update(hit.rule.path for hit in hits if not (hit.rule.directives and hit.rule.directives.when))
        governed = {hit.path for hit in hits}
        ungoverned.update(file.path for file in commit.files if file.status != DELETED and file.path not in governed)

        checked = {hit.path for hit in workspace.library.check_hits(files)}
        replies = play(workspace.library, host, commit.changes(workspace.root, governed | checked), script)
        entries = (entry for reply in replies for step in reply.steps for entry in step.entries)
        # A commit that edits a rule reads its file, which is no use of the rule.
        log = [entry for entry in entries if entry["kind"] != "read"]
        if governed or log:
            cost = _cost(commit, replies, log)
            tally.add(cost, log)
            conversations.append(_conversation(commit, cost))
            findings += [{"commit": commit.hash, **finding_as_json(each)} for each in log if each["kind"] == "finding"]

    never_used, match_nothing = unused_rules(workspace, used | tally.rules.keys())
    return {
        "host": host.name,
        "commits": len(commits),
        "too_large": len(commits) - len(played),
        "conversations": conversations,
        **tally.spread(),
        "rules": [rule.as_json() | {"findings": rule.findings.total()} for rule in tally.dearest()],
        "never_used": never_used,
        "match_nothing": match_nothing,
        "findings": findings,
        "folders_with_no_rule": folders_with_no_rule(workspace, ungoverned),
    }


def _cost(commit: Commit, replies: Sequence[Reply], log: Sequence[Entry]) -> Cost:
    """The characters are those of the text itself, of which the log leaves out the blank lines between blocks."""
    chars = sum(units(step.answer.denial + step.answer.context) for reply in replies for step in reply.steps)
    logged = Cost.of(commit.hash, log)
    return Cost(commit.hash, chars, logged.holds, logged.early_writes)


def _conversation(commit: Commit, cost: Cost) -> dict[str, Any]:
    return {
        "commit": commit.hash,
        "subject": commit.subject,
        "files": len(commit.files),
        "chars": cost.chars,
        "holds": cost.holds,
        "early_writes": cost.early_writes,
    }
