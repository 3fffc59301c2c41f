"""Describes what `init`, `uninstall` and `doctor` need to know of a host. The hook never imports this."""

import glob
import importlib
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import resources

from rulecue.core import HOST_NAMES
from rulecue.core.problems import ERROR, WARNING, UserError
from rulecue.hosts import mcp_tools, preferences, resident
from rulecue.hosts.host import Host, Json
from rulecue.install import registering, templates
from rulecue.install.changes import Plan
from rulecue.install.registration import HookEntry, Registration
from rulecue.install.servers import ServerEntry
from rulecue.install.settings import Handler

# This is longer than the hook's own deadline, so that the hook gives up first and does so cleanly.
TIMEOUT_SECONDS = 10
MCP_WRITERS = "|".join(mcp_tools.names(reads=False))
MCP_FILE_TOOLS = "|".join(mcp_tools.names(reads=True))
NOT_TRUSTED = "the folder is not trusted"
# The plugin `rulecue` of the marketplace `rulecue`, as Claude Code and Codex name it in their settings.
PLUGIN_ID = "rulecue@rulecue"


@dataclass(frozen=True)
class Diagnosis:
    """Something that `doctor` or `init` has found out, and how to fix it if it is a fault."""

    level: str
    message: str
    fix: str = ""
    # Whether the hook will not run at all. That need not be an error if the host is not installed.
    stops_hook: bool = False


class Setup(ABC):
    """How rulecue is registered with one host, and what can keep that host from running it."""

    host: Host
    # The programs on PATH, and the paths in a project, that show that the host is in use.
    programs: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    # What the user must still do after `init`.
    next_steps: tuple[str, ...] = ()
    # How to give the trust that `unapproved` finds missing, and the level at which `doctor` reports that.
    how_to_trust = ""
    untrusted_level = WARNING
    # The first version that skips a project's hooks until its folder is trusted.
    needs_trust_from: tuple[int, ...] = ()
    # Whether the user must approve each hook, and again when it changes.
    asks_approval = False
    # The event at which a write is held, and the tools with which the model usually writes.
    holding_event = ""
    main_writers: tuple[str, ...] = ()
    # Whether the host loads a project's registration only when it is started at the project's root.
    needs_start_at_root = False

    @abstractmethod
    def user_folder(self) -> str:
        """Return the folder that holds the user's own settings for this host."""

    @abstractmethod
    def registration(self, root: str | None) -> Registration:
        """Return the registration for the project at `root` or, given None, for all of the user's projects."""

    @abstractmethod
    def sample(self, file: str, cwd: str) -> Json:
        """Return the payload of a call that has read `file`, for `doctor` to send."""

    def is_in_use(self, root: str | None) -> bool:
        """Return whether the project, the user's home or PATH shows any sign of the host."""
        if root and any(os.path.lexists(os.path.join(root, sign)) for sign in self.signs):
            return True
        return any(map(shutil.which, self.programs)) or os.path.isdir(self.user_folder())

    def is_users(self, registration: Registration) -> bool:
        """Return whether the registration is in the user's own settings, and so holds for all projects."""
        return bool(registration.listed_as) or registration.path == self.registration(None).path

    def init_advice(self, registration: Registration) -> str:
        """Return the advice to run the `init` command that writes this registration, or to update the plugin."""
        if registration.listed_as:
            return f"update the plugin {PLUGIN_ID}, and rulecue itself"
        flag = ""
        if self.is_users(registration):
            flag = " --resident" if registration.server else " --user"
        return f"run `rulecue init --host {self.host.name}{flag}`"

    def loaded_root(self, root: str) -> str:
        """Return the checkout whose registration the host loads when it is started in `root`."""
        return root

    def obstacles(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterable[Diagnosis]:
        """Return the host's own settings that disable these handlers, or the plugin."""
        return ()

    def unapproved(self, registration: Registration, root: str, handlers: list[Handler]) -> str | None:
        """Return why the host will not run these handlers until the user agrees, or None if it will."""
        return None


class ResidentSetup(Setup):
    """A host that can also run its hooks as calls to an MCP server, which it keeps running.

    The server and those hooks go into the user's own settings. In a project's, they would fail at every event for a
    teammate without rulecue. They can also come from the plugin in our marketplace, which the host installs itself.
    """

    # The plugin's file of hooks for this host, and the name by which those hooks call its server.
    plugin_hooks = ""
    plugin_server = resident.SERVER

    @abstractmethod
    def installed_plugin(self, root: str) -> str | None:
        """Return the folder of the marketplace's plugin, if it is installed and turned on for this project."""

    @abstractmethod
    def server(self) -> ServerEntry:
        """Return the entry for our server in the host's list of MCP servers."""

    @abstractmethod
    def _server_entry(self, entry: HookEntry, handler: Json) -> HookEntry:
        """Return the resident counterpart of a command hook, given the handler that calls the server."""

    def resident_registration(self, server: str = resident.SERVER) -> Registration:
        """Return the hooks that call the server. They have the events and matchers of the command hooks."""
        registration, entries = self.registration(None), []
        for entry in registration.entries:
            if arguments := resident.template(self.host.name, entry.event):
                call = {"type": "mcp_tool", "server": server, "tool": resident.TOOL, "input": arguments}
                entries.append(self._server_entry(entry, {**call, "timeout": TIMEOUT_SECONDS}))
        return replace(registration, entries=entries, server=server, unedited="")

    def plugin_registration(self, folder: str) -> Registration:
        """Return the plugin's calls to the server. A session's start is a command, since no server may be up yet."""
        registration = self.resident_registration(self.plugin_server)
        entries = [entry for entry in registration.entries if entry.event != "SessionStart"]
        path = os.path.join(folder, self.plugin_hooks)
        return replace(registration, path=path, entries=entries, listed_as=f"{PLUGIN_ID}:{self.plugin_hooks}")


def get(name: str) -> Setup:
    """Return the setup of the host that has this name."""
    setup: Setup = importlib.import_module(f"rulecue.hosts.{name}.setup").SETUP
    return setup


def chosen(names: Iterable[str] | None = None) -> list[Setup]:
    """Return the setups of these hosts or, given no names, of all hosts."""
    return [get(name) for name in dict.fromkeys(names or HOST_NAMES)]


def source(path: str) -> str:
    """Return the text of a script that is shipped in this package."""
    return (resources.files("rulecue.hosts") / path).read_text(encoding="utf-8")


def plugin(name: str) -> str:
    """Return a host's plugin. Its scripts are joined, because a host loads every file in the folder as a plugin."""
    about = "// It forwards events to the `rulecue` on PATH, and does nothing without one.\n"
    scripts = map(source, ("plugins/bridge.js", "plugins/calls.js", f"{name}/plugin.js"))
    return templates.script(about + "\n".join(scripts))


def files_in(folder: str, *patterns: str) -> list[str]:
    """Return the files in the folder that match these patterns."""
    names = (name for pattern in patterns for name in sorted(glob.glob(pattern, root_dir=folder)))
    return [os.path.normpath(os.path.join(folder, name)) for name in names]


def broken(message: str, fix: str = "") -> Diagnosis:
    """Return the diagnosis of a fault that keeps the hook from running."""
    return Diagnosis(ERROR, message, fix, stops_hook=True)


def obstacle(cause: str, fix: str, doubt: str = "") -> Diagnosis:
    """Return the diagnosis of a setting that disables hooks. `doubt` names a version that was seen to ignore it."""
    if doubt:
        return Diagnosis(WARNING, f"{cause}, so the hooks may not run ({doubt})", fix)
    return broken(f"{cause}, so the hooks do not run", fix)


def disabling_setting(files: Iterable[str], *keys: str, value: bool, doubt: str = "") -> Iterator[Diagnosis]:
    """Yield an obstacle if the first of these files that has the setting gives it this value."""
    file = preferences.first_with(files, *keys)
    if preferences.read(file, *keys) is value:
        yield obstacle(f"`{'.'.join(keys)}` is {str(value).lower()} in {file}", "remove it", doubt)


def disabling_variables(*names: str, doubt: str = "") -> Iterator[Diagnosis]:
    """Yield an obstacle for each of these environment variables that is turned on."""
    for name in names:
        if os.environ.get(name, "").lower() in ("1", "true"):
            yield obstacle(f"{name} is set in the environment", "unset it", doubt)


def registered_hosts(root: str) -> list[Host]:
    """Return the hosts that run rulecue in this project, whether by its settings or by the user's."""
    found = []
    for setup in chosen():
        registrations = [setup.registration(root), setup.registration(None)]
        if isinstance(setup, ResidentSetup):
            registrations.append(setup.resident_registration())
            if folder := setup.installed_plugin(root):
                registrations.append(setup.plugin_registration(folder))
        if any(map(_is_registered, registrations)):
            found.append(setup.host)
    return found


def named_or_usual(name: str | None, root: str) -> Host:
    """Return the host of this name. Without a name, return the first that is registered, or else the first of all."""
    if name:
        return get(name).host
    return next(iter(registered_hosts(root)), get(HOST_NAMES[0]).host)


def _is_registered(registration: Registration) -> bool:
    try:
        return bool(registering.registered_files(Plan(), registration))
    except (UserError, OSError):
        # The host cannot read such a file either, and `doctor` reports it.
        return False
