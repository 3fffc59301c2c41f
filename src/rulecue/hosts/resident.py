"""Carries an event in the resident mode, where a host runs its hook as a call to our MCP server."""

from rulecue import hosts
from rulecue.core.flags import Flags
from rulecue.hosts.host import Host, Json
from rulecue.hosts.payloads import conversation, identifier

HOST_NAMES = ("claude", "codex")
# The server is not called "rulecue", since that is the name that people give to `rulecue mcp`.
SERVER, TOOL = "rulecue-hook", "event"
# The most context that Codex lets such a hook send. It counts four bytes of UTF-8 as a token.
CODEX_TOKENS = 10_000


def template(host: str, event: str) -> dict[str, str] | None:
    """Return the tool's arguments as the registration spells them, or None if the server does not need this event."""
    mode = hosts.get(host).resident
    if not mode or event not in mode.fields:
        return None
    return {field: f"${{{field}}}" for field in (*mode.shared_fields, *mode.fields[event])}


def payload_of(host: str, arguments: Json, metadata: object) -> Json:
    """Return the payload that a command hook would have read, given the arguments and metadata of the tool's call."""
    mode = hosts.get(host).resident
    return mode.to_payload(arguments, metadata) if mode else arguments


def limited(host: Host) -> Host:
    """Return the host with the limit on context that applies to an answer from a server."""
    return host.replace(context_bytes=host.resident.context_bytes) if host.resident else host


def flags_of(host: str, payload: Json) -> Flags:
    """Return the flags of the conversation that a payload belongs to."""
    return Flags(host, conversation(payload, "session_id"))


def server_flag(payload: Json) -> str:
    """Return the name of the flag for this event, or "" if it has no id. Those are resets, which may act twice."""
    name = identifier(payload, "hook_event_name")
    if name == "UserPromptSubmit":
        unique = identifier(payload, "prompt_id", "turn_id")
    elif isinstance(calls := payload.get("tool_calls"), list) and calls:
        unique = identifier(calls[0], "tool_use_id")
    else:
        unique = identifier(payload, "tool_use_id", "request_id")
    return f"served {name} {unique}" if unique else ""


def is_taken_by_server(host: str, payload: Json) -> bool:
    """Return whether the server is answering this event, so that a command hook can skip it.

    A host gives each event to both at once, and the server has it long before a process has started. If the process
    comes first after all, the ledger still makes the event act only once.
    """
    flag = server_flag(payload)
    return bool(flag) and flags_of(host, payload).has(flag)
