"""Registers rulecue with Cursor."""

import os

from rulecue.hosts.cursor import HOST
from rulecue.hosts.host import Json
from rulecue.hosts.native.files import home
from rulecue.hosts.setup import TIMEOUT_SECONDS, Setup
from rulecue.install import lines
from rulecue.install.registration import HookEntry, Registration


def _entries() -> list[HookEntry]:
    # Cursor gives the payload to a line's last command in sh, and to its first in PowerShell, so there can be only one.
    # It lets the call go on if that command is missing.
    handler = {"command": lines.bare(HOST.name), "timeout": TIMEOUT_SECONDS}
    writers, tools = "Write|Edit|StrReplace|ApplyPatch|Delete|Shell|MCP:.*", ("Write", "Delete", "Shell")
    rare_tools = ("MCP:write_file",)
    return [
        HookEntry("preToolUse", handler, writers, tools, rare_tools),
        HookEntry("postToolUse", handler, f"Read|{writers}", ("Read", *tools), rare_tools),
        HookEntry("preCompact", handler),
        HookEntry("postToolUseFailure", handler, "Shell", ("Shell",), is_optional=True),
    ]


class CursorSetup(Setup):
    """Registers command hooks in Cursor's `hooks.json`."""

    host = HOST
    programs = ("cursor", "cursor-agent")
    signs = (".cursor", ".cursorrules")
    next_steps = ("Untested: rulecue has never been run in the real Cursor.", "Its hooks need a trusted workspace.")
    holding_event, main_writers = "preToolUse", ("Write",)

    def user_folder(self) -> str:
        return home(".cursor")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".cursor") if root else self.user_folder()
        return Registration(
            HOST.name,
            os.path.join(folder, "hooks.json"),
            entries=_entries(),
            header={"version": 1},
            groups_handlers=False,
            appends_payload=True,
        )

    def sample(self, file: str, cwd: str) -> Json:
        call = {"tool_name": "Read", "tool_input": {"file_path": file}}
        return {"hook_event_name": "postToolUse", "conversation_id": "sample", "workspace_roots": [cwd], **call}


SETUP = CursorSetup()
