"""GitHub Copilot CLI, through its own hooks file (camelCase payloads) or Claude Code's (snake_case ones)."""

from __future__ import annotations

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.hosts.host import Host
from rulecue.hosts.payloads import identifier, string, tool_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Answer
    from rulecue.hosts.host import Json

_TOOLS = {
    **dict.fromkeys(("view", "Read"), events.READ),
    **dict.fromkeys(("edit", "Edit"), events.EDIT),
    **dict.fromkeys(("create", "Write"), events.WRITE),
    **dict.fromkeys(("bash", "Bash"), events.SHELL),
    "apply_patch": events.PATCH,
}
# The host moves a huge result to a file, and the model then has only its start.
_SURELY_SHOWN = 10_000


def read(payload: Json) -> Event | None:
    cwd = string(payload, "cwd") or os.getcwd()
    started_in = os.environ.get("COPILOT_PROJECT_DIR") or cwd
    event = Event(events.RESET, identifier(payload, "sessionId", "session_id"), cwd, (started_in,))
    tool = string(payload, "toolName", "tool_name")
    # The camelCase payloads do not name their event. Of those without a tool, only a compaction has a trigger.
    if not tool:
        return event if "trigger" in payload else None
    if "error" in payload:
        return None
    arguments = _arguments(payload.get("toolArgs", payload.get("tool_input")))
    # Under Claude's names a patch is an Edit, whose arguments are the bare text.
    if isinstance(arguments, str) and tool == "Edit":
        tool = "apply_patch"
    call = tool_call(_TOOLS, tool, arguments, "path", "file_path")
    timestamp = _milliseconds(payload.get("timestamp"))
    result = payload.get("toolResult", payload.get("tool_result"))
    if result is None:
        # Context from before a call is lost on resume. Every call of one reply has the same timestamp.
        return event.replace(kind=events.BEFORE, call=call, room=0, reply=timestamp)
    output = string(result, "textResultForLlm", "text_result_for_llm")[:_SURELY_SHOWN]
    return event.replace(kind=events.AFTER, call=call, call_id=timestamp, output=output)


def write(payload: Json, answer: Answer) -> Json:
    if answer.denial:
        return {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
    return {"additionalContext": answer.context} if answer.context else {}


def _arguments(value: object) -> object:
    """Some versions send the arguments as JSON in a string."""
    if isinstance(value, str) and value.startswith("{"):
        import json

        return json.loads(value)
    return value


def _milliseconds(timestamp: object) -> str:
    """One spelling for the number in one kind of payload and the ISO text in the other."""
    if isinstance(timestamp, str) and "T" in timestamp:
        from datetime import datetime

        return str(round(datetime.fromisoformat(timestamp).timestamp() * 1000))
    return str(timestamp or "")


HOST = Host(
    "copilot", "Copilot CLI", read, write, has_native_rules=True, context_cap=10_000, hold_cap=40_000, tells_user_at=()
)
