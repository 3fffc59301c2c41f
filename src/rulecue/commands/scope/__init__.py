"""`rulecue scope` proposes `paths` for the Trellis specs whose files are plain to see."""

from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from pathlib import PurePosixPath

from rulecue.commands.scope import proposals, survey
from rulecue.commands.shared.inventory import trellis_specs
from rulecue.commands.shared.terminal import Json, say, say_json, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.text import count
from rulecue.install.changes import Plan
from rulecue.rules.model import Rule

_DIFF_STYLES = {"+": "green", "-": "red"}


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--write", action="store_true", help="add the proposed `paths` to the specs' frontmatter")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    """Print the proposed patterns and, with --write, add them to the specs."""
    workspace = Workspace()
    found = survey.take(workspace)
    scoped = [rule for rule in trellis_specs(workspace) if rule.is_active]
    report: Json = {
        "written": arguments.write and bool(found.edits),
        "layers": found.layers,
        "proposals": [edit.report for edit in found.edits],
        "left_alone": found.left_alone,
        "scoped": [rule.path for rule in scoped],
        "too_broad": [rule.path for rule in _features_with_a_whole_layer(scoped)],
    }
    if arguments.write:
        plan = Plan()
        for edit in found.edits:
            plan.write(edit.rule.file, edit.content)
        plan.apply(workspace.root)
    if arguments.json:
        say_json(report)
        return 0
    for layer in found.layers:
        _print_layer(layer, [spec for spec in report["proposals"] if spec["layer"] == layer["path"]])
    _print_unchanged(report)
    _print_summary(report)
    if any(spec["reason"].endswith(survey.LEFT_TO_SEARCH) and not spec["searched"] for spec in found.left_alone):
        say(("`search` does not cover these specs yet. `rulecue init` adds `search: [.trellis/spec/]`.", "yellow"))
    return 0


def _features_with_a_whole_layer(scoped: list[Rule]) -> list[Rule]:
    """Return the specs on one feature whose patterns two more specs share, which are then those of a whole layer."""
    patterns = {
        rule: (rule.prefix, *(pattern.written for pattern in rule.patterns)) for rule in scoped if rule.patterns
    }
    users = Counter(patterns.values())
    shared = [rule for rule, written in patterns.items() if users[written] > 2]
    return [rule for rule in shared if not proposals.is_general(PurePosixPath(rule.path).stem)]


def _print_layer(layer: Json, specs: list[Json]) -> None:
    roots = some(layer["roots"], 4) or "several folders"
    say((f"{layer['path']}: {', '.join(layer['languages']) or 'files'} in {roots}", "bold"))
    for reason in layer["evidence"]:
        say(f"  - {reason}")
    files, chars = count(layer["files"], "file"), count(layer["chars"], "character")
    say(f"  {files} governed, each by up to {chars} of these specs")
    for spec in specs:
        say()
        cost = f": {count(spec['files'], 'file')}, {count(spec['chars'], 'character')}; {spec['evidence']}"
        say((spec["path"], "bold"), cost)
        # The line above has named the file.
        for line in spec["diff"].split("\n")[2:]:
            say((line, _DIFF_STYLES.get(line[:1], "dim")))
    say()


def _print_unchanged(report: Json) -> None:
    by_reason = defaultdict(list)
    for spec in report["left_alone"]:
        by_reason[spec["reason"]].append(spec["path"])
    for reason, paths in by_reason.items():
        say(("Left alone", "bold"), f": {reason}")
        for path in paths:
            say(f"  {path}")
    if by_reason:
        say()
    if report["too_broad"]:
        say(("Perhaps too broad", "bold"), ": each seems to be about one feature, but has a whole layer's `paths`")
        for path in report["too_broad"]:
            say(f"  {path}")
        say("Remove those `paths`, and `search` finds the spec for any change that needs it.")
        say()


def _print_summary(report: Json) -> None:
    specs = count(len(report["proposals"]), "spec")
    rest = f"{len(report['scoped']):,} with `paths` already, {len(report['left_alone']):,} left alone"
    if report["written"]:
        say((f"Wrote `paths` for {specs}; {rest}.", "bold"))
        say("An agent gets each spec once, and of a long one only chosen sections: `rulecue replay` shows the cost.")
    elif report["proposals"]:
        say((f"Proposed `paths` for {specs}; {rest}.", "bold"))
        say("Nothing was changed. `rulecue scope --write` adds them.")
    elif report["left_alone"] or report["scoped"]:
        say((f"Nothing to change: {rest}.", "bold"))
    else:
        say("There is no spec in .trellis/spec/. Rules in other formats are not changed.")
