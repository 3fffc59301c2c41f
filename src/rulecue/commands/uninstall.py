"""`rulecue uninstall`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from rulecue.commands import init
from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.core.settings import CONFIG_PATH
from rulecue.install import config_section, hosts, registering, resident, templates, trellis
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Setup
from rulecue.install.registering import Leftover
from rulecue.reports import plans
from rulecue.reports.terminal import say
from rulecue.rules.project import project_root


def add_arguments(parser: ArgumentParser) -> None:
    init.add_arguments(parser)


def run(arguments: Namespace) -> int:
    root = None if arguments.user or arguments.resident else project_root(os.getcwd())
    top = root or os.path.expanduser("~")
    chosen = [hosts.get(name) for name in dict.fromkeys(arguments.host or HOST_NAMES)]
    plan = Plan()
    leftovers = []
    for host in chosen:
        if not root:
            resident.unregister(plan, host)
        if not arguments.resident:
            leftovers += _plan_host(plan, host, root)
    if root and not any(_is_registered(plan, hosts.get(name), root) for name in HOST_NAMES):
        leftovers += _plan_project_files(plan, root)
    plans.carry_out(plan, top, dry_run=arguments.dry_run)

    for leftover in dict.fromkeys(leftovers):
        say((f"{plans.shown(leftover.file, top)} {leftover.reason}.", "yellow"))
    with_hooks_left = {change.path for change in plan.changes() if b"command" in (change.after or b"")}
    for host in chosen:
        if host.asks_approval and host.registration(root).path in with_hooks_left:
            say(f"{host.title} will ask you to approve any hook that has moved or changed.")
    if root and (personal := [host.title for host in chosen if _is_registered(plan, host, None)]):
        say(f"Your own settings still run rulecue in {', '.join(personal)}: `rulecue uninstall --user` ends that.")
    if root and (personal := [host.title for host in chosen if resident.is_named(plan, host)]):
        say(f"The resident mode still runs in {', '.join(personal)}: `rulecue uninstall --resident` ends that.")
    return 0


def _plan_host(plan: Plan, host: Setup, root: str | None) -> list[Leftover]:
    leftovers = registering.unregister(plan, host, root)
    reason = "has a guard of rulecue's at its end that was changed, so it stays; take it out"
    return leftovers + [Leftover(path, reason) for path in trellis.remove_guards(plan, host, root)]


def _is_registered(plan: Plan, host: Setup, root: str | None) -> bool:
    try:
        return bool(registering.registered_files(plan, host, host.registration(root)))
    except UserError:
        # It names rulecue, and is not one of the files that were asked for.
        return True


def _plan_project_files(plan: Plan, root: str) -> list[Leftover]:
    leftovers = []
    launcher, config = os.path.join(root, templates.LAUNCHER_PATH), os.path.join(root, CONFIG_PATH)
    if not templates.remove(plan, launcher, templates.launcher()):
        leftovers.append(Leftover(launcher, "has changes of your own, so it stays"))
    if plan.has(config) and not config_section.remove(plan, config):
        leftovers.append(Leftover(config, "has a spec_injection section that is not as init wrote it, so it stays"))
    return leftovers
