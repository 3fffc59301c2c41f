"""Writes the form of answer that Claude Code and Codex share."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Answer
    from rulecue.hosts.host import Json


def in_claude_style(payload: Json, answer: Answer) -> Json:
    """Return the hook's output. It has no empty key, since Codex would then drop the whole answer."""
    specific = {}
    if answer.denial:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
    if answer.context:
        specific["additionalContext"] = answer.context
    output: Json = {"systemMessage": answer.notice} if answer.notice else {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return output
