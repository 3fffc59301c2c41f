"""`rulecue init`."""

from __future__ import annotations

import os
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.core.settings import CONFIG_PATH
from rulecue.core.text import count
from rulecue.install import config_section, host_plans, hosts, registering, resident, templates
from rulecue.install.changes import Plan
from rulecue.install.config_section import Outcome
from rulecue.install.host_plans import HostPlan
from rulecue.reports import committing, host_remarks, plans
from rulecue.reports.counting import count_rules
from rulecue.reports.scoping.survey import specs_to_scope
from rulecue.reports.terminal import say
from rulecue.reports.workspace import Workspace

_FIRST_RULE = """\
---
description: How we write API handlers
paths:
  - src/api/**
---
Validate every request body before using it."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", action="append", choices=HOST_NAMES, help="this host; may be repeated")
    parser.add_argument("--user", action="store_true", help="in your own settings, for all projects")
    parser.add_argument(
        "--resident", action="store_true", help="your own hooks in Claude Code and Codex that start no process"
    )
    parser.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")


def run(arguments: Namespace) -> int:
    workspace = Workspace(store=False)
    root = None if arguments.user else workspace.root
    if root == os.path.realpath(os.path.expanduser("~")):
        raise UserError(f"{root} is your home folder; run this in a project, or pass --user for all projects")
    everyone = map(hosts.get, dict.fromkeys(arguments.host or HOST_NAMES))
    chosen = [host for host in everyone if arguments.host or registering.has_signs(host, root)]
    for host in chosen:
        if arguments.resident and arguments.host and not resident.is_possible(host):
            raise UserError(f"{host.title} has no resident mode; register it without --resident")

    plan = Plan()
    planned = [
        host_plans.make(plan, host, root, is_resident=arguments.resident and resident.is_possible(host))
        for host in chosen
    ]
    section = _plan_project_files(plan, root) if root else None
    plans.carry_out(plan, root or os.path.expanduser("~"), dry_run=arguments.dry_run)

    for each in planned:
        say()
        say((each.host.title, "bold"))
        for remark in list(host_remarks.remarks(plan, each, root)) or ["Nothing more to do."]:
            say("  ", remark)
    if not chosen:
        say()
        say(("No coding agent was found, so no hook is registered.", "yellow"))
        say(f"Name yours with --host, out of: {', '.join(HOST_NAMES)}")
    if root and section:
        _report_config(root, section)
        committing.advise(plan, root, _files_to_share(plan, planned, root))
        _report_rules(workspace)
    else:
        say()
        say("Each project's own settings apply. `rulecue init` in a project turns on the hold for Claude Code too,")
        say("and keeps a Trellis hook there from sending the same rules.")
    if not shutil.which("rulecue"):
        say()
        say(("`rulecue` is not on PATH, and the hooks do nothing until it is.", "yellow"))
    return 0


def _plan_project_files(plan: Plan, root: str) -> Outcome:
    launcher = os.path.join(root, templates.LAUNCHER_PATH)
    if not os.path.lexists(launcher) or templates.is_ours(plan, launcher):
        templates.put(plan, launcher, templates.launcher())
    return config_section.add(plan, os.path.join(root, CONFIG_PATH))


def _files_to_share(plan: Plan, planned: list[HostPlan], root: str) -> Iterator[str]:
    for each in planned:
        if each.registered:
            yield from each.registered.files
    personal = {path for each in planned if each.is_resident for path in resident.files(each.host)}
    yield from (change.path for change in plan.changes() if change.path not in personal)
    if templates.is_ours(plan, launcher := os.path.join(root, templates.LAUNCHER_PATH)):
        yield launcher
    yield os.path.join(root, CONFIG_PATH)


def _report_config(root: str, section: Outcome) -> None:
    advice = config_section.advice(root) if section in (Outcome.THEIRS, Outcome.NO_ROOM) else []
    if section is Outcome.ADDED:
        say()
        say(f"With `hold: true` in {CONFIG_PATH}, the first write to a governed file will now be held once,")
        say("until the model has its rules.")
    elif section is Outcome.UPDATED:
        say()
        say(f"The section that an earlier `init` wrote in {CONFIG_PATH} is up to date: a held write now carries")
        say("as much as the coding agent can take, and a long rule may come in four pages.")
    elif advice:
        say()
        say(f"{CONFIG_PATH} is unchanged, since its settings are your own. We advise these for spec_injection:")
        for line in advice:
            say(line)
    else:
        return
    say("A teammate still on rulecue 0.1.0 gets a warning for `auto`, and the small default budget of 9,500")
    say("characters, until they upgrade.")


def _report_rules(workspace: Workspace) -> None:
    say()
    counted, unscoped = count_rules(workspace), specs_to_scope(workspace)
    if counted.rules:
        say(f"{counted}. `rulecue check` reports any faults in them.")
    if unscoped:
        specs = count(len(unscoped), "spec")
        say((f"{specs} without `paths` will never be delivered. `rulecue scope` proposes their paths.", "yellow"))
    if counted.rules or unscoped:
        return
    say("No rule has path patterns yet. Save one as .trellis/spec/api.md:")
    say()
    for line in _FIRST_RULE.splitlines():
        say("    ", line)
    say()
    say("Then see what an agent would get: rulecue preview src/api/users.ts")
