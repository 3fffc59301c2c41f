"""What OpenCode loads by itself."""

from __future__ import annotations

from rulecue.hosts.native import NativeRules, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit


class OpenCodeRules(NativeRules):
    def _starts_with(self, event: Event) -> list[str]:
        folders = files.from_checkout_down_to(files.start_folder(event))
        found = [file for folder in folders for file in files.first_of(folder, ["AGENTS.override.md", "AGENTS.md"])]
        return [file for file in found if not file.endswith("override.md")]

    def may_append(self, hit: Hit) -> bool:
        return hit.rule.format == "agents"


NATIVE = OpenCodeRules()
