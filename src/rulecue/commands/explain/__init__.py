"""`rulecue explain` says why each rule applies to a file or a folder, or does not."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from rulecue.commands.explain import explanation
from rulecue.commands.explain.explanation import EXCLUDED, NEAR_MISSES, Entry
from rulecue.commands.shared import inventory
from rulecue.commands.shared.terminal import say, say_heading, say_json, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.errors import UserError
from rulecue.core.text import count

_MOST_CAUSES = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("file", metavar="PATH", help="a file, a folder, or a rule's own file")


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    path = workspace.resolve(arguments.file)
    is_folder = os.path.isdir(path) or (arguments.file.endswith(("/", "\\")) and not os.path.exists(path))
    if not workspace.library.places(os.path.join(path, "_") if is_folder else path):
        raise UserError(f"{arguments.file} is outside {workspace.root}; run this in the file's project")
    report = explanation.of_folder(workspace, path) if is_folder else explanation.of_file(workspace, path)
    if arguments.json:
        say_json(report)
        return 0
    _print_heading(report)
    for rule in report["rules"]:
        _print_rule(rule, report.get("files"))
    if searched := [entry["path"] for entry in report["searched"]]:
        say()
        say(f"Searched for what a change needs: {some(searched)}")
    _print_misses(report)
    _print_left_out(report)
    if report["problems"]:
        say()
        problems = count(len(report["problems"]), "problem")
        say((f"Rules or settings here have {problems}; see `rulecue check`.", "yellow"))
    return 0


def _print_heading(report: Entry) -> None:
    reach = ""
    if report.get("files"):
        reach = f" for {report['governed']:,} of its {count(report['files'], 'file')}"
    elif "files" in report:
        reach = " for any new file in it"
    say((report["file"], "bold"), f": {count(len(report['rules']), 'rule')}{reach}")
    if ignored := report["ignored"]:
        say(f"Git ignores it, by `{ignored['pattern']}`, so only a pattern with `{ignored['name']}` in it counts.")
    own = report.get("as_rule")
    if own and own["searched"]:
        say("It is searched for what a change to any other file needs.")
    elif own and own["delivered"]:
        say(f"It is a rule itself, and governs {count(own['files'], 'file')}.")
    elif own:
        say((f"It is a rule itself, and is not delivered: {own['reason']}.", "yellow"))
        if own["fix"]:
            say(f"To change that: {own['fix']}")


def _print_rule(rule: Entry, files_in_folder: int | None) -> None:
    if rule["pattern_in"] == rule["path"]:
        place, pattern = f"{rule['path']}:{rule['line']}", rule["pattern"]
    else:
        place, pattern = rule["path"], f"{rule['pattern']}, from its copy {rule['pattern_in']}:{rule['line']}"
    say(f"{rule['rank']:>3}. ", (place, "green"), f"  {pattern}")
    why = count(rule["files"], "file") if files_in_folder else rule["reason"]
    say((f"     {why}; {count(rule['chars'], 'character')} of text", "dim"))
    if rule["when"]:
        say((f"     only when the file or the text written matches {' or '.join(rule['when'])}", "dim"))
    if rule["copies"]:
        say((f"     sent once for its copies too: {', '.join(rule['copies'])}", "dim"))


def _print_misses(report: Entry) -> None:
    for key, title in ((EXCLUDED, "Excluded"), (NEAR_MISSES, "Near misses")):
        if report[key]:
            say_heading(title)
        for miss in report[key]:
            say("  ", (f"{miss['path']}:{miss['line']}", "yellow"), f"  {miss['pattern']}")
            say((f"     {miss.get('reason') or 'taken back by ' + miss['exclusion']}", "dim"))


def _print_left_out(report: Entry) -> None:
    told = {report["file"], *(miss["path"] for miss in report[NEAR_MISSES])}
    untold = [entry for entry in report["left_out"] if entry["path"] not in told]
    if always_on := [entry["path"] for entry in untold if entry["always_on"]]:
        say()
        say((f"Always on, and left to the hosts that load them: {some(always_on)}", "dim"))
    causes = inventory.by_cause([entry for entry in untold if not entry["always_on"]])
    if causes:
        say_heading("Left out for every file")
    largest_first = sorted(causes.items(), key=lambda cause: -len(cause[1]))
    for (reason, fix), group in largest_first[:_MOST_CAUSES]:
        say("  ", (some([entry["path"] for entry in group]), "yellow"))
        say((f"     {reason}; {fix}" if fix else f"     {reason}", "dim"))
    if len(causes) > _MOST_CAUSES:
        say("  `rulecue list` has the rest.")
