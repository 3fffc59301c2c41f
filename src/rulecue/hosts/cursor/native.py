"""Knows what Cursor is said to put in every request. All other rules are sent, since we have never run it."""

import os

from rulecue.core.events import Event
from rulecue.hosts.native import NativeRules, files, is_inside, start_folder
from rulecue.rules.model import Rule


class CursorRules(NativeRules):
    """Describes how Cursor loads AGENTS.md, `.cursorrules` and the always-on rules in `.cursor/rules/`."""

    def is_own(self, rule: Rule) -> bool:
        return rule.format == "cursor"

    def _instruction_files(self, event: Event) -> list[str]:
        return [os.path.join(start_folder(event), name) for name in ("AGENTS.md", ".cursorrules")]

    def _rule_files(self, event: Event) -> list[str]:
        return files.under(_rule_folder(event))

    def _is_always_on(self, file: str, event: Event) -> bool:
        if not (file.endswith(".mdc") and is_inside(os.path.realpath(file), _rule_folder(event))):
            return False
        return (files.frontmatter(file) or {}).get("alwaysApply") == "true"

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        return files.unchanged_since_start(found, "cursor", event)


def _rule_folder(event: Event) -> str:
    return os.path.join(start_folder(event), ".cursor", "rules")


NATIVE = CursorRules()
