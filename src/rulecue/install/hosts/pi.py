"""Registers rulecue with Pi."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Iterator

from rulecue.hosts.pi import HOST
from rulecue.install.hosts import preferences, setup
from rulecue.install.hosts.setup import Json, Obstacle, PluginFault, Registration, Setup, home
from rulecue.install.settings import Handler


class PiSetup(Setup):
    host = HOST
    programs = ("pi",)
    signs = (".pi",)
    next_steps = ("Trust the folder when Pi 1 asks: until then it skips a project's extensions without a word.",)
    needs_start_at_root = True
    how_to_trust = "start it here and trust the folder (/trust), or pass it --approve"
    needs_trust_from = (1,)

    def user_folder(self) -> str:
        return os.environ.get("PI_CODING_AGENT_DIR") or home(".pi", "agent")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".pi") if root else self.user_folder()
        elsewhere = setup.files_in(folder, "extensions/*.[jt]s", "extensions/*/index.[jt]s")
        return Registration(os.path.join(folder, "extensions", "rulecue.js"), elsewhere, plugin="pi.js")

    def switched_off(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Obstacle]:
        folder = self.user_folder() if self.is_users(registration) else os.path.join(root, ".pi")
        file = os.path.join(folder, "settings.json")
        names = ("rulecue.js", "extensions/rulecue.js", registration.path)
        listed = preferences.strings(file, "extensions")
        is_forced_in = any(item[:1] == "+" and item[1:].removeprefix("./") in names for item in listed)
        for item in listed:
            pattern = item[1:].removeprefix("./")
            is_excluded = item[:1] == "!" and any(fnmatch.fnmatchcase(name, pattern) for name in names)
            if (item[:1] == "-" and pattern in names[1:]) or (is_excluded and not is_forced_in):
                yield Obstacle(f"`{item}` in {file} leaves it out", "remove that from `extensions`")

    def unapproved(self, registration: Registration, root: str, keys: list[tuple[str, int, int]]) -> str | None:
        saved = preferences.table(os.path.join(self.user_folder(), "trust.json"))
        is_trusted = preferences.nearest([(path, each) for path, each in saved.items() if isinstance(each, bool)], root)
        if is_trusted is None:
            default = preferences.read(os.path.join(self.user_folder(), "settings.json"), "defaultProjectTrust")
            is_trusted = default == "always"
        return None if is_trusted or self.is_users(registration) else "the folder is not trusted"

    def plugin_fault(self, plugin: str) -> PluginFault | None:
        if "parentToolCallId" not in plugin:
            effect = "in Pi 1's code mode it may give rules to a script, which can write them into your files"
            return PluginFault((1,), effect, still_loads=True)
        return None

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        return {"event": "after", "session": conversation, "cwd": cwd, "tool": "read", "args": {"path": file}}


SETUP = PiSetup()
