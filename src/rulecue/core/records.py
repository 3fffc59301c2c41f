"""Provides frozen records with named fields, which the hook uses in place of dataclasses.

Importing dataclasses or typing would cost more than all of the hook's own work, and each namedtuple class is compiled
from source at every start.
"""

from __future__ import annotations

from collections.abc import Iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**options):
        return lambda decorated: decorated


@dataclass_transform(frozen_default=True)
class Record:
    """A frozen record, with fields declared as in a dataclass. Records compare by identity, so they are cheap keys."""

    _fields: ClassVar[tuple[str, ...]] = ()
    _known: ClassVar[frozenset[str]] = frozenset()
    _required: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        cls._fields = (*cls._fields, *cls.__annotations__)
        cls._known = frozenset(cls._fields)
        cls._required = frozenset(name for name in cls._fields if not hasattr(cls, name))

    def __init__(self, *values: Any, **named: Any) -> None:
        fields = dict(zip(self._fields, values, strict=False), **named)
        if len(fields) != len(values) + len(named):
            raise TypeError(f"{type(self).__name__} was given too many values, or one field twice")
        if (named or len(values) < len(self._fields)) and not self._required <= fields.keys() <= self._known:
            wrong = (self._required - fields.keys()) | (fields.keys() - self._known)
            raise TypeError(f"{type(self).__name__} has missing or unknown fields: {', '.join(sorted(wrong))}")
        object.__setattr__(self, "__dict__", fields)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed."""
        return type(self)(**(self.__dict__ | changes))

    @classmethod
    def from_tuples(cls, rows: Iterable[tuple[Any, ...]]) -> list[Self]:
        """Return a record for each result of `as_tuple`. A cache has thousands, which need no checking."""
        records = []
        for row in rows:
            record = object.__new__(cls)
            record.__dict__.update(zip(cls._fields, row, strict=True))
            records.append(record)
        return records

    def as_tuple(self) -> tuple[Any, ...]:
        """Return the values in order, for caches that only the same code reads. Lasting formats name their keys."""
        return tuple([getattr(self, name) for name in self._fields])
