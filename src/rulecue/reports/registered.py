"""Which hosts a report should assume where none is named."""

from __future__ import annotations

from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.hosts.host import Host
from rulecue.install import hosts, registering, resident
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Setup


def registered_hosts(root: str) -> list[Host]:
    """Those that run rulecue in this project, by its settings or the person's."""
    setups = map(hosts.get, HOST_NAMES)
    return [setup.host for setup in setups if any(_is_registered(setup, at) for at in (root, None))]


def named_or_usual(name: str | None, root: str) -> Host:
    """The host of this name. With none, the first that is registered, or else the first of all."""
    registered = [] if name else registered_hosts(root)
    return registered[0] if registered else hosts.get(name or HOST_NAMES[0]).host


def _is_registered(setup: Setup, root: str | None) -> bool:
    try:
        if root is None and resident.is_registered(Plan(), setup):
            return True
        return bool(registering.registered_files(Plan(), setup, setup.registration(root)))
    except (UserError, OSError):
        # The host cannot read such a file either. It is `doctor` that reports it.
        return False
