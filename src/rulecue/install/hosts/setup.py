"""What `init`, `uninstall` and `doctor` need to know of a host."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulecue.core.problems import WARNING
from rulecue.hosts import mcp_tools
from rulecue.hosts.host import Host
from rulecue.install.settings import Handler

Json = dict[str, Any]
Version = tuple[int, ...]
# Seconds. Above the hook's own deadline, so that the hook is the one to give up.
TIMEOUT = 10
MCP_WRITERS = "|".join(mcp_tools.names(reads=False))
MCP_FILE_TOOLS = "|".join(mcp_tools.names(reads=True))
MCP_PURPOSE = "the file tools of MCP servers"


@dataclass(frozen=True)
class Entry:
    """One hook that `init` registers."""

    event: str
    handler: Json
    matcher: str = ""
    # Names that the matcher must select, by which one that the user wrote is judged.
    tools: tuple[str, ...] = ()
    # What earlier releases wrote. Whoever changes `matcher` adds the old one here, or it passes for the user's.
    earlier_matchers: tuple[str, ...] = ()
    unwanted_keys: tuple[str, ...] = ()
    # What it is for, if the first release lacked it. A registration without it is outdated, and not broken.
    purpose: str = ""

    @property
    def is_addition(self) -> bool:
        return bool(self.purpose)


@dataclass(frozen=True)
class Registration:
    """A file that makes a host run rulecue: a settings file with hooks, or a plugin."""

    path: str
    # Other files that the host loads just the same, to which the user may have moved it.
    elsewhere: Sequence[str] = ()
    # Top-level keys that the file must have.
    header: Json = field(default_factory=dict)
    allows_comments: bool = False
    # The name of a script in `hosts/plugins`.
    plugin: str = ""
    # Scripts that go with the plugin: the name of each, by the path that it is written to.
    companions: dict[str, str] = field(default_factory=dict)
    # A file that may hold hooks too, in a format that rulecue does not edit.
    unedited: str = ""

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys((self.path, *self.elsewhere)))


@dataclass(frozen=True)
class Obstacle:
    """What keeps a host from running a hook that is registered."""

    cause: str
    fix: str
    # Why it may be no obstacle after all, where some version of the host was seen to ignore it.
    doubt: str = ""

    def __str__(self) -> str:
        if self.doubt:
            return f"{self.cause}, so the hooks may not run ({self.doubt})"
        return f"{self.cause}, so the hooks do not run"


@dataclass(frozen=True)
class PluginFault:
    """How an earlier release's plugin fails in a newer host."""

    from_version: Version
    effect: str
    still_loads: bool


class Setup:
    host: Host
    # What shows that the host is in use: programs on PATH, and paths in a project.
    programs: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    # What the user must still do after `init`.
    next_steps: tuple[str, ...] = ()
    # How to grant what `unapproved` misses.
    how_to_trust = ""
    # What `doctor` calls the wait for it, where the host is installed. Most hosts ask at their next start.
    untrusted_level = WARNING
    # Whether the user must approve each hook, and again when it changes.
    asks_approval = False
    # Whether handlers stand in groups that carry the matcher.
    groups_handlers = True
    # The event at which a write is held, and the tools with which the model usually writes.
    holding_event = ""
    main_writers: tuple[str, ...] = ()
    # Whether the project's registration is loaded only when the host is started at the project's root.
    needs_start_at_root = False
    # The first version that skips a project's hooks until its folder is trusted.
    needs_trust_from: Version = ()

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

    def is_users(self, registration: Registration) -> bool:
        return registration.path == self.registration(None).path

    def loaded_root(self, root: str) -> str:
        """The checkout whose registration the host loads when it is started in `root`."""
        return root

    def entries(self) -> list[Entry]:
        """Empty for a host with a plugin."""
        return []

    def spell(self, matcher: str, handler: Json) -> Json:
        """An item of an event's list."""
        selection = {"matcher": matcher} if matcher else {}
        return {**selection, "hooks": [handler]} if self.groups_handlers else {**handler, **selection}

    def selects(self, matcher: str, tool: str) -> bool:
        """As Claude Code reads a matcher: a list of whole names, or else an expression found anywhere in the name."""
        if re.fullmatch(r"[\w|]+", matcher):
            return tool in matcher.split("|")
        return is_found(matcher, tool)

    def switched_off(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Obstacle]:
        """The host's own settings that disable these handlers, or the plugin."""
        return iter(())

    def disabled_lines(self, registration: Registration) -> set[str]:
        """In a host that knows a disabled hook by its line, the lines that the user has disabled."""
        return set()

    def unapproved(self, registration: Registration, root: str, keys: list[tuple[str, int, int]]) -> str | None:
        """Why the host will not yet run the handlers at these events and positions, if it asks for trust."""
        return None

    def plugin_fault(self, plugin: str) -> PluginFault | None:
        """`plugin` is the text of the file, which the user may have changed."""
        return None


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def files_in(folder: str, *patterns: str) -> list[str]:
    names = (name for pattern in patterns for name in sorted(glob.glob(pattern, root_dir=folder)))
    return [os.path.normpath(os.path.join(folder, name)) for name in names]


def is_found(matcher: str, tool: str) -> bool:
    try:
        return matcher == "*" or bool(re.search(matcher, tool))
    except re.error:
        return False


def switched_off_by(*variables: str, doubt: str = "") -> Iterator[Obstacle]:
    for name in variables:
        if os.environ.get(name, "").lower() in ("1", "true"):
            yield Obstacle(f"{name} is set in the environment", "unset it", doubt)
