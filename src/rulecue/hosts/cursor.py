"""Cursor, built from its documentation. It has never been run against the real program."""

from __future__ import annotations

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.core.settings import UNLIMITED
from rulecue.hosts.host import Host
from rulecue.hosts.payloads import SYSTEM_SHELL, conversation, identifier, string, texts, tool_call
from rulecue.touches import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Answer
    from rulecue.hosts.host import Json

_TOOLS = {
    **dict.fromkeys(("Read", "ReadFile"), events.READ),
    **dict.fromkeys(("Edit", "StrReplace", "Delete"), events.EDIT),
    "Write": events.WRITE,
    "ApplyPatch": events.PATCH,
    "Shell": SYSTEM_SHELL,
}
_KINDS = {"pretooluse": events.BEFORE, "posttooluse": events.AFTER, "precompact": events.RESET}


def read(payload: Json) -> Event | None:
    if not (kind := _KINDS.get(string(payload, "hook_event_name").lower())):
        return None
    roots = [absolute(root, "") or root for root in texts(payload.get("workspace_roots"))] or [os.getcwd()]
    tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
    # Write covers edits too.
    if tool == "Write" and string(arguments, "old_string"):
        tool = "Edit"
    if tool.startswith("MCP:"):
        from rulecue.hosts import mcp_tools

        call = mcp_tools.read_call(tool, arguments, roots[0])
    else:
        call = tool_call(_TOOLS, tool, arguments, "file_path", "path", "target_file")
    return Event(
        kind,
        conversation(payload, "conversation_id", "session_id"),
        os.path.join(string(payload, "cwd") or roots[0], string(arguments, "working_directory", "cwd")),
        started_in=tuple(roots),
        call=call,
        prompt=identifier(payload, "generation_id"),
        call_id=identifier(payload, "tool_use_id"),
        room=UNLIMITED if kind == events.AFTER else 0,
    )


def write(payload: Json, answer: Answer) -> Json:
    if answer.denial:
        # The documentation says that the model gets the second, and a report that it gets only the first.
        return {"permission": "deny", "user_message": answer.denial, "agent_message": answer.denial}
    return {"additional_context": answer.context} if answer.context else {}


# Empty output is reported to block the call.
HOST = Host("cursor", "Cursor", read, write, has_native_rules=True, context_cap=10_000, tells_user_at=(), silence="{}")
