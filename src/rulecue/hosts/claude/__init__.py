"""Translates Claude Code's payloads into events, and our answers into its output."""

import os

from rulecue.core import events
from rulecue.core.events import Call, CellEdit, Denial, Event
from rulecue.core.flags import Flags
from rulecue.core.settings import UNLIMITED
from rulecue.hosts import mcp_tools, payloads
from rulecue.hosts.host import Host, Json, ResidentMode
from rulecue.hosts.payloads import conversation, decoded, identifier, line_range, sender, string, tool_call

_TOOLS = {
    "Read": events.READ,
    "Edit": events.EDIT,
    "NotebookEdit": events.EDIT,
    "MultiEdit": events.MULTI_EDIT,
    "Write": events.WRITE,
    "Bash": events.SHELL,
    "PowerShell": events.POWERSHELL,
}
_DAY_MS = 24 * 60 * 60 * 1000
_READ_ONLY_AGENTS = ("Explore", "Plan")
# The words that may change the folder. They are in lowercase, since PowerShell takes any case.
_FOLDER_CHANGES = ("cd ", "cd\t", "pushd ", "popd", "-location", "sl ", "chdir ")
_CALL_EVENTS = {"PreToolUse": events.BEFORE, "PostToolUse": events.AFTER, "PostToolUseFailure": events.AFTER}


def read(payload: Json) -> Event | None:
    """Return the event that a payload reports, or None if it is of no concern to us."""
    name, cwd = string(payload, "hook_event_name"), string(payload, "cwd") or os.getcwd()
    # `cwd` follows the agent's `cd`, even into another checkout.
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") or cwd
    agent, agent_type = identifier(payload, "agent_id"), string(payload, "agent_type")
    event = Event(
        events.BOUNDARY,
        conversation(payload, "session_id"),
        cwd,
        (started_in,),
        agent=agent,
        agent_type=agent_type,
        can_write=agent_type not in _READ_ONLY_AGENTS,
        # A sub-agent in the background goes on while the user prompts its parent, so it has no prompt.
        prompt="" if agent else identifier(payload, "prompt_id"),
        is_recent_release="context_window" in payload,
    )
    if name in _CALL_EVENTS:
        return _read_call(payload, name, event)
    if name == "PostToolBatch":
        return event.replace(denials=_denials(payload.get("tool_calls")))
    if name == "UserPromptSubmit":
        prompt = string(payload, "prompt")
        return event.replace(prompted=True, call=Call(events.PROMPT, prompt) if "@" in prompt else None)
    if name == "SessionStart":
        if payload.get("source") in ("compact", "clear"):
            return event.replace(kind=events.RESET)
        return event.replace(kind=events.START, resumed=payload.get("source") == "resume")
    if name == "Stop":
        return payloads.at_stop(event, payload)
    if name == "PostCompact":
        return event.replace(kind=events.RESET)
    # PreCompact is registered only for other hosts that run these hooks. Here the compaction could still fail.
    return None


def _denials(calls: object) -> tuple[Denial, ...]:
    """Return the calls of a reply that any hook denied, with what the model got for each."""
    if not isinstance(calls, list):
        return ()
    denied = [call for call in calls if string(call, "tool_response").startswith("PreToolUse:")]
    return tuple(Denial(identifier(call, "tool_use_id"), string(call, "tool_response")) for call in denied)


def _read_call(payload: Json, name: str, shared: Event) -> Event | None:
    tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
    if tool.startswith("mcp__"):
        call = mcp_tools.read_call(tool, arguments, shared.started_in[0])
    else:
        call = tool_call(_TOOLS, tool, arguments, "file_path", "notebook_path")
    if not call or _is_plan(call, shared):
        return None
    if call.kind == events.READ:
        call = _with_lines_shown(call, payload.get("tool_response"))
    if tool == "NotebookEdit":
        call = call.replace(cell=_cell_edit(arguments))
    kind = _CALL_EVENTS[name]
    event = shared.replace(
        kind=kind,
        call=call,
        call_id=identifier(payload, "tool_use_id"),
        output=_output(payload.get("tool_response")),
        failed=name == "PostToolUseFailure",
        seconds_run=_seconds(payload.get("duration_ms")),
        # From before a call, context would arrive no sooner than from after it.
        room=0 if kind == events.BEFORE else UNLIMITED,
    )
    if call.kind in (events.SHELL, events.POWERSHELL) and any(word in call.target.lower() for word in _FOLDER_CHANGES):
        return event.replace(cwd=_start_folder(event, call))
    return event


def _is_plan(call: Call, event: Event) -> bool:
    """Return whether the call reads or writes one of the plans that Claude Code keeps, which no rule governs."""
    if call.kind in (events.SHELL, events.POWERSHELL) or not call.target.endswith(".md"):
        return False
    from rulecue.hosts.claude import settings

    folder = os.path.realpath(os.path.dirname(os.path.join(event.cwd, call.target)))
    return folder == settings.plans_folder(event)


def _with_lines_shown(call: Call, response: object) -> Call:
    """Take a read's lines from its result, which also says where the host stopped in a long file."""
    file = response.get("file") if isinstance(response, dict) else None
    if not isinstance(file, dict):
        return call
    first, count = file.get("startLine"), file.get("numLines")
    if not isinstance(first, int) or not isinstance(count, int):
        return call
    if not call.ranged and count == file.get("totalLines"):
        return call
    return call.replace(ranged=True, lines=line_range(first, first + count - 1))


def _cell_edit(arguments: object) -> CellEdit:
    mode = string(arguments, "edit_mode")
    source = "" if mode == "delete" else string(arguments, "new_source")
    return CellEdit(source, replaces="" if mode == "insert" else string(arguments, "cell_id"))


def _seconds(milliseconds: object) -> float | None:
    if isinstance(milliseconds, (int, float)) and 0 <= milliseconds < _DAY_MS:
        return milliseconds / 1000
    return None


def _output(response: object) -> str | None:
    if not isinstance(response, dict):
        return None
    return string(response.get("file"), "content") or string(response, "stdout") or None


def _start_folder(event: Event, call: Call) -> str:
    """Return the folder in which a shell command began. After the call, `cwd` is the one that its `cd` led to."""
    flags, name = Flags("claude", event.conversation), f"folder of {event.call_id}"
    if event.kind == events.BEFORE:
        flags.put(name, event.cwd)
        return event.cwd
    if folder := flags.get(name):
        flags.drop(name)
        return folder
    if call.kind == events.POWERSHELL:
        from rulecue.touches import powershell

        return powershell.started_in(call.target, event.cwd)
    from rulecue.touches import shell

    return shell.started_in(call.target, event.cwd)


def _from_server(arguments: Json, metadata: object) -> Json:
    """Return the payload for a call to our server, which gets every field as text and a missing one as empty text."""
    payload = {field: value for field, value in arguments.items() if value != ""}
    for field in payload.keys() & {"context_window", "tool_input", "tool_response", "tool_calls"}:
        payload[field] = decoded(payload[field])
    return payload


# A field that `read` comes to need must be added here too.
_CALL_FIELDS = ("tool_name", "tool_input", "tool_use_id")
_RESIDENT = ResidentMode(
    ("hook_event_name", "session_id", "cwd", "agent_id", "agent_type", "prompt_id", "context_window"),
    {
        "PreToolUse": _CALL_FIELDS,
        "PostToolUse": (*_CALL_FIELDS, "tool_response"),
        "PostToolUseFailure": _CALL_FIELDS,
        "PostToolBatch": ("tool_calls",),
        "UserPromptSubmit": ("prompt",),
        "SessionStart": ("source",),
        "Stop": ("stop_hook_active",),
    },
    _from_server,
)

HOST = Host(
    "claude",
    "Claude Code",
    read,
    payloads.in_claude_style,
    sender=lambda payload: sender(payload, "claude"),
    resident=_RESIDENT,
    holds_by_default=False,
    sends_context_at_boundary=True,
    room_beside_denial=10_000,
    # The screen shows a denial's first ten lines.
    hold_gap="\n" * 12,
    context_cap=10_000,
    hold_cap=50_000,
)
