"""Frozen records with named fields, for the hook's path.

Importing dataclasses or typing would cost more than all of the hook's own work, and each namedtuple class is compiled
from source at every start.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**options):
        return lambda decorated: decorated


_set = object.__setattr__


@dataclass_transform(frozen_default=True)
class Record:
    """Fields are declared as in a dataclass. Records compare by identity, so they are cheap keys."""

    _fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = (*cls._fields, *cls.__annotations__)

    def __init__(self, *values: Any, **named: Any) -> None:
        for name, value in zip(self._fields, values):  # noqa: B905 - the rest are named, or have defaults
            named[name] = value
        # Fields are read twice as fast from a dictionary that was given than from one that was filled in place.
        _set(self, "__dict__", named)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"

    def replace(self, **changes: Any) -> Self:
        changed = object.__new__(type(self))
        _set(changed, "__dict__", self.__dict__ | changes)
        return changed

    def as_tuple(self) -> tuple[Any, ...]:
        """For the caches, which are only read by the code that wrote them. Lasting formats name their keys."""
        return tuple([getattr(self, name) for name in self._fields])
