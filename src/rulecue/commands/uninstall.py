"""`rulecue uninstall` undoes `init`, and names whatever it has to leave."""

import os
from argparse import Namespace
from collections.abc import Iterator

from rulecue.commands.shared import plans
from rulecue.commands.shared.terminal import say
from rulecue.core.settings import CONFIG_PATH
from rulecue.hosts import setup
from rulecue.hosts.setup import ResidentSetup, Setup
from rulecue.install import config_section, registering, servers, templates, trellis
from rulecue.install.changes import Plan
from rulecue.install.registering import may_be_registered
from rulecue.rules.project import project_root

add_arguments = plans.add_arguments


def run(arguments: Namespace) -> int:
    """Remove what `init` added, and name whatever has to stay."""
    root = None if arguments.user or arguments.resident else project_root(os.getcwd())
    chosen = setup.chosen(arguments.host)
    plan = Plan()
    leftovers: dict[str, str] = {}
    for host_setup in chosen:
        if not root and isinstance(host_setup, ResidentSetup):
            registering.unregister(plan, host_setup.resident_registration(), {host_setup.host.name})
            servers.remove(plan, host_setup.server())
        if not arguments.resident:
            leftovers |= plans.unregister(plan, host_setup, root)
            for path in trellis.remove_guards(plan, host_setup.registration(root)):
                leftovers[path] = "has a guard of rulecue's at its end that was changed, so it stays; take it out"
    if root and not any(may_be_registered(plan, host_setup.registration(root)) for host_setup in setup.chosen()):
        leftovers.update(_plan_project_files(plan, root))
    plans.carry_out(plan, root, dry_run=arguments.dry_run)

    for path, reason in leftovers.items():
        say((f"{plans.shown(path, root)} {reason}.", "yellow"))
    _report_approvals(plan, chosen, root)
    if root:
        _report_personal(plan, chosen, root)
    return 0


def _plan_project_files(plan: Plan, root: str) -> Iterator[tuple[str, str]]:
    """Plan to remove the launcher and our section of the configuration. Yield each that must stay, and why."""
    launcher, config = os.path.join(root, templates.LAUNCHER_PATH), os.path.join(root, CONFIG_PATH)
    if not templates.remove(plan, launcher, templates.launcher()):
        yield launcher, "has changes of your own, so it stays"
    if plan.has(config) and not config_section.remove(plan, config):
        yield config, "has a spec_injection section that is not as init wrote it, so it stays"


def _report_approvals(plan: Plan, chosen: list[Setup], root: str | None) -> None:
    with_hooks_left = {change.path for change in plan.changes() if b"command" in (change.after or b"")}
    for host_setup in chosen:
        if host_setup.asks_approval and host_setup.registration(root).path in with_hooks_left:
            say(f"{host_setup.host.title} will ask you to approve any hook that has moved or changed.")


def _report_personal(plan: Plan, chosen: list[Setup], root: str) -> None:
    """Say which hosts still run rulecue in this project because of the user's own settings."""
    if titles := [each.host.title for each in chosen if may_be_registered(plan, each.registration(None))]:
        say(f"Your own settings still run rulecue in {', '.join(titles)}: `rulecue uninstall --user` ends that.")
    resident = [host_setup for host_setup in chosen if isinstance(host_setup, ResidentSetup)]
    if titles := [
        host_setup.host.title for host_setup in resident if may_be_registered(plan, host_setup.resident_registration())
    ]:
        say(f"The resident mode still runs in {', '.join(titles)}: `rulecue uninstall --resident` ends that.")
    if titles := [host_setup.host.title for host_setup in resident if host_setup.installed_plugin(root)]:
        say(f"The plugin still runs in {', '.join(titles)}: remove {setup.PLUGIN_ID} there to end that.")
