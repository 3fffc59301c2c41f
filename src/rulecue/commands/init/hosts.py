"""Plans all that `init` does for one host, and says what it changed and what the user must still do."""

import os
from collections.abc import Iterator

from rulecue.commands.shared import plans
from rulecue.commands.shared.plans import shown
from rulecue.hosts.setup import ResidentSetup, Setup
from rulecue.install import entries, faults, registering, servers, trellis
from rulecue.install.changes import Plan
from rulecue.install.registering import Registered
from rulecue.install.trellis import Guard


class HostPlan:
    """Adds one host's changes to the plan, for the project at `root` or, given None, for all of the user's projects."""

    def __init__(self, plan: Plan, setup: Setup, root: str | None, *, resident: bool) -> None:
        self.setup, self._plan, self._root = setup, plan, root
        self._top = root or os.path.expanduser("~")
        self._registration = setup.registration(root)
        self._resident = setup if resident and isinstance(setup, ResidentSetup) else None
        self._trellis_hooks = trellis.add_guards(plan, self._registration) if root else []
        # The command hooks or the plugin. This stays None if the resident mode takes their place.
        self.registered: Registered | None = None
        self.personal_files: list[str] = []
        if self._resident:
            # The user's own command hooks would only start a process beside the server.
            plans.unregister(plan, setup, None)
            servers.add(plan, self._resident.server())
            hooks = registering.register(plan, self._resident.resident_registration())
            self.personal_files = [self._resident.server().path, *hooks.files]
        # A guard stops Trellis's hook for everyone who has rulecue, so they all need our hooks in its place.
        if not self._resident or self._trellis_hooks:
            self.registered = registering.register(plan, self._registration)

    def remarks(self) -> list[str]:
        """Return the sentences to show once the plan has been carried out."""
        found = list(self._on_resident_mode(self._resident)) if self._resident else []
        if self.registered:
            found += [*self._on_next_steps(self.registered), *self._on_what_stays(self.registered), *self._on_trellis()]
        return list(dict.fromkeys(found))

    def _on_resident_mode(self, setup: ResidentSetup) -> Iterator[str]:
        yield "The resident mode is registered in your own settings, for all projects, from the next session on."
        if setup.asks_approval:
            yield 'Accept the hooks at "Hooks need review" (or in /hooks). Until then it skips them silently.'
        if self._root and registering.registered_files(self._plan, self._registration):
            fix = " Turn them off for yourself in /hooks." if setup.asks_approval else ""
            yield f"The project's command hooks still start a process for each event, which then acts only once.{fix}"
        hooks = setup.resident_registration()
        obstacles = setup.obstacles(hooks, self._top, entries.our_handlers(self._plan, hooks))
        for obstacle in (*obstacles, *setup.server_obstacles(self._top)):
            yield f"The hooks will not run, since {obstacle.cause}: {obstacle.fix}."

    def _on_next_steps(self, registered: Registered) -> Iterator[str]:
        setup, root = self.setup, self._root
        handlers = entries.our_handlers(self._plan, self._registration)
        if registered.updates:
            yield f"Brought up to date, so as to {'; '.join(registered.updates)}."
        if setup.asks_approval and registered.updates:
            yield "The hooks that were approved stay approved. Approve any new one when it asks, or in /hooks."
        elif not setup.how_to_trust or setup.unapproved(self._registration, self._top, handlers):
            yield from setup.next_steps
        if root and setup.needs_start_at_root:
            yield "Started in a subfolder, it ignores the project's settings; `rulecue init --user` covers that."
        if root and setup.loaded_root(root) != root:
            yield "This is a linked worktree, where it runs the main checkout's hooks: run `rulecue init` there too."

    def _on_what_stays(self, registered: Registered) -> Iterator[str]:
        registration, top = self._registration, self._top
        handlers = entries.our_handlers(self._plan, registration)
        if registration.path not in registered.files:
            yield f"It is registered in {shown(registered.files[0], top)}, and stays there."
        for path in registered.changed_plugins:
            yield f"{shown(path, top)} has changes of your own, and stays. For today's, delete it and run this again."
        for gap in faults.in_matchers(registration, handlers):
            yield f"As you set it, {gap}."
        for fault in faults.in_lines(registration, handlers):
            yield f"As you wrote it, {fault.cause}: {fault.fix}."
        for obstacle in self.setup.obstacles(registration, top, handlers):
            yield f"But {obstacle}: {obstacle.fix}."

    def _on_trellis(self) -> Iterator[str]:
        for hook in self._trellis_hooks:
            name = f"Trellis's {hook.event} hook in {shown(hook.path, self._top)}"
            if hook.guard is Guard.NONE:
                yield "Trellis's spec hook now stands aside where rulecue is installed."
                if self.setup.asks_approval:
                    yield f"This voids the approval of {name}: approve it again."
            elif hook.guard is Guard.OUTDATED:
                yield "The guard before Trellis's spec hook is up to date."
            elif hook.guard is Guard.IMPOSSIBLE:
                yield (
                    f"{name} still runs, so rules come twice: a guard would also skip the other command in its line. "
                    "Give that command an entry of its own, and run this again."
                )
