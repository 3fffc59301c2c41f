"""Registers rulecue with Copilot CLI."""

from __future__ import annotations

import os

from rulecue.hosts.copilot import HOST
from rulecue.install.hosts.setup import TIMEOUT, Json, Registration, Setup, command, home, windows_command


class CopilotSetup(Setup):
    host = HOST
    programs = ("copilot",)
    signs = (".github/hooks", ".github/copilot-instructions.md", ".github/instructions")
    next_steps = ("Trust the folder when it asks: until then it skips the hooks without a word.",)

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        return {"sessionId": conversation, "cwd": cwd, "toolName": "view", "toolArgs": {"path": file}, "toolResult": {}}

    def user_folder(self) -> str:
        return os.environ.get("COPILOT_HOME") or home(".copilot")

    def registration(self, root: str | None) -> Registration:
        handler = {
            "type": "command",
            "bash": command(self.name),
            "powershell": windows_command(self.name),
            "timeoutSec": TIMEOUT,
        }
        writers = "create|edit|apply_patch|bash"
        hooks: dict[str, Json] = {
            "preToolUse": {**handler, "matcher": writers},
            "postToolUse": {**handler, "matcher": f"view|{writers}"},
            "preCompact": handler,
        }
        folder = os.path.join(root, ".github") if root else self.user_folder()
        return Registration(os.path.join(folder, "hooks", "rulecue.json"), hooks, header={"version": 1})


SETUP = CopilotSetup()
