"""The one shape in which each host takes an answer. A host would ignore any other, so here it fails the test."""

import json
from dataclasses import dataclass


@dataclass
class Answer:
    context: str = ""
    denial: str = ""
    notice: str = ""

    @property
    def held(self):
        return bool(self.denial)

    @property
    def text(self):
        return self.denial + self.context

    def __add__(self, other):
        return Answer(self.context + other.context, self.denial + other.denial, self.notice + other.notice)


def parse(stdout, host, payload):
    """What `host` makes of the hook's output for this payload."""
    assert stdout.isascii()
    if host == "copilot" and stdout.startswith('{"type"'):
        line, _, rest = stdout.partition("\n")
        notice = json.loads(line)["message"]
        assert json.loads(line) == {"type": "progress", "message": notice}
        return parse(rest, host, payload) + Answer(notice=notice)
    output = json.loads(stdout or "{}")
    if output == {}:
        return Answer()
    answer, exact = _SHAPES[host](output, payload)
    assert output == exact, f"{host} does not take this answer to this event: {output}"
    return answer


# Each of these gives the texts that it finds, and the only output that carries them at this event.


def _claude(output, payload):
    after = ("PostToolUse", "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit", "SessionStart")
    return _claude_style(output, payload["hook_event_name"], context_at=("PreToolUse", *after))


def _codex(output, payload):
    event = payload["hook_event_name"]
    if event == "PreModelRequest":
        return Answer(), {}
    return _claude_style(output, event, context_at=("PreToolUse", "PostToolUse", "SessionStart"))


def _claude_style(output, event, context_at):
    if event == "Stop" and "reason" in output:
        return Answer(denial=output["reason"]), {"decision": "block", "reason": output["reason"]}
    found = output.get("hookSpecificOutput", {})
    answer = Answer(
        found.get("additionalContext", ""), found.get("permissionDecisionReason", ""), output.get("systemMessage", "")
    )
    specific = {}
    if answer.denial and event == "PreToolUse":
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
    if answer.context and event in context_at:
        specific["additionalContext"] = answer.context
    exact = {"systemMessage": answer.notice} if answer.notice else {}
    if specific:
        exact["hookSpecificOutput"] = {"hookEventName": event, **specific}
    return answer, exact


def _gemini(output, payload):
    event = payload["hook_event_name"]
    context = output.get("hookSpecificOutput", {}).get("additionalContext", "")
    answer = Answer(context, output.get("reason", ""), output.get("systemMessage", ""))
    exact = {"systemMessage": answer.notice} if answer.notice else {}
    if answer.denial and event in ("BeforeTool", "AfterAgent"):
        exact |= {"decision": "deny", "reason": answer.denial}
    if answer.context and event == "AfterTool":
        exact["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": answer.context}
    return answer, exact


def _copilot(output, payload):
    if "stopReason" in payload:
        return Answer(denial=output["reason"]), {"decision": "block", "reason": output["reason"]}
    answer = Answer(output.get("additionalContext", ""), output.get("permissionDecisionReason", ""))
    has_run = "toolResult" in payload or "tool_result" in payload
    if answer.denial and not has_run:
        return answer, {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
    if answer.context and has_run:
        return answer, {"additionalContext": answer.context}
    return answer, {}


def _cursor(output, payload):
    event = payload["hook_event_name"].lower()
    answer = Answer(output.get("additional_context", ""), output.get("agent_message", ""))
    if answer.denial and event == "pretooluse":
        return answer, {"permission": "deny", "user_message": answer.denial, "agent_message": answer.denial}
    if answer.context and event == "posttooluse":
        return answer, {"additional_context": answer.context}
    return answer, {}


def _plugin(output, payload):
    answer = Answer(output.get("context", ""), output.get("denial", ""), output.get("notice", ""))
    exact = {"notice": answer.notice} if answer.notice else {}
    if answer.notice and output.get("warning"):
        exact["warning"] = True
    if answer.denial and payload["event"] in ("before", "stop"):
        exact["denial"] = answer.denial
    if answer.context and payload["event"] == "after":
        exact["context"] = answer.context
    return answer, exact


_SHAPES = {
    "claude": _claude,
    "codex": _codex,
    "opencode": _plugin,
    "gemini": _gemini,
    "copilot": _copilot,
    "pi": _plugin,
    "cursor": _cursor,
}
