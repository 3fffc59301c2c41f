"""`rulecue coverage` shows which files have no rules, and which have too many to send whole.

Its HTML page is put together from the files beside this one.
"""

import json
import os
import string
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from rulecue import hosts
from rulecue.commands.preview import CUT, NAMED, outcome_of, touch_until_silent
from rulecue.commands.shared.terminal import Json, say, say_json
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import HOST_NAMES
from rulecue.core.problems import UserError
from rulecue.core.settings import Settings
from rulecue.core.text import count, one_line, read_bytes
from rulecue.hook.simulation import ANY_HOST, SimulatedAgent
from rulecue.hosts.host import Host
from rulecue.hosts.setup import registered_hosts
from rulecue.rules.globs import MATCH_ALL
from rulecue.rules.matches import Match, merge
from rulecue.rules.model import Rule

STATES = GOVERNED, OVERLOADED, CATCH_ALL, NONE = "governed", "overloaded", "catch_all", "none"
_COLUMNS = {GOVERNED: "green", NONE: "red", CATCH_ALL: "yellow", OVERLOADED: "magenta"}
_HEADINGS = {GOVERNED: "governed", NONE: "no rule", CATCH_ALL: "catch-all", OVERLOADED: "overloaded"}
# Coverage is judged by what a held write gets, even in a project that has holds turned off.
_HOLDING = {"enabled": True, "hold": True, "tools": Settings().tools}
_SCRIPTS = ("tree.js", "parts.js", "map.js", "page.js")
_OUR_TITLE = b"<title>Rule coverage</title>"


@dataclass(frozen=True, eq=False)
class FileRules:
    """The rules of a file. Files with the same rules and settings share one."""

    state: str
    rules: Sequence[Rule]
    # The paths of the rules of which a new agent that writes the file gets only chosen sections, and only the name.
    cut: Sequence[str]
    named: Sequence[str]

    @property
    def chars(self) -> int:
        return sum(rule.size for rule in self.rules)


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--depth", type=int, default=2, metavar="N", help="levels of folders to show (default 2)")
    parser.add_argument(
        "--html", nargs="?", const="rulecue-coverage.html", metavar="PAGE", help="write a map to click through"
    )


def run(arguments: Namespace) -> int:
    """Print the coverage by folder or as JSON, or write the HTML page."""
    workspace = Workspace(overrides=_HOLDING)
    if arguments.html:
        _refuse_to_overwrite(arguments.html, workspace.root)
    host = _tightest_host(workspace.root)
    rules_by_file = _measure(workspace, host)
    if arguments.html:
        Path(arguments.html).write_text(_page(rules_by_file, os.path.basename(workspace.root)), encoding="utf-8")
    if arguments.json:
        say_json(_as_json(rules_by_file, workspace.settings.hold_budget(host.hold_cap)))
    elif arguments.html:
        say(f"Wrote {arguments.html}")
    else:
        _print_folders(rules_by_file, arguments.depth)
        say()
        _print_totals(rules_by_file)
        if searched := sum(rule.is_searched for rule in workspace.rules):
            say(f"Not counted: {count(searched, 'searched document')}, from which any change may get sections.")
    return 0


def _all_rules(rules_by_file: dict[str, FileRules]) -> list[Json]:
    by_path = {rule.path: rule for file_rules in set(rules_by_file.values()) for rule in file_rules.rules}
    return [
        {"path": path, "description": rule.description, "chars": rule.size} for path, rule in sorted(by_path.items())
    ]


def _as_json(rules_by_file: dict[str, FileRules], hold_chars: float) -> Json:
    totals = Counter(file_rules.state for file_rules in rules_by_file.values())
    return {
        "totals": {"files": totals.total(), **{state: totals[state] for state in STATES}},
        "hold_chars": hold_chars if isinstance(hold_chars, int) else None,
        "rules": _all_rules(rules_by_file),
        "files": [
            {
                "path": path,
                "state": file_rules.state,
                "chars": file_rules.chars,
                "rules": [rule.path for rule in file_rules.rules],
            }
            for path, file_rules in rules_by_file.items()
        ],
    }


def _print_folders(rules_by_file: dict[str, FileRules], depth: int) -> None:
    folders: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for path, file_rules in rules_by_file.items():
        names = path.split("/")[:-1]
        for length in range(min(len(names), depth) + 1):
            folders[tuple(names[:length])][file_rules.state] += 1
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


def _print_totals(rules_by_file: dict[str, FileRules]) -> None:
    totals = Counter(file_rules.state for file_rules in rules_by_file.values())
    say(f"{count(totals.total(), 'file')}: {totals[NONE]:,} with no rule, {totals[CATCH_ALL]:,} with only a catch-all.")
    overloaded = {path: rules.chars for path, rules in rules_by_file.items() if rules.state == OVERLOADED}
    if overloaded:
        worst = max(overloaded, key=overloaded.__getitem__)
        say(f"{len(overloaded):,} overloaded: their rules are too long to send whole, so sections are chosen.")
        partial = Counter(path for rules in rules_by_file.values() for path in (*rules.cut, *rules.named))
        [(rule, files)] = partial.most_common(1)
        say(f"The rule most often cut is {rule}, for {count(files, 'file')}.")
        say(f"The most rule text is {overloaded[worst]:,} characters, for {worst}")


def _measure(workspace: Workspace, host: Host) -> dict[str, FileRules]:
    """Find the rules and the state of every file. The workspace must have the settings in `_HOLDING`."""
    files = [workspace.absolute(path) for path in workspace.files]
    shared: dict[object, FileRules] = {}
    rules_by_file = {}
    for path, file, matches in zip(workspace.files, files, map(merge, workspace.hits_of_each(files)), strict=True):
        rules = tuple((match.rule, match.best.rank == MATCH_ALL) for match in matches)
        key = (rules, workspace.library.settings(file))
        if key not in shared:
            shared[key] = _rules_of(workspace, host, file, matches)
        rules_by_file[path] = shared[key]
    return rules_by_file


def _tightest_host(root: str) -> Host:
    """Return the registered host whose hold carries least, or a stand-in that carries as little as any host."""
    if registered := registered_hosts(root):
        return min(registered, key=lambda host: host.hold_cap)
    return ANY_HOST.replace(hold_cap=min(hosts.get(name).hold_cap for name in HOST_NAMES))


def _rules_of(workspace: Workspace, host: Host, file: str, matches: list[Match]) -> FileRules:
    """Write the file as `preview` does. Sizes alone cannot tell what comes whole, since repeated text is left out."""
    agent = SimulatedAgent(workspace.library, host)
    touch_until_silent(agent, file, is_write=True)
    outcomes = [outcome_of(match.rule, match.copies, agent.log) for match in matches]
    cut = [outcome["path"] for outcome in outcomes if outcome["outcome"] == CUT]
    named = [outcome["path"] for outcome in outcomes if outcome["outcome"] == NAMED]
    if not matches:
        state = NONE
    elif cut or named:
        state = OVERLOADED
    elif all(match.best.rank == MATCH_ALL for match in matches):
        state = CATCH_ALL
    else:
        state = GOVERNED
    return FileRules(state, [match.rule for match in matches], cut, named)


def _refuse_to_overwrite(target: str, root: str) -> None:
    """Refuse to replace a file that is not HTML. A user may write `--html src/a.py` to ask about that file."""
    real = os.path.realpath(target)
    if not os.path.isfile(real) or real.lower().endswith((".html", ".htm")):
        return
    start = read_bytes(real, 1000)
    # An empty file outside the project is one that `mktemp` made for the page.
    is_scratch = not start and not real.startswith(os.path.join(root, ""))
    if not is_scratch and not (start.startswith(b"<!doctype html>") and _OUR_TITLE in start):
        raise UserError(f"{target} exists and is not HTML; give --html the name of the page to write, such as map.html")


def _page(rules_by_file: dict[str, FileRules], name: str) -> str:
    """Return the HTML page. Its data lists each rule and each set of rules once, and refers to them by position."""
    rules = _all_rules(rules_by_file)
    rule_numbers = {rule["path"]: number for number, rule in enumerate(rules)}
    set_numbers = {file_rules: number for number, file_rules in enumerate(dict.fromkeys(rules_by_file.values()))}
    data = {
        "name": one_line(name),
        "rules": [rule | {"path": one_line(rule["path"])} for rule in rules],
        "loads": [
            {
                "state": file_rules.state,
                "chars": file_rules.chars,
                "rules": [rule_numbers[rule.path] for rule in file_rules.rules],
                "cut": [rule_numbers[path] for path in file_rules.cut],
                "named": [rule_numbers[path] for path in file_rules.named],
            }
            for file_rules in set_numbers
        ],
        "files": [[one_line(path), set_numbers[file_rules]] for path, file_rules in rules_by_file.items()],
    }
    # With no `<` in the data, no name can end the script element that holds it.
    encoded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    scripts = "\n".join(map(_part, _SCRIPTS))
    return string.Template(_part("page.html")).substitute(style=_part("page.css"), script=scripts, data=encoded)


def _part(name: str) -> str:
    return (resources.files(__name__) / name).read_text(encoding="utf-8")
