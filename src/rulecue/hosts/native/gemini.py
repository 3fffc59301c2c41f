"""What Gemini CLI loads by itself."""

from __future__ import annotations

import os

from rulecue.hosts.native import NativeRules, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event


class GeminiRules(NativeRules):
    def _starts_with(self, event: Event) -> list[str]:
        if event.agent:
            return []
        folders = files.from_checkout_down_to(files.start_folder(event))
        found = [os.path.join(folder, "GEMINI.md") for folder in folders]
        return files.as_loaded(files.with_imports(found, folders[0], depth=4), "gemini", event)


NATIVE = GeminiRules()
