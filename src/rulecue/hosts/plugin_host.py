"""What the hosts with a JavaScript plugin share: the plugin's messages, and our answers to them.

Plugins get committed and outlive the rulecue that wrote them, so these messages only ever gain keys.
"""

from __future__ import annotations

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.core.settings import UNLIMITED
from rulecue.hosts.payloads import conversation, identifier, string, texts, tool_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from rulecue.core.events import Answer
    from rulecue.hosts.host import Json


def read(payload: Json, tools: Mapping[str, str], path_key: str) -> Event | None:
    kind, cwd = string(payload, "event"), string(payload, "cwd") or os.getcwd()
    if kind not in (events.BEFORE, events.AFTER, events.BOUNDARY, events.RESET):
        return None
    return Event(
        kind,
        conversation(payload, "session"),
        cwd,
        started_in=(cwd,),
        call=tool_call(tools, string(payload, "tool"), payload.get("args"), path_key),
        prompt=identifier(payload, "prompt"),
        call_id=identifier(payload, "call"),
        output=string(payload, "output") or None,
        failed=bool(payload.get("failed")),
        room=UNLIMITED if kind == events.AFTER else 0,
        dropped=tuple(texts(payload.get("dropped"))),
    )


def write(payload: Json, answer: Answer) -> Json:
    message = {"context": answer.context, "denial": answer.denial, "notice": answer.notice}
    return {key: text for key, text in message.items() if text}
