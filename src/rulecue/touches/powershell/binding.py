"""Gives a command's arguments to its parameters, by name, by the start of a name, or by position."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.touches.powershell.values import as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.powershell.values import Value

_COMMON = (
    "WhatIf|wi Confirm|cf Verbose|vb Debug|db ErrorAction|ea= WarningAction|wa= InformationAction|infa= "
    "ProgressAction|proga= ErrorVariable|ev= WarningVariable|wv= InformationVariable|iv= OutVariable|ov= "
    "OutBuffer|ob= PipelineVariable|pv="
)


class Signature(Record):
    """Parameters are listed in one string. `LiteralPath|LP=` has an alias and takes a value; `Force` is a switch."""

    parameters: str
    # The names of those that may be given by position.
    positional: str = ""
    # Those that a cmdlet has only for files. PowerShell tries them last.
    for_files: str = ""
    # The one that takes any values that are left.
    remaining: str = ""


class Argument(Record):
    # Without its dash. Empty for a plain value.
    parameter: str = ""
    # None for a parameter that has no value joined to it by a colon.
    value: Value | None = None
    # Whether it was written without quotes.
    is_bare: bool = False


class Parameter(Record):
    name: str
    spellings: list[str]
    takes_value: bool


class Bound(Record):
    """A command, ready to run."""

    # By the parameters' full names.
    values: dict[str, Value]
    piped: list[Value]
    cwd: str

    def text(self, name: str) -> str:
        return as_text(self.values.get(name, ""))

    def is_on(self, switch: str) -> bool:
        return bool(self.values.get(switch))


def bind(signature: Signature, arguments: list[Argument]) -> dict[str, Value] | None:
    """None where PowerShell would refuse the arguments."""
    values: dict[str, Value] = {}
    unnamed: list[Value] = []
    rest = iter(arguments)
    for argument in rest:
        if not argument.parameter and argument.value is not None:
            unnamed.append(argument.value)
            continue
        parameter = _find(argument.parameter.lower(), signature)
        if not parameter:
            return None
        value = argument.value
        if value is None:
            value = next(rest, Argument()).value if parameter.takes_value else True
        if value is None:
            return None
        values[parameter.name] = value
    taken = {*values, "Path"} if "LiteralPath" in values else set(values)
    free = [name for name in signature.positional.split() if name not in taken]
    if len(unnamed) > len(free):
        if not signature.remaining:
            return None
        values[signature.remaining] = unnamed[len(free) :]
    return values | dict(zip(free, unnamed, strict=False))


def _find(written: str, signature: Signature) -> Parameter | None:
    groups = [parse(listed) for listed in (signature.parameters, _COMMON, signature.for_files)]
    for group in groups:
        for parameter in group:
            if written in parameter.spellings:
                return parameter
    for group in groups:
        matches = [each for each in group if any(spelling.startswith(written) for spelling in each.spellings)]
        if matches:
            return matches[0] if len(matches) == 1 else None
    return None


def parse(listed: str) -> list[Parameter]:
    parameters = []
    for entry in listed.split():
        names = entry.removesuffix("=").split("|")
        parameters.append(Parameter(names[0], [name.lower() for name in names], takes_value=entry.endswith("=")))
    return parameters
