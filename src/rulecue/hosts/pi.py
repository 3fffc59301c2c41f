"""Pi, through `plugins/pi.js`."""

from __future__ import annotations

import os

from rulecue.core import events
from rulecue.core.events import Event
from rulecue.hosts import plugin_host
from rulecue.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hosts.host import Json

_TOOLS = {
    "read": events.READ,
    "edit": events.EDIT,
    "write": events.WRITE,
    "bash": events.SHELL,
    "powershell": events.POWERSHELL,
}


def read(payload: Json) -> Event | None:
    event = plugin_host.read(payload, _TOOLS, "path")
    if not event or not event.call or event.call.kind in (events.SHELL, events.POWERSHELL):
        return event
    # Pi's tools do both of these after the hook has seen the path.
    path = event.call.target.removeprefix("@")
    if path.startswith("~/"):
        path = os.path.expanduser(path)
    return event.replace(call=event.call.replace(target=path))


HOST = Host("pi", "Pi", read, plugin_host.write, has_native_rules=True)
