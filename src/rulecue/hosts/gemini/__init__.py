"""Translates Gemini CLI's payloads into events, and our answers into its output."""

import os

from rulecue.core import events
from rulecue.core.events import Answer, Event
from rulecue.core.flags import Flags
from rulecue.core.state import short_hash
from rulecue.hosts import mcp_tools
from rulecue.hosts.host import Host, Json
from rulecue.hosts.payloads import SYSTEM_SHELL, at_stop, conversation, identifier, sender, string, texts, tool_call

# Past 256 KiB of history the host cuts old results short, with no event. We see only the tools' share of that
# history, so from 192 KiB on, every further 64 KiB counts as a loss.
_SAFE_KIB, _STEP_KIB, _MAX_KIB = 128, 64, 256
_REQUESTS, _STARTED, _ENDED, _EVER = "requests", "agents started", "agents ended", "agents ever"
_PROMPTS = "prompts"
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


class Timeline:
    """Works out the agent, the reply and any compaction from the order of events, since no payload names them."""

    def __init__(self, conversation: str) -> None:
        self._flags = Flags("gemini", conversation)

    def _agent(self) -> str:
        flags = self._flags
        return f"sub-agent {flags.total(_EVER)}" if flags.total(_STARTED) > flags.total(_ENDED) else ""

    def _has_several_sub_agents(self) -> bool:
        return self._flags.total(_STARTED) > 1

    def note_request(self, first_message: str, prompts: int) -> None:
        """Record a model request. Its first message tells agents apart, and changes when the history is compressed."""
        flags, opening = self._flags, short_hash(first_message)
        flags.add(_REQUESTS)
        if not self._agent() or (first_message and opening == flags.get("opening of ")):
            # The main agent is speaking, so no sub-agent runs, even if one was refused and never reported its end.
            flags.drop(_STARTED)
            flags.drop(_ENDED)
        agent = self._agent()
        if not agent and str(prompts or "") != flags.get(_PROMPTS):
            flags.put(_PROMPTS, str(prompts or ""))
        if not self._has_several_sub_agents() and opening != flags.get(f"opening of {agent}"):
            flags.put(f"opening of {agent}", opening)
            flags.drop(f"KiB of {agent}")

    def note_sub_agent(self, *, starts: bool) -> None:
        """Record that a sub-agent starts or, without `starts`, that one has ended."""
        self._flags.add(_STARTED if starts else _ENDED)
        if starts:
            self._flags.add(_EVER)

    def note_growth(self, size: int) -> None:
        """Record that a call has added this many bytes to the current agent's history."""
        if kib := round(size / 1024):
            self._flags.add(f"KiB of {self._agent()}", min(kib, _MAX_KIB))

    def prompt(self) -> str:
        """Return a name for the user's latest prompt."""
        return self._flags.get(_PROMPTS)

    def place(self, event: Event) -> Event:
        """Return the event with the agent, the reply, the prompt and the epoch that its call belongs to."""
        flags, agent = self._flags, self._agent()
        losses = max(0, flags.total(f"KiB of {agent}") - _SAFE_KIB) // _STEP_KIB
        epoch = f"{flags.get(f'opening of {agent}')} {losses}"
        if agent and event.call and self._has_several_sub_agents():
            # Any of them may have made the call, so each set of files counts as an agent and gets its own rules.
            from rulecue import touches

            touched = touches.find(event.call, event.cwd)
            agent += " or another, on " + short_hash(f"{list(touched.writes) or (list(touched.reads),)}")
        prompt = "" if agent else self.prompt()
        return event.replace(agent=agent, reply=str(flags.total(_REQUESTS) or ""), epoch=epoch, prompt=prompt)


def read(payload: Json) -> Event | None:
    """Return the event that a payload reports, or None if it is of no concern to us."""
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
    # The event also comes when the user cancels a request. A model that has ended its turn has said something.
    if name == "AfterAgent" and payload.get("prompt_response") != "[no response text]":
        return at_stop(event.replace(prompt=Timeline(event.conversation).prompt()), payload)
    if name in ("BeforeTool", "AfterTool"):
        return _read_call(payload, event.replace(kind=events.BEFORE if name == "BeforeTool" else events.AFTER))
    return None


def _note_request(timeline: Timeline, request: object) -> None:
    messages = request.get("messages") if isinstance(request, dict) else None
    if not isinstance(messages, list):
        messages = []
    # A user's message that has text is a prompt, since tool results are either not listed or empty.
    of_user = [string(message, "content") for message in messages if string(message, "role") == "user"]
    prompts = [text for text in of_user if text and events.SENT_BACK not in text]
    timeline.note_request(string(messages[0], "content") if messages else "", len(prompts))


def _read_call(payload: Json, shared: Event) -> Event:
    tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
    cwd = shared.cwd
    if tool == "run_shell_command":
        cwd = os.path.join(cwd, string(arguments, "dir_path", "directory"))
    if tool.startswith("mcp_"):
        call = mcp_tools.read_call(tool, arguments, cwd)
    else:
        call = tool_call(_TOOLS, tool, arguments, "file_path", "absolute_path")
    event = shared.replace(cwd=cwd, call=call, call_id=identifier(payload, "timestamp"), room=0)
    timeline = Timeline(event.conversation)
    if tool == "invoke_agent":
        timeline.note_sub_agent(starts=event.kind == events.BEFORE)
        event = event.replace(prompt=timeline.prompt())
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
    """Return the answer in the form that the host takes."""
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
    keeps_context=False,
    context_cap=32_000,
    hold_cap=64_000,
)
