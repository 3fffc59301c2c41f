"""What Copilot CLI loads by itself."""

from __future__ import annotations

from rulecue.core import events
from rulecue.hosts.native import NativeRules, files
from rulecue.rules.globs import MATCH_ALL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit
    from rulecue.rules.model import Rule


class CopilotRules(NativeRules):
    def _starts_with(self, event: Event) -> list[str]:
        if event.agent_type:
            return []
        root = files.from_checkout_down_to(files.start_folder(event))[0]
        names = ("AGENTS.md", ".github/copilot-instructions.md")
        return files.as_loaded([f"{root}/{name}" for name in names], "copilot", event)

    def is_own(self, rule: Rule) -> bool:
        return rule.format in ("copilot", "claude") and not rule.prefix

    def always_in_context(self, hit: Hit, event: Event) -> bool:
        inlined = [pattern.written for pattern in hit.rule.patterns] == ["**"] and hit.rank == MATCH_ALL
        return inlined and hit.rule.format == "copilot" and hit.rule.portable

    def loads_natively(self, hit: Hit, event: Event, resets: int) -> bool:
        rule = hit.rule
        # The host appends a rule to the first view alone, and not again after a compaction.
        if resets or not event.call or event.call.by_server or event.call.kind != events.READ or not rule.valid_yaml:
            return False
        if rule.format == "agents":
            return True
        written = hit.pattern.written
        plain = hit.pattern.portable and "/" in written and written == written.strip("/")
        reaches = "**" in written or written.count("/") == hit.path.count("/")
        excludes = any(pattern.excludes for pattern in rule.patterns)
        return rule.format in ("copilot", "claude") and not rule.prefix and plain and reaches and not excludes


NATIVE = CopilotRules()
