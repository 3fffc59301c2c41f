"""Builds the self-contained HTML page of `rulecue coverage` from the files beside this one."""

from __future__ import annotations

import json
import os
import string
from importlib import resources

from rulecue.commands.coverage.measure import Coverage
from rulecue.core.errors import UserError
from rulecue.core.text import one_line, read_bytes

_SCRIPTS = ("tree.js", "parts.js", "map.js", "page.js")
_OUR_TITLE = b"<title>Rule coverage</title>"


def refuse_to_overwrite(target: str, root: str) -> None:
    """Refuse to replace a file that is not HTML. A user may write `--html src/a.py` to ask about that file."""
    real = os.path.realpath(target)
    if not os.path.isfile(real) or real.lower().endswith((".html", ".htm")):
        return
    start = read_bytes(real, 1000)
    # An empty file outside the project is one that `mktemp` made for the page.
    is_scratch = not start and not real.startswith(os.path.join(root, ""))
    if not is_scratch and not (start.startswith(b"<!doctype html>") and _OUR_TITLE in start):
        raise UserError(f"{target} exists and is not HTML; give --html the name of the page to write, such as map.html")


def render(coverage: Coverage, name: str) -> str:
    scripts = "\n".join(map(_part, _SCRIPTS))
    # With no `<` in the data, no name can end the script element that holds it.
    data = json.dumps(_data(coverage, name), separators=(",", ":")).replace("<", "\\u003c")
    return string.Template(_part("page.html")).substitute(style=_part("page.css"), script=scripts, data=data)


def _part(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")


def _data(coverage: Coverage, name: str) -> dict[str, object]:
    """Return the page's data. Each rule and each set of rules is listed once, and is referred to by its position."""
    rules = coverage.rules
    rule_numbers = {rule.path: number for number, rule in enumerate(rules)}
    load_numbers = {load: number for number, load in enumerate(dict.fromkeys(coverage.loads.values()))}
    return {
        "name": one_line(name),
        "rules": [{"path": one_line(rule.path), "description": rule.description, "chars": rule.size} for rule in rules],
        "loads": [
            {
                "state": load.state,
                "chars": load.chars,
                "rules": [rule_numbers[rule.path] for rule in load.rules],
                "cut": [rule_numbers[rule.path] for rule in load.cut],
                "named": [rule_numbers[rule.path] for rule in load.named],
            }
            for load in load_numbers
        ],
        "files": [[one_line(path), load_numbers[load]] for path, load in coverage.loads.items()],
    }
