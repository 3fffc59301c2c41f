"""Examines one host for `doctor`: whether it will run the hook, and whether writes will be held."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulecue.commands.doctor import probes
from rulecue.commands.shared.plans import shown
from rulecue.core import state
from rulecue.core.problems import ERROR, NOTE, WARNING
from rulecue.core.settings import Settings, config_path
from rulecue.hook.process import off_switches
from rulecue.hook.server import hosts_without_server
from rulecue.hosts import faults
from rulecue.hosts.setup import Diagnosis, ResidentSetup, Setup, broken
from rulecue.install import entries, lines, registering, servers, trellis
from rulecue.install.changes import Plan
from rulecue.install.registration import Registration
from rulecue.install.settings import Handler
from rulecue.install.trellis import Guard

OK = "ok"


def _will_run(diagnoses: list[Diagnosis]) -> bool:
    return not any(diagnosis.stops_hook for diagnosis in diagnoses)


class HostExamination:
    """Examines the project's registration with one host, the user's, the resident mode and the plugin."""

    def __init__(self, setup: Setup, root: str, settings: Settings, installed: Sequence[probes.Installed]) -> None:
        self._setup, self._settings, self._installed = setup, settings, installed
        self._here, self._root = root, setup.loaded_root(root)
        self._plan = Plan()
        by_path = {candidate.path: candidate for candidate in map(setup.registration, (self._root, None))}
        self._registrations = [
            candidate for candidate in by_path.values() if registering.registered_files(self._plan, candidate)
        ]
        self._resident = self._plugin = None
        if isinstance(setup, ResidentSetup):
            has_hooks = registering.registered_files(self._plan, setup.resident_registration())
            if has_hooks or servers.find(self._plan, setup.server()) is not None:
                self._resident = setup
            if folder := setup.installed_plugin(root):
                self._plugin = setup.plugin_registration(folder)
        self.is_registered = bool(self._registrations or self._resident or self._plugin)

    def diagnoses(self) -> Iterator[Diagnosis]:
        """Yield the lines of the report on this host."""
        if not self.is_registered:
            if self._installed:
                yield Diagnosis(WARNING, f"{self._installed_versions()}, but not registered", self._init())
            else:
                yield Diagnosis(NOTE, "not installed, and not registered")
            return
        yield Diagnosis(NOTE, self._installed_versions())
        groups = [self._command_hooks(candidate) for candidate in self._registrations]
        served = [self._resident_mode(self._resident)] if self._resident else []
        if self._plugin:
            served.append(self._marketplace_plugin(self._plugin))
        if served:
            groups = [*served, *(_beside_server(group, max(served, key=_will_run)) for group in groups)]
        for group in groups:
            yield from group
        is_personal = served or any(map(self._setup.is_users, self._registrations))
        is_in_subfolder = self._registrations and os.path.realpath(".") != self._root
        if self._setup.needs_start_at_root and is_in_subfolder and not is_personal:
            fix = self._init(self._setup.registration(None))
            yield Diagnosis(NOTE, "started in this subfolder, it ignores the project's settings", fix)
        yield from self._trellis()
        yield from self._budgets()
        yield self._holding(hook_runs=any(map(_will_run, groups)))

    def _installed_versions(self) -> str:
        if not self._installed:
            return f"{self._setup.host.title} is not installed here"
        labels = [installed.label or f"(`{installed.program} --version` gave none)" for installed in self._installed]
        return f"{self._setup.host.title} {' and '.join(dict.fromkeys(labels))} is installed"

    def _init(self, registration: Registration | None = None) -> str:
        """Return the advice to run `init` for this registration, or else for the project's."""
        registration = registration or self._setup.registration(self._root)
        advice = self._setup.init_advice(registration)
        if self._root != self._here and not self._setup.is_users(registration):
            return f"{advice} in the main checkout, {self._root}"
        return advice

    def _command_hooks(self, registration: Registration) -> list[Diagnosis]:
        # The host runs both the project's hooks and the user's, so one can make up for the other.
        together = [
            handler for candidate in self._registrations for handler in entries.our_handlers(self._plan, candidate)
        ]
        found = self._faults(registration, together)
        # It would mislead to say that the program answers, if the host never starts it.
        if not any(diagnosis.stops_hook and diagnosis.level == ERROR for diagnosis in found):
            success = Diagnosis(NOTE if found else OK, "registered, and a round trip delivered a rule")
            found.append(self._round_trip(registration) or success)
        file = shown(registering.registered_files(self._plan, registration)[0], self._here)
        return [replace(diagnosis, message=f"{file}: {diagnosis.message}") for diagnosis in found]

    def _resident_mode(self, setup: ResidentSetup) -> list[Diagnosis]:
        registration = setup.resident_registration()
        return self._served("resident mode", registration, self._server_fault(setup, self._init(registration)))

    def _marketplace_plugin(self, registration: Registration) -> list[Diagnosis]:
        return self._served("plugin", registration, self._server_round_trip(lines.PROGRAM, "add its folder to PATH"))

    def _served(self, label: str, registration: Registration, fault: Diagnosis | None) -> list[Diagnosis]:
        """Return what to say of hooks that call a server, given what is wrong with that server."""
        found = self._faults(registration, entries.our_handlers(self._plan, registration))
        if fault:
            found.append(fault)
        if not found:
            found.append(Diagnosis(OK, "registered, and a round trip through the server delivered a rule"))
        for process in hosts_without_server(self._setup.host.name):
            message = f"the server has died in a session that still runs (process {process})"
            found.append(Diagnosis(WARNING, message, "start that session again, or reconnect the server in /mcp"))
        return [replace(diagnosis, message=f"{label}: {diagnosis.message}") for diagnosis in found]

    def _faults(self, registration: Registration, together: list[Handler]) -> list[Diagnosis]:
        """Return what is wrong in a registration, given all our handlers that the host runs along with its own."""
        handlers = entries.our_handlers(self._plan, registration)
        settings_faults = faults.find(self._setup, registration, self._root, handlers, together)
        return [*self._contents(registration, together), *settings_faults, *self._trust(registration, handlers)]

    def _contents(self, registration: Registration, together: list[Handler]) -> Iterator[Diagnosis]:
        """Yield what is missing or outdated, by planning what `init` would do."""
        again = self._init(registration)
        planned = registering.register(Plan(), registration)
        if missing := [entry.event for entry in registration.missing(together) if not entry.is_optional]:
            yield Diagnosis(ERROR, f"no hook for {', '.join(missing)}", again, self._setup.holding_event in missing)
        elif planned.is_update:
            yield Diagnosis(WARNING, "it is outdated", again)
        for path in planned.changed_plugins:
            message = f"{os.path.basename(path)} was changed by hand, so `init` does not keep it up to date"
            yield Diagnosis(WARNING, message, f"delete it, and {again}")

    def _trust(self, registration: Registration, handlers: list[Handler]) -> Iterator[Diagnosis]:
        setup = self._setup
        versions = [installed.version for installed in self._installed]
        if versions and all(version and version < setup.needs_trust_from for version in versions):
            return
        if cause := setup.unapproved(registration, self._root, handlers):
            # After an upgrade only the new hooks may be waiting, and writes are then held as before.
            of_event = [handler for handler in handlers if handler.event == setup.holding_event]
            holding = [handler for handler in of_event if registration.selects(handler.matcher, setup.main_writers[0])]
            stops_hook = bool(setup.unapproved(registration, self._root, holding))
            message = f"{cause}, so {'the hooks are' if stops_hook else 'it is'} skipped"
            yield Diagnosis(setup.untrusted_level if self._installed else NOTE, message, setup.how_to_trust, stops_hook)

    def _round_trip(self, registration: Registration) -> Diagnosis | None:
        """Return why a sample event brought no rule, or why none was sent. Only the `rulecue` on PATH is ever run."""
        handlers = entries.our_handlers(self._plan, registration)
        launchers = {_launcher(handler) for handler in handlers}
        paths = {path for launcher in launchers if (path := lines.full_path(launcher))}
        program = shutil.which(lines.PROGRAM)
        if gone := sorted(path for path in paths if not shutil.which(path)):
            return broken(f"it starts {gone[0]}, which is not there", "write `rulecue` in its place")
        if not paths and not (program and os.path.isabs(program)):
            return broken("the round trip failed: `rulecue` is not on PATH")
        if not (program and os.path.isabs(program) and all(_is_program(launcher, program) for launcher in launchers)):
            return Diagnosis(WARNING, "its command is not the one that `init` writes, so it was not run")
        if cause := probes.round_trip(self._setup, program, ["--lines"] if registration.plugin else []):
            return broken(f"the round trip failed: {cause}")
        return None

    def _server_fault(self, setup: ResidentSetup, init: str) -> Diagnosis | None:
        server = setup.server()
        fields = servers.find(self._plan, server)
        if fields is None:
            return broken(f"{server.path} lacks the server {server.name}, so the hooks bring no rules", init)
        command, again = str(fields.get("command")), f"delete it from {server.path}, and {init}"
        is_rulecue = os.path.basename(command).removesuffix(".exe") == lines.PROGRAM
        if shutil.which(command) and (not is_rulecue or fields.get("args") != server.fields["args"]):
            message = "the server's command is not the one that `init` writes, so it was not run"
            return Diagnosis(WARNING, message, again)
        return self._server_round_trip(command, "add its folder to PATH" if command == lines.PROGRAM else again)

    def _server_round_trip(self, command: str, fix_if_missing: str) -> Diagnosis | None:
        program = shutil.which(command)
        if not program or not os.path.isabs(program):
            return broken(f"the server cannot start, since `{command}` is not found", fix_if_missing)
        if cause := probes.round_trip(self._setup, program, ["--resident"]):
            return broken(f"the round trip through the server failed: {cause}")
        return None

    def _trellis(self) -> Iterator[Diagnosis]:
        for hook in trellis.find(self._setup.registration(self._root)):
            file = shown(hook.path, self._here)
            twice = f"{file}: Trellis's own spec hook is still active, so rules come twice"
            if hook.guard is Guard.NONE:
                yield Diagnosis(ERROR, twice, self._init())
            elif hook.guard is Guard.IMPOSSIBLE:
                fix = f"give the other command in its line an entry of its own, and {self._init()}"
                yield Diagnosis(ERROR, twice, fix)
            elif hook.guard is Guard.OUTDATED:
                yield Diagnosis(WARNING, f"{file}: the guard before Trellis's spec hook is outdated", self._init())

    def _budgets(self) -> Iterator[Diagnosis]:
        host, settings = self._setup.host, self._settings
        caps = {"max_total_chars": (settings.event_budget(), host.context_cap)}
        if settings.holds(host.name, host.holds_by_default):
            caps["max_hold_chars"] = (settings.hold_budget(host.hold_cap), host.hold_cap)
        for key, (budget, cap) in caps.items():
            if budget > cap:
                message = f"`{key}` is above the {cap:,} characters that arrive whole"
                yield Diagnosis(WARNING, message, f"lower it in {config_path(self._root)}")

    def _holding(self, *, hook_runs: bool) -> Diagnosis:
        host, settings = self._setup.host, self._settings
        writers = [tool for tool in ("Edit", "Write") if tool in settings.tools]
        if off_switches() or not settings.enabled:
            return Diagnosis(NOTE, "writes will not be held, since the hook is turned off")
        if not settings.holds(host.name, host.holds_by_default):
            fix = f"to hold them, write `hold: true` in {config_path(self._root)}"
            return Diagnosis(NOTE, "writes will not be held, so their rules come after the call", fix)
        if not writers or (host.writes_by_patch and "Edit" not in writers):
            fix = f"change it in {config_path(self._root)}"
            return Diagnosis(NOTE, "writes will not be held, since `tools` leaves them out", fix)
        if not hook_runs or state.why_unwritable():
            return Diagnosis(NOTE, "writes will not be held until that is fixed")
        limit = "" if len(writers) > 1 or host.writes_by_patch else f", but `tools` limits that to {writers[0]}"
        return Diagnosis(OK, f"writes will be held until the model has their rules{limit}")


def _beside_server(command_hooks: list[Diagnosis], server: list[Diagnosis]) -> list[Diagnosis]:
    """Return what to say of command hooks beside the resident mode. If the server works, they need not run."""
    if _will_run(command_hooks):
        return [*command_hooks, Diagnosis(NOTE, "these command hooks still start a process for each event")]
    if not _will_run(server):
        return command_hooks
    cause = next(diagnosis.message for diagnosis in command_hooks if diagnosis.stops_hook)
    return [Diagnosis(NOTE, f"{cause}; the server answers in their place")]


def _launcher(handler: Handler) -> str:
    """Return the words that start rulecue on this system, or "" if the user has added anything else to the line."""
    call = lines.plain_call(handler.shell_lines[-1 if sys.platform == "win32" else 0])
    return call.launcher if call and not call.variables else ""


def _is_program(launcher: str, program: str) -> bool:
    path = lines.full_path(launcher)
    return os.path.samefile(path, program) if path else launcher == lines.PROGRAM
