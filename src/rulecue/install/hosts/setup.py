"""What `init`, `uninstall` and `doctor` need to know of a host."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

from rulecue.hosts.host import Host

Json = dict[str, Any]
# Seconds. Above the hook's own deadline, so that the hook is the one to give up.
TIMEOUT = 10


@dataclass(frozen=True)
class Registration:
    """A file that makes a host run rulecue: a settings file with hooks, or a plugin."""

    path: str
    # The entry to append to each event's list under "hooks".
    hooks: dict[str, Json] = field(default_factory=dict)
    # Top-level keys that the file must have.
    header: Json = field(default_factory=dict)
    allows_comments: bool = False
    # The name of a script in `hosts/plugins`.
    plugin: str = ""


class Setup:
    host: Host
    # What shows that the host is in use: programs on PATH, and paths in a project.
    programs: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    # What the user must still do after `init`.
    next_steps: tuple[str, ...] = ()
    # Whether the user must approve each hook, and again when it changes.
    asks_approval = False
    # Whether a linked worktree runs the main checkout's hooks, and not its own.
    reads_main_checkout = False

    @property
    def name(self) -> str:
        return self.host.name

    @property
    def title(self) -> str:
        return self.host.title

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        """The payload of a call that has read `file`, for `rulecue doctor` to send."""
        raise NotImplementedError

    def user_folder(self) -> str:
        return home(f".{self.name}")

    def registration(self, root: str | None) -> Registration:
        """For the project at `root`, or with None for all of the user's projects."""
        raise NotImplementedError

    def unapproved(self, registration: Registration, root: str, keys: list[tuple[str, int, int]]) -> str | None:
        """Why the host will not run the handlers at these events and positions, if it asks for approval."""
        return None


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def command(host: str) -> str:
    """Several hosts deny a call when its hook fails, which it does for a teammate without rulecue."""
    return f"rulecue hook {host} || true"


def windows_command(host: str) -> str:
    return f"try {{ rulecue hook {host} }} catch {{ }}; exit 0"


def group(handler: Json, matcher: str = "") -> Json:
    return {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}
