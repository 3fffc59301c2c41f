"""Knows what Claude Code loads by itself."""

import os
import re

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.hosts.claude import settings
from rulecue.hosts.native import NativeRules, files, is_in_reach, is_inside, start_folder
from rulecue.rules.matches import Hit
from rulecue.rules.model import Rule

# A rule that the host loads after a call arrives whole up to this many characters.
_NATIVE_CAP = 40_000
_IMPORT_DEPTH = 4
_READING_TOOLS = "read grep glob ls lsp notebookread webfetch websearch todowrite"
_MEMORY_NAMES = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
_RULES = os.path.join(".claude", "rules")


class ClaudeRules(NativeRules):
    """Describes how Claude Code loads CLAUDE.md, AGENTS.md and `.claude/rules/`."""

    def is_own(self, rule: Rule) -> bool:
        return rule.format in ("claude", "claude-md") and rule.portable

    def loads_after_call(self, hit: Hit, event: Event, resets: int) -> bool:
        rule = hit.rule
        if not (rule.portable and rule.size <= _NATIVE_CAP and _brings_rules(event)):
            return False
        if not is_in_reach(hit, start := start_folder(event)):
            return False
        if hit.path.endswith(".ipynb") or not all(is_inside(file, start) for file in rule.included):
            return False
        if (rule.always or hit.pattern.written == "**") and is_inside(start, rule.root + rule.prefix):
            # The host loads such a rule at the start or not at all.
            return False
        chain = _files_loaded_for(hit, event)
        return bool(chain) and not any(map(settings.exclusions(event), [*chain, *rule.included]))

    def only_reads(self, event: Event) -> bool:
        definitions = settings.agent_definitions(event)
        # An agent with `memory` is given Write and Edit, whatever its list says.
        read_only = [files.has_only_tools(keys, _READING_TOOLS) and "memory" not in keys for keys in definitions]
        return bool(read_only) and all(read_only)

    def _instruction_files(self, event: Event) -> list[str]:
        folders = files.down_to(start_folder(event))
        found = _memory_files(folders)
        if not found and event.is_recent_release:
            found = [os.path.join(folder, "AGENTS.md") for folder in folders]
        return [os.path.join(settings.user_folder(), "CLAUDE.md"), *found]

    def _rule_files(self, event: Event) -> list[str]:
        return [file for folder in _rule_folders(event) for file in files.under(folder)]

    def _is_always_on(self, file: str, event: Event) -> bool:
        if not file.endswith(".md") or not any(is_inside(file, folder) for folder in _rule_folders(event)):
            return False
        # The host does not follow a project's link out of the project.
        real = os.path.realpath(file)
        if real != file and not is_inside(real, start_folder(event)) and not _is_users(file):
            return False
        keys = files.frontmatter(file)
        return keys is not None and keys.get("paths", "**") == "**"

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        start = start_folder(event)
        if not settings.starts_with_memory(event):
            return []
        is_excluded = settings.exclusions(event)
        allowed = [file for file in found if not is_excluded(file)]
        imported = files.with_imports(allowed, start, _IMPORT_DEPTH, lambda file: not is_excluded(file))
        return files.unchanged_since_start(imported, "claude", event)


def _files_loaded_for(hit: Hit, event: Event) -> list[str]:
    """Return the files that the host must load to get this rule after the call, or none if it will not get it."""
    rule = hit.rule
    if rule.format == "agents" and event.is_recent_release and event.call and event.call.kind == events.READ:
        return _way_to_agents_md(rule.file)
    if rule.format == "claude-md" or (rule.format == "claude" and _is_matched_alike(hit)):
        return [rule.file]
    return []


def _memory_files(folders: list[str]) -> list[str]:
    found = (os.path.join(folder, name) for folder in folders for name in _MEMORY_NAMES)
    return [file for file in found if os.path.exists(file) and not _is_users(file)]


def _is_users(file: str) -> bool:
    user = os.path.realpath(settings.user_folder())
    return os.path.dirname(file) == user or is_inside(file, os.path.join(user, "rules"))


def _rule_folders(event: Event) -> list[str]:
    user = os.path.realpath(settings.user_folder())
    projects = [os.path.join(folder, _RULES) for folder in files.from_checkout_down_to(start_folder(event))]
    return [os.path.join(user, "rules"), *projects]


def _brings_rules(event: Event) -> bool:
    """Return whether the host looks for its rules after this call."""
    call = event.call
    if not call or call.by_server or call.kind == events.POWERSHELL or event.failed:
        return False
    return call.kind != events.SHELL or _is_plain_read(call.target)


def _is_plain_read(command: str) -> bool:
    """Return whether the command is one reading program with one file. Only then does the host load its rules."""
    reader = r"""cat|head(?: -n ?\d+| -\d+)?|sed -n '?\d+(?:,\d+)?p'?|grep(?: -n)? \w+"""
    return bool(re.fullmatch(rf"(?:{reader}) \w[\w./-]*|(?:{reader}) /[\w./-]+", command.strip(), re.ASCII))


def _is_matched_alike(hit: Hit) -> bool:
    """Return whether the rule is where the host looks, and has patterns that the host reads as we do."""
    rule = hit.rule
    if not (is_inside(rule.file, os.path.join(rule.root + rule.prefix, _RULES)) or _is_users(rule.file)):
        return False
    exclusions = [pattern for pattern in rule.patterns if pattern.excludes]
    return all(pattern.portable for pattern in (hit.pattern, *exclusions))


def _way_to_agents_md(file: str) -> list[str]:
    """Return the files that the host must load to reach this AGENTS.md, or none if it does not reach it.

    It does so through a CLAUDE.md beside it that links to it or imports it, or directly if there is no CLAUDE.md.
    """
    folder = os.path.dirname(file)
    if os.path.isfile(beside := os.path.join(folder, "CLAUDE.md")):
        return [beside, file] if os.path.samefile(beside, file) or file in files.imported_by(beside) else []
    return [] if _memory_files(files.down_to(folder)) else [file]


NATIVE = ClaudeRules()
