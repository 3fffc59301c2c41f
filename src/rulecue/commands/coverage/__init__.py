"""`rulecue coverage` shows which files have no rules, and which have too many to send whole."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict

from rulecue.commands.coverage import page
from rulecue.commands.coverage.measure import CATCH_ALL, GOVERNED, HOLDING, NONE, OVERLOADED, STATES, Coverage, measure
from rulecue.commands.shared.terminal import say, say_json
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.text import count

_COLUMNS = {GOVERNED: "green", NONE: "red", CATCH_ALL: "yellow", OVERLOADED: "magenta"}
_HEADINGS = {GOVERNED: "governed", NONE: "no rule", CATCH_ALL: "catch-all", OVERLOADED: "overloaded"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--depth", type=int, default=2, metavar="N", help="levels of folders to show (default 2)")
    parser.add_argument(
        "--html", nargs="?", const="rulecue-coverage.html", metavar="PAGE", help="write a map to click through"
    )


def run(arguments: Namespace) -> int:
    workspace = Workspace(overrides=HOLDING)
    if arguments.html:
        page.refuse_to_overwrite(arguments.html, workspace.root)
    coverage = measure(workspace)
    if arguments.html:
        text = page.render(coverage, os.path.basename(workspace.root))
        with open(arguments.html, "w", encoding="utf-8") as file:
            file.write(text)
    if arguments.json:
        say_json(_as_json(coverage))
    elif arguments.html:
        say(f"Wrote {arguments.html}")
    else:
        _print_folders(coverage, arguments.depth)
        say()
        _print_totals(coverage)
        if searched := sum(rule.is_searched for rule in workspace.rules):
            say(f"Not counted: {count(searched, 'searched document')}, from which any change may get sections.")
    return 0


def _as_json(coverage: Coverage) -> dict[str, object]:
    totals = Counter(load.state for load in coverage.loads.values())
    return {
        "totals": {"files": totals.total(), **{state: totals[state] for state in STATES}},
        "hold_chars": coverage.hold_chars,
        "rules": [{"path": rule.path, "description": rule.description, "chars": rule.size} for rule in coverage.rules],
        "files": [
            {"path": path, "state": load.state, "chars": load.chars, "rules": [rule.path for rule in load.rules]}
            for path, load in coverage.loads.items()
        ],
    }


def _print_folders(coverage: Coverage, depth: int) -> None:
    folders: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for path, load in coverage.loads.items():
        names = path.split("/")[:-1]
        for length in range(min(len(names), depth) + 1):
            folders[tuple(names[:length])][load.state] += 1
    say((f"{'files':>7}" + "".join(f"{_HEADINGS[state]:>11}" for state in _COLUMNS), "bold"))
    for path_names, states in sorted(folders.items()):
        # If all of a folder's files are in one state, its subfolders would add nothing.
        if len(path_names) > 1 and len(folders[path_names[:-1]]) == 1:
            continue
        cells = (
            (f"{states[state]:>11,}", style) if states[state] else (f"{'·':>11}", "dim")
            for state, style in _COLUMNS.items()
        )
        name = path_names[-1] if path_names else "."
        say(f"{states.total():>7,}", *cells, f"  {'  ' * len(path_names)}{name}/")


def _print_totals(coverage: Coverage) -> None:
    totals = Counter(load.state for load in coverage.loads.values())
    say(f"{count(totals.total(), 'file')}: {totals[NONE]:,} with no rule, {totals[CATCH_ALL]:,} with only a catch-all.")
    if overloaded := {path: load.chars for path, load in coverage.loads.items() if load.state == OVERLOADED}:
        worst = max(overloaded, key=overloaded.__getitem__)
        say(f"{len(overloaded):,} overloaded: their rules are too long to send whole, so sections are chosen.")
        partial = Counter(rule.path for load in coverage.loads.values() for rule in (*load.cut, *load.named))
        [(rule, files)] = partial.most_common(1)
        say(f"The rule most often cut is {rule}, for {count(files, 'file')}.")
        say(f"The most rule text is {overloaded[worst]:,} characters, for {worst}")
