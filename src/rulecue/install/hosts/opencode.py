"""Registers rulecue with OpenCode."""

from __future__ import annotations

import os

from rulecue.hosts.opencode import HOST
from rulecue.install.hosts.setup import Json, Registration, Setup, home


class OpenCodeSetup(Setup):
    host = HOST
    programs = ("opencode",)
    signs = (".opencode", "opencode.json", "opencode.jsonc")

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or home(".config"), "opencode")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".opencode") if root else self.user_folder()
        return Registration(os.path.join(folder, "plugins", "rulecue.js"), plugin="opencode.js")

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        return {"event": "after", "session": conversation, "cwd": cwd, "tool": "read", "args": {"filePath": file}}


SETUP = OpenCodeSetup()
