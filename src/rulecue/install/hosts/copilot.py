"""Registers rulecue with Copilot CLI."""

from __future__ import annotations

import os
from collections.abc import Iterator

from rulecue.hosts.copilot import HOST
from rulecue.install import lines
from rulecue.install.hosts import preferences, setup
from rulecue.install.hosts.setup import TIMEOUT, Entry, Json, Obstacle, Registration, Setup, home
from rulecue.install.settings import Handler

_FIRST_WRITERS = "create|edit|apply_patch|bash"
_WRITERS = ("create", "edit", "str_replace_editor", "apply_patch", "bash", "powershell")


class CopilotSetup(Setup):
    host = HOST
    programs = ("copilot",)
    signs = (".github/hooks", ".github/copilot-instructions.md", ".github/instructions")
    next_steps = ("Trust the folder when it asks: until then it skips the hooks without a word.",)
    how_to_trust = "start it here, and trust the folder for future sessions"
    groups_handlers = False
    holding_event, main_writers = "preToolUse", ("create", "edit", "apply_patch")

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        return {"sessionId": conversation, "cwd": cwd, "toolName": "view", "toolArgs": {"path": file}, "toolResult": {}}

    def user_folder(self) -> str:
        return os.environ.get("COPILOT_HOME") or home(".copilot")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".github") if root else self.user_folder()
        elsewhere = setup.files_in(folder, "hooks/*.json", "copilot/settings*.json" if root else "settings.json")
        return Registration(os.path.join(folder, "hooks", "rulecue.json"), elsewhere, header={"version": 1})

    def entries(self) -> list[Entry]:
        handler = {
            "type": "command",
            "bash": lines.portable(self.name),
            "powershell": lines.for_powershell(self.name),
            "timeoutSec": TIMEOUT,
        }

        def for_tools(event: str, tools: tuple[str, ...], mcp_tools: str, earlier: str) -> Entry:
            matcher = f"{'|'.join(tools)}|.+-({mcp_tools})"
            return Entry(event, handler, matcher, (*tools, "files-write_file"), earlier_matchers=(earlier,))

        return [
            for_tools("preToolUse", _WRITERS, setup.MCP_WRITERS, _FIRST_WRITERS),
            for_tools("postToolUse", ("view", *_WRITERS), setup.MCP_FILE_TOOLS, f"view|{_FIRST_WRITERS}"),
            Entry("preCompact", handler),
            Entry("userPromptSubmitted", handler, purpose="the start of a prompt"),
            Entry("sessionStart", handler, purpose="a resumed conversation"),
        ]

    def selects(self, matcher: str, tool: str) -> bool:
        return matcher in ("", "*") or setup.is_found(f"^(?:{matcher})$", tool)

    def switched_off(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Obstacle]:
        folders, names = (".github/copilot", ".claude"), ("settings.local.json", "settings.json")
        project = [os.path.normpath(os.path.join(root, folder, name)) for folder in folders for name in names]
        in_project = preferences.first(project, "disableAllHooks")
        for disabled in (in_project, preferences.first([registration.path], "disableAllHooks")):
            if disabled.value:
                yield Obstacle(f"disableAllHooks is set in {disabled.file}", "remove it")
        personal = os.path.join(self.user_folder(), "settings.json")
        if in_project.value is None and preferences.read(personal, "disableAllHooks"):
            yield Obstacle(f"disableAllHooks is set in {personal}", "remove it", doubt="1.0.102 ran them all the same")

    def unapproved(self, registration: Registration, root: str, keys: list[tuple[str, int, int]]) -> str | None:
        trusted = preferences.strings(os.path.join(self.user_folder(), "config.json"), "trustedFolders")
        if self.is_users(registration) or preferences.nearest([(folder, True) for folder in trusted], root):
            return None
        return "the folder is not trusted"


SETUP = CopilotSetup()
