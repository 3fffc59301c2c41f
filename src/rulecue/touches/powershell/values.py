"""The values that PowerShell code passes around, as far as they can be known."""

from __future__ import annotations

import os

from rulecue.core.records import Record
from rulecue.touches.powershell.syntax import PARAMETERS, Node
from rulecue.touches.programs import SCRATCH, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

    # An empty list is $null, a Node the body of a script block, and a text may have UNKNOWN in it.
    Value: TypeAlias = "str | int | bool | Item | Listing | Node | list[Value] | dict[str, Value]"


class Item(Record):
    """A file or a folder, as Get-Item gives it."""

    path: str


class Listing(Record):
    """What Get-ChildItem gives. Most listings are only shown, so the disk is not read until the items are used."""

    find: Callable[[], list[Value]]


class State(Record):
    """PowerShell's state at one point of a script."""

    cwd: str
    # By their names in lower case.
    variables: dict[str, Value]
    # The folders that Pop-Location returns to.
    pushed: tuple[str, ...] = ()

    def get(self, name: str) -> Value:
        if name in self.variables:
            return self.variables[name]
        if name in ("env:temp", "env:tmp", "env:tmpdir"):
            return f"/{SCRATCH}"
        automatic: dict[str, Value] = {"true": True, "false": False, "null": [], "pwd": Item(self.cwd)}
        return os.path.expanduser("~") if name == "home" else automatic.get(name, UNKNOWN)

    def assigned(self, name: str, value: Value) -> State:
        return self if name == "null" else self.replace(variables=self.variables | {name: value})

    def merged(self, other: State) -> State:
        """What holds in both."""
        return State(
            self.cwd if self.cwd == other.cwd else UNKNOWN,
            {name: value for name, value in self.variables.items() if other.variables.get(name) == value},
            self.pushed if self.pushed == other.pushed else (),
        )


def as_list(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value]


def as_one(values: list[Value]) -> Value:
    """PowerShell unwraps an output of one value."""
    return values[0] if len(values) == 1 else values


def items(value: Value) -> list[Value]:
    """The elements of a list, with those of any listing in it."""
    found: list[Value] = []
    for each in as_list(value):
        found += each.find() if isinstance(each, Listing) else [each]
    return found


def as_text(value: Value) -> str:
    if isinstance(value, list):
        return " ".join(UNKNOWN if isinstance(each, list) else as_text(each) for each in value)
    if isinstance(value, Item):
        return value.path
    return str(value) if isinstance(value, (str, int)) else UNKNOWN


def as_lines(value: Value, end: str = "\n") -> str:
    """As a file or a program gets it. How an object is laid out is not known."""
    return "".join((str(each) if isinstance(each, (str, int)) else UNKNOWN) + end for each in as_list(value))


def is_known(value: Value) -> bool:
    return UNKNOWN not in as_text(value)


def parameters_of(body: Node) -> Node | None:
    return body.children[0] if body.children and body.children[0].kind == PARAMETERS else None
