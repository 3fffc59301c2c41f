"""Registers rulecue with Pi."""

import fnmatch
import os
from collections.abc import Iterator

from rulecue.hosts import preferences, setup
from rulecue.hosts.host import Json
from rulecue.hosts.native.files import home
from rulecue.hosts.pi import HOST
from rulecue.hosts.setup import NOT_TRUSTED, Diagnosis, Setup, obstacle
from rulecue.install.registration import Registration
from rulecue.install.settings import Handler


class PiSetup(Setup):
    """Registers a plugin in Pi's `extensions` folder."""

    host = HOST
    programs = ("pi",)
    signs = (".pi",)
    next_steps = ("Trust the folder when Pi 1 asks: until then it skips a project's extensions silently.",)
    needs_start_at_root = True
    how_to_trust = "start it here and trust the folder (/trust), or pass it --approve"
    needs_trust_from = (1,)

    def user_folder(self) -> str:
        return os.environ.get("PI_CODING_AGENT_DIR") or home(".pi", "agent")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".pi") if root else self.user_folder()
        elsewhere = setup.files_in(folder, "extensions/*.[jt]s", "extensions/*/index.[jt]s")
        path = os.path.join(folder, "extensions", "rulecue.js")
        return Registration(HOST.name, path, elsewhere, plugin=setup.plugin(HOST.name))

    def sample(self, file: str, cwd: str) -> Json:
        return {"event": "after", "session": "sample", "cwd": cwd, "tool": "read", "args": {"path": file}}

    def obstacles(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Diagnosis]:
        folder = self.user_folder() if self.is_users(registration) else os.path.join(root, ".pi")
        file = os.path.join(folder, "settings.json")
        names = ("rulecue.js", "extensions/rulecue.js", registration.path)
        # In this list, `!` leaves out what a pattern matches, `+` puts a path back, and `-` always leaves a path out.
        listed = preferences.strings(file, "extensions")
        is_forced_in = any(item[:1] == "+" and item[1:].removeprefix("./") in names for item in listed)
        for item in listed:
            pattern = item[1:].removeprefix("./")
            is_excluded = item[:1] == "!" and any(fnmatch.fnmatchcase(name, pattern) for name in names)
            if (item[:1] == "-" and pattern in names[1:]) or (is_excluded and not is_forced_in):
                yield obstacle(f"`{item}` in {file} leaves it out", "remove that from `extensions`")

    def unapproved(self, registration: Registration, root: str, handlers: list[Handler]) -> str | None:
        saved = preferences.table(os.path.join(self.user_folder(), "trust.json"))
        decisions = {path: decision for path, decision in saved.items() if isinstance(decision, bool)}
        is_trusted = preferences.nearest_trust(decisions, root)
        if is_trusted is None:
            default = preferences.read(os.path.join(self.user_folder(), "settings.json"), "defaultProjectTrust")
            is_trusted = default == "always"
        return None if is_trusted or self.is_users(registration) else NOT_TRUSTED


SETUP = PiSetup()
