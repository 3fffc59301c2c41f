"""All that `init` does for one host: its registration, and the guards before Trellis's hooks."""

from __future__ import annotations

from dataclasses import dataclass

from rulecue.install import registering, resident, trellis
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Setup
from rulecue.install.registering import Registered


@dataclass(frozen=True)
class HostPlan:
    host: Setup
    # Its command hooks or plugin. None where the resident mode takes their place.
    registered: Registered | None
    # Trellis's hooks, with the guards that they had before.
    trellis_hooks: list[trellis.Hook]
    is_resident: bool


def make(plan: Plan, host: Setup, root: str | None, *, is_resident: bool) -> HostPlan:
    if is_resident:
        # The person's own command hooks would only start a process beside the server.
        registering.unregister(plan, host, None)
        resident.register(plan, host)
        # A guard before Trellis's hook is the whole team's, and they would need hooks of ours in its place.
        if not root or not trellis.find(plan, host, root):
            return HostPlan(host, None, [], is_resident)
    registered = registering.register(plan, host, root)
    return HostPlan(host, registered, trellis.add_guards(plan, host, root) if root else [], is_resident)
