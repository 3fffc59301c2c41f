"""Translates the messages of Pi's plugin into events."""

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.hosts import plugins
from rulecue.hosts.host import Host, Json

_TOOLS = {
    "read": events.READ,
    "edit": events.EDIT,
    "write": events.WRITE,
    "bash": events.SHELL,
    "powershell": events.POWERSHELL,
}


def read(payload: Json) -> Event | None:
    """Return the event that a payload reports, or None if it is of no concern to us."""
    event = plugins.read(payload, _TOOLS, "path")
    if not event or not event.call or event.call.kind in (events.SHELL, events.POWERSHELL):
        return event
    # Pi's tools make these changes to a path after the plugin has seen it.
    path = event.call.target
    if path.startswith("@") and _drops_at_sign(payload, path, event.cwd):
        path = path[1:]
    if path.startswith("~/"):
        path = os.path.expanduser(path)
    return event.replace(call=event.call.replace(target=path))


def _drops_at_sign(payload: Json, path: str, cwd: str) -> bool:
    """Return whether Pi drops this path's leading `@`, as it did before 1.11. If the plugin cannot say, guess."""
    if "drops_at_sign" in payload:
        return bool(payload["drops_at_sign"])
    first_name = path.partition("/")[0]
    return not os.path.lexists(os.path.join(cwd, first_name)) and os.path.lexists(os.path.join(cwd, first_name[1:]))


HOST = Host("pi", "Pi", read, plugins.write)
