"""Registers rulecue with Copilot CLI."""

import os
from collections.abc import Iterator

from rulecue.hosts import preferences, setup
from rulecue.hosts.copilot import HOST, native
from rulecue.hosts.host import Json
from rulecue.hosts.setup import NOT_TRUSTED, TIMEOUT_SECONDS, Diagnosis, Setup
from rulecue.install import lines
from rulecue.install.registration import HookEntry, Registration, is_found_in
from rulecue.install.settings import Handler


def _entries() -> list[HookEntry]:
    handler = {
        "type": "command",
        "bash": lines.portable(HOST.name),
        "powershell": lines.for_powershell(HOST.name),
        "timeoutSec": TIMEOUT_SECONDS,
    }
    writers = "create|edit|str_replace_editor|apply_patch|bash|powershell"
    tools = ("create", "edit", "apply_patch", "bash")
    rare_tools = ("str_replace_editor", "powershell", "files-write_file")
    return [
        HookEntry("preToolUse", handler, f"{writers}|.+-({setup.MCP_WRITERS})", tools, rare_tools),
        HookEntry("postToolUse", handler, f"view|{writers}|.+-({setup.MCP_FILE_TOOLS})", ("view", *tools), rare_tools),
        HookEntry("preCompact", handler),
        HookEntry("userPromptSubmitted", handler, is_optional=True),
        HookEntry("sessionStart", handler, is_optional=True),
        HookEntry("agentStop", handler, is_optional=True),
    ]


def _selects(matcher: str, tool: str) -> bool:
    return matcher in ("", "*") or is_found_in(f"^(?:{matcher})$", tool)


class CopilotSetup(Setup):
    """Registers command hooks in a file of our own in Copilot CLI's `hooks` folder."""

    host = HOST
    programs = ("copilot",)
    signs = (".github/hooks", ".github/copilot-instructions.md", ".github/instructions")
    next_steps = ("Trust the folder when it asks: until then it skips the hooks silently.",)
    how_to_trust = "start it here, and trust the folder for future sessions"
    holding_event, main_writers = "preToolUse", ("create", "edit", "apply_patch")

    def user_folder(self) -> str:
        return native.user_folder()

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".github") if root else self.user_folder()
        return Registration(
            HOST.name,
            os.path.join(folder, "hooks", "rulecue.json"),
            setup.files_in(folder, "hooks/*.json", "copilot/settings*.json" if root else "settings.json"),
            entries=_entries(),
            header={"version": 1},
            groups_handlers=False,
            selects=_selects,
        )

    def sample(self, file: str, cwd: str) -> Json:
        return {"sessionId": "sample", "cwd": cwd, "toolName": "view", "toolArgs": {"path": file}, "toolResult": {}}

    def obstacles(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Diagnosis]:
        folders, names = (".github/copilot", ".claude"), ("settings.local.json", "settings.json")
        project_files = [os.path.normpath(os.path.join(root, folder, name)) for folder in folders for name in names]
        yield from setup.disabling_setting(project_files, "disableAllHooks", value=True)
        yield from setup.disabling_setting([registration.path], "disableAllHooks", value=True)
        if not preferences.first_with(project_files, "disableAllHooks"):
            personal, doubt = os.path.join(self.user_folder(), "settings.json"), "1.0.102 ran them all the same"
            yield from setup.disabling_setting([personal], "disableAllHooks", value=True, doubt=doubt)

    def unapproved(self, registration: Registration, root: str, handlers: list[Handler]) -> str | None:
        trusted = preferences.strings(os.path.join(self.user_folder(), "config.json"), "trustedFolders")
        if self.is_users(registration) or preferences.nearest_trust(dict.fromkeys(trusted, True), root):
            return None
        return NOT_TRUSTED


SETUP = CopilotSetup()
