"""Registers rulecue with Claude Code."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from rulecue.hosts import preferences, setup
from rulecue.hosts.claude import HOST, settings
from rulecue.hosts.host import Json
from rulecue.hosts.native.files import home
from rulecue.hosts.resident import SERVER
from rulecue.hosts.setup import PLUGIN_ID, TIMEOUT_SECONDS, Diagnosis, ResidentSetup, obstacle
from rulecue.install import lines
from rulecue.install.registration import HookEntry, Registration, is_found_in
from rulecue.install.servers import ServerEntry
from rulecue.install.settings import Handler


def selects(matcher: str, tool: str) -> bool:
    """Read a matcher as Claude Code does: as a list of whole names, or else as a regular expression."""
    if re.fullmatch(r"[\w|]+", matcher):
        return tool in matcher.split("|")
    return is_found_in(matcher, tool)


def mcp_entries(handler: Json) -> list[HookEntry]:
    """Return the entries for MCP tools. In one matcher with the plain names, they would turn those into patterns."""
    tools = ("mcp__files__write_file",)
    return [
        HookEntry("PreToolUse", handler, f"^mcp__.+__({setup.MCP_WRITERS})$", tools, is_optional=True),
        HookEntry("PostToolUse", handler, f"^mcp__.+__({setup.MCP_FILE_TOOLS})$", tools, is_optional=True),
    ]


def _entries() -> list[HookEntry]:
    handler = {"type": "command", "command": lines.portable(HOST.name), "timeout": TIMEOUT_SECONDS}

    def for_tools(event: str, *names: str) -> HookEntry:
        # Only older versions have MultiEdit, so a matcher without it misses nothing.
        tools = tuple(name for name in names if name != "MultiEdit")
        return HookEntry(event, handler, "|".join((*names, "PowerShell")), tools, rare_tools=("PowerShell",))

    writers = ("Edit", "Write", "MultiEdit", "NotebookEdit", "Bash")
    return [
        for_tools("PreToolUse", *writers),
        for_tools("PostToolUse", "Read", *writers),
        for_tools("PostToolUseFailure", "Read", "Bash"),
        HookEntry("PostToolBatch", handler),
        HookEntry("UserPromptSubmit", handler),
        HookEntry("SessionStart", handler, tools=("compact", "resume")),
        HookEntry("PreCompact", handler),
        *mcp_entries(handler),
        HookEntry("Stop", handler, is_optional=True),
    ]


class ClaudeSetup(ResidentSetup):
    """Registers command hooks, or the resident server, in Claude Code's `settings.json`."""

    host = HOST
    programs = ("claude",)
    signs = (".claude", "CLAUDE.md")
    needs_start_at_root = True
    holding_event, main_writers = "PreToolUse", ("Edit", "Write")
    plugin_hooks, plugin_server = "hooks/hooks.json", f"plugin:rulecue:{SERVER}"

    def user_folder(self) -> str:
        return settings.user_folder()

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".claude") if root else self.user_folder()
        elsewhere = [os.path.join(folder, "settings.local.json")] if root else []
        path = os.path.join(folder, "settings.json")
        return Registration(HOST.name, path, elsewhere, entries=_entries(), selects=selects)

    def sample(self, file: str, cwd: str) -> Json:
        call = {"tool_name": "Read", "tool_input": {"file_path": file}, "tool_use_id": "sample"}
        return {"hook_event_name": "PostToolUse", "session_id": "sample", "cwd": cwd, **call}

    def _settings_files(self, root: str) -> list[str]:
        """Return the administrator's, the project's and the user's settings. An earlier file wins over a later one."""
        managed = os.path.join(settings.MANAGED_FOLDER, "managed-settings.json")
        return [managed, *reversed(self.registration(root).files), self.registration(None).path]

    def obstacles(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Diagnosis]:
        files = self._settings_files(root)
        managed = files[0]
        yield from setup.disabling_setting(files, "disableAllHooks", value=True)
        if preferences.read(managed, "allowManagedHooksOnly"):
            fix = "ask your administrator to add the hooks there"
            yield obstacle(f"allowManagedHooksOnly is set in {managed}", fix)
        yield from setup.disabling_variables("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
        if not registration.server:
            return
        if registration.server in preferences.strings(self.server().path, "projects", root, "disabledMcpServers"):
            yield obstacle(f"the server {registration.server} is disabled for this project", "turn it on in /mcp")
        if preferences.read(shared := os.path.join(root, ".mcp.json"), "mcpServers", registration.server):
            yield obstacle(f"{shared} has another server named {registration.server}", "rename that one")

    def installed_plugin(self, root: str) -> str | None:
        deciding = preferences.first_with(self._settings_files(root), "enabledPlugins", PLUGIN_ID)
        listed = os.path.join(self.user_folder(), "plugins", "installed_plugins.json")
        installs = preferences.read(listed, "plugins", PLUGIN_ID)
        if not preferences.read(deciding, "enabledPlugins", PLUGIN_ID) or not isinstance(installs, list):
            return None
        folders = (preferences.below(install, "installPath") for install in installs)
        return next((folder for folder in folders if isinstance(folder, str) and os.path.isdir(folder)), None)

    def server(self) -> ServerEntry:
        path = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or home(), ".claude.json")
        fields = {"type": "stdio", "command": lines.PROGRAM, "args": ["hook", HOST.name, "--resident"]}
        return ServerEntry(path, "mcpServers", SERVER, fields)

    def _server_entry(self, entry: HookEntry, handler: Json) -> HookEntry:
        if entry.event == "SessionStart":
            # When it starts or resumes, Claude Code has no servers yet, and would report the hook as failed.
            return HookEntry(entry.event, handler, "compact|clear", tools=("compact",))
        return replace(entry, handler=handler)


SETUP = ClaudeSetup()
