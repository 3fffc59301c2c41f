"""Pi, through `plugins/pi.js`."""

from __future__ import annotations

import os

from rulecue import events
from rulecue.hosts import base
from rulecue.hosts.base import Registration
from rulecue.hosts.plugin_host import PluginHost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.events import Event
    from rulecue.hosts.base import Json
    from rulecue.rules.library import Hit

_TOOLS = {"read": events.READ, "edit": events.EDIT, "write": events.WRITE, "bash": events.SHELL}


class Pi(PluginHost):
    name = "pi"
    title = "Pi"
    programs = ("pi",)
    signs = (".pi",)
    next_steps = ("Started in a subfolder, it ignores the project's extensions; `rulecue init --user` covers that.",)
    tools = _TOOLS
    path_key = "path"

    def read(self, payload: Json) -> Event | None:
        event = super().read(payload)
        if event and event.call and event.call.kind != events.SHELL:
            # Pi's tools do both of these after the hook has seen the path.
            path = event.call.target.removeprefix("@")
            event.call.target = base.home(path[2:]) if path.startswith("~/") else path
        return event

    def user_folder(self) -> str:
        return os.environ.get("PI_CODING_AGENT_DIR") or base.home(".pi", "agent")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".pi") if root else self.user_folder()
        return Registration(os.path.join(folder, "extensions", "rulecue.js"), plugin="pi.js")

    def starts_with(self, hit: Hit, event: Event) -> bool:
        return base.is_at_or_above_start(hit, event)


HOST = Pi()
