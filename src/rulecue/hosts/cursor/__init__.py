"""Translates Cursor's payloads into events, and our answers into its output.

This follows Cursor's documentation and others' reports. It has never been run against the real program.
"""

import os

from rulecue.core import events
from rulecue.core.events import Answer, Call, Event
from rulecue.core.settings import UNLIMITED
from rulecue.hosts import mcp_tools
from rulecue.hosts.host import Host, Json
from rulecue.hosts.payloads import SYSTEM_SHELL, conversation, decoded, identifier, string, texts, tool_call
from rulecue.touches import absolute

_TOOLS = {
    **dict.fromkeys(("Read", "ReadFile"), events.READ),
    **dict.fromkeys(("Edit", "StrReplace", "Delete"), events.EDIT),
    "Write": events.WRITE,
    "ApplyPatch": events.PATCH,
    "Shell": SYSTEM_SHELL,
}
_KINDS = {
    "pretooluse": events.BEFORE,
    "posttooluse": events.AFTER,
    "posttoolusefailure": events.AFTER,
    "precompact": events.RESET,
}


def read(payload: Json) -> Event | None:
    """Return the event that a payload reports, or None if it is of no concern to us."""
    name = string(payload, "hook_event_name").lower()
    # A call that was denied is reported as failed too, but it never ran.
    if name not in _KINDS or payload.get("failure_type") == "permission_denied":
        return None
    roots = [absolute(root, "") or root for root in texts(payload.get("workspace_roots"))] or [os.getcwd()]
    tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
    call, call_id = _call(tool, arguments, roots[0]), identifier(payload, "tool_use_id")
    event = Event(
        _KINDS[name],
        conversation(payload, "conversation_id", "session_id"),
        os.path.join(string(payload, "cwd") or roots[0], string(arguments, "working_directory", "cwd")),
        started_in=tuple(roots),
        call=call,
        prompt=identifier(payload, "generation_id"),
        call_id=call_id,
        failed=name == "posttoolusefailure",
        room=UNLIMITED if _KINDS[name] == events.AFTER else 0,
    )
    if not call:
        return event
    # An edit is a Read and then a Write with the same id, and the model never sees what was added to that Read.
    read_id = f"{call_id} read" if call_id else ""
    if call.kind == events.READ:
        is_whole = not call.ranged and _is_whole(os.path.join(event.cwd, call.target), payload.get("tool_output"))
        return event.replace(call=call.replace(ranged=not is_whole), call_id=read_id)
    return event.replace(dropped=(read_id,)) if tool == "Write" and read_id else event


def _call(tool: str, arguments: object, root: str) -> Call | None:
    if tool.startswith("MCP:"):
        return mcp_tools.read_call(tool, arguments, root)
    # Write covers edits too.
    if tool == "Write" and string(arguments, "old_string"):
        tool = "Edit"
    return tool_call(_TOOLS, tool, arguments, "file_path", "path", "target_file")


def _is_whole(file: str, output: object) -> bool:
    """Return whether a read showed all of the file. Only the length in its result tells, since it names no range."""
    result = decoded(output)
    length = result.get("content_length") if isinstance(result, dict) else None
    return isinstance(length, int) and os.path.isfile(file) and length >= os.path.getsize(file)


def write(payload: Json, answer: Answer) -> Json:
    """Return the answer in the form that the host takes."""
    if answer.denial:
        # The documentation says that the model gets `agent_message`, but it is reported to get only `user_message`.
        return {"permission": "deny", "user_message": answer.denial, "agent_message": answer.denial}
    return {"additional_context": answer.context} if answer.context else {}


# Some versions are reported to block a call whose hook succeeds with no output.
HOST = Host(
    "cursor", "Cursor", read, write, reports_stop=False, context_cap=10_000, shows_notices_at=(), empty_output="{}"
)
