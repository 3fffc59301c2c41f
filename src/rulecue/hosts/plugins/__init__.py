"""Reads the messages that our JavaScript plugins send, and writes our answers to them.

The scripts in this folder are the part that all plugins share. Projects commit their plugins, which outlive the release
that wrote them, so these messages only ever gain keys.
"""

import os
from collections.abc import Mapping

from rulecue.core import events
from rulecue.core.events import Answer, Event
from rulecue.core.settings import UNLIMITED
from rulecue.hosts import mcp_tools
from rulecue.hosts.host import Json
from rulecue.hosts.payloads import conversation, identifier, string, texts, tool_call

_HELD_IN_SCRIPT = "rulecue held this call, and nothing was changed. The rules for it come with this script's result."


def read(payload: Json, tools: Mapping[str, str], *path_keys: str) -> Event | None:
    """Return a message's event. `tools` has the kind of each of the host's tools, and `path_keys` name their paths."""
    kind, cwd = string(payload, "event"), string(payload, "cwd") or os.getcwd()
    if kind not in (events.BEFORE, events.AFTER, events.BOUNDARY, events.RESET, events.START, events.STOP):
        return None
    tool, arguments, call_id = string(payload, "tool"), payload.get("args"), identifier(payload, "call")
    if "_" in tool and tool not in tools:
        call = mcp_tools.read_call(tool, arguments, cwd)
    else:
        call = tool_call(tools, tool, arguments, *path_keys)
    in_script = bool(payload.get("script"))
    instructions = payload.get("instructions")
    return Event(
        kind,
        conversation(payload, "session"),
        cwd,
        started_in=(cwd,),
        call=call,
        parent=identifier(payload, "parent"),
        was_sent_back=bool(payload.get("sent_back")),
        prompt=identifier(payload, "prompt"),
        resumed=kind == events.START,
        call_id=call_id,
        # The model sees what a script has read only if the script prints it.
        output="" if in_script else string(payload, "output") or None,
        failed=bool(payload.get("failed")),
        in_script=in_script,
        is_trial=bool(payload.get("trial")),
        room=_room(payload) if kind == events.AFTER else 0,
        dropped=tuple(texts(payload.get("dropped"))),
        instructions=tuple(texts(instructions)) if isinstance(instructions, list) else None,
    )


def _room(payload: Json) -> float:
    room = payload.get("room")
    return max(0, room) if isinstance(room, int) else UNLIMITED


def write(payload: Json, answer: Answer) -> Json:
    """Return the answer in the form that the host takes."""
    message: Json = {"context": answer.context, "denial": answer.denial, "notice": answer.notice}
    if answer.denial and payload.get("trial"):
        message["denial"] = _HELD_IN_SCRIPT
    if answer.notice:
        message["warning"] = answer.is_warning
    return {key: value for key, value in message.items() if value}
