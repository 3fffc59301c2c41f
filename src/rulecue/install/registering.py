"""Puts a registration in place or takes it out, whether it consists of hook settings or of a plugin."""

import re
from dataclasses import dataclass

from rulecue.core.problems import UserError
from rulecue.install import entries, templates
from rulecue.install.changes import Plan
from rulecue.install.registration import Registration
from rulecue.install.templates import Origin

_HOOK_IN_TOML = re.compile(rb"(?m)^\s*[^#\s][^#\n]*\brulecue(\.exe)?[\\\"']* hook ")


@dataclass(frozen=True)
class Registered:
    """What `register` did."""

    # The files that now hold the registration.
    files: list[str]
    # Whether an earlier registration was brought up to date.
    is_update: bool
    # The plugins that were left as they are, because the user has changed them.
    changed_plugins: list[str]


def registered_files(plan: Plan, registration: Registration) -> list[str]:
    """Return the files that hold any part of the registration."""
    if registration.plugin:
        return [path for path in registration.files if templates.is_ours(plan, path)]
    return list(entries.by_file(plan, registration))


def may_be_registered(plan: Plan, registration: Registration) -> bool:
    """Return whether the registration is there. A file that names rulecue and cannot be parsed counts as a yes."""
    try:
        return bool(registered_files(plan, registration))
    except UserError:
        return True


def register(plan: Plan, registration: Registration) -> Registered:
    """Add the registration, or bring it up to date wherever the user has moved it."""
    earlier = registered_files(plan, registration)
    files = [*(earlier or [registration.path]), *registration.companions]
    before = [plan.read(path) for path in files]
    changed_plugins = []
    if registration.plugin:
        for path in files:
            if templates.put(plan, path, registration.companions.get(path, registration.plugin)) is Origin.CHANGED:
                changed_plugins.append(path)
    else:
        entries.register(plan, registration)
    is_update = bool(earlier) and before != [plan.read(path) for path in files]
    return Registered(files, is_update, changed_plugins)


def unregister(plan: Plan, registration: Registration, hosts: set[str]) -> dict[str, str]:
    """Remove the plugin, or the hooks that answer for any of these hosts. Return each file that must stay, and why."""
    if registration.plugin:
        contents = dict.fromkeys(registration.files, registration.plugin) | registration.companions
        kept = [path for path, current in contents.items() if not templates.remove(plan, path, current)]
        return dict.fromkeys(kept, "has changes of your own, so it stays, and still runs; delete it")
    kept = entries.unregister(plan, registration, hosts)
    if _HOOK_IN_TOML.search(plan.bytes_of(registration.unedited)):
        kept.append(registration.unedited)
    return dict.fromkeys(kept, "runs `rulecue hook` in a way of your own, which stays; take it out")
