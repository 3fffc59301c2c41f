"""`rulecue coverage`."""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from importlib import resources
from typing import Any

from rulecue.core.settings import UNLIMITED
from rulecue.core.text import count
from rulecue.reports.terminal import say, say_json
from rulecue.reports.workspace import Workspace
from rulecue.rules.globs import MATCH_ALL
from rulecue.rules.model import Rule

STATES = GOVERNED, OVERLOADED, CATCH_ALL, NONE = "governed", "overloaded", "catch_all", "none"
_COLUMNS = {GOVERNED: "green", NONE: "red", CATCH_ALL: "yellow", OVERLOADED: "magenta"}
_HEADINGS = {GOVERNED: "governed", NONE: "no rule", CATCH_ALL: "catch-all", OVERLOADED: "overloaded"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--depth", type=int, default=2, metavar="N", help="levels of folders to show (default 2)")
    parser.add_argument(
        "--html", nargs="?", const="rulecue-coverage.html", metavar="FILE", help="write a map to click through"
    )


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    report = _measure(workspace)
    if arguments.html:
        with open(arguments.html, "w", encoding="utf-8") as file:
            file.write(_page(report, os.path.basename(workspace.root)))
    if arguments.json:
        say_json(report)
    elif arguments.html:
        say(f"Wrote {arguments.html}")
    else:
        _print(report, arguments.depth)
    return 0


def _measure(workspace: Workspace) -> dict[str, Any]:
    absolute = [workspace.absolute(path) for path in workspace.files]
    files = []
    rules: dict[str, Rule] = {}
    for path, file, matches in zip(workspace.files, absolute, workspace.matches_of_each(absolute), strict=True):
        size = sum(match.rule.size for match in matches)
        if not matches:
            state = NONE
        elif size > workspace.library.settings(file).hold_budget(UNLIMITED):
            state = OVERLOADED
        else:
            state = CATCH_ALL if matches[0].best.rank == MATCH_ALL else GOVERNED
        files.append({"path": path, "state": state, "chars": size, "rules": [match.rule.path for match in matches]})
        rules.update((match.rule.path, match.rule) for match in matches)
    totals = Counter(file["state"] for file in files)
    budget = workspace.settings.hold_budget(UNLIMITED)
    return {
        "totals": {"files": len(files), **{state: totals[state] for state in STATES}},
        "hold_chars": budget if isinstance(budget, int) else None,
        "rules": [
            {"path": path, "description": rule.description, "chars": rule.size} for path, rule in sorted(rules.items())
        ],
        "files": files,
    }


def _print(report: dict[str, Any], depth: int) -> None:
    folders: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for file in report["files"]:
        names = file["path"].split("/")[:-1]
        for length in range(min(len(names), depth) + 1):
            folders[tuple(names[:length])][file["state"]] += 1
    say((f"{'files':>7}" + "".join(f"{_HEADINGS[state]:>11}" for state in _COLUMNS), "bold"))
    for names, states in sorted(folders.items()):
        # A folder that is all one way says the same of everything in it.
        if len(names) > 1 and len(folders[names[:-1]]) == 1:
            continue
        cells = (
            (f"{states[state]:>11,}", style) if states[state] else (f"{'·':>11}", "dim")
            for state, style in _COLUMNS.items()
        )
        say(f"{states.total():>7,}", *cells, "  " + "  " * len(names) + (names[-1] if names else ".") + "/")
    say()
    totals = report["totals"]
    say(
        f"{count(totals['files'], 'file')}: {totals[NONE]:,} with no rule, {totals[CATCH_ALL]:,} with only a catch-all."
    )
    if totals[OVERLOADED]:
        worst = max(report["files"], key=lambda file: file["chars"])
        say(f"{totals[OVERLOADED]:,} with more rule text than a hold carries.")
        say(f"The most is {worst['chars']:,} characters, for {worst['path']}")


def _page(report: dict[str, Any], name: str) -> str:
    numbers = {rule["path"]: number for number, rule in enumerate(report["rules"])}
    files = [[file["path"], file["state"], [numbers[rule] for rule in file["rules"]]] for file in report["files"]]
    data = json.dumps(
        {"name": name, "hold": report["hold_chars"], "rules": report["rules"], "files": files}, separators=(",", ":")
    )
    template = (resources.files("rulecue.reports") / "coverage.html").read_text(encoding="utf-8")
    # With no `<` in the data, no name can end the script element that holds it.
    return template.replace('"DATA"', data.replace("<", "\\u003c"))
