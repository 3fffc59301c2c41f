"""Plans all that `init` does for one host, and says what it changed and what the user must still do."""

import os
from collections.abc import Iterator

from rulecue.commands.shared import plans
from rulecue.commands.shared.plans import shown
from rulecue.hosts import faults
from rulecue.hosts.setup import ResidentSetup, Setup
from rulecue.install import registering, servers, trellis
from rulecue.install.changes import Plan
from rulecue.install.entries import our_handlers
from rulecue.install.registering import Registered
from rulecue.install.registration import Registration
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
            found += [*self._on_registration(self.registered), *self._on_faults(self._registration)]
            found += self._on_trellis()
        return list(dict.fromkeys(found))

    def _on_resident_mode(self, setup: ResidentSetup) -> Iterator[str]:
        yield "The resident mode is registered in your own settings, for all projects, from the next session on."
        if setup.asks_approval:
            yield 'Accept the hooks at "Hooks need review" (or in /hooks). Until then it skips them silently.'
        if self._root and registering.registered_files(self._plan, self._registration):
            fix = " Turn them off for yourself in /hooks." if setup.asks_approval else ""
            yield f"The project's command hooks still start a process for each event, which then acts only once.{fix}"
        yield from self._on_faults(setup.resident_registration())

    def _on_registration(self, registered: Registered) -> Iterator[str]:
        setup, registration, root, top = self.setup, self._registration, self._root, self._top
        if registered.is_update:
            yield "Brought up to date."
        if setup.asks_approval and registered.is_update:
            yield "The hooks that were approved stay approved. Approve any new one when it asks, or in /hooks."
        elif not setup.how_to_trust or setup.unapproved(registration, top, our_handlers(self._plan, registration)):
            yield from setup.next_steps
        if root and setup.needs_start_at_root:
            yield "Started in a subfolder, it ignores the project's settings; `rulecue init --user` covers that."
        if root and setup.loaded_root(root) != root:
            yield "This is a linked worktree, where it runs the main checkout's hooks: run `rulecue init` there too."
        if registration.path not in registered.files:
            yield f"It is registered in {shown(registered.files[0], top)}, and stays there."
        for path in registered.changed_plugins:
            yield f"{shown(path, top)} has changes of your own, and stays. For today's, delete it and run this again."

    def _on_faults(self, registration: Registration) -> Iterator[str]:
        handlers = our_handlers(self._plan, registration)
        for fault in faults.find(self.setup, registration, self._top, handlers, handlers):
            yield f"But {fault.message}: {fault.fix}."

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
