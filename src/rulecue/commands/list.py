"""`rulecue list` shows every rule file, and how it reaches an agent or why it does not."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from rulecue.commands.shared import inventory
from rulecue.commands.shared.counting import count_rules
from rulecue.commands.shared.terminal import say, say_heading, say_json, say_table, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.text import count
from rulecue.rules.model import Directives, Rule

Entry = dict[str, Any]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--files", action="store_true", help="name the files that each rule governs")


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    entries = [_entry(workspace, rule.path, rule) for rule in workspace.rules if rule.is_active or rule.is_searched]
    entries += [_entry(workspace, each.path, each.rule) | each.as_json() for each in inventory.undelivered(workspace)]
    entries.sort(key=lambda entry: entry["path"])
    if not arguments.files:
        for entry in entries:
            del entry["governed"]
    totals = count_rules(workspace)
    if arguments.json:
        say_json({"totals": asdict(totals), "rules": entries})
        return 0
    unread = sum(entry["format"] is None for entry in entries)
    say((str(totals), "bold"), f"; {count(unread, 'other place')} with rules that are not read" if unread else "")
    if not entries:
        say("`rulecue init` shows how to write the first.")
    _print_delivered([entry for entry in entries if entry["delivered"] and not entry["searched"]])
    _print_searched([entry for entry in entries if entry["searched"]])
    _print_undelivered([entry for entry in entries if not entry["delivered"]])
    for entry in entries:
        if entry.get("governed"):
            say_heading(f"{entry['path']} governs")
            for path in entry["governed"]:
                say("  ", path)
    return 0


def _entry(workspace: Workspace, path: str, rule: Rule | None) -> Entry:
    """Describe a rule or, without one, a file or a folder that was not read."""
    directives = (rule and rule.directives) or Directives()
    governed = workspace.governed.get(rule.file, []) if rule and rule.patterns else []
    copies = [copy.path for copy in workspace.library.copies(rule)] if rule else [path]
    return {
        "path": path,
        "format": rule and rule.format,
        "description": rule and rule.description,
        "delivered": bool(rule and (rule.is_active or rule.is_searched)),
        "searched": bool(rule and rule.is_searched),
        "triggers": inventory.triggers(rule) if rule else [],
        "patterns": [inventory.as_written(rule, pattern) for pattern in rule.patterns] if rule else [],
        "when": [expression.source for expression in directives.when],
        "commands": list(directives.commands),
        "checks": len(directives.checks),
        "chars": rule and rule.size,
        "files": len(governed),
        "governed": governed,
        "copies": [copy for copy in copies if copy != path],
        "copy_of": copies[0] if copies[0] != path else None,
        "always_on": bool(rule and rule.always),
        "reason": None,
        "fix": None,
    }


def _print_delivered(entries: list[Entry]) -> None:
    """Print a table of rules, with each one's copies under it."""
    if not entries:
        return
    rows = []
    for entry in sorted(entries, key=lambda entry: (entry["copy_of"] or entry["path"], bool(entry["copy_of"]))):
        name = f"  copy: {entry['path']}" if entry["copy_of"] else entry["path"]
        rows.append((entry["files"], entry["chars"], entry["format"], name, _trigger_in_words(entry)))
    say_heading("Delivered")
    say_table(("files", "characters", "format", "rule", "triggered by"), rows)


def _print_searched(entries: list[Entry]) -> None:
    if entries:
        say_heading("Searched for what a change needs")
        say_table(("characters", "document"), [(entry["chars"], entry["path"]) for entry in entries])


def _trigger_in_words(entry: Entry) -> str:
    parts = [some(entry["patterns"], 2)] if entry["patterns"] else []
    if entry["commands"]:
        parts.append(f"running {some(entry['commands'], 2)}")
    if entry["when"]:
        parts.append(f"when the text has {' or '.join(entry['when'])}")
    if entry["checks"]:
        parts.append(f"has {count(entry['checks'], 'check')}")
    return "; ".join(parts)


def _print_undelivered(entries: list[Entry]) -> None:
    for (reason, fix), group in inventory.by_cause(entries).items():
        say_heading(f"Not delivered: {reason}")
        for entry in group:
            facts = [entry["format"], count(entry["chars"], "character")] if entry["format"] else []
            if entry["checks"]:
                facts.append(f"{count(entry['checks'], 'check')} in force")
            say("  ", entry["path"], (f"  ({', '.join(facts)})" if facts else "", "dim"))
        if fix:
            say((f"  To change that: {fix}", "yellow"))
