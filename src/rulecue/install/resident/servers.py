"""The resident server's entry in a host's list of MCP servers. An entry that is there stays as the user has it."""

from __future__ import annotations

import json
import os
import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterator

from rulecue.core.errors import UserError
from rulecue.hosts.resident import SERVER
from rulecue.install import lines, settings
from rulecue.install.changes import Plan, newline_of
from rulecue.install.hosts import preferences
from rulecue.install.hosts.setup import Json, Obstacle, Setup, home
from rulecue.install.json_text import JsonText

# Codex gives a server little of its environment but the variables that the entry names.
PASSED_ON = (
    "TRELLIS_HOOKS",
    "TRELLIS_DISABLE_HOOKS",
    "TRELLIS_SPEC_STATE_DIR",
    "TRELLIS_CONTEXT_ID",
    "RULECUE_DEBUG",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "CODEX_HOME",
)


def arguments(host: str) -> list[str]:
    return ["hook", host, "--resident"]


class ServerList(ABC):
    """These files may hold other servers' keys, so they are written as private."""

    path: str
    # The key under which the servers are listed.
    key: str

    def is_named(self, plan: Plan) -> bool:
        """A file that lacks the name is not parsed, so that a fault in it stops nothing."""
        has_name = plan.has(self.path) and SERVER.encode() in (plan.read(self.path) or b"")
        return has_name and self.entry(plan) is not None

    def entry(self, plan: Plan) -> object:
        return preferences.below(self._read(plan), self.key, SERVER)

    @abstractmethod
    def _read(self, plan: Plan) -> Json: ...

    @abstractmethod
    def add(self, plan: Plan) -> None: ...

    @abstractmethod
    def remove(self, plan: Plan) -> None: ...

    @abstractmethod
    def obstacles(self, root: str) -> Iterator[Obstacle]:
        """The settings that keep the host from starting the server in this project."""


class _ClaudeServers(ServerList):
    key = "mcpServers"

    def __init__(self) -> None:
        self.path = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or home(), ".claude.json")

    def _read(self, plan: Plan) -> Json:
        value: Json = settings.load(plan, self.path).value
        return value

    def add(self, plan: Plan) -> None:
        entry = {"type": "stdio", "command": lines.PROGRAM, "args": arguments("claude")}
        if not plan.has(self.path):
            plan.write(self.path, json.dumps({self.key: {SERVER: entry}}, indent=2) + "\n", private=True)
        document = settings.load(plan, self.path)
        if self.key not in document.value:
            document.append((), {SERVER: entry}, self.key)
        elif not isinstance(document.value[self.key], dict):
            raise UserError(f'{self.path}: it has no object under "{self.key}"; mend it and run this again')
        elif SERVER not in document.value[self.key]:
            document.append((self.key,), entry, SERVER)
        plan.write(self.path, document.text, private=True)

    def remove(self, plan: Plan) -> None:
        if not self.is_named(plan):
            return
        document: JsonText = settings.load(plan, self.path)
        was_empty = document.was_empty(())
        is_only_ours = len(document.value[self.key]) == 1 and not document.was_empty((self.key,))
        document.remove((self.key,) if is_only_ours else (self.key, SERVER))
        plan.write(self.path, document.text, private=True)
        settings.save_what_is_left(plan, self.path, document, {}, was_empty=was_empty)

    def obstacles(self, root: str) -> Iterator[Obstacle]:
        if SERVER in preferences.strings(self.path, "projects", root, "disabledMcpServers"):
            yield Obstacle(f"the server {SERVER} is disabled for this project", "turn it on in /mcp")
        shared = os.path.join(root, ".mcp.json")
        if preferences.read(shared, self.key, SERVER):
            yield Obstacle(f"{shared} has another server named {SERVER}", "rename that one")


class _CodexServers(ServerList):
    key = "mcp_servers"
    # The table and any below it, each as far as its last line that is not a comment.
    _TABLES = re.compile(
        rf"""(?m)^[ \t]*\[mcp_servers\.["']?{SERVER}["']?[.\]].*\n?(?:(?:[ \t]*(?:\#.*)?\r?\n)*[ \t]*[^\s\[\#].*\n?)*"""
    )

    def __init__(self, host: Setup) -> None:
        self.path = os.path.join(host.user_folder(), "config.toml")

    def _read(self, plan: Plan) -> Json:
        try:
            return _parse_toml(plan.read_text(self.path) or "")
        except ValueError as error:
            raise UserError(f"{self.path}: it is not valid TOML ({error}); mend it and run this again") from error

    def add(self, plan: Plan) -> None:
        if self.entry(plan) is not None:
            return
        before = plan.read_text(self.path) or ""
        values = {"command": lines.PROGRAM, "args": arguments("codex"), "env_vars": PASSED_ON}
        table = [f"[{self.key}.{SERVER}]", *(f"{key} = {json.dumps(value)}" for key, value in values.items()), ""]
        after = newline_of(before).join([before, *table] if before else table)
        try:
            _parse_toml(after)
        except ValueError as error:
            fix = f"write each server as a table, [{self.key}.NAME], and run this again"
            raise UserError(f"{self.path}: no server can be added to `{self.key}` as it is written; {fix}") from error
        plan.write(self.path, after, private=True)

    def remove(self, plan: Plan) -> None:
        if not self.is_named(plan):
            return
        text = plan.read_text(self.path) or ""
        newline = newline_of(text)
        while found := self._TABLES.search(text):
            before, after = text[: found.start()], text[found.end() :]
            # The line break that `add` put before it goes too.
            if not after or before.endswith(newline * 2):
                before = before.removesuffix(newline)
            text = before + after
        if not self._lacks_only_ours(text, self._read(plan)):
            raise UserError(f"{self.path}: {SERVER} is not a table as `init` writes it; take it out and run this again")
        plan.write(self.path, text, private=True)
        if not text:
            plan.remove(self.path, blank=b"")

    def _lacks_only_ours(self, text: str, earlier: Json) -> bool:
        others = {name: server for name, server in earlier[self.key].items() if name != SERVER}
        try:
            return {self.key: {}} | _parse_toml(text) == earlier | {self.key: others}
        except ValueError:
            return False

    def obstacles(self, root: str) -> Iterator[Obstacle]:
        shared = os.path.join(root, ".codex", "config.toml")
        enabled = preferences.first([shared, self.path], self.key, SERVER, "enabled")
        if enabled.value is False:
            yield Obstacle(f"the server {SERVER} is disabled in {enabled.file}", "remove `enabled` there")
        if shared != self.path and preferences.read(shared, self.key, SERVER, "command"):
            yield Obstacle(f"{shared} has another server named {SERVER}", "rename that one")


def _parse_toml(text: str) -> Json:
    return tomllib.loads(text.removeprefix("\ufeff"))


def of(host: Setup) -> ServerList:
    return _ClaudeServers() if host.name == "claude" else _CodexServers(host)
