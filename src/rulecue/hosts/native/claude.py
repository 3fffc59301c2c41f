"""What Claude Code loads by itself."""

from __future__ import annotations

import os

from rulecue.core import events, text
from rulecue.hosts.native import NativeRules, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit
    from rulecue.rules.model import Rule

# The host's own rules arrive whole up to here.
_NATIVE_CAP = 40_000
_OWN_MEMORY_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")


class ClaudeRules(NativeRules):
    def _starts_with(self, event: Event) -> list[str]:
        if os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS") or (event.agent and event.agent_type != "general-purpose"):
            return []
        start = files.start_folder(event)
        folders = files.down_to(start)
        own = [file for folder in folders for name in _OWN_MEMORY_FILES for file in files.first_of(folder, [name])]
        if not own and event.as_tested:
            own = files.first_of(start, ["AGENTS.md"])
        return files.as_loaded(files.with_imports(own, start, depth=4), "claude", event)

    def is_own(self, rule: Rule) -> bool:
        return rule.format == "claude"

    def loads_natively(self, hit: Hit, event: Event, resets: int) -> bool:
        rule, call = hit.rule, event.call
        if (
            not call
            or call.by_server
            or call.kind == events.POWERSHELL
            or event.failed
            or not rule.portable
            or rule.size > _NATIVE_CAP
        ):
            return False
        if hit.path.endswith(".ipynb") or os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
            return False
        in_own_checkout = os.path.join(os.path.realpath(event.started_in[0]), "").startswith(rule.root)
        if not in_own_checkout or os.path.normpath(rule.root + hit.path) != hit.file:
            return False
        if call.kind == events.SHELL and not _is_plain_read(call.target):
            return False
        if rule.format == "agents":
            return event.as_tested and call.kind == events.READ and _reads_agents_md(rule.file)
        exclusions = [pattern for pattern in rule.patterns if pattern.excludes]
        return rule.format == "claude" and all(pattern.portable for pattern in (hit.pattern, *exclusions))


def _is_plain_read(command: str) -> bool:
    """The shell commands after which the host loads its rules: one reader, one file, and nothing else."""
    import re

    reader = r"""cat|head(?: -n ?\d+| -\d+)?|sed -n '?\d+(?:,\d+)?p'?|grep(?: -n)? \w+"""
    return bool(re.fullmatch(rf"(?:{reader}) \w[\w./-]*|(?:{reader}) /[\w./-]+", command.strip(), re.ASCII))


def _reads_agents_md(file: str) -> bool:
    """Through a CLAUDE.md beside it that links to it or imports it, or directly if there is no CLAUDE.md at all."""
    folder = os.path.dirname(file)
    if os.path.isfile(beside := os.path.join(folder, "CLAUDE.md")):
        try:
            return os.path.samefile(beside, file) or text.read_bytes(beside, 100).split()[:1] == [b"@AGENTS.md"]
        except text.Unreadable:
            return False
    while not any(os.path.exists(os.path.join(folder, name)) for name in _OWN_MEMORY_FILES):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return True
    return False


NATIVE = ClaudeRules()
