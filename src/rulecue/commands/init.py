"""`rulecue init`."""

from __future__ import annotations

import os
import shutil
from argparse import ArgumentParser, Namespace

from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.core.settings import CONFIG_PATH
from rulecue.core.text import count
from rulecue.install import config_section, hosts, registering, templates, trellis
from rulecue.install.changes import Plan
from rulecue.install.config_section import Outcome
from rulecue.install.hosts.setup import Setup
from rulecue.reports import plans
from rulecue.reports.terminal import say
from rulecue.reports.workspace import Workspace
from rulecue.system.checkouts import git_folders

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
    parser.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")


def run(arguments: Namespace) -> int:
    workspace = Workspace(store=False)
    root = None if arguments.user else workspace.root
    if root == os.path.realpath(os.path.expanduser("~")):
        raise UserError(f"{root} is your home folder; run this in a project, or pass --user for all projects")
    everyone = map(hosts.get, dict.fromkeys(arguments.host or HOST_NAMES))
    chosen = [host for host in everyone if arguments.host or registering.has_signs(host, root)]

    plan = Plan()
    guarded = {}
    for host in chosen:
        registering.register(plan, host.registration(root))
        guarded[host] = trellis.set_guards(plan, host.registration(root), guarded=True) if root else []
    section = _plan_project_files(plan, root) if root else None
    plans.carry_out(plan, root or os.path.expanduser("~"), dry_run=arguments.dry_run)

    for host in chosen:
        _report_host(host, guarded[host], root)
    if not chosen:
        say()
        say(("No coding agent was found, so no hook is registered.", "yellow"))
        say(f"Name yours with --host, out of: {', '.join(HOST_NAMES)}")
    if section:
        _report_config(workspace, section)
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
    if not os.path.lexists(launcher):
        plan.write(launcher, templates.launcher())
    return config_section.add(plan, os.path.join(root, CONFIG_PATH))


def _report_host(host: Setup, guarded: list[trellis.Hook], root: str | None) -> None:
    say()
    say((host.title, "bold"))
    for step in host.next_steps:
        if root or "--user" not in step:
            say("  ", step)
    if root and host.reads_main_checkout and (folders := git_folders(root)) and folders.own != folders.shared:
        say("  This is a linked worktree, where it runs the main checkout's hooks: run `rulecue init` there too.")
    if root and guarded:
        say("  Trellis's spec hook now stands aside where rulecue is installed.")
        if host.asks_approval:
            for hook in guarded:
                place = plans.shown(hook.path, root)
                say(f"  This voids the approval of Trellis's {hook.event} hook in {place}: approve it again.")
    if not host.next_steps and not guarded:
        say("  Nothing more to do.")


def _report_config(workspace: Workspace, section: Outcome) -> None:
    settings = workspace.settings
    is_as_advised = settings.hold is not None and str(settings.max_hold_chars) == "auto" and settings.max_pages > 1
    if section is Outcome.CURRENT or (section is Outcome.THEIRS and is_as_advised):
        return
    say()
    if section is Outcome.ADDED:
        say(f"With `hold: true` in {CONFIG_PATH}, the first write to a governed file will now be held once,")
        say("until the model has its rules.")
    elif section is Outcome.UPDATED:
        say(f"The section that an earlier `init` wrote in {CONFIG_PATH} is up to date: a held write now carries")
        say("as much as the coding agent can take, and a long rule may come in four pages.")
    else:
        say(f"{CONFIG_PATH} has its own spec_injection section, which is unchanged. We advise these lines:")
        for line in config_section.SETTINGS.splitlines():
            say(line)
    say("A teammate still on rulecue 0.1.0 gets a warning for `auto`, and the small default budget of 9,500")
    say("characters, until they upgrade.")


def _report_rules(workspace: Workspace) -> None:
    say()
    if families := {workspace.library.copies(rule)[0].content_id for rule in workspace.rules if rule.is_active}:
        say(f"{count(len(families), 'rule')} will be delivered by path. `rulecue check` reports any faults in them.")
        return
    say("No rule has path patterns yet. Save one as .trellis/spec/api.md:")
    say()
    for line in _FIRST_RULE.splitlines():
        say("    ", line)
    say()
    say("Then see what an agent would get: rulecue preview src/api/users.ts")
