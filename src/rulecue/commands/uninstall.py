"""`rulecue uninstall`."""

from __future__ import annotations

import os
from argparse import Namespace

from rulecue import hosts
from rulecue.config import CONFIG_PATH
from rulecue.install import config_section, registering, templates, trellis
from rulecue.install.changes import Plan
from rulecue.reports import plans
from rulecue.reports.terminal import say
from rulecue.rules.project import find_root


def run(arguments: Namespace) -> int:
    root = None if arguments.user else find_root(os.getcwd())
    plan = Plan()
    remarks = []
    for host in map(hosts.get, dict.fromkeys(arguments.host or hosts.NAMES)):
        registration = host.registration(root)
        before = plan.read(registration.path)
        registering.unregister(plan, registration)
        trellis.set_guards(plan, registration, guarded=False)
        if host.asks_approval and plan.read(registration.path) not in (before, None):
            remarks.append(f"{host.title} will ask you to approve any hook that has moved or changed.")

    if root and not any(registering.is_registered(plan, hosts.get(name).registration(root)) for name in hosts.NAMES):
        templates.remove(plan, os.path.join(root, templates.LAUNCHER_PATH))
        if not config_section.remove(plan, os.path.join(root, CONFIG_PATH)):
            remarks.append(f"The spec_injection section of {CONFIG_PATH} is not as init wrote it, so it stays.")
    plans.carry_out(plan, root or os.path.expanduser("~"), dry_run=arguments.dry_run)
    for remark in remarks:
        say(remark)
    return 0
