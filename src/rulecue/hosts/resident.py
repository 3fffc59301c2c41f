"""How an event travels when a host runs its hook as a call to an MCP tool.

The call has only the fields that the registration names, so a field that a host's `read` comes to need goes here too.
"""

from __future__ import annotations

from rulecue.core import quick_json
from rulecue.hosts.payloads import string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hosts.host import Host, Json

HOST_NAMES = ("claude", "codex")
# Not "rulecue", which is what people call `rulecue mcp`.
SERVER, TOOL = "rulecue-hook", "event"
# The most that Codex lets such a hook send as context. It takes a token for four bytes of UTF-8.
CODEX_TOKENS = 10_000

_SHARED = ("hook_event_name", "session_id", "cwd")
_CALL = ("tool_name", "tool_input", "tool_use_id")

# Claude Code gives every field as text, and one that the event lacks as "".
_CLAUDE_SHARED = (*_SHARED, "agent_id", "agent_type", "prompt_id", "context_window")
_CLAUDE_FIELDS = {
    "PreToolUse": _CALL,
    "PostToolUse": (*_CALL, "tool_response"),
    "PostToolUseFailure": _CALL,
    "PostToolBatch": ("tool_calls",),
    "UserPromptSubmit": ("prompt",),
    "SessionStart": ("source",),
}
_CLAUDE_STRUCTURED = ("context_window", "tool_input", "tool_response", "tool_calls")

# Codex fails a hook that names a field which the event lacks, so these are fields that it always has.
_CODEX_FIELDS = {
    "PreToolUse": (*_CALL, "turn_id", "transcript_path"),
    "PostToolUse": (*_CALL, "turn_id", "transcript_path", "tool_response"),
    "PreModelRequest": ("turn_id", "request_id"),
    "UserPromptSubmit": ("turn_id",),
    "PostCompact": ("turn_id",),
    "SessionStart": ("source",),
}


def template(host: str, event: str) -> dict[str, str] | None:
    """The tool's arguments as the registration spells them. None for an event that the server does not need."""
    shared, by_event = (_CLAUDE_SHARED, _CLAUDE_FIELDS) if host == "claude" else (_SHARED, _CODEX_FIELDS)
    if event not in by_event:
        return None
    return {field: f"${{{field}}}" for field in (*shared, *by_event[event])}


def payload_of(host: str, arguments: Json, metadata: object) -> Json:
    """What a command hook would have read on its input."""
    if host == "claude":
        return {field: _restored(field, value) for field, value in arguments.items() if value != ""}
    # Only a sub-agent's events have `agent_id`, so it cannot be asked for. It is the id of the sub-agent's thread.
    thread = string(metadata, "threadId")
    if thread and thread != arguments.get("session_id"):
        return arguments | {"agent_id": thread}
    return arguments


def _restored(field: str, value: object) -> object:
    if field not in _CLAUDE_STRUCTURED or not isinstance(value, str):
        return value
    try:
        return quick_json.loads(value)
    except (ValueError, RecursionError):
        # Some tools answer in plain text.
        return value


def limited(host: Host) -> Host:
    """The host, with what it can carry from a server."""
    # A little is kept back for the lines that are added after the rules have been chosen.
    return host.replace(context_bytes=CODEX_TOKENS * 4 - 1000) if host.name == "codex" else host
