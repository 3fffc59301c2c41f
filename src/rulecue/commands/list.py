"""`rulecue list` shows every rule file, and how it reaches an agent or why it does not."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from rulecue.commands.shared import inventory
from rulecue.commands.shared.inventory import count_rules
from rulecue.commands.shared.terminal import Json, say, say_heading, say_json, say_table, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.text import count
from rulecue.rules.model import Directives, Rule


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--files", action="store_true", help="name the files that each rule governs")


def run(arguments: Namespace) -> int:
    """Print every rule file, grouped by how it reaches an agent."""
    workspace = Workspace()
    entries = [_entry(workspace, rule.path, rule) for rule in workspace.rules if rule.is_active or rule.is_searched]
    entries += [
        _entry(workspace, entry.path, entry.rule) | entry.as_json() for entry in inventory.undelivered(workspace)
    ]
    links = inventory.repeated_links(workspace)
    entries = sorted((entry for entry in entries if entry["path"] not in links), key=lambda entry: entry["path"])
    for entry in entries:
        entry["links"] = [link for link, path in links.items() if path == entry["path"]]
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


def _entry(workspace: Workspace, path: str, rule: Rule | None) -> Json:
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
        "triggers": _triggers(rule) if rule else [],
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


def _triggers(rule: Rule) -> list[str]:
    """Return what brings a rule to an agent. `always` means that only its own tool loads it, at the start."""
    directives = rule.directives
    applies = {
        "folder": rule.by_folder,
        "path": rule.patterns and not rule.by_folder,
        "content": directives and directives.when,
        "command": directives and directives.commands,
        "search": rule.is_searched,
        "always": rule.always and not rule.is_active,
    }
    return [name for name, is_so in applies.items() if is_so]


def _print_delivered(entries: list[Json]) -> None:
    """Print a table of rules, with each one's copies under it."""
    if not entries:
        return
    rows = []
    for entry in sorted(entries, key=lambda entry: (entry["copy_of"] or entry["path"], bool(entry["copy_of"]))):
        name = f"  copy: {entry['path']}" if entry["copy_of"] else _with_links(entry)
        rows.append((entry["files"], entry["chars"], entry["format"], name, _trigger_in_words(entry)))
    say_heading("Delivered")
    say_table(("files", "characters", "format", "rule", "triggered by"), rows)


def _print_searched(entries: list[Json]) -> None:
    if entries:
        say_heading("Searched for what a change needs")
        say_table(("characters", "document"), [(entry["chars"], entry["path"]) for entry in entries])


def _with_links(entry: Json) -> str:
    """Return a rule's path, followed by the names of the links to it."""
    return " = ".join([entry["path"], *(link.rpartition("/")[2] for link in entry["links"])])


def _trigger_in_words(entry: Json) -> str:
    parts = [some(entry["patterns"], 2)] if entry["patterns"] else []
    if entry["commands"]:
        parts.append(f"running {some(entry['commands'], 2)}")
    if entry["when"]:
        parts.append(f"when the text has {' or '.join(entry['when'])}")
    if entry["checks"]:
        parts.append(f"has {count(entry['checks'], 'check')}")
    return "; ".join(parts)


def _print_undelivered(entries: list[Json]) -> None:
    for (reason, fix), group in inventory.by_cause(entries).items():
        say_heading(f"Not delivered: {reason}")
        for entry in group:
            facts = [entry["format"], count(entry["chars"], "character")] if entry["format"] else []
            if entry["checks"]:
                facts.append(f"{count(entry['checks'], 'check')} in force")
            say("  ", _with_links(entry), (f"  ({', '.join(facts)})" if facts else "", "dim"))
        if fix:
            say((f"  To change that: {fix}", "yellow"))
