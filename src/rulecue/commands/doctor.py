"""`rulecue doctor`."""

from __future__ import annotations

import os
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from rulecue import __version__
from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.core.problems import ERROR, WARNING
from rulecue.core.settings import CONFIG_PATH
from rulecue.core.text import count
from rulecue.hook.process import off_switches
from rulecue.install import config_section, hosts, versions
from rulecue.install.changes import Plan
from rulecue.reports.counting import count_rules
from rulecue.reports.host_checks import Examination
from rulecue.reports.results import OK
from rulecue.reports.scoping.survey import specs_to_scope
from rulecue.reports.terminal import STYLES, say, say_json
from rulecue.reports.workspace import Workspace
from rulecue.system import error_log, state

_ERRORS_SHOWN = 3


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
    checks = [*_command(), *_settings(workspace), *_rules(workspace), *_state(), *_hosts(workspace)]
    healthy = all(check.level != ERROR for check in checks)
    if arguments.json:
        say_json({"ok": healthy, "checks": list(map(asdict, checks))})
    else:
        for check in checks:
            say((f"{check.level:<8}", STYLES[check.level]), (f"{check.subject:<9}", "bold"), check.message)
            if check.fix:
                say((" " * 17 + check.fix, "dim"))
    return int(not healthy)


def _command() -> Iterator[Check]:
    if program := shutil.which("rulecue"):
        yield Check(OK, "command", program)
        if (other := versions.ask(program).label) not in ("", __version__):
            message = f"the hooks run that program, which is {other}, and this one is {__version__}"
            yield Check(WARNING, "command", message, "upgrade it, or put this one first on PATH")
    else:
        yield Check(ERROR, "command", "`rulecue` is not on PATH, so the hooks do nothing", "add its folder to PATH")


def _settings(workspace: Workspace) -> Iterator[Check]:
    for switch in off_switches():
        yield Check(ERROR, "settings", f"{switch} turns the hook off", "unset it")
    if not workspace.settings.enabled or not workspace.settings.tools:
        yield Check(WARNING, "settings", "`enabled` or `tools` turns the hook off", f"change it in {CONFIG_PATH}")
    try:
        is_outdated = config_section.is_outdated(Plan(), os.path.join(workspace.root, CONFIG_PATH))
    except UserError:
        # The rules' problems name a file that cannot be read.
        return
    if is_outdated:
        message = f"{CONFIG_PATH}: the section is outdated, so a hold carries less than the hosts can take"
        yield Check(WARNING, "settings", message, "run `rulecue init`")


def _rules(workspace: Workspace) -> Iterator[Check]:
    counted = count_rules(workspace)
    yield Check(OK if counted.rules else WARNING, "rules", f"{counted} in {workspace.root}")
    if unscoped := specs_to_scope(workspace):
        message = f"{count(len(unscoped), 'spec')} without `paths`, and so never delivered"
        yield Check(WARNING, "rules", message, "run `rulecue scope`, which proposes them")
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
        lines = Path(log).read_text(encoding="utf-8", errors="replace").splitlines()[-_ERRORS_SHOWN:]
        for number, line in enumerate(lines, 1):
            fix = f"more are in {log}; delete it to clear them" if number == len(lines) else ""
            yield Check(WARNING, "errors", line, fix)


def _hosts(workspace: Workspace) -> Iterator[Check]:
    everyone = [hosts.get(name) for name in HOST_NAMES]
    installed = versions.of_hosts(everyone)
    is_registered = False
    for host in everyone:
        try:
            examination = Examination(host, workspace.root, workspace.settings, installed[host.name])
            is_registered = is_registered or examination.is_registered
            for result in examination.results():
                yield Check(result.level, host.name, result.message, result.fix)
        except UserError as error:
            yield Check(ERROR, host.name, str(error))
    if not is_registered:
        yield Check(ERROR, "hosts", "rulecue is registered with no host", "run `rulecue init`")
