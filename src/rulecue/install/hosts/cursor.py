"""Registers rulecue with Cursor."""

from __future__ import annotations

import os

from rulecue.hosts.cursor import HOST
from rulecue.install.hosts.setup import TIMEOUT, Json, Registration, Setup


class CursorSetup(Setup):
    host = HOST
    programs = ("cursor", "cursor-agent")
    signs = (".cursor", ".cursorrules")
    next_steps = ("Untested: rulecue has never been run in the real Cursor.", "Its hooks need a trusted workspace.")

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "Read", "tool_input": {"file_path": file}}
        return {"hook_event_name": "postToolUse", "conversation_id": conversation, "workspace_roots": [cwd], **call}

    def registration(self, root: str | None) -> Registration:
        handler = {"command": f"rulecue hook {self.name} || echo '{{}}' || true", "timeout": TIMEOUT}
        writers = "Write|Edit|StrReplace|ApplyPatch|Delete|Shell"
        hooks: dict[str, Json] = {
            "preToolUse": {**handler, "matcher": writers},
            "postToolUse": {**handler, "matcher": f"Read|{writers}"},
            "preCompact": handler,
        }
        folder = os.path.join(root, ".cursor") if root else self.user_folder()
        return Registration(os.path.join(folder, "hooks.json"), hooks, header={"version": 1})


SETUP = CursorSetup()
