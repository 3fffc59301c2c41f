"""Gemini CLI.

Its payloads name no agent, reply or compaction, so this module works them out from the order of events.
"""

from __future__ import annotations

import os

from rulecue import events, state
from rulecue.events import Event
from rulecue.hosts import base
from rulecue.hosts.base import Host, Registration, group, identifier, string
from rulecue.notes import Notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.events import Reply
    from rulecue.hosts.base import Json

_TOOLS = {
    "read_file": events.READ,
    "replace": events.EDIT,
    "write_file": events.WRITE,
    "run_shell_command": events.SHELL,
}
# A result and its context share this many bytes, and the context is what gets cut.
_RESULT_BYTES = 64 << 10
# Past 256 KiB of history the host cuts old results short, with no event. We see only the tools' share of that
# history, so from 192 KiB on, every further 64 KiB counts as a loss.
_SAFE_KIB, _STEP_KIB = 128, 64


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)
    signs = (".gemini", "GEMINI.md")
    next_steps = (
        "Trust the folder when it asks: with --skip-trust it loads no hooks.",
        "Started in a subfolder, it ignores the project's settings; `rulecue init --user` covers that.",
    )
    keeps_context = False
    context_cap = 32_000
    hold_cap = 64_000

    def read(self, payload: Json) -> Event | None:
        name, tool = string(payload, "hook_event_name"), string(payload, "tool_name")
        event = Event(events.START, identifier(payload, "session_id"), string(payload, "cwd") or os.getcwd())
        notes = Notes(self.name, event.conversation)
        if name == "SessionStart":
            event.kind = events.RESET if payload.get("source") == "clear" else events.START
            return event
        if name == "PreCompress":
            # The automatic trigger fires before almost every request, whether or not anything is compressed.
            event.kind = events.RESET
            return event if payload.get("trigger") == "manual" else None
        if name == "BeforeModel" and event.conversation:
            _note_request(notes, payload)
        if name not in ("BeforeTool", "AfterTool"):
            return None

        event.kind = events.BEFORE if name == "BeforeTool" else events.AFTER
        arguments = payload.get("tool_input")
        event.call = base.tool_call(_TOOLS, tool, arguments, "file_path", "absolute_path")
        if tool == "run_shell_command":
            event.cwd = os.path.join(event.cwd, string(arguments, "dir_path", "directory"))
        event.call_id = identifier(payload, "timestamp")
        event.room = 0
        if tool == "invoke_agent":
            _note_invocation(notes, event)
        elif event.call:
            _place(notes, event)
        if event.kind == events.AFTER:
            _read_result(notes, payload, event)
        return event

    def write(self, payload: Json, reply: Reply) -> Json:
        output: Json = {"systemMessage": reply.notice} if reply.notice else {}
        if reply.denial:
            output |= {"decision": "deny", "reason": reply.denial}
        if reply.context:
            output["hookSpecificOutput"] = {"hookEventName": "AfterTool", "additionalContext": reply.context}
        return output

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "read_file", "tool_input": {"file_path": file}}
        return {"hook_event_name": "AfterTool", "session_id": conversation, "cwd": cwd, **call}

    def registration(self, root: str | None) -> Registration:
        handler = {"type": "command", "command": base.command(self.name), "timeout": base.TIMEOUT * 1000}
        hooks = {
            "BeforeTool": group(handler, "^(write_file|replace|run_shell_command|invoke_agent)$"),
            # Every tool, since every result pushes older ones towards being cut.
            "AfterTool": group(handler, ".*"),
            "BeforeModel": group(handler),
            "SessionStart": group(handler),
        }
        folder = os.path.join(root, ".gemini") if root else self.user_folder()
        registration = Registration(os.path.join(folder, "settings.json"), hooks)
        registration.allows_comments = True
        return registration


def _note_request(notes: Notes, payload: Json) -> None:
    """A request's first message tells agents apart, and changes when the history is compressed."""
    request = payload.get("llm_request")
    messages = request.get("messages") if isinstance(request, dict) else None
    first = string(messages[0], "content") if isinstance(messages, list) and messages else ""
    opening = state.short_hash(first)
    notes.add("requests")
    delegating = notes.total("agents started") > notes.total("agents ended")
    if not delegating or (first and opening == notes.get("opening of ")):
        # The main agent is speaking, so no sub-agent runs, even if one was refused and never reported its end.
        notes.drop("agents started")
        notes.drop("agents ended")
    agent = _agent(notes)
    if notes.total("agents started") < 2 and opening != notes.get(f"opening of {agent}"):
        notes.put(f"opening of {agent}", opening)
        notes.drop(f"KiB of {agent}")


def _note_invocation(notes: Notes, event: Event) -> None:
    notes.add("agents started" if event.kind == events.BEFORE else "agents ended")
    if event.kind == events.BEFORE:
        notes.add("agents ever")


def _agent(notes: Notes) -> str:
    return (
        f"sub-agent {notes.total('agents ever')}" if notes.total("agents started") > notes.total("agents ended") else ""
    )


def _place(notes: Notes, event: Event) -> None:
    """Say which agent, reply and stretch of history a call belongs to."""
    event.agent = _agent(notes)
    event.reply = str(notes.total("requests") or "")
    losses = max(0, notes.total(f"KiB of {event.agent}") - _SAFE_KIB) // _STEP_KIB
    event.epoch = f"{notes.get(f'opening of {event.agent}')} {losses}"
    if event.agent and event.call and notes.total("agents started") > 1:
        # With several sub-agents at work a call may be any of theirs, so each target gets the rules for itself.
        from rulecue import touches

        touched = touches.find(event.call, event.cwd)
        event.agent += " or another, on " + state.short_hash(f"{list(touched.writes) or (list(touched.reads),)}")


def _read_result(notes: Notes, payload: Json, event: Event) -> None:
    response = payload.get("tool_response")
    content = base.texts(response.get("llmContent")) if isinstance(response, dict) else []
    result = "".join(content).encode("utf-8", "replace")
    event.output = result[:_RESULT_BYTES].decode(errors="ignore") or None
    event.failed = isinstance(response, dict) and bool(response.get("error"))
    size = len(result)
    # Escaped tags and Chinese text take up to three bytes for a unit.
    event.room = 0 if event.failed else max(0, _RESULT_BYTES - size - 1024) // 3
    written = len(event.call.change) if event.call else 0
    if event.conversation and (kib := round((min(size, _RESULT_BYTES) + written) / 1024)):
        notes.add(f"KiB of {_agent(notes)}", min(kib, 256))


HOST = Gemini()
