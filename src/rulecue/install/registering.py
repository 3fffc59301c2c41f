"""Registers rulecue with one host, or takes it out."""

from __future__ import annotations

import os
import shutil

from rulecue.install import settings, templates
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Registration, Setup


def is_installed(host: Setup) -> bool:
    return any(map(shutil.which, host.programs))


def has_signs(host: Setup, root: str | None) -> bool:
    in_project = root is not None and any(os.path.lexists(os.path.join(root, sign)) for sign in host.signs)
    return in_project or is_installed(host) or os.path.isdir(host.user_folder())


def register(plan: Plan, registration: Registration) -> None:
    if registration.plugin:
        templates.put(plan, registration.path, templates.plugin(registration.plugin))
    else:
        settings.register(plan, registration)


def unregister(plan: Plan, registration: Registration) -> None:
    if registration.plugin:
        templates.remove(plan, registration.path)
    else:
        settings.unregister(plan, registration)


def is_registered(plan: Plan, registration: Registration) -> bool:
    if registration.plugin:
        return templates.is_ours(plan, registration.path)
    return settings.is_registered(plan, registration)
