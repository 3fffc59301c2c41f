"""`rulecue doctor` finds out whether the hosts will run the hook, and whether it will work."""

import importlib.util
import os
import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rulecue import __version__
from rulecue.commands.doctor import probes
from rulecue.commands.doctor.hosts import OK, HostExamination
from rulecue.commands.shared.inventory import count_rules, undelivered_specs
from rulecue.commands.shared.root_files import cut_problems
from rulecue.commands.shared.terminal import STYLES, say, say_json
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import logs, state
from rulecue.core.problems import ERROR, WARNING, UserError
from rulecue.core.settings import CONFIG_PATH, config_path
from rulecue.core.text import count
from rulecue.hook.process import off_switches
from rulecue.hosts import setup
from rulecue.hosts.host import Host
from rulecue.hosts.setup import Diagnosis
from rulecue.install import config_section
from rulecue.install.changes import Plan
from rulecue.install.templates import Origin

_ERRORS_SHOWN = 3


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    """Print what was examined, and return 1 if anything is an error."""
    workspace = Workspace()
    by_subject = {
        "command": [*_command(), *_bytecode()],
        "settings": _settings(workspace),
        "rules": _rules(workspace),
        "state": [_state()],
        "errors": _logged_errors(),
        **_hosts(workspace),
    }
    checks = [
        {"level": diagnosis.level, "subject": subject, "message": diagnosis.message, "fix": diagnosis.fix}
        for subject, diagnoses in by_subject.items()
        for diagnosis in diagnoses
    ]
    is_healthy = all(check["level"] != ERROR for check in checks)
    if arguments.json:
        say_json({"ok": is_healthy, "checks": checks})
    else:
        for check in checks:
            say((f"{check['level']:<8}", STYLES[check["level"]]), (f"{check['subject']:<9}", "bold"), check["message"])
            if check["fix"]:
                say((" " * 17 + check["fix"], "dim"))
    return int(not is_healthy)


def _command() -> Iterator[Diagnosis]:
    program = shutil.which("rulecue")
    if not program:
        yield Diagnosis(ERROR, "`rulecue` is not on PATH, so the hooks do nothing", "add its folder to PATH")
        return
    yield Diagnosis(OK, program)
    if (other := probes.ask_version(program).label) not in ("", __version__):
        message = f"the hooks run that program, which is {other}, and this one is {__version__}"
        yield Diagnosis(WARNING, message, "upgrade it, or put this one first on PATH")


def _bytecode() -> Iterator[Diagnosis]:
    """Warn if Python has not stored this module's bytecode, although it has just imported it."""
    if not os.path.exists(importlib.util.cache_from_source(__file__)):
        fix = shlex.join([sys.executable, "-m", "compileall", "-q", str(Path(__file__).parents[3])])
        message = "rulecue has no compiled bytecode, so each start of the hook takes about three times as long"
        yield Diagnosis(WARNING, message, f"run `{fix}`")


def _settings(workspace: Workspace) -> Iterator[Diagnosis]:
    for switch in off_switches():
        yield Diagnosis(ERROR, f"{switch} turns the hook off", "unset it")
    if not workspace.settings.enabled or not workspace.settings.tools:
        fix = f"change it in {config_path(workspace.root)}"
        yield Diagnosis(WARNING, "`enabled` or `tools` turns the hook off", fix)
    try:
        section = config_section.origin(Plan(), os.path.join(workspace.root, CONFIG_PATH))
    except UserError:
        # A file that cannot be read is reported among the rules' problems.
        return
    if section is Origin.OUTDATED:
        yield Diagnosis(WARNING, f"{CONFIG_PATH}: the section that `init` wrote is outdated", "run `rulecue init`")


def _rules(workspace: Workspace) -> Iterator[Diagnosis]:
    counted = count_rules(workspace)
    has_any = counted.rules or any(rule.is_searched for rule in workspace.rules)
    yield Diagnosis(OK if has_any else WARNING, f"{counted} in {workspace.root}")
    if undelivered := undelivered_specs(workspace):
        message = f"{count(len(undelivered), 'spec')} without `paths` and not searched, and so never delivered"
        fix = f"add `search: [.trellis/spec/]` to the settings in {config_path(workspace.root)}"
        yield Diagnosis(WARNING, message, fix)
    if problems := workspace.library.problems():
        level = ERROR if any(problem.level == ERROR for problem in problems) else WARNING
        yield Diagnosis(level, f"{count(len(problems), 'problem')}, such as {problems[0]}", "run `rulecue check`")


def _state() -> Diagnosis:
    if cause := state.why_unwritable():
        message = f"{state.folder()} cannot be written ({cause}), so rules are only named and no write is held"
        return Diagnosis(ERROR, message, "fix that, or set TRELLIS_SPEC_STATE_DIR")
    return Diagnosis(OK, f"{state.folder()} is writable")


def _logged_errors() -> Iterator[Diagnosis]:
    log = Path(logs.error_log_path())
    if log.is_file():
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines()[-_ERRORS_SHOWN:]
        for number, line in enumerate(lines, 1):
            fix = f"more are in {log}; delete it to clear them" if number == len(lines) else ""
            yield Diagnosis(WARNING, line, fix)


def _cut_files(host: Host, workspace: Workspace) -> Iterator[Diagnosis]:
    for problem in cut_problems(host, workspace.root, workspace.files):
        yield Diagnosis(WARNING, f"{problem.file}:{problem.line}: {problem.message}", problem.fix)


def _hosts(workspace: Workspace) -> dict[str, list[Diagnosis]]:
    """Examine each host, and return what was found by the host's name."""
    everyone = setup.chosen()
    # Hosts that run on Node take seconds to start, so all are asked at once.
    with ThreadPoolExecutor(len(everyone)) as pool:
        versions = list(pool.map(probes.installed_versions, everyone))
    found: dict[str, list[Diagnosis]] = {}
    is_registered = False
    for host_setup, installed in zip(everyone, versions, strict=True):
        try:
            examination = HostExamination(host_setup, workspace.root, workspace.settings, installed)
            is_registered = is_registered or examination.is_registered
            found[host_setup.host.name] = list(examination.diagnoses())
            if examination.is_registered or installed:
                found[host_setup.host.name] += _cut_files(host_setup.host, workspace)
        except UserError as error:
            found[host_setup.host.name] = [Diagnosis(ERROR, str(error))]
    if not is_registered:
        fix = "run `rulecue init`, or install the plugin"
        found["hosts"] = [Diagnosis(ERROR, "rulecue is registered with no host", fix)]
    return found
