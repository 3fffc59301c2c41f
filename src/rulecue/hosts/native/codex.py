"""What Codex loads by itself."""

from __future__ import annotations

import os

from rulecue.hosts.native import NativeRules, is_at_or_above_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit

# How much of the AGENTS.md files down to the start folder Codex loads.
_AGENTS_MD_BYTES = 32 << 10


class CodexRules(NativeRules):
    def always_in_context(self, hit: Hit, event: Event) -> bool:
        if not is_at_or_above_start(hit, event):
            return False
        folders = hit.rule.prefix.split("/")
        files = (os.path.join(hit.rule.root, *folders[:depth], "AGENTS.md") for depth in range(len(folders)))
        return sum(os.path.getsize(file) for file in files if os.path.isfile(file)) <= _AGENTS_MD_BYTES


NATIVE = CodexRules()
