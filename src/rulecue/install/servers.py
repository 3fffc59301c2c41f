"""Adds an MCP server to a host's list of servers, in JSON or in TOML, and takes it out.

An entry that is already there stays as the user has it. These files may hold other servers' keys, so they are written
as private.
"""

import json
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from rulecue.core.problems import UserError
from rulecue.install import settings
from rulecue.install.changes import Plan, newline_of


@dataclass(frozen=True)
class ServerEntry:
    """One server, as it stands under `key` and `name` in the file at `path`."""

    path: str
    key: str
    name: str
    fields: dict[str, Any]

    @property
    def is_toml(self) -> bool:
        return self.path.endswith(".toml")


def find(plan: Plan, server: ServerEntry) -> dict[str, Any] | None:
    """Return the fields that the file has for the server, if it lists it."""
    # A file that lacks the name is not parsed, so that a fault in it stops nothing.
    if server.name.encode() not in plan.bytes_of(server.path):
        return None
    listed = _load(plan, server).get(server.key)
    fields = listed.get(server.name) if isinstance(listed, dict) else None
    return fields if isinstance(fields, dict) else None


def add(plan: Plan, server: ServerEntry) -> None:
    """Add the server, unless the file lists it already."""
    listed = _load(plan, server).get(server.key, {})
    if not isinstance(listed, dict):
        raise UserError(f'{server.path}: it has no object under "{server.key}"; fix it and run this again')
    if server.name not in listed:
        content = _with_table(plan, server) if server.is_toml else _with_object(plan, server)
        plan.write(server.path, content, private=True)


def remove(plan: Plan, server: ServerEntry) -> None:
    """Remove the server, and the file too if `init` made it and nothing else is in it."""
    if find(plan, server) is None:
        return
    if server.is_toml:
        content = _without_table(plan, server)
        plan.write(server.path, content, private=True)
        if not content:
            plan.remove(server.path, blank=b"")
        return
    document = settings.load(plan, server.path)
    was_empty = document.was_empty(())
    document.remove_with_parents((server.key, server.name))
    plan.write(server.path, document.text, private=True)
    settings.save_or_remove(plan, server.path, document, {}, was_empty=was_empty)


def _load(plan: Plan, server: ServerEntry) -> dict[str, Any]:
    if not server.is_toml:
        return dict(settings.load(plan, server.path).value)
    try:
        return _parse_toml(plan.read_text(server.path) or "")
    except ValueError as error:
        raise UserError(f"{server.path}: it is not valid TOML ({error}); fix it and run this again") from error


def _parse_toml(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _with_object(plan: Plan, server: ServerEntry) -> str:
    if not plan.has(server.path):
        return json.dumps({server.key: {server.name: server.fields}}, indent=2) + "\n"
    document = settings.load(plan, server.path)
    if server.key in document.value:
        document.append((server.key,), server.fields, server.name)
    else:
        document.append((), {server.name: server.fields}, server.key)
    return document.text


def _with_table(plan: Plan, server: ServerEntry) -> str:
    before = plan.read_text(server.path) or ""
    lines = [before] if before else []
    lines.append(f"[{server.key}.{server.name}]")
    lines += [f"{key} = {json.dumps(value)}" for key, value in server.fields.items()]
    after = newline_of(before).join([*lines, ""])
    try:
        _parse_toml(after)
    except ValueError as error:
        fix = f"write each server as a table, [{server.key}.NAME], and run this again"
        raise UserError(f"{server.path}: no server can be added to `{server.key}` as it is written; {fix}") from error
    return after


def _without_table(plan: Plan, server: ServerEntry) -> str:
    """Return the file's text without the server's table and those below it. Comments after a table stay."""
    heading = rf"""^[ \t]*\[{server.key}\.["']?{server.name}["']?[.\]].*\n?"""
    key_lines = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s\[#].*\n?)*"
    text = plan.read_text(server.path) or ""
    newline = newline_of(text)
    while found := re.search(heading + key_lines, text, re.MULTILINE):
        before, after = text[: found.start()], text[found.end() :]
        # The line break that `add` put before the table goes too.
        if not after or before.endswith(newline * 2):
            before = before.removesuffix(newline)
        text = before + after
    expected = _load(plan, server)
    del expected[server.key][server.name]
    try:
        if {server.key: {}} | _parse_toml(text) == expected:
            return text
    except ValueError:
        pass
    fix = "take it out and run this again"
    raise UserError(f"{server.path}: {server.name} is not a table as `init` writes it; {fix}")
