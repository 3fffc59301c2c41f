"""`rulecue scope` proposes `paths` for the Trellis specs whose files are plain to see."""

from __future__ import annotations

import difflib
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict

from rulecue.commands.scope import survey
from rulecue.commands.scope.survey import LayerEdits, LeftAlone, SpecEdit, Survey
from rulecue.commands.shared.paths import shown
from rulecue.commands.shared.terminal import say, say_json, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import text
from rulecue.core.text import count, one_line
from rulecue.install.changes import Plan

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
    _print_too_broad(found)
    _print_summary(found, written=arguments.write)
    if any(each.is_in_doubt and not each.rule.is_searched for each in found.left_alone):
        say(("`search` does not cover these specs yet. `rulecue init` adds `search: [.trellis/spec/]`.", "yellow"))
    return 0


def _diff(edit: SpecEdit) -> list[str]:
    before, after = (text.decode(data).split("\n") for data in (edit.before, edit.after))
    path = edit.rule.path
    return list(difflib.unified_diff(before, after, path, path, lineterm="", n=1))


def _chars_by_file(layer: LayerEdits) -> Counter[str]:
    """Return, for each governed file, the total length of the layer's specs that would govern it."""
    chars: Counter[str] = Counter()
    for edit in layer.edits:
        chars.update(dict.fromkeys(edit.governed, edit.rule.size))
    return chars


def _reason(left: LeftAlone) -> str:
    if left.is_in_doubt:
        return f"{left.reason}, so it is left to `search`"
    return left.reason


def _as_json(found: Survey, *, written: bool) -> dict[str, object]:
    return {
        "written": written and bool(found.edits),
        "layers": [_layer_as_json(layer) for layer in found.layers],
        "proposals": [_edit_as_json(edit, layer) for layer in found.layers for edit in layer.edits],
        "left_alone": [
            {"path": each.rule.path, "reason": _reason(each), "searched": each.rule.is_searched}
            for each in found.left_alone
        ],
        "scoped": [rule.path for rule in found.scoped],
        "too_broad": [rule.path for rule in found.too_broad],
    }


def _layer_as_json(layer: LayerEdits) -> dict[str, object]:
    chars = _chars_by_file(layer)
    return {
        "path": layer.path,
        "roots": [shown(root) for root in layer.roots],
        "languages": layer.languages,
        "evidence": layer.evidence,
        "files": len(chars),
        "chars": max(chars.values(), default=0),
    }


def _edit_as_json(edit: SpecEdit, layer: LayerEdits) -> dict[str, object]:
    return {
        "path": edit.rule.path,
        "layer": layer.path,
        "paths": edit.proposal.patterns,
        "evidence": edit.proposal.reason,
        "files": len(edit.governed),
        "chars": edit.rule.size,
        # Templates are left alone. The key stays for the programs that read it.
        "unfilled": False,
        "diff": "\n".join(_diff(edit)),
    }


def _print_layer(layer: LayerEdits) -> None:
    roots = some([shown(root) for root in layer.roots], 4) or "several folders"
    say((f"{layer.path}: {', '.join(layer.languages) or 'files'} in {roots}", "bold"))
    for reason in layer.evidence:
        say(f"  - {reason}")
    chars = _chars_by_file(layer)
    most = max(chars.values(), default=0)
    say(f"  {count(len(chars), 'file')} governed, each by up to {count(most, 'character')} of these specs")
    for edit in layer.edits:
        say()
        cost = f": {count(len(edit.governed), 'file')}, {count(edit.rule.size, 'character')}; {edit.proposal.reason}"
        say((edit.rule.path, "bold"), cost)
        # The line above has named the file.
        for line in _diff(edit)[2:]:
            say((line, _DIFF_STYLES.get(line[:1], "dim")))
    say()


def _print_left_alone(found: Survey) -> None:
    by_reason = defaultdict(list)
    for each in found.left_alone:
        by_reason[_reason(each)].append(each.rule.path)
    for reason, paths in by_reason.items():
        say(("Left alone", "bold"), f": {reason}")
        for path in paths:
            say(f"  {path}")
    if by_reason:
        say()


def _print_too_broad(found: Survey) -> None:
    if found.too_broad:
        say(("Perhaps too broad", "bold"), ": each seems to be about one feature, but has a whole layer's `paths`")
        for rule in found.too_broad:
            say(f"  {rule.path}")
        say("Remove those `paths`, and `search` finds the spec for any change that needs it.")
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
    if written:
        say("An agent gets each spec once, and of a long one only chosen sections: `rulecue replay` shows the cost.")
    else:
        say("Nothing was changed. `rulecue scope --write` adds them.")
