"""Writes the marketplace and the plugin for Claude Code and Codex, with the hooks and the server that `init` registers.

Run it with the project's own Python after a change to either. The skill is written by hand.
"""

import json
from dataclasses import replace
from pathlib import Path

from rulecue.hosts import resident, setup
from rulecue.hosts.setup import ResidentSetup
from rulecue.install import entries
from rulecue.install.registration import HookEntry

FOLDER = "plugins/rulecue"
# This is the last release that changed the plugin. Any change to its files makes everyone who uses Codex approve its
# hooks again, and Claude Code fetches a change only with a new version.
VERSION = "0.3.0"
DESCRIPTION = "Gives the agent a project's rules before it writes the files that they govern. Needs rulecue on PATH."
NOT_INSTALLED = (
    "rulecue is not on PATH, so its plugin sends no rules. Run pipx install . in a clone of its repository, and then "
    "start a new session."
)


def not_installed_entry(start: HookEntry) -> HookEntry:
    """Return the hook that tells the person, as a session starts, that the package is missing."""
    message = json.dumps(json.dumps({"systemMessage": NOT_INSTALLED}))
    # Inside `eval`, the `||` is only text to Windows PowerShell, which cannot parse it. There the line does nothing.
    line = f"eval 'command -v rulecue >/dev/null || echo {message}'; exit 0; trap {{continue}}"
    handler = start.handler | {"command": line}
    if "commandWindows" in handler:
        handler["commandWindows"] = "exit 0"
    return HookEntry(start.event, handler, "startup")


def hooks(host: ResidentSetup) -> dict[str, object]:
    """Return a host's calls to the server, and its two commands for the start of a session."""
    start = next(entry for entry in host.registration(None).entries if entry.event == "SessionStart")
    registration = host.plugin_registration(FOLDER)
    return entries.as_settings(
        replace(registration, entries=[*registration.entries, start, not_installed_entry(start)])
    )


def files() -> dict[str, str]:
    """Return the text of each file, by its path from the root of the repository."""
    claude, codex = setup.chosen(resident.HOST_NAMES)
    assert isinstance(claude, ResidentSetup) and isinstance(codex, ResidentSetup)
    manifest = {"name": "rulecue", "version": VERSION, "description": DESCRIPTION, "author": {"name": "rulecue"}}
    codex_paths = {"hooks": f"./{codex.plugin_hooks}", "mcpServers": "./codex-mcp.json", "skills": "./skills/"}
    contents = {
        # Codex reads Claude Code's marketplace too.
        ".claude-plugin/marketplace.json": {
            "name": "rulecue",
            "description": "The rulecue plugin for Claude Code and Codex.",
            "owner": {"name": "rulecue"},
            "plugins": [{"name": "rulecue", "description": DESCRIPTION, "source": f"./{FOLDER}"}],
        },
        f"{FOLDER}/.claude-plugin/plugin.json": manifest,
        f"{FOLDER}/.mcp.json": {"mcpServers": {resident.SERVER: claude.server().fields}},
        f"{FOLDER}/{claude.plugin_hooks}": hooks(claude),
        f"{FOLDER}/.codex-plugin/plugin.json": manifest | codex_paths,
        f"{FOLDER}/codex-mcp.json": {"mcpServers": {resident.SERVER: codex.server().fields}},
        f"{FOLDER}/{codex.plugin_hooks}": hooks(codex),
    }
    return {path: json.dumps(content, indent=2) + "\n" for path, content in contents.items()}


if __name__ == "__main__":
    for path, text in files().items():
        file = Path(__file__).parents[1] / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8", newline="\n")
