"""Lets a command hook stand aside for an event that the resident server has taken.

A host gives each event to both at once, and the server has it long before the process has started. Where the process
comes first after all, the ledger sees to it that the event acts once.
"""

from rulecue.core.flags import Flags
from rulecue.hosts.payloads import conversation, identifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hosts.host import Json


def flags_of(host: str, payload: "Json") -> Flags:
    return Flags(host, conversation(payload, "session_id"))


def flag_for(payload: "Json") -> str:
    """Empty for an event that nothing tells from the next of its kind. Those are resets, which may well act twice."""
    name = identifier(payload, "hook_event_name")
    if name == "UserPromptSubmit":
        unique = identifier(payload, "prompt_id", "turn_id")
    elif isinstance(calls := payload.get("tool_calls"), list) and calls:
        unique = identifier(calls[0], "tool_use_id")
    else:
        unique = identifier(payload, "tool_use_id", "request_id")
    return f"served {name} {unique}" if unique else ""


def is_taken(host: str, payload: "Json") -> bool:
    flag = flag_for(payload)
    return bool(flag) and flags_of(host, payload).has(flag)
