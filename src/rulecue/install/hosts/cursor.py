"""Registers rulecue with Cursor."""

from __future__ import annotations

import os

from rulecue.hosts.cursor import HOST
from rulecue.install import lines
from rulecue.install.hosts.setup import TIMEOUT, Entry, Json, Registration, Setup, is_found

_WRITERS = "Write|Edit|StrReplace|ApplyPatch|Delete|Shell"


class CursorSetup(Setup):
    host = HOST
    programs = ("cursor", "cursor-agent")
    signs = (".cursor", ".cursorrules")
    next_steps = ("Untested: rulecue has never been run in the real Cursor.", "Its hooks need a trusted workspace.")
    groups_handlers = False
    holding_event, main_writers = "preToolUse", ("Write",)

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "Read", "tool_input": {"file_path": file}}
        return {"hook_event_name": "postToolUse", "conversation_id": conversation, "workspace_roots": [cwd], **call}

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".cursor") if root else self.user_folder()
        return Registration(os.path.join(folder, "hooks.json"), header={"version": 1})

    def entries(self) -> list[Entry]:
        handler = {"command": lines.portable_with_braces(self.name), "timeout": TIMEOUT}

        def for_tools(event: str, earlier: str, *tools: str) -> Entry:
            tools = (*tools, "Write", "Delete", "Shell", "MCP:write_file")
            return Entry(event, handler, f"{earlier}|MCP:.*", tools, earlier_matchers=(earlier,))

        return [
            for_tools("preToolUse", _WRITERS),
            for_tools("postToolUse", f"Read|{_WRITERS}", "Read"),
            Entry("preCompact", handler),
        ]

    def selects(self, matcher: str, tool: str) -> bool:
        return is_found(matcher, tool)


SETUP = CursorSetup()
