"""Plays commits in one or more hosts, and sums what the rules would have cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rulecue.commands.preview.outcomes import chosen_sections
from rulecue.commands.replay.commits import Commit, edits_of
from rulecue.commands.replay.playing import DELETED, PlayedReply, play
from rulecue.commands.shared.gaps import folders_with_no_rule, unused_rules
from rulecue.commands.shared.logged_findings import finding_as_json
from rulecue.commands.shared.tally import Cost, Tally
from rulecue.commands.shared.terminal import Progress
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.text import units
from rulecue.hosts.host import Host

# A commit of more files is an import, a reformat or a generator's work, and is unlike any conversation.
MOST_FILES = 100


class _HostTotals:
    """What the commits cost in one host."""

    def __init__(self, workspace: Workspace, host: Host) -> None:
        self.host = host
        self.tally = Tally(workspace)
        self.conversations: list[dict[str, Any]] = []
        self.findings: list[dict[str, Any]] = []
        # By the path of the file that has the section, and its first line.
        self.sections: dict[tuple[str, int], dict[str, Any]] = {}

    def add(self, commit: Commit, replies: Sequence[PlayedReply], *, is_governed: bool) -> None:
        steps = [step for reply in replies for step in reply.steps]
        # A commit that edits a rule reads its file, which is no use of the rule.
        log = [entry for step in steps for entry in step.entries if entry["kind"] != "read"]
        if not (is_governed or log):
            return
        # The log leaves out the blank lines between blocks, so the characters are counted in the text itself.
        chars = sum(units(step.answer.denial + step.answer.context) for step in steps)
        logged = Cost.of(commit.hash, log)
        self.tally.add(Cost(commit.hash, chars, logged.holds, logged.early_writes), log)
        about = {"commit": commit.hash, "subject": commit.subject, "files": len(commit.files)}
        self.conversations.append(about | {"chars": chars, "holds": logged.holds, "early_writes": logged.early_writes})
        for entry in log:
            if entry["kind"] == "finding":
                self.findings.append({"commit": commit.hash, **finding_as_json(entry)})
        for section in chosen_sections(log):
            self._add_section(section)

    def _add_section(self, section: dict[str, Any]) -> None:
        place = {key: section[key] for key in ("path", "title", "first_line", "last_line")}
        total = self.sections.setdefault((place["path"], place["first_line"]), place | {"deliveries": 0, "chars": 0})
        total["deliveries"] += 1
        total["chars"] += section["chars"]


def summarise(workspace: Workspace, hosts: list[Host], commits: Sequence[Commit], *, unread: bool) -> dict[str, Any]:
    """Return the report as JSON. It has the cost in every host, and the details for the first."""
    library = workspace.library
    played = [commit for commit in commits if len(commit.files) <= MOST_FILES]
    totals = [_HostTotals(workspace, host) for host in hosts]
    # The rules that govern an edited file. Not all are logged, since the host may have one in every request.
    used: set[str] = set()
    ungoverned: Counter[str] = Counter()
    progress = Progress("Replaying commits")
    for done, commit in enumerate(played):
        progress(done, len(played))
        files = [workspace.absolute(file.path) for file in commit.files]
        hits = library.hits(files)
        used.update(hit.rule.path for hit in hits if not (hit.rule.directives and hit.rule.directives.when))
        governed = {hit.path for hit in hits}
        ungoverned.update(file.path for file in commit.files if file.status != DELETED and file.path not in governed)

        checked = {hit.path for hit in library.check_hits(files)}
        searched = {file.path for file in commit.files if library.searched(workspace.absolute(file.path))}
        edits = edits_of(commit, workspace.root, governed | checked | searched)
        for each in totals:
            each.add(commit, play(library, each.host, edits, unread=unread), is_governed=bool(governed))

    first = totals[0]
    never_used, match_nothing = unused_rules(workspace, used | first.tally.rules.keys())
    return {
        "host": first.host.name,
        "commits": len(commits),
        "too_large": len(commits) - len(played),
        "conversations": first.conversations,
        **first.tally.spread(),
        "hosts": [{"host": each.host.name, **each.tally.spread()} for each in totals],
        "rules": [rule.as_json() | {"findings": rule.findings.total()} for rule in first.tally.dearest()],
        "sections": sorted(first.sections.values(), key=lambda section: -section["chars"]),
        "never_used": never_used,
        "match_nothing": match_nothing,
        "findings": first.findings,
        "folders_with_no_rule": folders_with_no_rule(workspace, ungoverned),
    }
