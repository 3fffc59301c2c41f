"""Knows what Gemini CLI loads by itself."""

import os
import sys

from rulecue.core.events import Event
from rulecue.hosts.native import NativeRules, files, start_folder
from rulecue.hosts.payloads import texts
from rulecue.rules.matches import Hit
from rulecue.rules.model import Rule

_IMPORT_DEPTH = 3
_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/GeminiCli", "win32": r"C:\ProgramData\gemini-cli"}


def user_folder() -> str:
    """Return the folder that holds the user's own settings and instructions."""
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or files.home(), ".gemini")


def settings_files(project: str | None) -> list[str]:
    """Return the system's settings file, the project's and the user's. Each wins over those after it."""
    system = os.path.join(_SYSTEM_FOLDERS.get(sys.platform, "/etc/gemini-cli"), "settings.json")
    found = [os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or system]
    if project:
        found.append(os.path.join(project, ".gemini", "settings.json"))
    return [*found, os.path.join(user_folder(), "settings.json")]


class GeminiRules(NativeRules):
    """Describes how Gemini CLI loads GEMINI.md, or the files that its settings name instead."""

    def is_own(self, rule: Rule) -> bool:
        return rule.format == "gemini-md" and rule.portable

    def may_append(self, hit: Hit) -> bool:
        return hit.rule.by_folder

    def _instruction_files(self, event: Event) -> list[str]:
        start = start_folder(event)
        folders, names = (user_folder(), *files.from_checkout_down_to(start)), _names(start)
        return [os.path.join(folder, name) for folder in folders for name in names]

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        root = files.from_checkout_down_to(start_folder(event))[0]
        return files.unchanged_since_start(files.with_imports(found, root, _IMPORT_DEPTH), "gemini", event)


def _names(start: str) -> list[str]:
    """Return the names in `context.fileName`, or else GEMINI.md. Only some releases load that beside other names."""
    names = ["GEMINI.md"]
    for file in reversed(settings_files(start)):
        settings = files.settings(file, "fileName", "memoryBoundaryMarkers")
        context = None if settings is None else settings.get("context", {})
        if not isinstance(context, dict) or "memoryBoundaryMarkers" in context:
            return []
        names = texts(context.get("fileName")) or names
    return names


NATIVE = GeminiRules()
