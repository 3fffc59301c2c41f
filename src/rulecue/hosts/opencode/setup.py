"""Registers rulecue with OpenCode."""

import os
from collections.abc import Iterator

from rulecue.hosts import setup
from rulecue.hosts.host import Json
from rulecue.hosts.native.files import home
from rulecue.hosts.opencode import HOST
from rulecue.hosts.setup import Diagnosis, Setup
from rulecue.install import templates
from rulecue.install.registration import Registration
from rulecue.install.settings import Handler


class OpenCodeSetup(Setup):
    """Registers a plugin in OpenCode's `plugins` folder."""

    host = HOST
    programs = ("opencode", "opencode2")
    signs = (".opencode", "opencode.json", "opencode.jsonc")

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or home(".config"), "opencode")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".opencode") if root else self.user_folder()
        # OpenCode 2 runs its screen apart from its server, with plugins of its own.
        screen = os.path.join(folder, "plugins", "rulecue", "tui.js")
        return Registration(
            HOST.name,
            os.path.join(folder, "plugins", "rulecue.js"),
            setup.files_in(folder, "plugins/*.[jt]s", "plugin/*.[jt]s"),
            plugin=setup.plugin(HOST.name),
            companions={screen: templates.script(setup.source("opencode/screen.js"))},
        )

    def sample(self, file: str, cwd: str) -> Json:
        return {"event": "after", "session": "sample", "cwd": cwd, "tool": "read", "args": {"filePath": file}}

    def obstacles(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Diagnosis]:
        yield from setup.disabling_variables("OPENCODE_PURE", doubt="OpenCode 2 ignores it")
        if not self.is_users(registration):
            yield from setup.disabling_variables("OPENCODE_DISABLE_PROJECT_CONFIG")


SETUP = OpenCodeSetup()
