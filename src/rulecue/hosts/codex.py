"""Codex CLI."""

from __future__ import annotations

import os

from rulecue import events
from rulecue.events import Event
from rulecue.hosts import base, claude_style
from rulecue.hosts.base import Host, Registration, group, identifier, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.events import Reply
    from rulecue.hosts.base import Json
    from rulecue.rules.library import Hit

_TOOLS = {"apply_patch": events.PATCH, "Bash": events.SHELL}
_KINDS = {
    "PreToolUse": events.BEFORE,
    "PostToolUse": events.AFTER,
    "PreModelRequest": events.BOUNDARY,
    "PostCompact": events.RESET,
    "SessionStart": events.START,
}
# How much of the AGENTS.md files down to the start folder Codex loads.
_AGENTS_MD_BYTES = 32 << 10


class Codex(Host):
    name = "codex"
    title = "Codex"
    programs = ("codex",)
    signs = (".codex",)
    next_steps = (
        'Start it here and approve twice: trust the folder, then accept the hooks at "Hooks need review" (or in '
        "/hooks). Until then it skips them without a word.",
    )
    asks_approval = reads_main_checkout = True
    speaks_before = True
    room_beside_denial = float("inf")

    def read(self, payload: Json) -> Event | None:
        if not (kind := _KINDS.get(string(payload, "hook_event_name"))):
            return None
        if kind == events.START and payload.get("source") in ("compact", "clear"):
            kind = events.RESET
        event = Event(kind, identifier(payload, "session_id"), string(payload, "cwd") or os.getcwd())
        event.agent = identifier(payload, "agent_id")
        # The payload's `cwd` is whatever folder the call names. The hook itself runs where Codex was started.
        event.started_in = [os.getcwd()]
        if kind == events.BOUNDARY:
            event.room = 0
        elif kind in (events.BEFORE, events.AFTER):
            # A rewind keeps the session and starts a new transcript.
            event.epoch = string(payload, "transcript_path")
            event.call_id = identifier(payload, "tool_use_id")
            event.call = base.tool_call(_TOOLS, string(payload, "tool_name"), payload.get("tool_input"))
            event.output = string(payload, "tool_response")
            if payload.get("tool_target_is_remote"):
                return None
        return event

    def write(self, payload: Json, reply: Reply) -> Json:
        return claude_style.answer(payload, reply)

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        import shlex

        call = {"tool_name": "Bash", "tool_input": {"command": f"cat {shlex.quote(file)}"}, "tool_use_id": "sample"}
        return {"hook_event_name": "PostToolUse", "session_id": conversation, "cwd": cwd, **call}

    def user_folder(self) -> str:
        return os.environ.get("CODEX_HOME") or base.home(".codex")

    def registration(self, root: str | None) -> Registration:
        # Any change to these entries voids every user's approval of them.
        handler = {
            "type": "command",
            "command": base.command(self.name),
            "commandWindows": f'cmd /c "rulecue hook {self.name} || exit 0"',
            "timeout": base.TIMEOUT,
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
        import re
        import tomllib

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

    def tells_user(self, event: Event) -> bool:
        return event.kind != events.BOUNDARY

    def starts_with(self, hit: Hit, event: Event) -> bool:
        if not base.is_at_or_above_start(hit, event):
            return False
        folders = hit.prefix.split("/")
        files = (os.path.join(base.root_of(hit), *folders[:depth], "AGENTS.md") for depth in range(len(folders)))
        return sum(os.path.getsize(file) for file in files if os.path.isfile(file)) <= _AGENTS_MD_BYTES


HOST = Codex()
