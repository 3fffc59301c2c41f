"""Codex CLI."""

from __future__ import annotations

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.core.settings import UNLIMITED
from rulecue.hosts import claude_style
from rulecue.hosts.host import Host
from rulecue.hosts.payloads import SYSTEM_SHELL, conversation, identifier, sender, string, tool_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hosts.host import Json

_TOOLS = {"apply_patch": events.PATCH, "Bash": SYSTEM_SHELL}
_KINDS = {
    "PreToolUse": events.BEFORE,
    "PostToolUse": events.AFTER,
    "PreModelRequest": events.BOUNDARY,
    "UserPromptSubmit": events.BOUNDARY,
    "PostCompact": events.RESET,
    "SessionStart": events.START,
}


def read(payload: Json) -> Event | None:
    name = string(payload, "hook_event_name")
    kind = _KINDS.get(name)
    if not kind or payload.get("tool_target_is_remote"):
        return None
    if kind == events.START and payload.get("source") in ("compact", "clear"):
        kind = events.RESET
    event = Event(
        kind,
        conversation(payload, "session_id"),
        string(payload, "cwd") or os.getcwd(),
        # The payload's `cwd` is whatever folder the call names. The hook itself runs where Codex was started.
        started_in=(os.getcwd(),),
        agent=identifier(payload, "agent_id"),
        prompt=identifier(payload, "turn_id"),
        resumed=payload.get("source") == "resume",
        prompted=name == "UserPromptSubmit",
        room=0 if kind == events.BOUNDARY else UNLIMITED,
    )
    if kind not in (events.BEFORE, events.AFTER):
        return event
    tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
    call_id = identifier(payload, "tool_use_id")
    in_script = call_id.startswith("exec-")
    if tool.startswith("mcp__"):
        from rulecue.hosts import mcp_tools

        call = mcp_tools.read_call(tool, arguments, os.getcwd())
    else:
        call = tool_call(_TOOLS, tool, arguments)
    return event.replace(
        call=call,
        call_id=call_id,
        in_script=in_script,
        # What a script reads, the model sees only if the script prints it.
        output="" if in_script else string(payload, "tool_response"),
        # A rewind keeps the session and starts a new transcript.
        epoch=string(payload, "transcript_path"),
    )


HOST = Host(
    "codex",
    "Codex",
    read,
    claude_style.write,
    sender=lambda payload: sender(payload, "codex"),
    has_native_rules=True,
    speaks_before=True,
    writes_by_patch=True,
    room_beside_denial=UNLIMITED,
    tells_user_at=(events.BEFORE, events.AFTER, events.START),
)
