"""`rulecue init`."""

from __future__ import annotations

import os
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.core.settings import CONFIG_PATH
from rulecue.core.text import count
from rulecue.install import config_section, entries, hosts, registering, resident, templates, trellis
from rulecue.install.changes import Plan
from rulecue.install.config_section import Outcome
from rulecue.install.hosts.setup import Setup
from rulecue.install.registering import Registered
from rulecue.install.trellis import Guard
from rulecue.reports import committing, plans
from rulecue.reports.counting import count_rules
from rulecue.reports.host_checks import loaded_root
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


@dataclass(frozen=True)
class _HostPlan:
    host: Setup
    # Its command hooks or plugin. None where the resident mode takes their place.
    registered: Registered | None
    is_resident: bool
    # Trellis's hooks, with the guards that they had before.
    trellis_hooks: list[trellis.Hook]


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
    host_plans = [
        _plan_resident(plan, host, root)
        if arguments.resident and resident.is_possible(host)
        else _plan_host(plan, host, root)
        for host in chosen
    ]
    section = _plan_project_files(plan, root) if root else None
    plans.carry_out(plan, root or os.path.expanduser("~"), dry_run=arguments.dry_run)

    for each in host_plans:
        say()
        say((each.host.title, "bold"))
        for remark in list(_host_remarks(plan, each, root)) or ["Nothing more to do."]:
            say("  ", remark)
    if not chosen:
        say()
        say(("No coding agent was found, so no hook is registered.", "yellow"))
        say(f"Name yours with --host, out of: {', '.join(HOST_NAMES)}")
    if root and section:
        _report_config(root, section)
        committing.advise(plan, root, _files_to_share(plan, host_plans, root))
        _report_rules(workspace)
    else:
        say()
        say("Each project's own settings apply. `rulecue init` in a project turns on the hold for Claude Code too,")
        say("and keeps a Trellis hook there from sending the same rules.")
    if not shutil.which("rulecue"):
        say()
        say(("`rulecue` is not on PATH, and the hooks do nothing until it is.", "yellow"))
    return 0


def _plan_host(plan: Plan, host: Setup, root: str | None) -> _HostPlan:
    registered = registering.register(plan, host, root)
    guarded = trellis.add_guards(plan, host, root) if root else []
    return _HostPlan(host, registered, is_resident=False, trellis_hooks=guarded)


def _plan_resident(plan: Plan, host: Setup, root: str | None) -> _HostPlan:
    # The person's own command hooks would only start a process beside the server.
    registering.unregister(plan, host, None)
    resident.register(plan, host)
    if root and trellis.find(plan, host, root):
        # Its guard is the whole team's, so they need hooks of ours in its place.
        return replace(_plan_host(plan, host, root), is_resident=True)
    return _HostPlan(host, None, is_resident=True, trellis_hooks=[])


def _plan_project_files(plan: Plan, root: str) -> Outcome:
    launcher = os.path.join(root, templates.LAUNCHER_PATH)
    if not os.path.lexists(launcher) or templates.is_ours(plan, launcher):
        templates.put(plan, launcher, templates.launcher())
    return config_section.add(plan, os.path.join(root, CONFIG_PATH))


def _files_to_share(plan: Plan, host_plans: list[_HostPlan], root: str) -> Iterator[str]:
    for each in host_plans:
        yield from each.registered.files if each.registered else ()
    personal = {path for each in host_plans if each.is_resident for path in resident.files(each.host)}
    yield from (change.path for change in plan.changes() if change.path not in personal)
    if templates.is_ours(plan, launcher := os.path.join(root, templates.LAUNCHER_PATH)):
        yield launcher
    yield os.path.join(root, CONFIG_PATH)


def _host_remarks(plan: Plan, planned: _HostPlan, root: str | None) -> Iterator[str]:
    host, registered = planned.host, planned.registered
    if planned.is_resident:
        yield from resident.remarks(plan, host, root)
    if not registered:
        return
    top = root or os.path.expanduser("~")
    registration = host.registration(root)
    if registered.updates:
        yield f"Brought up to date, with {'; '.join(registered.updates)}."
    if host.asks_approval and registered.updates:
        yield "The hooks that were approved stay approved. Approve any new one when it asks, or in /hooks."
    else:
        yield from (step for step in host.next_steps if root or not _is_about_projects(step))
    if root and loaded_root(host, root) != root:
        yield "This is a linked worktree, where it runs the main checkout's hooks: run `rulecue init` there too."
    if registration.path not in registered.files:
        yield f"It is registered in {plans.shown(registered.files[0], top)}, and stays there."
    for path in registered.changed_plugins:
        yield f"{plans.shown(path, top)} has changes of your own, and stays. For today's, delete it and run this again."
    handlers = [] if registration.plugin else [each.handler for each in entries.find(plan, host, registration)]
    for gap in entries.gaps(host, handlers):
        yield f"As you set it, {gap}."
    for obstacle in host.switched_off(registration, top, handlers):
        yield f"The hooks will not run, since {obstacle.cause}: {obstacle.fix}."
    yield from dict.fromkeys(_trellis_remarks(planned, top))


def _is_about_projects(step: str) -> bool:
    return "the project's" in step


def _trellis_remarks(planned: _HostPlan, top: str) -> Iterator[str]:
    for hook in planned.trellis_hooks:
        name = f"Trellis's {hook.event} hook in {plans.shown(hook.path, top)}"
        if hook.guard is Guard.NONE:
            yield "Trellis's spec hook now stands aside where rulecue is installed."
            if planned.host.asks_approval:
                yield f"This voids the approval of {name}: approve it again."
        elif hook.guard is Guard.OUTDATED:
            yield "The guard before Trellis's spec hook now works in PowerShell too."
            if planned.host.asks_approval:
                yield f"On Windows, {name} needs a new approval."
        elif hook.guard is Guard.IMPOSSIBLE:
            yield (
                f"{name} still runs, so rules come twice: a guard would also skip the command that follows it. "
                "Give that command an entry of its own, and run this again."
            )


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
