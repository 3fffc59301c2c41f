"""What OpenCode loads by itself."""

from __future__ import annotations

from rulecue.hosts.native import NativeRules, is_at_or_above_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit


class OpenCodeRules(NativeRules):
    def always_in_context(self, hit: Hit, event: Event) -> bool:
        return is_at_or_above_start(hit, event)

    def may_append(self, hit: Hit) -> bool:
        return hit.rule.format == "agents"


NATIVE = OpenCodeRules()
