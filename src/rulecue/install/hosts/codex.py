"""Registers rulecue with Codex."""

from __future__ import annotations

import os
import re
import shlex
import tomllib

from rulecue.hosts.codex import HOST
from rulecue.hosts.payloads import string
from rulecue.install.hosts.setup import TIMEOUT, Json, Registration, Setup, command, group, home


class CodexSetup(Setup):
    host = HOST
    programs = ("codex",)
    signs = (".codex",)
    next_steps = (
        'Start it here and approve twice: trust the folder, then accept the hooks at "Hooks need review" (or in '
        "/hooks). Until then it skips them without a word.",
    )
    asks_approval = reads_main_checkout = True

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "Bash", "tool_input": {"command": f"cat {shlex.quote(file)}"}, "tool_use_id": "sample"}
        return {"hook_event_name": "PostToolUse", "session_id": conversation, "cwd": cwd, **call}

    def user_folder(self) -> str:
        return os.environ.get("CODEX_HOME") or home(".codex")

    def registration(self, root: str | None) -> Registration:
        # Any change to these entries voids every user's approval of them.
        handler = {
            "type": "command",
            "command": command(self.name),
            "commandWindows": f'cmd /c "rulecue hook {self.name} || exit 0"',
            "timeout": TIMEOUT,
            "additionalContextLimit": 0,
        }
        hooks = {
            "PreToolUse": group(handler, "apply_patch|Bash"),
            "PostToolUse": group(handler, "Bash"),
            **dict.fromkeys(("PreModelRequest", "PostCompact", "SessionStart"), group(handler)),
        }
        return Registration(
            os.path.join(os.path.join(root, ".codex") if root else self.user_folder(), "hooks.json"), hooks
        )

    def unapproved(self, registration: Registration, root: str, keys: list[tuple[str, int, int]]) -> str | None:
        try:
            with open(os.path.join(self.user_folder(), "config.toml"), "rb") as file:
                config = tomllib.load(file)
        except (OSError, ValueError):
            config = {}
        is_project = not registration.path.startswith(os.path.join(self.user_folder(), ""))
        if is_project and string(config.get("projects", {}).get(root), "trust_level") != "trusted":
            return "the folder is not trusted"
        approvals = config.get("hooks", {}).get("state", {})
        for name, entry, handler in keys:
            event = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
            approval = approvals.get(f"{registration.path}:{event}:{entry}:{handler}")
            if not string(approval, "trusted_hash") or approval.get("enabled") is False:
                return f"the {name} hook is not approved"
        return None


SETUP = CodexSetup()
