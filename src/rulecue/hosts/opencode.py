"""OpenCode, through `plugins/opencode.js`."""

from __future__ import annotations

import os

from rulecue import events
from rulecue.hosts import base
from rulecue.hosts.base import Registration, string
from rulecue.hosts.plugin_host import PluginHost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.events import Event
    from rulecue.hosts.base import Json
    from rulecue.rules.library import Hit

_TOOLS = {
    "read": events.READ,
    "edit": events.EDIT,
    "write": events.WRITE,
    "apply_patch": events.PATCH,
    "bash": events.SHELL,
}


class OpenCode(PluginHost):
    name = "opencode"
    title = "OpenCode"
    programs = ("opencode",)
    signs = (".opencode", "opencode.json", "opencode.jsonc")
    tools = _TOOLS
    path_key = "filePath"

    def read(self, payload: Json) -> Event | None:
        event = super().read(payload)
        if event and event.call and event.call.kind == events.SHELL:
            event.cwd = os.path.join(event.cwd, string(payload.get("args"), "workdir"))
        return event

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or base.home(".config"), "opencode")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".opencode") if root else self.user_folder()
        return Registration(os.path.join(folder, "plugins", "rulecue.js"), plugin="opencode.js")

    def starts_with(self, hit: Hit, event: Event) -> bool:
        return base.is_at_or_above_start(hit, event)

    def appends(self, hit: Hit) -> bool:
        return hit.rule.format == "agents"


HOST = OpenCode()
