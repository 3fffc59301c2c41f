"""What `doctor` finds out about a host's resident mode: whether its hooks reach a server that works."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator

from rulecue.core.problems import ERROR, NOTE, WARNING
from rulecue.hook.resident import presence
from rulecue.hosts.resident import SERVER, TOOL
from rulecue.install import entries, lines
from rulecue.install.changes import Plan
from rulecue.install.hosts import preferences
from rulecue.install.hosts.setup import Json, Setup
from rulecue.install.resident import hooks, servers
from rulecue.reports import round_trip
from rulecue.reports.results import OK, Result, broken


def results(host: Setup, root: str, *, is_installed: bool) -> Iterator[Result]:
    faults = [*_hooks(host, root, is_installed=is_installed), *_server(host, root)]
    yield from faults
    if not faults:
        yield Result(OK, "registered, and a round trip through the server delivered a rule")
    for process in presence.hosts_without_server(host.name):
        message = f"the server has died in a session that still runs (process {process})"
        yield Result(WARNING, message, "start that session again, or reconnect the server in /mcp")


def _init(host: Setup) -> str:
    return f"run `rulecue init --resident --host {host.name}`"


def _hooks(host: Setup, root: str, *, is_installed: bool) -> Iterator[Result]:
    handlers, registration = hooks.find(Plan(), host), host.registration(None)
    missing = [entry.event for entry in hooks.wanted(host) if not entries.serving(host, entry, handlers)]
    plan = Plan()
    hooks.register(plan, host)
    if missing:
        message = f"{registration.path} has no hook for {', '.join(dict.fromkeys(missing))}"
        yield Result(ERROR, message, _init(host), stops_hook=host.holding_event in missing)
    elif plan.changes():
        yield Result(WARNING, f"the hooks in {registration.path} are outdated", _init(host))
    for gap in entries.gaps(host, handlers):
        level = ERROR if gap.lets_writes_through else WARNING
        yield Result(level, str(gap), f"widen it, or delete the entry and {_init(host)}", gap.lets_writes_through)
    for obstacle in host.switched_off(registration, root, handlers):
        yield broken(f"{obstacle.cause}, so the hooks do not run", obstacle.fix)
    if cause := host.unapproved(registration, root, [handler.position for handler in handlers]):
        level = ERROR if is_installed else NOTE
        yield Result(level, f"{cause}, so the hooks are skipped", host.how_to_trust, stops_hook=True)


def _server(host: Setup, root: str) -> Iterator[Result]:
    listed = servers.of(host)
    entry = listed.entry(Plan())
    if entry is None:
        yield broken(f"{listed.path} lacks the server {SERVER}, so the hooks bring no rules", _init(host))
        return
    for obstacle in listed.obstacles(root):
        yield broken(obstacle.cause, obstacle.fix)
    command, arguments = str(preferences.below(entry, "command")), servers.arguments(host.name)
    program = shutil.which(command)
    is_rulecue = os.path.basename(command).removesuffix(".exe") == lines.PROGRAM
    again = f"delete it from {listed.path}, and {_init(host)}"
    if not program or not os.path.isabs(program):
        fix = "add its folder to PATH" if command == lines.PROGRAM else again
        yield broken(f"the server cannot start, since `{command}` is not found", fix)
    elif not is_rulecue or preferences.below(entry, "args") != arguments:
        yield Result(WARNING, "the server's command is not the one that `init` writes, so it was not run", again)
    elif cause := round_trip.failure(host, program, "--resident", wrap=_as_call):
        yield broken(f"the round trip through the server failed: {cause}", "")


def _as_call(payload: Json) -> Json:
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": TOOL, "arguments": payload}}
