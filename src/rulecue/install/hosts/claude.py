"""Registers rulecue with Claude Code."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from rulecue.hosts.claude import HOST
from rulecue.install import lines
from rulecue.install.hosts import preferences, setup
from rulecue.install.hosts.setup import TIMEOUT, Entry, Json, Obstacle, Registration, Setup, home
from rulecue.install.settings import Handler

_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
_FIRST_WRITERS = "Edit|Write|MultiEdit|NotebookEdit|Bash"


def mcp_entries(handler: Json) -> list[Entry]:
    """Apart from the plain names, since one expression among them would make each match inside longer names."""
    tools = ("mcp__files__write_file",)
    return [
        Entry("PreToolUse", handler, f"^mcp__.+__({setup.MCP_WRITERS})$", tools, purpose=setup.MCP_PURPOSE),
        Entry("PostToolUse", handler, f"^mcp__.+__({setup.MCP_FILE_TOOLS})$", tools, purpose=setup.MCP_PURPOSE),
    ]


class ClaudeSetup(Setup):
    host = HOST
    programs = ("claude",)
    signs = (".claude", "CLAUDE.md")
    needs_start_at_root = True
    holding_event, main_writers = "PreToolUse", ("Edit", "Write")

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "Read", "tool_input": {"file_path": file}, "tool_use_id": "sample"}
        return {"hook_event_name": "PostToolUse", "session_id": conversation, "cwd": cwd, **call}

    def user_folder(self) -> str:
        return os.environ.get("CLAUDE_CONFIG_DIR") or home(".claude")

    def registration(self, root: str | None) -> Registration:
        if not root:
            return Registration(os.path.join(self.user_folder(), "settings.json"))
        folder = os.path.join(root, ".claude")
        return Registration(os.path.join(folder, "settings.json"), [os.path.join(folder, "settings.local.json")])

    def entries(self) -> list[Entry]:
        handler = {"type": "command", "command": lines.portable(self.name), "timeout": TIMEOUT}

        def for_tools(event: str, earlier: str) -> Entry:
            matcher = f"{earlier}|PowerShell"
            # Only older versions have MultiEdit, so a matcher without it misses nothing.
            tools = tuple(tool for tool in matcher.split("|") if tool != "MultiEdit")
            return Entry(event, handler, matcher, tools, earlier_matchers=(earlier,))

        return [
            for_tools("PreToolUse", _FIRST_WRITERS),
            for_tools("PostToolUse", f"Read|{_FIRST_WRITERS}"),
            for_tools("PostToolUseFailure", "Read|Bash"),
            Entry("PostToolBatch", handler),
            Entry("UserPromptSubmit", handler),
            Entry("SessionStart", handler, tools=("compact", "resume")),
            Entry("PreCompact", handler),
            *mcp_entries(handler),
        ]

    def switched_off(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Obstacle]:
        managed = os.path.join(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"), "managed-settings.json")
        files = [managed, *reversed(self.registration(root).files), self.registration(None).path]
        disabled = preferences.first(files, "disableAllHooks")
        if disabled.value:
            yield Obstacle(f"disableAllHooks is set in {disabled.file}", "remove it")
        if preferences.read(managed, "allowManagedHooksOnly"):
            yield Obstacle(
                f"allowManagedHooksOnly is set in {managed}", "ask your administrator to add the hooks there"
            )
        yield from setup.switched_off_by("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")


SETUP = ClaudeSetup()
