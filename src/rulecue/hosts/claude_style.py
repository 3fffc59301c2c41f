"""The answer that Claude Code takes, and Codex after it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Answer
    from rulecue.hosts.host import Json


def write(payload: Json, answer: Answer) -> Json:
    # Codex drops the whole answer over one key that it does not know, or one that is empty.
    specific = {}
    if answer.denial:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
    if answer.context:
        specific["additionalContext"] = answer.context
    output: Json = {"systemMessage": answer.notice} if answer.notice else {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return output
