"""Registers rulecue with Gemini CLI."""

import os
from collections.abc import Iterator

from rulecue.hosts import preferences, setup
from rulecue.hosts.gemini import HOST, native
from rulecue.hosts.host import Json
from rulecue.hosts.setup import MCP_WRITERS, NOT_TRUSTED, TIMEOUT_SECONDS, Diagnosis, Setup, obstacle
from rulecue.install import lines
from rulecue.install.registration import HookEntry, Registration
from rulecue.install.settings import Handler


def _entries() -> list[HookEntry]:
    handler = {"type": "command", "command": lines.portable(HOST.name), "timeout": TIMEOUT_SECONDS * 1000}
    tools, rare_tools = ("write_file", "replace", "run_shell_command", "invoke_agent"), ("mcp_files_edit_file",)
    return [
        HookEntry("BeforeTool", handler, f"^({'|'.join(tools)}|mcp_.+_({MCP_WRITERS}))$", tools, rare_tools),
        # Every tool matters here, since each result brings older ones closer to being cut short.
        HookEntry("AfterTool", handler, ".*", ("read_file", *tools), rare_tools),
        HookEntry("BeforeModel", handler),
        HookEntry("SessionStart", handler),
        HookEntry("AfterAgent", handler, is_optional=True),
    ]


def _disabled_names(file: str) -> list[str]:
    """Return the hooks that a settings file disables. Gemini knows a hook by its name, or else by its line."""
    return preferences.strings(file, "hooksConfig", "disabled")


class GeminiSetup(Setup):
    """Registers command hooks in Gemini CLI's `settings.json`."""

    host = HOST
    programs = ("gemini",)
    signs = (".gemini", "GEMINI.md")
    next_steps = ("Trust the folder when it asks: with --skip-trust it loads no hooks.",)
    needs_start_at_root = True
    how_to_trust = "start it here, and trust the folder"
    holding_event, main_writers = "BeforeTool", ("write_file", "replace")

    def user_folder(self) -> str:
        return native.user_folder()

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".gemini") if root else self.user_folder()
        files = native.settings_files(root)
        return Registration(
            HOST.name,
            os.path.join(folder, "settings.json"),
            entries=_entries(),
            allows_comments=True,
            # A new line would turn on again a hook that the user has disabled.
            may_change_line=lambda line: not any(line in _disabled_names(file) for file in files),
        )

    def sample(self, file: str, cwd: str) -> Json:
        call = {"tool_name": "read_file", "tool_input": {"file_path": file}}
        return {"hook_event_name": "AfterTool", "session_id": "sample", "cwd": cwd, **call}

    def obstacles(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Diagnosis]:
        files = native.settings_files(root)
        yield from setup.disabling_setting(files, "hooksConfig", "enabled", value=False)
        names = {str(handler.fields.get("name") or handler.command) for handler in handlers}
        for file in files:
            if names.intersection(_disabled_names(file)):
                yield obstacle(f"`hooksConfig.disabled` in {file} names the hook", "take it off that list")

    def unapproved(self, registration: Registration, root: str, handlers: list[Handler]) -> str | None:
        granted = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
        if granted in ("true", "false"):
            return None if granted == "true" else NOT_TRUSTED
        keys = ("security", "folderTrust", "enabled")
        if preferences.read(preferences.first_with(native.settings_files(None), *keys), *keys) is False:
            return None
        usual_file = os.path.join(self.user_folder(), "trustedFolders.json")
        decisions = {}
        for path, level in preferences.table(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual_file).items():
            decisions[os.path.dirname(path) if level == "TRUST_PARENT" else path] = level != "DO_NOT_TRUST"
        return None if preferences.nearest_trust(decisions, root) else NOT_TRUSTED


SETUP = GeminiSetup()
