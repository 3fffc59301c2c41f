"""The one way in which every command counts rules: a rule and its copies in other formats are one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rulecue.commands.shared.workspace import Workspace
from rulecue.core.text import count
from rulecue.rules.model import Rule


@dataclass(frozen=True)
class RuleCount:
    # Every file that was read as a rule, whether or not it is delivered.
    rule_files: int
    # The rules that rulecue delivers, and their further copies.
    rules: int
    copies: int
    # The documents without `paths` that are searched.
    searched: int

    def __str__(self) -> str:
        parts = [f"{count(self.rules, 'rule')} to deliver"]
        if self.copies:
            parts.append("1 copy" if self.copies == 1 else f"{self.copies:,} copies")
        if self.searched:
            parts.append(f"{self.searched:,} searched")
        if others := self.rule_files - self.rules - self.copies - self.searched:
            parts.append(f"{others:,} not delivered")
        if len(parts) == 1:
            return parts[0]
        return f"{count(self.rule_files, 'rule file')} ({', '.join(parts)})"


def families(workspace: Workspace) -> list[Sequence[Rule]]:
    """The files of each rule that is delivered, the fullest first."""
    found = (workspace.library.copies(rule) for rule in workspace.rules if rule.is_active)
    return list({copies[0].file: copies for copies in found}.values())


def count_rules(workspace: Workspace) -> RuleCount:
    rules = families(workspace)
    copies = sum(len(files) - 1 for files in rules)
    return RuleCount(len(workspace.rules), len(rules), copies, sum(rule.is_searched for rule in workspace.rules))
