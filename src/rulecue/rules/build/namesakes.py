"""The name that `reports/gate/drift.py` still imports."""

from rulecue.rules.copies import name_of

__all__ = ["name_of"]
