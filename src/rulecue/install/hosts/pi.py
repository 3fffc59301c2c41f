"""Registers rulecue with Pi."""

from __future__ import annotations

import os

from rulecue.hosts.pi import HOST
from rulecue.install.hosts.setup import Json, Registration, Setup, home


class PiSetup(Setup):
    host = HOST
    programs = ("pi",)
    signs = (".pi",)
    next_steps = ("Started in a subfolder, it ignores the project's extensions; `rulecue init --user` covers that.",)

    def user_folder(self) -> str:
        return os.environ.get("PI_CODING_AGENT_DIR") or home(".pi", "agent")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".pi") if root else self.user_folder()
        return Registration(os.path.join(folder, "extensions", "rulecue.js"), plugin="pi.js")

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        return {"event": "after", "session": conversation, "cwd": cwd, "tool": "read", "args": {"path": file}}


SETUP = PiSetup()
