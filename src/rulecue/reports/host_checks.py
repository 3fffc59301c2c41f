"""What `doctor` finds out about one host: whether it will run the hook, and whether writes will be held."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulecue.core.problems import ERROR, NOTE, WARNING
from rulecue.core.settings import CONFIG_PATH, Settings
from rulecue.hook.process import off_switches
from rulecue.install import entries, lines, registering, resident, templates, trellis
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Registration, Setup
from rulecue.install.settings import Handler
from rulecue.install.templates import State
from rulecue.install.trellis import Guard
from rulecue.install.versions import Installed
from rulecue.reports import resident_checks, round_trip
from rulecue.reports.plans import shown
from rulecue.reports.results import OK, Result, broken
from rulecue.system import state


class Examination:
    """Of one host, in the project at `root`."""

    def __init__(self, host: Setup, root: str, settings: Settings, installed: Sequence[Installed]) -> None:
        self._host, self._settings, self._installed = host, settings, installed
        self._here, self._root = root, host.loaded_root(root)
        self._plan = Plan()
        # The project's registration and the user's, by their root, where there is one.
        scopes = {host.registration(scope).path: scope for scope in (self._root, None)}.values()
        self._scopes = [
            scope for scope in scopes if registering.registered_files(self._plan, host, host.registration(scope))
        ]
        self._is_resident = resident.is_registered(self._plan, host)

    @property
    def is_registered(self) -> bool:
        return bool(self._scopes) or self._is_resident

    def results(self) -> Iterator[Result]:
        if not self.is_registered:
            yield self._unregistered()
            return
        yield Result(NOTE, self._presence())
        runs = False
        by_registration = [list(self._registration(scope)) for scope in self._scopes]
        if self._is_resident:
            by_registration = list(self._with_resident(by_registration))
        for results in by_registration:
            runs = runs or not any(result.stops_hook for result in results)
            yield from results
        if self._host.needs_start_at_root and self._scopes == [self._root] and os.path.realpath(".") != self._root:
            yield Result(NOTE, "started in this subfolder, it ignores the project's settings", self._init(None))
        yield from self._trellis()
        yield from self._budgets()
        yield self._holding(runs=runs)

    def _presence(self) -> str:
        if not self._installed:
            return f"{self._host.title} is not installed here"
        labels = [each.label or f"(`{each.program} --version` gave none)" for each in self._installed]
        return f"{self._host.title} {' and '.join(dict.fromkeys(labels))} is installed"

    def _unregistered(self) -> Result:
        if not self._installed:
            return Result(NOTE, "not installed, and not registered")
        return Result(WARNING, f"{self._presence()}, but not registered", self._init(self._root))

    def _init(self, scope: str | None) -> str:
        command = f"run `rulecue init --host {self._host.name}"
        if scope is None:
            return f"{command} --user`"
        return f"{command}`" if scope == self._here else f"{command}` in the main checkout, {scope}"

    def _in(self, file: str, result: Result) -> Result:
        return replace(result, message=f"{shown(file, self._here)}: {result.message}")

    def _handlers(self, scope: str | None) -> list[Handler]:
        return entries.our_handlers(self._plan, self._host, self._host.registration(scope))

    def _registration(self, scope: str | None) -> Iterator[Result]:
        registration, handlers = self._host.registration(scope), self._handlers(scope)
        files = registering.registered_files(self._plan, self._host, registration)
        results = list(self._plugin(files[0], scope) if registration.plugin else self._entries(handlers, scope))
        for obstacle in self._host.switched_off(registration, self._root, handlers):
            results.append(
                Result(WARNING, str(obstacle), obstacle.fix) if obstacle.doubt else broken(str(obstacle), obstacle.fix)
            )
        results += self._trust(registration, handlers)
        # That the program answers would only mislead, where the host never starts it.
        if not any(result.stops_hook and result.level == ERROR for result in results):
            results += self._round_trip(registration, handlers, is_flawless=not results)
        for result in results:
            yield self._in(files[0], result)

    def _with_resident(self, of_command_hooks: list[list[Result]]) -> Iterator[list[Result]]:
        """Beside a server that works, command hooks that do not run are no fault: the person is spared them."""
        found = resident_checks.results(self._host, self._root, is_installed=bool(self._installed))
        own = [Result(each.level, f"resident mode: {each.message}", each.fix, each.stops_hook) for each in found]
        yield own
        for results in of_command_hooks:
            if not any(result.stops_hook for result in results):
                yield [*results, Result(NOTE, "these command hooks still start a process for each event")]
            elif any(result.stops_hook for result in own):
                yield results
            else:
                stops = [result.message for result in results if result.stops_hook]
                yield [Result(NOTE, f"{stops[0]}; the server answers in their place")]

    def _plugin(self, file: str, scope: str | None) -> Iterator[Result]:
        found = templates.state(self._plan, file, templates.plugin(self._host.registration(scope).plugin))
        if found is State.CURRENT:
            if updates := registering.register(Plan(), self._host, scope).updates:
                yield self._outdated(updates, scope)
            return
        message, fix = "it is outdated", self._init(scope)
        if found is State.CHANGED:
            message, fix = "it was changed by hand, so `init` does not keep it up to date", f"delete it, and {fix}"
        fault = self._host.plugin_fault(templates.read(self._plan, file))
        if fault and not fault.still_loads and any(each.version >= fault.from_version for each in self._installed):
            yield broken(f"{message}: {fault.effect}", fix)
        else:
            yield Result(WARNING, f"{message}: {fault.effect}" if fault else message, fix)

    def _outdated(self, updates: list[str], scope: str | None) -> Result:
        return Result(WARNING, f"it is outdated, and `init` would {'; '.join(updates)}", self._init(scope))

    def _entries(self, own: list[Handler], scope: str | None) -> Iterator[Result]:
        host = self._host
        # The host runs the project's hooks and the user's, so one can make up for the other.
        everyone = [handler for each in self._scopes for handler in self._handlers(each)]
        missing = [
            each.event for each in host.entries() if not (each.is_addition or entries.serving(host, each, everyone))
        ]
        if missing:
            yield Result(ERROR, f"no hook for {', '.join(missing)}", self._init(scope), host.holding_event in missing)
        elif updates := entries.register(Plan(), host, host.registration(scope)):
            yield self._outdated(updates, scope)
        for gap in entries.gaps(host, everyone):
            if any(handler.event == gap.event for handler in own):
                level = ERROR if gap.lets_writes_through else WARNING
                yield Result(
                    level, str(gap), f"widen it, or delete the entry and {self._init(scope)}", gap.lets_writes_through
                )
        for fault in entries.line_faults(host, own):
            yield Result(WARNING, fault.cause, fault.fix)
        for handler in own:
            if handler.fields.get("async") and handler.event == host.holding_event:
                yield broken(f"the {handler.event} hook is `async`, so no write waits for it", "remove that key")
            if handler.fields.get("if"):
                yield Result(WARNING, f"`if` keeps some calls from the {handler.event} hook", "remove that key")

    def _trust(self, registration: Registration, handlers: list[Handler]) -> Iterator[Result]:
        host = self._host
        if self._installed and all(each.version and each.version < host.needs_trust_from for each in self._installed):
            return
        if cause := host.unapproved(registration, self._root, [handler.position for handler in handlers]):
            # After an upgrade only the new hooks wait, and writes are held as before.
            holding = [
                handler.position
                for handler in handlers
                if handler.event == host.holding_event and host.selects(handler.matcher, host.main_writers[0])
            ]
            stops_hook = bool(host.unapproved(registration, self._root, holding))
            message = f"{cause}, so {'the hooks are' if stops_hook else 'it is'} skipped"
            yield Result(host.untrusted_level if self._installed else NOTE, message, host.how_to_trust, stops_hook)

    def _round_trip(
        self, registration: Registration, handlers: list[Handler], *, is_flawless: bool
    ) -> Iterator[Result]:
        program = shutil.which(lines.PROGRAM)
        launchers = {entries.launcher(self._host, handler) for handler in handlers}
        paths = {path for launcher in launchers if (path := lines.full_path(launcher))}
        if gone := sorted(path for path in paths if not shutil.which(path)):
            yield broken(f"it starts {gone[0]}, which is not there", "write `rulecue` in its place")
        elif not program or not os.path.isabs(program):
            if not paths:
                yield broken("the round trip failed: `rulecue` is not on PATH", "")
        elif not all(_is_program(launcher, program) for launcher in launchers):
            yield Result(WARNING, "its command is not the one that `init` writes, so it was not run")
        elif cause := round_trip.failure(self._host, program, *(["--lines"] if registration.plugin else [])):
            yield broken(f"the round trip failed: {cause}", "")
        else:
            yield Result(OK if is_flawless else NOTE, "registered, and a round trip delivered a rule")

    def _trellis(self) -> Iterator[Result]:
        for hook in trellis.find(self._plan, self._host, self._root):
            again, twice = self._init(self._root), "Trellis's own spec hook is still active, so rules come twice"
            if hook.guard is Guard.NONE:
                yield self._in(hook.path, Result(ERROR, twice, again))
            elif hook.guard is Guard.IMPOSSIBLE:
                fix = f"give the other command in its line an entry of its own, and {again}"
                yield self._in(hook.path, Result(ERROR, twice, fix))
            elif hook.guard is Guard.OUTDATED:
                message = f"the guard before Trellis's spec hook is outdated, and fails in {hook.outgrown_by}"
                yield self._in(hook.path, Result(WARNING, message, again))

    def _budgets(self) -> Iterator[Result]:
        host, settings = self._host.host, self._settings
        caps = {"max_total_chars": (settings.event_budget(), host.context_cap)}
        if settings.holds(host.name, host.holds_by_default):
            caps["max_hold_chars"] = (settings.hold_budget(host.hold_cap), host.hold_cap)
        for key, (budget, cap) in caps.items():
            if budget > cap:
                message = f"`{key}` is above the {cap:,} characters that arrive whole"
                yield Result(WARNING, message, f"lower it in {CONFIG_PATH}")

    def _holding(self, *, runs: bool) -> Result:
        host, settings = self._host.host, self._settings
        writers = [tool for tool in ("Edit", "Write") if tool in settings.tools]
        if off_switches() or not settings.enabled:
            return Result(NOTE, "writes will not be held, since the hook is turned off")
        if not settings.holds(host.name, host.holds_by_default):
            fix = f"to hold them, write `hold: true` in {CONFIG_PATH}"
            return Result(NOTE, "writes will not be held, so their rules come after the call", fix)
        if not writers or (host.writes_by_patch and "Edit" not in writers):
            return Result(NOTE, "writes will not be held, since `tools` leaves them out", f"change it in {CONFIG_PATH}")
        if not runs or state.why_unwritable():
            return Result(NOTE, "writes will not be held until that is mended")
        scope = "" if len(writers) > 1 or host.writes_by_patch else f", but `tools` limits that to {writers[0]}"
        return Result(OK, f"writes will be held until the model has their rules{scope}")


def _is_program(launcher: str, program: str) -> bool:
    path = lines.full_path(launcher)
    return os.path.samefile(path, program) if path else launcher == lines.PROGRAM
