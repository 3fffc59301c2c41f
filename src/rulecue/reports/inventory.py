"""Every file that is a rule or looks like one, with how it reaches an agent or why it does not."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rulecue.core.problems import NOTE
from rulecue.reports.scoping.survey import specs_to_scope
from rulecue.reports.workspace import Workspace
from rulecue.rules import left_out
from rulecue.rules.model import Pattern, Rule

SCOPE_CURE = "run `rulecue scope`, which proposes `paths`"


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
    noted = {entry.path: entry for entry in left_out.find(workspace.library, workspace.files)}
    to_scope = set(specs_to_scope(workspace))
    delivered = {rule.content_id: rule for rule in workspace.rules if rule.is_active}
    found = []
    for rule in workspace.rules:
        if rule.is_active:
            continue
        reason, fix = rule.unscoped, rule.cure
        if problem := next((problem for problem in rule.problems if problem.level != NOTE), None):
            reason, fix = problem.message, problem.fix
        elif rule in to_scope:
            fix = SCOPE_CURE
        elif rule.size and rule.content_id in delivered:
            reason, fix = f"{reason}, but its text is delivered as {delivered[rule.content_id].path}", ""
        elif rule.path in noted:
            fix = noted[rule.path].cure
            if noted[rule.path].code == "no-paths":
                reason = f"{reason}, and `rulecue scope` proposes none"
        found.append(Undelivered(rule.path, reason, fix, rule))
    read = {rule.path for rule in workspace.rules}
    found += [Undelivered(path, entry.reason, entry.cure, None) for path, entry in noted.items() if path not in read]
    return sorted(found, key=lambda each: each.path)


def by_cause(entries: list[dict[str, Any]]) -> dict[tuple[str, str | None], list[dict[str, Any]]]:
    """Entries of a report with the same `reason` and `fix`, so that twenty specs need one sentence."""
    groups: dict[tuple[str, str | None], list[dict[str, Any]]] = {}
    for entry in entries:
        groups.setdefault((entry["reason"], entry["fix"]), []).append(entry)
    return groups


def as_written(rule: Rule, pattern: Pattern) -> str:
    """A rule that governs its folder has a pattern of ours, which only makes sense from the root."""
    return f"{rule.prefix}**" if rule.by_folder and pattern is rule.patterns[-1] else pattern.written


def triggers(rule: Rule) -> list[str]:
    """Of `folder`, `path`, `content`, `command` and `always`, which is for one that its own tool loads at the start."""
    directives = rule.directives
    applies = {
        "folder": rule.by_folder,
        "path": rule.patterns and not rule.by_folder,
        "content": directives and directives.when,
        "command": directives and directives.commands,
        "always": rule.always and not rule.is_active,
    }
    return [name for name, is_so in applies.items() if is_so]
