"""`init` and `doctor` import this name from here."""

from rulecue.commands.shared.inventory import undelivered_specs

__all__ = ["undelivered_specs"]
