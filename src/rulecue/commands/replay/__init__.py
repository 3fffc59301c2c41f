"""`rulecue replay` plays a project's latest commits as conversations, to show what its rules would cost."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from rulecue.commands.replay import commits
from rulecue.commands.replay.summary import MOST_FILES, summarise
from rulecue.commands.shared.gaps import say_unused
from rulecue.commands.shared.logged_findings import describe_finding
from rulecue.commands.shared.specs import undelivered_specs
from rulecue.commands.shared.tally import say_spread
from rulecue.commands.shared.terminal import say, say_heading, say_json, say_some, say_table
from rulecue.commands.shared.workspace import Workspace, warn_if_turned_off
from rulecue.core import HOST_NAMES
from rulecue.core.text import count
from rulecue.hosts.host import Host
from rulecue.hosts.registered import named_or_usual, registered_hosts

_MOST_SHOWN = 10
_SHORT_HASH = 8
# Git takes no larger count.
_MOST_COMMITS = 2**31 - 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("revision", nargs="?", metavar="REV", help="a branch, or a range such as main..HEAD")
    parser.add_argument("-n", "--commits", type=int, default=30, metavar="N", help="how many commits (default 30)")
    parser.add_argument("--host", choices=HOST_NAMES, help="default: all that are registered, or claude")
    parser.add_argument("--unread", action="store_true", help="edit files without reading them, for the most holds")


def run(arguments: Namespace) -> int:
    if arguments.commits < 1:
        arguments.usage_error("--commits must be 1 or more")
    workspace = Workspace(store=False, overrides={"enabled": True})
    latest = commits.latest(workspace.root, min(arguments.commits, _MOST_COMMITS), arguments.revision)
    hosts = registered_hosts(workspace.root)
    if arguments.host or not hosts:
        hosts = [named_or_usual(arguments.host, workspace.root)]
    report = summarise(workspace, hosts, latest, unread=arguments.unread)
    if arguments.json:
        say_json(report)
    elif not latest:
        say("There are no commits to replay. If the clone is shallow, `git fetch --unshallow` brings them.")
    else:
        _print_opening(report, hosts, unread=arguments.unread)
        if report["conversations"]:
            _print_cost(report, hosts)
            _print_details(report, hosts)
        _print_gaps(report)
        if specs := undelivered_specs(workspace):
            say()
            left_out = count(len(specs), "Trellis spec")
            say((f"{left_out} with no `paths` took no part. `search: [.trellis/spec/]` brings them in.", "yellow"))
    warn_if_turned_off(workspace.absolute("any"))
    return 0


def _print_opening(report: dict[str, Any], hosts: list[Host], *, unread: bool) -> None:
    played = report["commits"] - report["too_large"]
    how = "edited unread" if unread else "read, then edited"
    titles = ", ".join(host.title for host in hosts)
    say((f"Replayed {count(played, 'commit')} in {titles}", "bold"), f", with today's rules and each file {how}.")
    if report["too_large"]:
        say(f"Left out: {count(report['too_large'], 'commit')} of over {MOST_FILES} files.")
    say(f"{len(report['conversations']):,} of them touched a file with rules.")


def _print_cost(report: dict[str, Any], hosts: list[Host]) -> None:
    names = {
        each["commit"]: f"{each['commit'][:_SHORT_HASH]} {each['subject'][:50]}" for each in report["conversations"]
    }
    for host, cost in zip(hosts, report["hosts"], strict=True):
        say_heading(f"Cost of such a conversation in {host.title}")
        say_spread(cost, names)


def _print_details(report: dict[str, Any], hosts: list[Host]) -> None:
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
            (each["chars"], each["deliveries"], f"{each['path']}:{each['first_line']} {each['title']}")
            for each in sections
        ]
        say_table(("characters", "deliveries", "section"), costs)
    if report["findings"]:
        say_heading(f"{count(len(report['findings']), 'finding')} of checks")
        lines = [f"{each['commit'][:_SHORT_HASH]}  {describe_finding(each)}" for each in report["findings"]]
        say_some(lines)


def _print_gaps(report: dict[str, Any]) -> None:
    say_unused(report["never_used"], "never used in these commits", report["match_nothing"])
    if folders := report["folders_with_no_rule"][:_MOST_SHOWN]:
        say_heading("Most edited folders, by files with no rule")
        say_table(("edits", "files", "folder"), [(each["edits"], each["files"], each["path"]) for each in folders])
