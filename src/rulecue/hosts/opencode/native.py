"""Knows what OpenCode loads by itself."""

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.hosts.native import NativeRules, files, is_in_reach, is_inside, start_folder
from rulecue.rules.matches import Hit
from rulecue.rules.model import Rule

_SWITCHES = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_PROJECT_CONFIG")


class OpenCodeRules(NativeRules):
    """Describes how OpenCode loads AGENTS.md, CLAUDE.md and the files in its `instructions` setting."""

    def is_own(self, rule: Rule) -> bool:
        return rule.format == "agents" and rule.portable

    def may_append(self, hit: Hit) -> bool:
        return hit.rule.by_folder

    def loads_after_call(self, hit: Hit, event: Event, resets: int) -> bool:
        # OpenCode 2 sends a nested AGENTS.md as a message after a read, where no hook sees it.
        rule, call, start = hit.rule, event.call, start_folder(event)
        if event.generation < 2 or not call or call.kind != events.READ or call.by_server or event.failed:
            return False
        is_nested = not is_inside(start, rule.root + rule.prefix)
        return self.is_own(rule) and not rule.included and is_nested and is_in_reach(hit, start)

    def _may_start_with(self, hit: Hit, event: Event) -> bool:
        # The `instructions` setting can name any file.
        name = os.path.basename(hit.rule.file)
        return name in map(os.path.basename, event.instructions or ()) or super()._may_start_with(hit, event)

    def _instruction_files(self, event: Event) -> list[str]:
        if event.instructions is not None:
            return list(event.instructions)
        # No plugin has reported them, as in a preview, so assume the host's defaults.
        if any(name.startswith(_SWITCHES) for name in os.environ):
            return []
        folders = files.from_checkout_down_to(start_folder(event))
        has_agents_md = any(files.first_of(folder, ["AGENTS.md"]) for folder in folders)
        name = "AGENTS.md" if has_agents_md or event.generation > 1 else "CLAUDE.md"
        return [file for folder in folders for file in files.unless_overridden(folder, [name])]

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        # OpenCode reads these files again when they change.
        return [file for file in found if files.read(file) is not None]


NATIVE = OpenCodeRules()
