"""Registers rulecue with one host, or takes it out, whether the host has hook settings or plugins."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass, field

from rulecue.core import HOST_NAMES
from rulecue.install import entries, hosts, templates
from rulecue.install.changes import Plan, identity
from rulecue.install.hosts.setup import Registration, Setup
from rulecue.install.templates import State

_HOOK_IN_TOML = re.compile(rb"(?m)^\s*[^#\s][^#\n]*\brulecue(\.exe)?[\\\"']* hook ")


@dataclass(frozen=True)
class Registered:
    """What `register` did."""

    # The files that now hold the registration.
    files: list[str]
    # What it took to bring an earlier one up to date, each as a verb and its object.
    updates: list[str] = field(default_factory=list)
    # Plugins that were not, since the user has changed them.
    changed_plugins: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Leftover:
    """Something of ours that `uninstall` must leave to the user."""

    file: str
    reason: str


def is_installed(host: Setup) -> bool:
    return any(map(shutil.which, host.programs))


def has_signs(host: Setup, root: str | None) -> bool:
    in_project = root is not None and any(os.path.lexists(os.path.join(root, sign)) for sign in host.signs)
    return in_project or is_installed(host) or os.path.isdir(host.user_folder())


def registered_files(plan: Plan, host: Setup, registration: Registration) -> list[str]:
    if registration.plugin:
        return [path for path in registration.files if templates.is_ours(plan, path)]
    return list(dict.fromkeys(each.file for each in entries.find(plan, host, registration)))


def register(plan: Plan, host: Setup, root: str | None) -> Registered:
    registration = host.registration(root)
    if not registration.plugin:
        updates = entries.register(plan, host, registration)
        return Registered(registered_files(plan, host, registration), updates)
    earlier = registered_files(plan, host, registration)
    contents = dict.fromkeys(earlier or [registration.path], templates.plugin(registration.plugin))
    contents |= _companions(registration)
    states = {path: templates.put(plan, path, content) for path, content in contents.items()}
    is_renewed = earlier and {State.OUTDATED, State.ABSENT}.intersection(states.values())
    changed = [path for path, state in states.items() if state is State.CHANGED]
    return Registered(list(contents), ["write today's plugin"] if is_renewed else [], changed)


def _companions(registration: Registration) -> dict[str, str]:
    return {path: templates.script(name) for path, name in registration.companions.items()}


def unregister(plan: Plan, host: Setup, root: str | None) -> list[Leftover]:
    registration = host.registration(root)
    if registration.plugin:
        contents = dict.fromkeys(registration.files, templates.plugin(registration.plugin)) | _companions(registration)
        kept = [path for path, current in contents.items() if not templates.remove(plan, path, current)]
        return [Leftover(path, "has changes of your own, so it stays, and still runs; delete it") for path in kept]
    # A line for another host is ours here too, unless that host has it here because its file is linked to this one.
    sharers = _sharers(plan, host, root)
    stuck = entries.unregister(plan, registration, set(HOST_NAMES) - sharers)
    if plan.has(registration.unedited) and _HOOK_IN_TOML.search(plan.read(registration.unedited) or b""):
        stuck.append(registration.unedited)
    return [Leftover(path, "runs `rulecue hook` in a way of your own, which stays; take it out") for path in stuck]


def _sharers(plan: Plan, host: Setup, root: str | None) -> set[str]:
    """The other hosts whose settings are the same file. The plan learns of their links by reading them."""
    own = identity(host.registration(root).path)
    paths = {name: hosts.get(name).registration(root).path for name in HOST_NAMES if name != host.name}
    return {name for name, path in paths.items() if identity(path) == own and plan.has(path)}
