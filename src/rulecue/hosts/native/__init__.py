"""What each host loads by itself. A wrong yes loses a rule, and a wrong no only repeats it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit
    from rulecue.rules.model import Rule

# The files that govern their folder.
INSTRUCTION_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


class NativeRules:
    """A host that loads nothing."""

    # The last event that was asked about, and its answer.
    _known: tuple[Event, list[str]] | None = None

    def files_in_context(self, event: Event) -> list[str]:
        """Real paths of the files that the host has surely put in this agent's context, whole and as they are now."""
        known = self._known
        if not known or known[0] is not event:
            files = map(os.path.realpath, self._starts_with(event))
            known = self._known = (event, list(dict.fromkeys(filter(os.path.isfile, files))))
        return known[1]

    def _starts_with(self, event: Event) -> list[str]:
        """The files that the host loads before the agent's first request, if they exist."""
        return []

    def is_own(self, rule: Rule) -> bool:
        """Whether the host would load this copy of a mirrored rule anyway."""
        return False

    def always_in_context(self, hit: Hit, event: Event) -> bool:
        """Whether the host puts this rule in every request, so that it never needs sending."""
        return self._may_start_with(hit, event) and os.path.realpath(hit.rule.file) in self.files_in_context(event)

    def _may_start_with(self, hit: Hit, event: Event) -> bool:
        """A quick look, which spares most events the search for the host's files."""
        return is_instruction_file(hit.rule)

    def loads_natively(self, hit: Hit, event: Event, resets: int) -> bool:
        """Whether the host is known to load this rule for this call."""
        return False

    def may_append(self, hit: Hit) -> bool:
        """Whether the host may have added this rule to the call's output, where it can be looked for."""
        return False


def is_instruction_file(rule: Rule) -> bool:
    return os.path.basename(rule.file) in INSTRUCTION_NAMES


NATIVE = NativeRules()
