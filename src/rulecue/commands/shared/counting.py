"""`init` and `doctor` import this name from here."""

from rulecue.commands.shared.inventory import count_rules

__all__ = ["count_rules"]
