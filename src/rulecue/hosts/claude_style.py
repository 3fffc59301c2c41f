"""The answer that Claude Code takes, and Codex after it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.events import Reply
    from rulecue.hosts.base import Json


def answer(payload: Json, reply: Reply) -> Json:
    # Codex drops the whole answer over one key that it does not know, or one that is empty.
    specific = {}
    if reply.denial:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
    if reply.context:
        specific["additionalContext"] = reply.context
    output: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return output
