"""Translates Gemini CLI's payloads into events, and our answers into its output."""

from __future__ import annotations

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.hosts.gemini.timeline import Timeline
from rulecue.hosts.host import Host
from rulecue.hosts.payloads import SYSTEM_SHELL, conversation, identifier, sender, string, texts, tool_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Answer
    from rulecue.hosts.host import Json

_TOOLS = {
    "read_file": events.READ,
    "replace": events.EDIT,
    "write_file": events.WRITE,
    "run_shell_command": SYSTEM_SHELL,
}
# A result and its context share this many bytes, and the context is what gets cut.
_RESULT_BYTES = 64 << 10
# Escaped tags and Chinese text take up to three bytes for each UTF-16 unit.
_BYTES_PER_UNIT = 3


def read(payload: Json) -> Event | None:
    name, cwd = string(payload, "hook_event_name"), string(payload, "cwd") or os.getcwd()
    event = Event(events.RESET, conversation(payload, "session_id"), cwd, (cwd,))
    if name == "SessionStart":
        if payload.get("source") == "clear":
            return event
        return event.replace(kind=events.START, resumed=payload.get("source") == "resume")
    if name == "PreCompress":
        # The automatic trigger fires before almost every request, whether or not anything is compressed.
        return event if payload.get("trigger") == "manual" else None
    if name == "BeforeModel" and event.conversation:
        _note_request(Timeline(event.conversation), payload.get("llm_request"))
    if name in ("BeforeTool", "AfterTool"):
        return _read_call(payload, event.replace(kind=events.BEFORE if name == "BeforeTool" else events.AFTER))
    return None


def _note_request(timeline: Timeline, request: object) -> None:
    messages = request.get("messages") if isinstance(request, dict) else None
    if not isinstance(messages, list):
        messages = []
    # A user's message that has text is a prompt, since tool results are either not listed or empty.
    prompts = [message for message in messages if string(message, "role") == "user" and string(message, "content")]
    timeline.note_request(string(messages[0], "content") if messages else "", len(prompts))


def _read_call(payload: Json, shared: Event) -> Event:
    tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
    cwd = shared.cwd
    if tool == "run_shell_command":
        cwd = os.path.join(cwd, string(arguments, "dir_path", "directory"))
    if tool.startswith("mcp_"):
        from rulecue.hosts import mcp_tools

        call = mcp_tools.read_call(tool, arguments, cwd)
    else:
        call = tool_call(_TOOLS, tool, arguments, "file_path", "absolute_path")
    event = shared.replace(cwd=cwd, call=call, call_id=identifier(payload, "timestamp"), room=0)
    timeline = Timeline(event.conversation)
    if tool == "invoke_agent":
        timeline.note_sub_agent(starts=event.kind == events.BEFORE)
    elif call:
        event = timeline.place(event)
    if event.kind == events.BEFORE:
        return event

    response = payload.get("tool_response")
    content = texts(response.get("llmContent")) if isinstance(response, dict) else []
    result = "".join(content).encode("utf-8", "replace")
    failed = isinstance(response, dict) and bool(response.get("error"))
    if event.conversation:
        timeline.note_growth(min(len(result), _RESULT_BYTES) + (len(call.change) if call else 0))
    room = 0 if failed else max(0, _RESULT_BYTES - len(result) - 1024) // _BYTES_PER_UNIT
    return event.replace(output=result[:_RESULT_BYTES].decode(errors="ignore") or None, failed=failed, room=room)


def write(payload: Json, answer: Answer) -> Json:
    output: Json = {"systemMessage": answer.notice} if answer.notice else {}
    if answer.denial:
        output |= {"decision": "deny", "reason": answer.denial}
    if answer.context:
        output["hookSpecificOutput"] = {"hookEventName": "AfterTool", "additionalContext": answer.context}
    return output


HOST = Host(
    "gemini",
    "Gemini CLI",
    read,
    write,
    sender=lambda payload: sender(payload, "gemini"),
    has_native_rules=True,
    keeps_context=False,
    context_cap=32_000,
    hold_cap=64_000,
)
