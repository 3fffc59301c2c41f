"""What the hosts with a JavaScript plugin share: the plugin's messages, and our answers to them."""

from __future__ import annotations

import os

from rulecue import events
from rulecue.events import Event
from rulecue.hosts import base
from rulecue.hosts.base import Host, identifier, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from rulecue.events import Reply
    from rulecue.hosts.base import Json


class PluginHost(Host):
    """Plugins get committed and outlive the rulecue that wrote them, so these messages only ever gain keys."""

    tools: Mapping[str, str]
    path_key: str

    def read(self, payload: Json) -> Event | None:
        kind = string(payload, "event")
        if kind not in (events.BEFORE, events.AFTER, events.BOUNDARY, events.RESET):
            return None
        event = Event(kind, identifier(payload, "session"), string(payload, "cwd") or os.getcwd())
        event.room = None if kind == events.AFTER else 0
        event.call_id = identifier(payload, "call")
        event.call = base.tool_call(self.tools, string(payload, "tool"), payload.get("args"), self.path_key)
        event.output = string(payload, "output") or None
        event.failed = bool(payload.get("failed"))
        event.dropped = base.texts(payload.get("dropped"))
        return event

    def write(self, payload: Json, reply: Reply) -> Json:
        return {name: text for name, text in vars(reply).items() if text}

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        return {"event": "after", "session": conversation, "cwd": cwd, "tool": "read", "args": {self.path_key: file}}
