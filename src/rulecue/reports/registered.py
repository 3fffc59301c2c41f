"""Keeps the old import path working until its users have moved to `hosts.registered`."""

from rulecue.hosts.registered import named_or_usual, registered_hosts

__all__ = ["named_or_usual", "registered_hosts"]
