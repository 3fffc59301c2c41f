"""Registers the resident mode: an MCP server, and hooks that call it.

Both go into the person's own settings, for all their projects. In a project's, they would fail at every event for a
teammate without rulecue.
"""

from __future__ import annotations

import os
from collections.abc import Iterator

from rulecue.core.errors import UserError
from rulecue.hosts.resident import HOST_NAMES
from rulecue.install import registering
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Setup
from rulecue.install.resident import hooks, servers


def is_possible(host: Setup) -> bool:
    return host.name in HOST_NAMES


def is_registered(plan: Plan, host: Setup) -> bool:
    """Even in part."""
    return is_possible(host) and bool(hooks.find(plan, host) or servers.of(host).is_named(plan))


def is_named(plan: Plan, host: Setup) -> bool:
    """Like `is_registered`, for when the person's files were not asked for, and a fault in them must stop nothing."""
    try:
        return is_registered(plan, host)
    except UserError:
        return True


def files(host: Setup) -> list[str]:
    return [hooks.path(host), servers.of(host).path]


def remarks(plan: Plan, host: Setup, root: str | None) -> Iterator[str]:
    """What `init` says once it has registered the mode."""
    yield "The resident mode is registered in your own settings, for all projects, from the next session on."
    if host.asks_approval:
        yield 'Accept the hooks at "Hooks need review" (or in /hooks). Until then it skips them without a word.'
    if root and registering.registered_files(plan, host, host.registration(root)):
        cure = " Turn them off for yourself in /hooks." if host.asks_approval else ""
        yield f"The project's command hooks still start a process for each event, which then acts only once.{cure}"
    here = root or os.path.expanduser("~")
    switches = host.switched_off(host.registration(None), here, hooks.find(plan, host))
    for obstacle in (*switches, *servers.of(host).obstacles(here)):
        yield f"The hooks will not run, since {obstacle.cause}: {obstacle.fix}."


def register(plan: Plan, host: Setup) -> None:
    servers.of(host).add(plan)
    hooks.register(plan, host)


def unregister(plan: Plan, host: Setup) -> None:
    if is_possible(host):
        hooks.unregister(plan, host)
        servers.of(host).remove(plan)
