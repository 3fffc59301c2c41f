"""Registers rulecue with Gemini CLI."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from rulecue.hosts.gemini import HOST
from rulecue.install import lines
from rulecue.install.hosts import preferences, setup
from rulecue.install.hosts.setup import TIMEOUT, Entry, Json, Obstacle, Registration, Setup, home
from rulecue.install.settings import Handler

_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/GeminiCli", "win32": r"C:\ProgramData\gemini-cli"}
_ASKS_TRUST = ("security", "folderTrust", "enabled")
_TOOLS = ("write_file", "replace", "run_shell_command", "invoke_agent")


class GeminiSetup(Setup):
    host = HOST
    programs = ("gemini",)
    signs = (".gemini", "GEMINI.md")
    next_steps = ("Trust the folder when it asks: with --skip-trust it loads no hooks.",)
    needs_start_at_root = True
    how_to_trust = "start it here, and trust the folder"
    holding_event, main_writers = "BeforeTool", ("write_file", "replace")

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "read_file", "tool_input": {"file_path": file}}
        return {"hook_event_name": "AfterTool", "session_id": conversation, "cwd": cwd, **call}

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("GEMINI_CLI_HOME") or home(), ".gemini")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".gemini") if root else self.user_folder()
        return Registration(os.path.join(folder, "settings.json"), allows_comments=True)

    def entries(self) -> list[Entry]:
        handler = {"type": "command", "command": lines.portable(self.name), "timeout": TIMEOUT * 1000}
        names = "|".join(_TOOLS)
        matcher, tools = f"^({names}|mcp_.+_({setup.MCP_WRITERS}))$", (*_TOOLS, "mcp_files_edit_file")
        return [
            Entry("BeforeTool", handler, matcher, tools, earlier_matchers=(f"^({names})$",)),
            # Every tool, since every result pushes older ones towards being cut.
            Entry("AfterTool", handler, ".*", ("read_file", *tools)),
            Entry("BeforeModel", handler),
            Entry("SessionStart", handler),
        ]

    def selects(self, matcher: str, tool: str) -> bool:
        return setup.is_found(matcher, tool)

    def _system_file(self) -> str:
        folder = _SYSTEM_FOLDERS.get(sys.platform, "/etc/gemini-cli")
        return os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or os.path.join(folder, "settings.json")

    def switched_off(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Obstacle]:
        files = [self._system_file(), self.registration(root).path, self.registration(None).path]
        enabled = preferences.first(files, "hooksConfig", "enabled")
        if enabled.value is False:
            yield Obstacle(f"`hooksConfig.enabled` is false in {enabled.file}", "remove it")
        names = {str(handler.fields.get("name") or handler.command) for handler in handlers}
        for file in files:
            if names.intersection(preferences.strings(file, "hooksConfig", "disabled")):
                yield Obstacle(f"`hooksConfig.disabled` in {file} names the hook", "take it off that list")

    def disabled_lines(self, registration: Registration) -> set[str]:
        files = [self._system_file(), registration.path, self.registration(None).path]
        return {line for file in files for line in preferences.strings(file, "hooksConfig", "disabled")}

    def unapproved(self, registration: Registration, root: str, keys: list[tuple[str, int, int]]) -> str | None:
        asks = preferences.first([self._system_file(), self.registration(None).path], *_ASKS_TRUST).value is not False
        granted = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
        if granted == "true" or (granted != "false" and (not asks or self._is_saved_as_trusted(root))):
            return None
        return "the folder is not trusted"

    def _is_saved_as_trusted(self, root: str) -> bool:
        usual = os.path.join(self.user_folder(), "trustedFolders.json")
        saved = preferences.table(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual)
        decisions = [
            (os.path.dirname(path) if level == "TRUST_PARENT" else path, level != "DO_NOT_TRUST")
            for path, level in saved.items()
        ]
        return bool(preferences.nearest(decisions, root))


SETUP = GeminiSetup()
