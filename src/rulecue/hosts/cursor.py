"""Cursor, built from its documentation. It has never been run against the real program."""

from __future__ import annotations

import os

from rulecue import events
from rulecue.events import Event
from rulecue.hosts import base
from rulecue.hosts.base import Host, Registration, identifier, string
from rulecue.touches import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.events import Reply
    from rulecue.hosts.base import Json

_TOOLS = {
    **dict.fromkeys(("Read", "ReadFile"), events.READ),
    **dict.fromkeys(("Edit", "StrReplace", "Delete"), events.EDIT),
    "Write": events.WRITE,
    "ApplyPatch": events.PATCH,
    "Shell": events.SHELL,
}
_KINDS = {"pretooluse": events.BEFORE, "posttooluse": events.AFTER, "precompact": events.RESET}


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    signs = (".cursor", ".cursorrules")
    next_steps = ("Untested: rulecue has never been run in the real Cursor.", "Its hooks need a trusted workspace.")
    context_cap = 10_000
    # Empty output is reported to block the call.
    silence = "{}"

    def read(self, payload: Json) -> Event | None:
        if not (kind := _KINDS.get(string(payload, "hook_event_name").lower())):
            return None
        roots = [absolute(root, "") or root for root in base.texts(payload.get("workspace_roots"))] or [os.getcwd()]
        tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
        cwd = os.path.join(string(payload, "cwd") or roots[0], string(arguments, "working_directory", "cwd"))
        event = Event(kind, identifier(payload, "conversation_id", "session_id"), cwd)
        event.started_in = roots
        event.call_id = identifier(payload, "tool_use_id")
        # Write covers edits too.
        tool = "Edit" if tool == "Write" and string(arguments, "old_string") else tool
        event.call = base.tool_call(_TOOLS, tool, arguments, "file_path", "path", "target_file")
        event.room = None if kind == events.AFTER else 0
        return event

    def write(self, payload: Json, reply: Reply) -> Json:
        if reply.denial:
            # The documentation says that the model gets the second, and a report that it gets only the first.
            return {"permission": "deny", "user_message": reply.denial, "agent_message": reply.denial}
        return {"additional_context": reply.context} if reply.context else {}

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "Read", "tool_input": {"file_path": file}}
        return {"hook_event_name": "postToolUse", "conversation_id": conversation, "workspace_roots": [cwd], **call}

    def registration(self, root: str | None) -> Registration:
        handler = {"command": f"rulecue hook {self.name} || echo '{{}}' || true", "timeout": base.TIMEOUT}
        writers = "Write|Edit|StrReplace|ApplyPatch|Delete|Shell"
        hooks: dict[str, Json] = {
            "preToolUse": {**handler, "matcher": writers},
            "postToolUse": {**handler, "matcher": f"Read|{writers}"},
            "preCompact": handler,
        }
        folder = os.path.join(root, ".cursor") if root else self.user_folder()
        registration = Registration(os.path.join(folder, "hooks.json"), hooks)
        registration.header = {"version": 1}
        return registration

    def tells_user(self, event: Event) -> bool:
        return False


HOST = Cursor()
