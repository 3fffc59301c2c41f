"""Translates Codex's payloads into events."""

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.core.settings import UNLIMITED
from rulecue.hosts import mcp_tools, payloads
from rulecue.hosts.host import Host, Json, ResidentMode
from rulecue.hosts.payloads import SYSTEM_SHELL, conversation, identifier, sender, string, tool_call
from rulecue.hosts.resident import CODEX_TOKENS

_TOOLS = {"apply_patch": events.PATCH, "Bash": SYSTEM_SHELL}
_KINDS = {
    "PreToolUse": events.BEFORE,
    "PostToolUse": events.AFTER,
    "PreModelRequest": events.BOUNDARY,
    "UserPromptSubmit": events.BOUNDARY,
    "PostCompact": events.RESET,
    "SessionStart": events.START,
    "Stop": events.STOP,
}


def read(payload: Json) -> Event | None:
    """Return the event that a payload reports, or None if it is of no concern to us."""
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
        agent_type=string(payload, "agent_type"),
        prompt=identifier(payload, "turn_id"),
        resumed=kind == events.START and payload.get("source") == "resume",
        prompted=name == "UserPromptSubmit",
        room=0 if kind == events.BOUNDARY else UNLIMITED,
    )
    if kind == events.STOP:
        return payloads.at_stop(event, payload)
    if kind not in (events.BEFORE, events.AFTER):
        return event
    tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
    call_id = identifier(payload, "tool_use_id")
    in_script = call_id.startswith("exec-")
    if tool.startswith("mcp__"):
        call = mcp_tools.read_call(tool, arguments, os.getcwd())
    else:
        call = tool_call(_TOOLS, tool, arguments)
    return event.replace(
        call=call,
        call_id=call_id,
        in_script=in_script,
        # The model sees what a script has read only if the script prints it.
        output="" if in_script else string(payload, "tool_response"),
        # A rewind keeps the session and starts a new transcript.
        epoch=string(payload, "transcript_path"),
    )


def _from_server(arguments: Json, metadata: object) -> Json:
    """Return the payload for a call to our server. A sub-agent's id is that of its thread, which the metadata has."""
    thread = string(metadata, "threadId")
    if thread and thread != arguments.get("session_id"):
        return arguments | {"agent_id": thread}
    return arguments


# A field that `read` comes to need must be added here too. Codex fails a hook that names a field which the event lacks,
# so `agent_id` cannot be asked for.
_CALL_FIELDS = ("tool_name", "tool_input", "tool_use_id", "turn_id", "transcript_path")
_RESIDENT = ResidentMode(
    ("hook_event_name", "session_id", "cwd"),
    {
        "PreToolUse": _CALL_FIELDS,
        "PostToolUse": (*_CALL_FIELDS, "tool_response"),
        "PreModelRequest": ("turn_id", "request_id"),
        "UserPromptSubmit": ("turn_id",),
        "PostCompact": ("turn_id",),
        "SessionStart": ("source",),
        "Stop": ("turn_id", "stop_hook_active"),
    },
    _from_server,
    # A little is kept back for the lines that are added after the rules have been chosen.
    context_bytes=CODEX_TOKENS * 4 - 1000,
)

HOST = Host(
    "codex",
    "Codex",
    read,
    payloads.in_claude_style,
    sender=lambda payload: sender(payload, "codex"),
    resident=_RESIDENT,
    sends_context_before=True,
    writes_by_patch=True,
    room_beside_denial=UNLIMITED,
    shows_notices_at=(events.BEFORE, events.AFTER, events.START),
)
