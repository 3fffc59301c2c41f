"""Registers rulecue with Claude Code."""

from __future__ import annotations

import os

from rulecue.hosts.claude import HOST
from rulecue.install.hosts.setup import TIMEOUT, Json, Registration, Setup, command, group, home


class ClaudeSetup(Setup):
    host = HOST
    programs = ("claude",)
    signs = (".claude", "CLAUDE.md")
    next_steps = ("Started in a subfolder, it ignores the project's settings; `rulecue init --user` covers that.",)

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "Read", "tool_input": {"file_path": file}, "tool_use_id": "sample"}
        return {"hook_event_name": "PostToolUse", "session_id": conversation, "cwd": cwd, **call}

    def user_folder(self) -> str:
        return os.environ.get("CLAUDE_CONFIG_DIR") or home(".claude")

    def registration(self, root: str | None) -> Registration:
        handler = {"type": "command", "command": command(self.name), "timeout": TIMEOUT}
        writers = "Edit|Write|MultiEdit|NotebookEdit|Bash"
        hooks = {
            "PreToolUse": group(handler, writers),
            "PostToolUse": group(handler, f"Read|{writers}"),
            "PostToolUseFailure": group(handler, "Read|Bash"),
            **dict.fromkeys(("PostToolBatch", "UserPromptSubmit", "SessionStart", "PreCompact"), group(handler)),
        }
        folder = os.path.join(root, ".claude") if root else self.user_folder()
        return Registration(os.path.join(folder, "settings.json"), hooks)


SETUP = ClaudeSetup()
