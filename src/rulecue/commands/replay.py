"""`rulecue replay`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from rulecue.core import HOST_NAMES
from rulecue.core.text import count
from rulecue.hosts.host import Host
from rulecue.reports.gaps import say_unused
from rulecue.reports.logged_findings import describe_finding
from rulecue.reports.registered import named_or_usual
from rulecue.reports.replay import commits
from rulecue.reports.replay.playing import edit_unread, read_then_edit
from rulecue.reports.replay.summary import MOST_FILES, summarise
from rulecue.reports.specs import undelivered_specs
from rulecue.reports.tally import say_spread
from rulecue.reports.terminal import say, say_heading, say_json, say_some, say_table
from rulecue.reports.workspace import Workspace, warn_if_turned_off

_MOST_SHOWN = 10
_SHORT_HASH = 8
# Git takes no larger count.
_MOST_COMMITS = 2**31 - 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("revision", nargs="?", metavar="REV", help="a branch, or a range such as main..HEAD")
    parser.add_argument("-n", "--commits", type=int, default=30, metavar="N", help="how many commits (default 30)")
    parser.add_argument("--host", choices=HOST_NAMES, help="default: the first that is registered, or claude")
    parser.add_argument("--unread", action="store_true", help="edit files without reading them, for the most holds")


def run(arguments: Namespace) -> int:
    if arguments.commits < 1:
        arguments.usage_error("--commits must be 1 or more")
    workspace = Workspace(store=False, overrides={"enabled": True})
    latest = commits.latest(workspace.root, min(arguments.commits, _MOST_COMMITS), arguments.revision)
    host = named_or_usual(arguments.host, workspace.root)
    report = summarise(workspace, host, latest, edit_unread if arguments.unread else read_then_edit)
    if arguments.json:
        say_json(report)
    elif not latest:
        say("There are no commits to replay. If the clone is shallow, `git fetch --unshallow` brings them.")
    else:
        _print_opening(report, host, unread=arguments.unread)
        if report["conversations"]:
            _print_cost(report)
        _print_gaps(report)
        if specs := undelivered_specs(workspace):
            say()
            say((f"{count(len(specs), 'Trellis spec')} had no `paths`; `rulecue scope` proposes them.", "yellow"))
    warn_if_turned_off(workspace.absolute("any"))
    return 0


def _print_opening(report: dict[str, Any], host: Host, *, unread: bool) -> None:
    played = report["commits"] - report["too_large"]
    how = "edited unread" if unread else "read, then edited"
    say((f"Replayed {count(played, 'commit')} in {host.title}", "bold"), f", with today's rules and each file {how}.")
    if report["too_large"]:
        say(f"Left out: {count(report['too_large'], 'commit')} of over {MOST_FILES} files.")
    say(f"{len(report['conversations']):,} of them touched a governed file.")


def _print_cost(report: dict[str, Any]) -> None:
    say_heading("Cost of such a conversation")
    names = {
        each["commit"]: f"{each['commit'][:_SHORT_HASH]} {each['subject'][:50]}" for each in report["conversations"]
    }
    say_spread(report, names)
    if dearest := [rule for rule in report["rules"] if rule["chars"] or rule["holds"]]:
        say_heading("Dearest rules")
        rows = [(rule["chars"], rule["deliveries"], rule["holds"], rule["path"]) for rule in dearest[:_MOST_SHOWN]]
        say_table(("characters", "deliveries", "holds", "rule"), rows)
    if by_host := [rule for rule in report["rules"] if rule["loaded_otherwise"]]:
        say((f"  Not counted: the text of {count(len(by_host), 'rule')} where the host loads it by itself.", "dim"))
    if report["findings"]:
        say_heading(f"{count(len(report['findings']), 'finding')} of checks")
        lines = [f"{each['commit'][:_SHORT_HASH]}  {describe_finding(each)}" for each in report["findings"]]
        say_some(lines)


def _print_gaps(report: dict[str, Any]) -> None:
    say_unused(report["never_used"], "never used in these commits", report["match_nothing"])
    if folders := report["folders_with_no_rule"][:_MOST_SHOWN]:
        say_heading("Most edited folders, by files with no rule")
        say_table(("edits", "files", "folder"), [(each["edits"], each["files"], each["path"]) for each in folders])
