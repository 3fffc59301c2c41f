"""Registers rulecue with OpenCode."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from rulecue.hosts.opencode import HOST
from rulecue.install.hosts import setup
from rulecue.install.hosts.setup import Json, Obstacle, PluginFault, Registration, Setup, home
from rulecue.install.settings import Handler


class OpenCodeSetup(Setup):
    host = HOST
    programs = ("opencode", "opencode2")
    signs = (".opencode", "opencode.json", "opencode.jsonc")

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or home(".config"), "opencode")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".opencode") if root else self.user_folder()
        elsewhere = setup.files_in(folder, "plugins/*.[jt]s", "plugin/*.[jt]s")
        # OpenCode 2 runs its screen apart from its server, with plugins of its own.
        screen = {os.path.join(folder, "plugins", "rulecue", "tui.js"): "opencode_screen.js"}
        path = os.path.join(folder, "plugins", "rulecue.js")
        return Registration(path, elsewhere, plugin="opencode.js", companions=screen)

    def switched_off(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Obstacle]:
        yield from setup.switched_off_by("OPENCODE_PURE", doubt="OpenCode 2 ignores it")
        if not self.is_users(registration):
            yield from setup.switched_off_by("OPENCODE_DISABLE_PROJECT_CONFIG")

    def plugin_fault(self, plugin: str) -> PluginFault | None:
        if not re.search(r"\bsetup\b", plugin):
            return PluginFault((2,), "OpenCode 2 does not load it, and so gets no rules", still_loads=False)
        return None

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        return {"event": "after", "session": conversation, "cwd": cwd, "tool": "read", "args": {"filePath": file}}


SETUP = OpenCodeSetup()
