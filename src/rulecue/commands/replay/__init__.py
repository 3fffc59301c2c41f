"""`rulecue replay` plays a project's latest commits as conversations, to show what its rules would cost."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from posixpath import dirname

from rulecue.commands.preview import chosen_sections
from rulecue.commands.replay import broken_checks
from rulecue.commands.replay.commits import Commit, edits_of, latest_commits
from rulecue.commands.replay.playing import DELETED, PlayedReply, play
from rulecue.commands.shared import paths
from rulecue.commands.shared.conversations import (
    RuleTotals,
    Totals,
    cost_of,
    describe_finding,
    finding_as_json,
    say_spread,
)
from rulecue.commands.shared.inventory import say_unused, undelivered_specs, unused_rules
from rulecue.commands.shared.root_files import root_file_chars
from rulecue.commands.shared.terminal import Json, Progress, say, say_heading, say_json, say_some, say_table
from rulecue.commands.shared.workspace import Workspace, warn_if_turned_off
from rulecue.core import HOST_NAMES
from rulecue.core.text import count, utf16_length
from rulecue.hosts.host import Host
from rulecue.hosts.setup import named_or_usual, registered_hosts

_MOST_SHOWN = 10
_SHORT_HASH = 8
USUAL_COMMITS = 30
# Git takes no larger count.
_MOST_COMMITS = 2**31 - 1
# A commit of more files is an import, a reformat or a generator's work, and is unlike any conversation.
MOST_FILES = 100


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("revision", nargs="?", metavar="REV", help="a branch, or a range such as main..HEAD")
    parser.add_argument(
        "-n", "--commits", type=int, default=USUAL_COMMITS, metavar="N", help="how many commits (default 30)"
    )
    parser.add_argument("--host", choices=HOST_NAMES, help="default: all that are registered, or claude")
    parser.add_argument("--unread", action="store_true", help="edit files without reading them, for the most holds")


def run(arguments: Namespace) -> int:
    """Replay the commits in each host, and print what the rules cost."""
    if arguments.commits < 1:
        arguments.usage_error("--commits must be 1 or more")
    workspace = Workspace(store=False, overrides={"enabled": True})
    latest = latest_commits(workspace.root, min(arguments.commits, _MOST_COMMITS), arguments.revision)
    hosts = registered_hosts(workspace.root)
    if arguments.host or not hosts:
        hosts = [named_or_usual(arguments.host, workspace.root)]
    report = _summarise(workspace, hosts, latest, unread=arguments.unread)
    if arguments.json:
        say_json(report)
    elif not latest:
        say("There are no commits to replay. If the clone is shallow, `git fetch --unshallow` brings them.")
    else:
        _print_opening(report, hosts, unread=arguments.unread)
        _print_root_files(report, hosts)
        if report["conversations"]:
            _print_cost(report, hosts)
            _print_details(report, hosts)
        broken_checks.say_shares(report["checks"])
        _print_gaps(report)
        if specs := undelivered_specs(workspace):
            say()
            left_out = count(len(specs), "Trellis spec")
            say((f"{left_out} with no `paths` took no part. `search: [.trellis/spec/]` brings them in.", "yellow"))
    warn_if_turned_off(workspace.absolute("any"))
    return 0


def _print_opening(report: Json, hosts: list[Host], *, unread: bool) -> None:
    played = report["commits"] - report["too_large"]
    how = "edited unread" if unread else "read, then edited"
    titles = ", ".join(host.title for host in hosts)
    say((f"Replayed {count(played, 'commit')} in {titles}", "bold"), f", with today's rules and each file {how}.")
    if report["too_large"]:
        say(f"Left out: {count(report['too_large'], 'commit')} of over {MOST_FILES} files.")
    say(f"{len(report['conversations']):,} of them touched a file with rules.")


def _print_root_files(report: Json, hosts: list[Host]) -> None:
    for host, cost in zip(hosts, report["hosts"], strict=True):
        if cost["root_files"]:
            say_heading(f"{host.title} itself loads {count(cost['root_chars'], 'character')} in every conversation")
            say_table(("characters", "file"), [(file["chars"], file["path"]) for file in cost["root_files"]])


def _print_cost(report: Json, hosts: list[Host]) -> None:
    names = {
        conversation["commit"]: f"{conversation['commit'][:_SHORT_HASH]} {conversation['subject'][:50]}"
        for conversation in report["conversations"]
    }
    for host, cost in zip(hosts, report["hosts"], strict=True):
        say_heading(f"Cost of such a conversation in {host.title}")
        say_spread(cost, names)


def _print_details(report: Json, hosts: list[Host]) -> None:
    where = f", in {hosts[0].title}" if len(hosts) > 1 else ""
    if expensive := [rule for rule in report["rules"] if rule["chars"] or rule["holds"]]:
        say_heading(f"Most expensive rules{where}")
        rows = [(rule["chars"], rule["deliveries"], rule["holds"], rule["path"]) for rule in expensive[:_MOST_SHOWN]]
        say_table(("characters", "deliveries", "holds", "rule"), rows)
    if by_host := [rule for rule in report["rules"] if rule["loaded_otherwise"]]:
        say((f"  Not counted: the text of {count(len(by_host), 'rule')} where the host loads it by itself.", "dim"))
    if sections := report["sections"][:_MOST_SHOWN]:
        say_heading(f"Most expensive sections{where}")
        costs = [
            (section["chars"], section["deliveries"], f"{section['path']}:{section['first_line']} {section['title']}")
            for section in sections
        ]
        say_table(("characters", "deliveries", "section"), costs)
    if report["findings"]:
        say_heading(f"{count(len(report['findings']), 'finding')} of checks")
        lines = [f"{finding['commit'][:_SHORT_HASH]}  {describe_finding(finding)}" for finding in report["findings"]]
        say_some(lines)


def _print_gaps(report: Json) -> None:
    say_unused(report["never_used"], "never used in these commits", report["match_nothing"])
    if folders := report["folders_with_no_rule"][:_MOST_SHOWN]:
        say_heading("Most edited folders, by files with no rule")
        rows = [(folder["edits"], folder["files"], folder["path"]) for folder in folders]
        say_table(("edits", "files", "folder"), rows)


class _HostTotals:
    """What the commits cost in one host."""

    def __init__(self, workspace: Workspace, host: Host) -> None:
        self.host = host
        self.root_files = root_file_chars(host, workspace.root)
        self.sums = Totals(workspace)
        self.conversations: list[Json] = []
        self.findings: list[Json] = []
        # By the path of the file that has the section, and its first line.
        self.sections: dict[tuple[str, int], Json] = {}

    def add(self, commit: Commit, replies: Sequence[PlayedReply], *, is_governed: bool) -> None:
        """Count a commit that was played, unless no rule had anything to do with it."""
        steps = [step for reply in replies for step in reply.steps]
        # A commit that edits a rule reads its file, which is no use of the rule.
        log = [entry for step in steps for entry in step.entries if entry["kind"] != "read"]
        if not (is_governed or log):
            return
        # The log leaves out the blank lines between blocks, so the characters are counted in the text itself.
        cost = cost_of(log) | {"chars": sum(utf16_length(step.answer.denial + step.answer.context) for step in steps)}
        self.sums.add(commit.hash, cost, log)
        self.conversations.append(
            {"commit": commit.hash, "subject": commit.subject, "files": len(commit.files), **cost}
        )
        findings = [finding_as_json(entry) for entry in log if entry["kind"] == "finding"]
        self.findings += [{"commit": commit.hash, **finding} for finding in findings]
        for section in chosen_sections(log):
            place = {key: section[key] for key in ("path", "title", "first_line", "last_line")}
            key = place["path"], place["first_line"]
            total = self.sections.setdefault(key, place | {"deliveries": 0, "chars": 0})
            total["deliveries"] += 1
            total["chars"] += section["chars"]

    def as_json(self) -> Json:
        """Return the spread of what rulecue sent, and what the host loads by itself at each start."""
        return {
            "host": self.host.name,
            **self.sums.spread(),
            "root_chars": sum(self.root_files.values()),
            "root_files": [{"path": path, "chars": chars} for path, chars in self.root_files.items()],
        }


def _summarise(workspace: Workspace, hosts: list[Host], commits: Sequence[Commit], *, unread: bool) -> Json:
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
        for host_totals in totals:
            host_totals.add(commit, play(library, host_totals.host, edits, unread=unread), is_governed=bool(governed))

    first = totals[0]
    never_used, match_nothing = unused_rules(workspace, used | first.sums.rules.keys())
    return {
        "host": first.host.name,
        "commits": len(commits),
        "too_large": len(commits) - len(played),
        "conversations": first.conversations,
        **first.sums.spread(),
        "hosts": [host_totals.as_json() for host_totals in totals],
        "rules": [_rule_as_json(rule) for rule in first.sums.most_expensive_first()],
        "sections": sorted(first.sections.values(), key=lambda section: -section["chars"]),
        "never_used": never_used,
        "match_nothing": match_nothing,
        "findings": first.findings,
        "checks": broken_checks.shares(workspace, played),
        "folders_with_no_rule": _folders_with_no_rule(workspace, ungoverned),
    }


def _rule_as_json(rule: RuleTotals) -> Json:
    fields = vars(rule) | {"findings": rule.findings.total()}
    # A replayed conversation has no times.
    del fields["last_fired"]
    return fields


def _folders_with_no_rule(workspace: Workspace, edits: Counter[str]) -> list[Json]:
    """Sum the edits of files with no rule by folder: the outermost that has no rule at all, or else the file's own."""
    with_rules = paths.folders_of(path for governed in workspace.governed.values() for path in governed)
    # A file that is gone needs no rule, and neither does a rule.
    wanted = set(workspace.files) - {rule.path for rule in workspace.rules}
    by_folder: dict[str, list[int]] = {}
    for path in wanted.intersection(edits):
        folder = min(paths.folders_of([path]) - with_rules, key=len, default=dirname(path))
        by_folder.setdefault(folder, []).append(edits[path])
    ranked = sorted(by_folder.items(), key=lambda item: (-sum(item[1]), item[0]))
    return [{"path": paths.shown(folder), "edits": sum(counts), "files": len(counts)} for folder, counts in ranked]
