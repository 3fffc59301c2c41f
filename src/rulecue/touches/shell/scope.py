"""The shell's state at one point of a command line."""

from __future__ import annotations

import os

from rulecue.core.records import Record
from rulecue.touches.programs import SCRATCH, UNKNOWN, UNKNOWN_WORD
from rulecue.touches.programs.disk import Disk, locate

_MAX_VALUE = 1 << 20
_NUMBERS = ("RANDOM", "SECONDS", "EPOCHSECONDS", "$")


class Scope(Record):
    """It is never changed, so branches can share it."""

    cwd: str
    # As in bash, every variable is an array, and `$name` is its element "0".
    variables: dict[str, dict[str, str]]
    arguments: tuple[str, ...] = (UNKNOWN,)
    # The folders that `popd` returns to.
    pushed: tuple[str, ...] = ()
    # What `shopt -s` has turned on.
    options: frozenset[str] = frozenset()

    def get(self, name: str) -> str:
        if name.isdecimal():
            return self._argument(name)
        if name in self.variables:
            return self.variables[name].get("0", "")
        if name == "PWD":
            return self.cwd
        if name == "HOME":
            return os.path.expanduser("~")
        if name == "TMPDIR":
            return f"/{SCRATCH}"
        return UNKNOWN_WORD if name in _NUMBERS else UNKNOWN

    def _argument(self, number: str) -> str:
        for position, argument in enumerate(self.arguments, start=1):
            # An unknown word may be several, so no position after it is known.
            if str(position) == number or argument == UNKNOWN:
                return argument
        return UNKNOWN

    def assigned(self, name: str, value: str) -> Scope:
        return self.with_elements(name, {"0": value})

    def with_elements(self, name: str, elements: dict[str, str]) -> Scope:
        if sum(map(len, elements.values())) > _MAX_VALUE:
            elements = {"0": UNKNOWN}
        return self.replace(variables=self.variables | {name: elements})


class Outcome(Record):
    """The state after a command if it succeeded, and if it failed. None where it cannot have."""

    succeeded: Scope | None
    failed: Scope | None

    @property
    def onward(self) -> Scope | None:
        """The state for the next command. Whoever wrote that one expects this one to succeed."""
        return self.succeeded or self.failed


def merge(*scopes: Scope | None) -> Scope | None:
    """What holds whichever of these the shell is in. None stands for a way that it cannot have come."""
    merged = None
    for scope in scopes:
        if merged is None:
            merged = scope
        elif scope is not None and scope is not merged:
            merged = Scope(
                cwd=scope.cwd if scope.cwd == merged.cwd else UNKNOWN,
                variables={
                    name: value if scope.variables.get(name) == merged.variables.get(name) else {"0": UNKNOWN}
                    for name, value in (merged.variables | scope.variables).items()
                },
                arguments=scope.arguments if scope.arguments == merged.arguments else (UNKNOWN,),
                pushed=scope.pushed if scope.pushed == merged.pushed else (),
                options=scope.options | merged.options,
            )
    return merged


def change_folder(command: list[str], scope: Scope, disk: Disk) -> Outcome:
    """cd, pushd and popd."""
    name, *arguments = command
    operands = [word for word in arguments if word == "-" or not word.startswith("-")]
    pushed = scope.pushed
    if name == "popd":
        wanted = pushed[-1] if pushed else UNKNOWN
        pushed = pushed[:-1]
    elif name == "pushd":
        wanted = operands[0] if operands else UNKNOWN
        pushed = (*pushed, scope.cwd)
    else:
        wanted = operands[0] if operands else scope.get("HOME")
    folder = locate(scope.get("OLDPWD") if wanted == "-" else wanted, scope.cwd)
    moved = scope.assigned("OLDPWD", scope.cwd).replace(cwd=folder or UNKNOWN, pushed=pushed)
    if disk.is_folder(folder):
        return Outcome(moved, None)
    if not folder or UNKNOWN in wanted or disk.may_be_folder(folder):
        return Outcome(moved, scope)
    disk.missed_a_folder = True
    return Outcome(None, scope)
