"""Knows what Copilot CLI loads by itself."""

import os
from functools import lru_cache

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.hosts.native import INSTRUCTION_NAMES, NativeRules, files, is_in_reach, is_inside
from rulecue.rules.matches import Hit
from rulecue.rules.model import Rule

_INSTRUCTIONS, _RULES = os.path.join(".github", "instructions"), os.path.join(".claude", "rules")
_READING_TOOLS = "read view search grep glob web web_fetch webfetch websearch todo"


def user_folder() -> str:
    """Return the folder that holds the user's own settings and instructions."""
    return os.environ.get("COPILOT_HOME") or files.home(".copilot")


class CopilotRules(NativeRules):
    """Describes how Copilot CLI loads instruction files, `.github/instructions/` and `.claude/rules/`."""

    def is_own(self, rule: Rule) -> bool:
        return rule.format in ("copilot", "claude") and rule.valid_yaml and not rule.prefix

    def loads_after_call(self, hit: Hit, event: Event, resets: int) -> bool:
        rule, call = hit.rule, event.call
        # The host appends a rule to the first view alone, and not again after a compaction.
        if resets or not call or call.by_server or call.kind != events.READ or not _gets_instructions(event):
            return False
        folders = _folders(event)
        if not rule.valid_yaml or not is_in_reach(hit, folders[-1]) or not is_inside(rule.file, folders[0]):
            return False
        if rule.always:
            is_beside = os.path.normpath(rule.root + rule.prefix) == os.path.dirname(rule.file)
            is_below = not is_inside(folders[-1], rule.root + rule.prefix)
            return is_beside and is_below and os.path.basename(rule.file) in INSTRUCTION_NAMES
        written = hit.pattern.written
        plain = hit.pattern.portable and "/" in written and written == written.strip("/")
        reaches = "**" in written or written.count("/") == hit.path.count("/")
        excludes = any(pattern.excludes for pattern in rule.patterns)
        return self.is_own(rule) and plain and reaches and not excludes

    def only_reads(self, event: Event) -> bool:
        projects = [os.path.join(folder, own, "agents") for folder in _folders(event) for own in (".github", ".claude")]
        definitions = files.agent_definitions([os.path.join(user_folder(), "agents"), *projects], event.agent_type)
        return bool(definitions) and all(files.has_only_tools(keys, _READING_TOOLS) for keys in definitions)

    def _start_folder(self, event: Event) -> str:
        return _folders(event)[-1]

    def _instruction_files(self, event: Event) -> list[str]:
        folders = _folders(event)
        return [
            os.path.join(user_folder(), "copilot-instructions.md"),
            os.path.join(folders[0], ".github", "copilot-instructions.md"),
            *(os.path.join(folder, name) for folder in folders for name in INSTRUCTION_NAMES),
        ]

    def _rule_files(self, event: Event) -> list[str]:
        root = _folders(event)[0]
        return [*files.under(os.path.join(root, _INSTRUCTIONS)), *files.under(os.path.join(root, _RULES))]

    def _is_always_on(self, file: str, event: Event) -> bool:
        root = _folders(event)[0]
        is_own = is_inside(file, os.path.join(root, _INSTRUCTIONS)) and file.endswith(".instructions.md")
        if not is_own and not (is_inside(file, os.path.join(root, _RULES)) and file.endswith(".md")):
            return False
        keys = files.frontmatter(file) if is_inside(os.path.realpath(file), root) else None
        # With only a description, a rule may be one that the model has to ask for.
        if not keys:
            return keys is not None
        # A pattern that starts with a star is valid YAML only in quotes.
        is_quoted = ": *" not in (files.read(file) or "").partition("\n---")[0]
        return is_own and is_quoted and keys.get("applyTo") in ("**", "**/*") and "excludeAgent" not in keys

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        if not _gets_instructions(event):
            return []
        importing = [file for file in found if os.path.basename(file) in ("AGENTS.md", "CLAUDE.md")]
        with_imports = files.with_imports(importing, _folders(event)[0], depth=1)
        return files.unchanged_since_start([*found, *with_imports], "copilot", event)


@lru_cache(maxsize=1)
def _folders(event: Event) -> list[str]:
    """Return the folders down to the start folder, which is the event's own since Copilot's shell keeps no `cd`."""
    return files.from_checkout_down_to(os.path.realpath(event.cwd))


def _gets_instructions(event: Event) -> bool:
    """Return whether this agent is sure to get instruction files. Custom agents and most built-in ones are not."""
    return event.agent_type in ("", "general-purpose")


NATIVE = CopilotRules()
