"""What Gemini CLI loads by itself."""

from __future__ import annotations

import os

from rulecue.hosts.native import NativeRules, files, start_folder
from rulecue.hosts.payloads import texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit
    from rulecue.rules.model import Rule

_IMPORT_DEPTH = 3


class GeminiRules(NativeRules):
    def is_own(self, rule: Rule) -> bool:
        return rule.format == "gemini-md" and rule.portable

    def may_append(self, hit: Hit) -> bool:
        return hit.rule.by_folder

    def _instruction_files(self, event: Event) -> list[str]:
        start = start_folder(event)
        user_folder = os.path.join(os.environ.get("GEMINI_CLI_HOME") or files.home(), ".gemini")
        names = _names(user_folder, start)
        return [
            os.path.join(folder, name)
            for folder in (user_folder, *files.from_checkout_down_to(start))
            for name in names
        ]

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        root = files.from_checkout_down_to(start_folder(event))[0]
        return files.as_loaded(files.with_imports(found, root, _IMPORT_DEPTH), "gemini", event)


def _names(user_folder: str, start: str) -> list[str]:
    """What `context.fileName` says. Some releases load GEMINI.md beside those files, and some in their place."""
    system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or "/etc/gemini-cli/settings.json"
    names = ["GEMINI.md"]
    for file in (os.path.join(user_folder, "settings.json"), os.path.join(start, ".gemini", "settings.json"), system):
        settings = files.settings(file, "fileName", "memoryBoundaryMarkers")
        context = None if settings is None else settings.get("context", {})
        if not isinstance(context, dict) or "memoryBoundaryMarkers" in context:
            return []
        names = texts(context.get("fileName")) or names
    return names


NATIVE = GeminiRules()
