"""Says of every file that is a rule, or looks like one, how it reaches an agent or why it does not."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rulecue.commands.shared.specs import SPECS, is_opted_out
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.problems import NOTE
from rulecue.rules import left_out
from rulecue.rules.formats import DOCUMENT
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.parse import reader
from rulecue.rules.parse.scope import NO_PATTERNS

_SEARCH_IT = f"add `{SPECS}` to `search`, as `rulecue init` does, or give it `paths`, which `rulecue scope` can propose"


@dataclass(frozen=True)
class Undelivered:
    path: str
    reason: str
    # Empty where nothing needs doing.
    fix: str
    # None for a file or a folder that is not read as a rule at all.
    rule: Rule | None

    def as_json(self) -> dict[str, Any]:
        is_always_on = bool(self.rule and self.rule.always)
        return {"path": self.path, "reason": self.reason, "fix": self.fix or None, "always_on": is_always_on}


def undelivered(workspace: Workspace) -> list[Undelivered]:
    """Return, by path, whatever is or looks like a rule and is neither delivered nor searched."""
    delivered = {rule.content_id: rule.path for rule in workspace.rules if rule.is_active or rule.is_searched}
    found = {}
    for entry in left_out.find(workspace.library, workspace.files):
        found[entry.path] = Undelivered(entry.path, entry.reason, entry.cure, None)
    for rule in workspace.rules:
        if not (rule.is_active or rule.is_searched):
            reason, fix = _reason_and_fix(rule, delivered)
            found[rule.path] = Undelivered(rule.path, reason, fix, rule)
    return [found[path] for path in sorted(found)]


def _reason_and_fix(rule: Rule, delivered: dict[str, str]) -> tuple[str, str]:
    """Explain a rule that is not delivered. `delivered` maps the content ids of those that are to their paths."""
    for problem in rule.problems:
        if problem.level != NOTE:
            return problem.message, problem.fix
    if rule.size and rule.content_id in delivered:
        return f"{rule.unscoped}, but its text is delivered as {delivered[rule.content_id]}", ""
    is_spec = rule.format == "trellis" and rule.unscoped == NO_PATTERNS
    if not rule.file_hash or not (is_spec or rule.format == DOCUMENT.name):
        return rule.unscoped, rule.cure
    document = reader.read_document(rule)
    if is_opted_out(document) and is_spec:
        return "it has `paths: []`, so it governs no file and is not searched", ""
    if not rule.size or reader.is_unfilled_template(document.body):
        return "it has not been filled in", "write it or remove the file"
    if is_spec:
        return "it has no `paths` and is not searched", _SEARCH_IT
    return rule.unscoped, rule.cure


def by_cause(entries: list[dict[str, Any]]) -> dict[tuple[str, str | None], list[dict[str, Any]]]:
    """Group a report's entries by their `reason` and `fix`, so that twenty specs need one sentence."""
    groups: dict[tuple[str, str | None], list[dict[str, Any]]] = {}
    for entry in entries:
        groups.setdefault((entry["reason"], entry["fix"]), []).append(entry)
    return groups


def as_written(rule: Rule, pattern: Pattern) -> str:
    """Return a pattern as its author wrote it. The one that we make up for a whole folder is shown from the root."""
    return f"{rule.prefix}**" if rule.by_folder and pattern is rule.patterns[-1] else pattern.written


def triggers(rule: Rule) -> list[str]:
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
