"""Translates the messages of OpenCode's plugin into events."""

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.hosts import plugins
from rulecue.hosts.host import Host, Json
from rulecue.hosts.payloads import SYSTEM_SHELL, string

_TOOLS = {
    "read": events.READ,
    "edit": events.EDIT,
    "write": events.WRITE,
    "apply_patch": events.PATCH,
    "patch": events.PATCH,
    "bash": SYSTEM_SHELL,
    "shell": SYSTEM_SHELL,
}


def read(payload: Json) -> Event | None:
    """Return the event that a payload reports, or None if it is of no concern to us."""
    event = plugins.read(payload, _TOOLS, "filePath", "path")
    if not event:
        return None
    if payload.get("generation") == 2:
        event = event.replace(generation=2)
    if event.call and event.call.kind in (events.SHELL, events.POWERSHELL):
        event = event.replace(cwd=os.path.join(event.cwd, string(payload.get("args"), "workdir")))
    return event


HOST = Host("opencode", "OpenCode", read, plugins.write)
