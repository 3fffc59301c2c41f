"""Translates Copilot CLI's payloads into events, and our answers into its output.

Its own hooks get payloads in camelCase. It also runs Claude Code's hooks, which get them in snake_case.
"""

import os

from rulecue.core import events
from rulecue.core.events import Answer, Call, Event
from rulecue.core.flags import Flags
from rulecue.hosts import mcp_tools
from rulecue.hosts.host import Host, Json
from rulecue.hosts.payloads import SYSTEM_SHELL, at_stop, conversation, decoded, identifier, string, tool_call

_TOOLS = {
    **dict.fromkeys(("view", "Read"), events.READ),
    **dict.fromkeys(("edit", "Edit"), events.EDIT),
    **dict.fromkeys(("create", "Write"), events.WRITE),
    "bash": events.SHELL,
    "powershell": events.POWERSHELL,
    # Claude Code's name for the shell tool stands for both of those.
    "Bash": SYSTEM_SHELL,
    "apply_patch": events.PATCH,
}
# The host moves a huge result to a file, and the model then has only its start.
_SURELY_SHOWN = 10_000
_PROMPTS, _BEGAN = "prompts", "began"


def read(payload: Json) -> Event | None:
    """Return the event that a payload reports, or None if it is of no concern to us."""
    cwd = string(payload, "cwd") or os.getcwd()
    started_in = os.environ.get("COPILOT_PROJECT_DIR") or cwd
    session, agent_type = conversation(payload, "sessionId", "session_id"), string(payload, "agentType", "agent_type")
    parent = identifier(payload, "parentAgentId", "parent_agent_id")
    event = Event(events.RESET, session, cwd, (started_in,), agent_type=agent_type, parent=parent)
    flags = Flags("copilot", session)
    tool = string(payload, "toolName", "tool_name")
    if _is_stop(payload):
        return at_stop(event.replace(prompt=_prompt(flags)), payload)
    # The camelCase payloads do not name their event. Of those without a tool, only a compaction has a trigger.
    if not tool:
        if payload.get("source") == "resume":
            return event.replace(kind=events.START, resumed=True)
        if session and "prompt" in payload and events.SENT_BACK not in string(payload, "prompt"):
            flags.add(_PROMPTS)
            flags.mark_and_prune(_BEGAN)
            return event.replace(kind=events.NEW_PROMPT, prompt=_prompt(flags))
        return event if "trigger" in payload else None
    if "error" in payload:
        return None
    # Some versions send the arguments as JSON in a string.
    call = _call(tool, decoded(payload.get("toolArgs", payload.get("tool_input"))), cwd)
    event = event.replace(prompt=_prompt(flags))
    timestamp = _milliseconds(payload.get("timestamp"))
    result = payload.get("toolResult", payload.get("tool_result"))
    if result is None:
        # Context from before a call is lost on resume. Every call of one reply has the same timestamp.
        return event.replace(kind=events.BEFORE, call=call, room=0, reply=timestamp)
    output = string(result, "textResultForLlm", "text_result_for_llm")[:_SURELY_SHOWN]
    return event.replace(kind=events.AFTER, call=call, call_id=timestamp, output=output)


def _prompt(flags: Flags) -> str:
    """Return a name for the user's latest prompt, which is its number."""
    return str(flags.total(_PROMPTS) or "")


def _is_stop(payload: Json) -> bool:
    return string(payload, "stopReason", "stop_reason") == "end_turn"


def _call(tool: str, arguments: object, cwd: str) -> Call | None:
    if "-" in tool:
        return mcp_tools.read_call(tool, arguments, cwd)
    # Under Claude's names a patch is an Edit, whose arguments are the bare text.
    if tool == "Edit" and isinstance(arguments, str):
        tool = "apply_patch"
    elif tool in ("Edit", "str_replace_editor"):
        action = string(arguments, "command")
        tool = action if action in ("view", "create") else "edit"
    return tool_call(_TOOLS, tool, arguments, "path", "file_path")


def write(payload: Json, answer: Answer) -> Json:
    """Return the answer in the form that the host takes."""
    if answer.denial and _is_stop(payload):
        return {"decision": "block", "reason": answer.denial}
    if answer.denial:
        return {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
    return {"additionalContext": answer.context} if answer.context else {}


def _milliseconds(timestamp: object) -> str:
    """Return a timestamp in milliseconds, whether the payload has it as a number or as ISO text."""
    if isinstance(timestamp, str) and "T" in timestamp:
        from datetime import datetime

        return str(round(datetime.fromisoformat(timestamp).timestamp() * 1000))
    return str(timestamp or "")


HOST = Host(
    "copilot",
    "Copilot CLI",
    read,
    write,
    notice_line=lambda notice: {"type": "progress", "message": notice},
    context_cap=10_000,
    hold_cap=40_000,
    shows_notices_at=(events.BEFORE, events.AFTER),
)
