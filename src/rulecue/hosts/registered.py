"""Finds which hosts run rulecue in a project, for the commands that need a host and were not given one."""

from rulecue import hosts
from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.hosts import setup
from rulecue.hosts.host import Host
from rulecue.install import registering
from rulecue.install.changes import Plan
from rulecue.install.registration import Registration


def registered_hosts(root: str) -> list[Host]:
    """Return the hosts that run rulecue in this project, whether by its settings or by the user's."""
    found = []
    for each in setup.chosen():
        registrations = [each.registration(root), each.registration(None)]
        if isinstance(each, setup.ResidentSetup):
            registrations.append(each.resident_registration())
        if any(map(_is_registered, registrations)):
            found.append(each.host)
    return found


def named_or_usual(name: str | None, root: str) -> Host:
    """Return the host of this name. Without a name, return the first that is registered, or else the first of all."""
    if name:
        return hosts.get(name)
    return next(iter(registered_hosts(root)), hosts.get(HOST_NAMES[0]))


def _is_registered(registration: Registration) -> bool:
    try:
        return bool(registering.registered_files(Plan(), registration))
    except (UserError, OSError):
        # The host cannot read such a file either, and `doctor` reports it.
        return False
