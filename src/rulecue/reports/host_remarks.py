"""What `init` says about one host: what it changed, what it left alone, and what the user must still do."""

from __future__ import annotations

import os
from collections.abc import Iterator

from rulecue.install import entries, resident
from rulecue.install.changes import Plan
from rulecue.install.host_plans import HostPlan
from rulecue.install.trellis import Guard
from rulecue.reports.plans import shown


def remarks(plan: Plan, planned: HostPlan, root: str | None) -> Iterator[str]:
    host, registered = planned.host, planned.registered
    if planned.is_resident:
        yield from resident.remarks(plan, host, root)
    if not registered:
        return
    top = root or os.path.expanduser("~")
    registration = host.registration(root)
    handlers = entries.our_handlers(plan, host, registration)
    if registered.updates:
        yield f"Brought up to date, so as to {'; '.join(registered.updates)}."
    if host.asks_approval and registered.updates:
        yield "The hooks that were approved stay approved. Approve any new one when it asks, or in /hooks."
    elif not host.how_to_trust or host.unapproved(registration, top, [handler.position for handler in handlers]):
        yield from host.next_steps
    if root and host.needs_start_at_root:
        yield "Started in a subfolder, it ignores the project's settings; `rulecue init --user` covers that."
    if root and host.loaded_root(root) != root:
        yield "This is a linked worktree, where it runs the main checkout's hooks: run `rulecue init` there too."
    if registration.path not in registered.files:
        yield f"It is registered in {shown(registered.files[0], top)}, and stays there."
    for path in registered.changed_plugins:
        yield f"{shown(path, top)} has changes of your own, and stays. For today's, delete it and run this again."
    for gap in entries.gaps(host, handlers):
        yield f"As you set it, {gap}."
    for fault in entries.line_faults(host, handlers):
        yield f"As you wrote it, {fault.cause}: {fault.fix}."
    for obstacle in host.switched_off(registration, top, handlers):
        yield f"But {obstacle}: {obstacle.fix}."
    yield from dict.fromkeys(_trellis_remarks(planned, top))


def _trellis_remarks(planned: HostPlan, top: str) -> Iterator[str]:
    for hook in planned.trellis_hooks:
        name = f"Trellis's {hook.event} hook in {shown(hook.path, top)}"
        if hook.guard is Guard.NONE:
            yield "Trellis's spec hook now stands aside where rulecue is installed."
            if planned.host.asks_approval:
                yield f"This voids the approval of {name}: approve it again."
        elif hook.guard is Guard.OUTDATED:
            yield f"The guard before Trellis's spec hook now works in {hook.outgrown_by} too."
            if planned.host.asks_approval:
                yield f"On Windows, {name} needs a new approval."
        elif hook.guard is Guard.IMPOSSIBLE:
            yield (
                f"{name} still runs, so rules come twice: a guard would also skip the other command in its line. "
                "Give that command an entry of its own, and run this again."
            )
