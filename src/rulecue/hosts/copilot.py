"""GitHub Copilot CLI, through its own hooks file (camelCase payloads) or Claude Code's (snake_case ones)."""

from __future__ import annotations

import os

from rulecue import events
from rulecue.events import Event
from rulecue.hosts import base
from rulecue.hosts.base import Host, Registration, identifier, string
from rulecue.rules.globs import MATCH_ALL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.events import Reply
    from rulecue.hosts.base import Json
    from rulecue.rules.library import Hit

_TOOLS = {
    **dict.fromkeys(("view", "Read"), events.READ),
    **dict.fromkeys(("edit", "Edit"), events.EDIT),
    **dict.fromkeys(("create", "Write"), events.WRITE),
    **dict.fromkeys(("bash", "Bash"), events.SHELL),
    "apply_patch": events.PATCH,
}
# The host moves a huge result to a file, and the model then has only its start.
_SURELY_SHOWN = 10_000


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)
    signs = (".github/hooks", ".github/copilot-instructions.md", ".github/instructions")
    next_steps = ("Trust the folder when it asks: until then it skips the hooks without a word.",)
    context_cap = 10_000
    hold_cap = 40_000

    def read(self, payload: Json) -> Event | None:
        cwd = string(payload, "cwd") or os.getcwd()
        event = Event(events.RESET, identifier(payload, "sessionId", "session_id"), cwd)
        event.started_in = [os.environ.get("COPILOT_PROJECT_DIR") or cwd]
        tool = string(payload, "toolName", "tool_name")
        # The camelCase payloads do not name their event. Of those without a tool, only a compaction has a trigger.
        if not tool:
            return event if "trigger" in payload else None
        arguments = _arguments(payload.get("toolArgs", payload.get("tool_input")))
        # Under Claude's names a patch is an Edit, whose arguments are the bare text.
        tool = "apply_patch" if isinstance(arguments, str) and tool == "Edit" else tool
        event.call = base.tool_call(_TOOLS, tool, arguments, "path", "file_path")
        result = payload.get("toolResult", payload.get("tool_result"))
        if "error" in payload:
            return None
        if result is None:
            # Context from before a call is lost on resume. Every call of one reply has the same timestamp.
            event.kind, event.room, event.reply = events.BEFORE, 0, _milliseconds(payload.get("timestamp"))
        else:
            event.kind, event.call_id = events.AFTER, _milliseconds(payload.get("timestamp"))
            event.output = string(result, "textResultForLlm", "text_result_for_llm")[:_SURELY_SHOWN]
        return event

    def write(self, payload: Json, reply: Reply) -> Json:
        if reply.denial:
            return {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
        return {"additionalContext": reply.context} if reply.context else {}

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        return {"sessionId": conversation, "cwd": cwd, "toolName": "view", "toolArgs": {"path": file}, "toolResult": {}}

    def user_folder(self) -> str:
        return os.environ.get("COPILOT_HOME") or base.home(".copilot")

    def registration(self, root: str | None) -> Registration:
        handler = {
            "type": "command",
            "bash": base.command(self.name),
            "powershell": base.windows_command(self.name),
            "timeoutSec": base.TIMEOUT,
        }
        writers = "create|edit|apply_patch|bash"
        hooks: dict[str, Json] = {
            "preToolUse": {**handler, "matcher": writers},
            "postToolUse": {**handler, "matcher": f"view|{writers}"},
            "preCompact": handler,
        }
        folder = os.path.join(root, ".github") if root else self.user_folder()
        registration = Registration(os.path.join(folder, "hooks", "rulecue.json"), hooks)
        registration.header = {"version": 1}
        return registration

    def tells_user(self, event: Event) -> bool:
        return False

    def starts_with(self, hit: Hit, event: Event) -> bool:
        inlined = [pattern[0] for pattern in hit.rule.patterns] == ["**"] and hit.rank == MATCH_ALL
        return inlined and hit.rule.format == "copilot" and hit.rule.portable

    def loads(self, hit: Hit, event: Event, resets: int) -> bool:
        # The host appends a rule to the first view alone, and not again after a compaction.
        if resets or not event.call or event.call.kind != events.READ or not hit.rule.valid_yaml:
            return False
        if hit.rule.format == "agents":
            return True
        written = hit.pattern[0]
        plain = hit.pattern[3] and "/" in written and written == written.strip("/")
        reaches = "**" in written or written.count("/") == hit.path.count("/")
        excludes = any(pattern[2] for pattern in hit.rule.patterns)
        return hit.rule.format in ("copilot", "claude") and not hit.prefix and plain and reaches and not excludes


def _arguments(value: object) -> object:
    """Some versions send the arguments as JSON in a string."""
    if isinstance(value, str) and value.startswith("{"):
        import json

        return json.loads(value)
    return value


def _milliseconds(timestamp: object) -> str:
    """One spelling for the number in one kind of payload and the ISO text in the other."""
    if isinstance(timestamp, str) and "T" in timestamp:
        from datetime import datetime

        return str(round(datetime.fromisoformat(timestamp).timestamp() * 1000))
    return str(timestamp or "")


HOST = Copilot()
