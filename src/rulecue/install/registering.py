"""Puts a registration in place or takes it out, whether it consists of hook settings or of a plugin."""

import re
from dataclasses import dataclass, field

from rulecue.core.errors import UserError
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
    # What it took to bring an earlier registration up to date, each as a verb and its object.
    updates: list[str]
    # The plugins that were left as they are, because the user has changed them.
    changed_plugins: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Leftover:
    """Something of ours that `uninstall` must leave to the user."""

    file: str
    reason: str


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
    if not registration.plugin:
        updates = entries.register(plan, registration)
        return Registered(registered_files(plan, registration), updates)
    earlier = registered_files(plan, registration)
    contents = dict.fromkeys(earlier or [registration.path], registration.plugin) | registration.companions
    origins = {path: templates.put(plan, path, content) for path, content in contents.items()}
    updates = []
    if earlier and {Origin.OUTDATED, Origin.ABSENT}.intersection(origins.values()):
        updates.append("write today's plugin")
    return Registered(list(contents), updates, [path for path, origin in origins.items() if origin is Origin.CHANGED])


def unregister(plan: Plan, registration: Registration, hosts: set[str]) -> list[Leftover]:
    """Remove the plugin, or the hooks in the registration's files that answer for any of these hosts."""
    if registration.plugin:
        contents = dict.fromkeys(registration.files, registration.plugin) | registration.companions
        kept = [path for path, current in contents.items() if not templates.remove(plan, path, current)]
        return [Leftover(path, "has changes of your own, so it stays, and still runs; delete it") for path in kept]
    kept = entries.unregister(plan, registration, hosts)
    if _HOOK_IN_TOML.search(plan.bytes_of(registration.unedited)):
        kept.append(registration.unedited)
    return [Leftover(path, "runs `rulecue hook` in a way of your own, which stays; take it out") for path in kept]
