"""`rulecue uninstall`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from rulecue.commands import init
from rulecue.core import HOST_NAMES
from rulecue.core.settings import CONFIG_PATH
from rulecue.install import config_section, hosts, registering, templates, trellis
from rulecue.install.changes import Plan
from rulecue.reports import plans
from rulecue.reports.terminal import say
from rulecue.rules.project import project_root


def add_arguments(parser: ArgumentParser) -> None:
    init.add_arguments(parser)


def run(arguments: Namespace) -> int:
    root = None if arguments.user else project_root(os.getcwd())
    plan = Plan()
    remarks = []
    for host in map(hosts.get, dict.fromkeys(arguments.host or HOST_NAMES)):
        registration = host.registration(root)
        before = plan.read(registration.path)
        registering.unregister(plan, registration)
        trellis.set_guards(plan, registration, guarded=False)
        if host.asks_approval and plan.read(registration.path) not in (before, None):
            remarks.append(f"{host.title} will ask you to approve any hook that has moved or changed.")

    if root and not any(registering.is_registered(plan, hosts.get(name).registration(root)) for name in HOST_NAMES):
        templates.remove(plan, os.path.join(root, templates.LAUNCHER_PATH))
        if not config_section.remove(plan, os.path.join(root, CONFIG_PATH)):
            remarks.append(f"The spec_injection section of {CONFIG_PATH} is not as init wrote it, so it stays.")
    plans.carry_out(plan, root or os.path.expanduser("~"), dry_run=arguments.dry_run)
    for remark in remarks:
        say(remark)
    return 0
