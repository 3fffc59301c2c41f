"""`rulecue scope`."""

from __future__ import annotations

import difflib
import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict

from rulecue.core import text
from rulecue.core.text import count, one_line
from rulecue.install.changes import Plan
from rulecue.reports.paths import shown
from rulecue.reports.scoping import survey
from rulecue.reports.scoping.survey import Edit, LayerSurvey, Survey
from rulecue.reports.terminal import say, say_json
from rulecue.reports.workspace import Workspace

_LISTED_ROOTS = 4
_DIFF_STYLES = {"+": "green", "-": "red"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="add the proposed `paths` to the specs' frontmatter")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    found = survey.take(workspace)
    for warning in found.warnings:
        print(f"rulecue scope: {one_line(warning)}", file=sys.stderr)
    if arguments.write:
        plan = Plan()
        for edit in found.edits:
            plan.write(edit.rule.file, edit.after)
        plan.apply(workspace.root)
    if arguments.json:
        say_json(_as_json(found, written=arguments.write))
        return 0
    for layer in found.layers:
        _print_layer(layer)
    _print_left_alone(found)
    _print_summary(found, written=arguments.write)
    return 0


def _diff(edit: Edit) -> list[str]:
    before, after = (text.decode(data).split("\n") for data in (edit.before, edit.after))
    path = edit.rule.path
    return list(difflib.unified_diff(before, after, path, path, lineterm="", n=1))


def _as_json(found: Survey, *, written: bool) -> dict[str, object]:
    return {
        "written": written and bool(found.edits),
        "layers": [_layer_as_json(layer) for layer in found.layers],
        "proposals": [_edit_as_json(edit, layer) for layer in found.layers for edit in layer.edits],
        "left_alone": [{"path": each.rule.path, "reason": each.reason} for each in found.left_alone],
        "scoped": [rule.path for rule in found.scoped],
    }


def _layer_as_json(layer: LayerSurvey) -> dict[str, object]:
    chars = layer.chars_by_file()
    return {
        "path": layer.path,
        "roots": [shown(root) for root in layer.roots],
        "languages": layer.languages,
        "evidence": layer.evidence,
        "files": len(chars),
        "chars": max(chars.values(), default=0),
    }


def _edit_as_json(edit: Edit, layer: LayerSurvey) -> dict[str, object]:
    return {
        "path": edit.rule.path,
        "layer": layer.path,
        "paths": edit.patterns,
        "evidence": edit.evidence,
        "files": len(edit.governed),
        "chars": edit.rule.size,
        "unfilled": edit.is_unfilled,
        "diff": "\n".join(_diff(edit)),
    }


def _print_layer(layer: LayerSurvey) -> None:
    roots = ", ".join(map(shown, layer.roots[:_LISTED_ROOTS]))
    if len(layer.roots) > _LISTED_ROOTS:
        roots += f" and {len(layer.roots) - _LISTED_ROOTS:,} more"
    say((f"{layer.path}: {', '.join(layer.languages) or 'files'} in {roots}", "bold"))
    for reason in layer.evidence:
        say(f"  - {reason}")
    chars = layer.chars_by_file()
    most = max(chars.values(), default=0)
    say(f"  {count(len(chars), 'file')} governed, each by up to {count(most, 'character')} of these specs")
    for edit in layer.edits:
        say()
        cost = f": {count(len(edit.governed), 'file')}, {count(edit.rule.size, 'character')}; {edit.evidence}"
        say((edit.rule.path, "bold"), cost)
        if edit.is_unfilled:
            say(("It is still a template. Fill it in, or give it `paths: []` to keep it from the agent.", "yellow"))
        # The line above has named the file.
        for line in _diff(edit)[2:]:
            say((line, _DIFF_STYLES.get(line[:1], "dim")))
    say()


def _print_left_alone(found: Survey) -> None:
    by_reason = defaultdict(list)
    for each in found.left_alone:
        by_reason[each.reason].append(each.rule.path)
    for reason, paths in by_reason.items():
        say(("Left alone", "bold"), f": {reason}")
        for path in paths:
            say(f"  {path}")
    if by_reason:
        say()


def _print_summary(found: Survey, *, written: bool) -> None:
    if not (found.edits or found.left_alone or found.scoped):
        say("There is no spec in .trellis/spec/. Rules in other formats are not changed.")
        return
    rest = f"{len(found.scoped):,} with `paths` already, {len(found.left_alone):,} left alone"
    if not found.edits:
        say((f"Nothing to change: {rest}.", "bold"))
        return
    verb = "Wrote" if written else "Proposed"
    say((f"{verb} `paths` for {count(len(found.edits), 'spec')}; {rest}.", "bold"))
    if unfilled := sum(edit.is_unfilled for edit in found.edits):
        say((f"{count(unfilled, 'unfilled template')} among them would tell the agent nothing.", "yellow"))
    if written:
        say("An agent gets each spec once, and of a long one only chosen sections: `rulecue replay` shows the cost.")
    else:
        say("Nothing was changed. `rulecue scope --write` adds them.")
