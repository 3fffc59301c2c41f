"""Registers rulecue with Gemini CLI."""

from __future__ import annotations

import os

from rulecue.hosts.gemini import HOST
from rulecue.install.hosts.setup import TIMEOUT, Json, Registration, Setup, command, group


class GeminiSetup(Setup):
    host = HOST
    programs = ("gemini",)
    signs = (".gemini", "GEMINI.md")
    next_steps = (
        "Trust the folder when it asks: with --skip-trust it loads no hooks.",
        "Started in a subfolder, it ignores the project's settings; `rulecue init --user` covers that.",
    )

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "read_file", "tool_input": {"file_path": file}}
        return {"hook_event_name": "AfterTool", "session_id": conversation, "cwd": cwd, **call}

    def registration(self, root: str | None) -> Registration:
        handler = {"type": "command", "command": command(self.name), "timeout": TIMEOUT * 1000}
        hooks = {
            "BeforeTool": group(handler, "^(write_file|replace|run_shell_command|invoke_agent)$"),
            # Every tool, since every result pushes older ones towards being cut.
            "AfterTool": group(handler, ".*"),
            "BeforeModel": group(handler),
            "SessionStart": group(handler),
        }
        folder = os.path.join(root, ".gemini") if root else self.user_folder()
        return Registration(os.path.join(folder, "settings.json"), hooks, allows_comments=True)


SETUP = GeminiSetup()
