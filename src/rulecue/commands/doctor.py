"""`rulecue doctor`."""

from __future__ import annotations

import os
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.core.problems import ERROR, NOTE, WARNING
from rulecue.core.settings import CONFIG_PATH, Settings
from rulecue.core.text import count
from rulecue.hook.process import off_switches
from rulecue.hosts.host import Host
from rulecue.install import hosts, registering, settings, templates, trellis
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Registration, Setup
from rulecue.reports import round_trip
from rulecue.reports.plans import shown
from rulecue.reports.terminal import STYLES, say, say_json
from rulecue.reports.workspace import Workspace
from rulecue.system import error_log, state

OK = "ok"


@dataclass(frozen=True)
class Check:
    level: str
    subject: str
    message: str
    fix: str = ""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    checks = [*_general(workspace), *_state()]
    registered = False
    for host in map(hosts.get, HOST_NAMES):
        try:
            found = _registrations(host, workspace.root)
            registered = registered or bool(found)
            checks += _host(host, found, workspace)
        except UserError as error:
            checks.append(Check(ERROR, host.name, str(error)))
    if not registered:
        checks.append(Check(ERROR, "hosts", "rulecue is registered with no host", "run `rulecue init`"))

    healthy = all(check.level != ERROR for check in checks)
    if arguments.json:
        say_json({"ok": healthy, "checks": list(map(asdict, checks))})
    for check in [] if arguments.json else checks:
        say((f"{check.level:<8}", STYLES[check.level]), (f"{check.subject:<9}", "bold"), check.message)
        if check.fix:
            say((" " * 17 + check.fix, "dim"))
    return int(not healthy)


def _general(workspace: Workspace) -> Iterator[Check]:
    if program := shutil.which("rulecue"):
        yield Check(OK, "command", program)
    else:
        yield Check(ERROR, "command", "`rulecue` is not on PATH, so the hooks do nothing", "add its folder to PATH")
    for switch in off_switches():
        yield Check(ERROR, "settings", f"{switch} turns the hook off", "unset it")
    if not workspace.settings.enabled or not workspace.settings.tools:
        yield Check(WARNING, "settings", "`enabled` or `tools` turns the hook off", f"change it in {CONFIG_PATH}")
    scoped = sum(rule.is_active for rule in workspace.rules)
    yield Check(
        OK if scoped else WARNING, "rules", f"{count(scoped, 'rule file')} with path patterns in {workspace.root}"
    )
    if problems := workspace.library.problems():
        level = ERROR if any(problem.level == ERROR for problem in problems) else WARNING
        yield Check(level, "rules", f"{count(len(problems), 'problem')}, such as {problems[0]}", "run `rulecue check`")


def _state() -> Iterator[Check]:
    if cause := state.why_unwritable():
        message = f"{state.folder()} cannot be written ({cause}), so rules are only named and no write is held"
        yield Check(ERROR, "state", message, "mend it, or set TRELLIS_SPEC_STATE_DIR")
    else:
        yield Check(OK, "state", f"{state.folder()} is writable")
    if os.path.isfile(log := error_log.path()):
        lines = Path(log).read_text(encoding="utf-8", errors="replace").splitlines()[-3:]
        for line in lines:
            yield Check(WARNING, "errors", line, f"more are in {log}; delete it to clear them" * (line is lines[-1]))


def _registrations(host: Setup, root: str) -> list[Registration]:
    places = {each.path: each for each in (host.registration(root), host.registration(None))}
    return [each for each in places.values() if registering.is_registered(Plan(), each)]


def _host(host: Setup, found: list[Registration], workspace: Workspace) -> Iterator[Check]:
    installed, root = registering.is_installed(host), workspace.root
    if not found:
        if installed:
            yield Check(WARNING, host.name, "installed, but not registered", f"run `rulecue init --host {host.name}`")
        else:
            yield Check(NOTE, host.name, "not installed, and not registered")
        return
    if not installed:
        yield Check(NOTE, host.name, f"{host.title} is not installed here")
    for registration in found:
        again = (
            f"run `rulecue init --host {host.name}{' --user' * (registration.path != host.registration(root).path)}`"
        )
        checks = (
            _plugin(host, registration)
            if registration.plugin
            else _hooks(host, registration, root, installed=installed)
        )
        for level, message, fix in checks:
            yield Check(level, host.name, f"{shown(registration.path, root)}: {message}", again if fix is None else fix)
    for hook in trellis.find(Plan(), host.registration(root)):
        if not hook.guarded:
            message = f"{shown(hook.path, root)}: Trellis's own spec hook is still active, so rules come twice"
            yield Check(ERROR, host.name, message, f"run `rulecue init --host {host.name}`")
    yield from _budgets(host.host, workspace.settings)


# A level, a message and a fix. No fix means running `init` again.
Result = tuple[str, str, str | None]


def _round_trip(host: Setup, command: str) -> Result:
    if cause := round_trip.failure(host, command):
        return ERROR, f"the round trip failed: {cause}", ""
    return OK, "registered, and a round trip delivered a rule", ""


def _plugin(host: Setup, registration: Registration) -> Iterator[Result]:
    if templates.is_current(Plan(), registration.path, templates.plugin(registration.plugin)):
        yield _round_trip(host, f"rulecue hook {host.name} --lines")
    else:
        yield WARNING, "it is not the plugin that `init` writes, so it was not tried", None


def _hooks(host: Setup, registration: Registration, root: str, *, installed: bool) -> Iterator[Result]:
    document = settings.load(Plan(), registration.path, comments=registration.allows_comments)
    ours = [handler for handler in settings.handlers(document) if "rulecue hook" in handler.command]
    entry = next(iter(registration.hooks.values()))
    command = settings.Handler((), entry.get("hooks", [entry])[0]).command
    if missing := [event for event in registration.hooks if event not in {handler.path[1] for handler in ours}]:
        yield ERROR, f"no hook for {', '.join(missing)}", None
    if ours and all(handler.command == command for handler in ours):
        yield _round_trip(host, command)
    elif ours:
        yield WARNING, "its command is not the one that `init` writes, so it was not run", ""
    if document.value.get("disableAllHooks"):
        yield ERROR, "disableAllHooks is set", "remove it"
    if cause := host.unapproved(registration, root, [handler.position for handler in ours]):
        yield ERROR if installed else NOTE, f"{cause}, so the hooks are skipped", " ".join(host.next_steps)


def _budgets(host: Host, config: Settings) -> Iterator[Check]:
    budgets = [("max_total_chars", config.event_budget(), host.context_cap)]
    if config.holds(host.name, host.holds_by_default):
        budgets.append(("max_hold_chars", config.hold_budget(host.hold_cap), host.hold_cap))
    for key, budget, cap in budgets:
        if budget > cap:
            yield Check(
                WARNING,
                host.name,
                f"`{key}` is above the {cap:,} characters that arrive whole",
                f"lower it in {CONFIG_PATH}",
            )
