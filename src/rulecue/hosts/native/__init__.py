"""What each host loads by itself. A wrong yes loses a rule, and a wrong no only repeats it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit
    from rulecue.rules.model import Rule


class NativeRules:
    """A host that loads nothing."""

    def files_in_context(self, event: Event) -> list[str]:
        """The instruction files that the host has surely put, whole and as they are now, in this agent's context."""
        return []

    def is_own(self, rule: Rule) -> bool:
        """Whether the host would load this copy of a mirrored rule anyway."""
        return False

    def always_in_context(self, hit: Hit, event: Event) -> bool:
        """Whether the host puts this rule in every request, so that it never needs sending."""
        return False

    def loads_natively(self, hit: Hit, event: Event, resets: int) -> bool:
        """Whether the host is known to load this rule for this call."""
        return False

    def may_append(self, hit: Hit) -> bool:
        """Whether the host may have added this rule to the call's output, where it can be looked for."""
        return False


def is_at_or_above_start(hit: Hit, event: Event) -> bool:
    """Whether a rule is an AGENTS.md in the folder that the host was started in, or one around it."""
    if hit.rule.format != "agents":
        return False
    start = os.path.join(os.path.realpath(event.started_in[0]), "")
    folder = os.path.dirname(hit.rule.file)
    return start.startswith(os.path.join(folder, "")) and not os.path.exists(os.path.join(folder, "AGENTS.override.md"))


NATIVE = NativeRules()
