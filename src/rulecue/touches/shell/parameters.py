"""All that `${ }` can do besides naming a variable: arguments, arrays, defaults, trimming and replacing."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from rulecue.touches.programs import UNKNOWN, UNKNOWN_WORD
from rulecue.touches.shell import arithmetic
from rulecue.touches.shell.scope import Scope

_FORM = re.compile(
    r"(?P<prefix>[!#]?)(?P<name>\w+|[@*$])(?:\[(?P<subscript>(?:\[@\]|[^]])+)\])?(?P<operation>.*)", re.DOTALL
)
_OPERATION = re.compile(r"(%%?|##?|:?[-=?]|/[/#%]?|\^\^?|,,?)(.*)", re.DOTALL)
_DEFAULTS = (":-", ":=", "-", "=")
# Longer values are not trimmed, which takes time by the square of their length.
_MAX_VALUE = 1024


def values(expression: str, scope: Scope) -> list[str]:
    form = _FORM.fullmatch(expression)
    if not form:
        return [UNKNOWN]
    name, subscript, operation = form["name"], form["subscript"], form["operation"]
    elements = scope.variables.get(name, {"0": UNKNOWN})
    if name in ("@", "*"):
        selected = list(scope.arguments)
    elif subscript in ("@", "*"):
        selected = list(elements.values())
    elif subscript:
        selected = [_element(elements, key_of(subscript, scope))]
    elif operation.startswith(_DEFAULTS) and _seems_unset(name, scope):
        return [_operate("", ":" + operation.removeprefix(":"), scope)]
    else:
        selected = [scope.get(name)]

    if form["prefix"] == "#":
        return [arithmetic.count(name, scope) if subscript in ("@", "*") else UNKNOWN_WORD]
    if form["prefix"] == "!":
        return list(elements) if subscript == "@" and UNKNOWN not in selected else [UNKNOWN]
    is_list = (subscript or name) in ("@", "*")
    if bounds := re.fullmatch(r":(\d{1,6})(?::(\d{1,6}))?", operation):
        selected = _slice([UNKNOWN, *selected] if name in ("@", "*") else selected, bounds, is_list=is_list)
    elif operation:
        selected = [_operate(value, operation, scope) for value in selected]
    return [" ".join(selected)] if (subscript or name) == "*" else selected


def _seems_unset(name: str, scope: Scope) -> bool:
    """The hook's environment is much the same as the shell's."""
    return name.isidentifier() and name not in scope.variables and name not in os.environ and scope.get(name) == UNKNOWN


def key_of(subscript: str, scope: Scope) -> str:
    """`files[i]` takes a number from the variable, and `files[key]` is a key where there is none."""
    if (number := arithmetic.value(subscript, scope)) is not None:
        return str(number)
    key = _with_variables(subscript.strip("\"'"), scope)
    return UNKNOWN if set(key) & set("$`+*") else key


def _element(elements: dict[str, str], key: str) -> str:
    # An unknown element may be several, so no position is known.
    if UNKNOWN in elements.values():
        return UNKNOWN
    if key == "-1" and elements:
        return list(elements.values())[-1]
    return elements.get(key, UNKNOWN)


def _with_variables(text: str, scope: Scope) -> str:
    return re.sub(r"\$(\w+)|\$\{(\w+)\}", lambda found: scope.get(found[1] or found[2]), text)


def _slice(selected: list[str], bounds: re.Match[str], *, is_list: bool) -> list[str]:
    offset, length = bounds.groups()
    part = slice(int(offset), int(offset) + int(length) if length else None)
    if is_list:
        return selected[part] if UNKNOWN not in selected[1:] and selected != [UNKNOWN] else [UNKNOWN]
    return [value if UNKNOWN in value else value[part] for value in selected]


def _operate(value: str, operation: str, scope: Scope) -> str:
    form = _OPERATION.fullmatch(operation)
    if not form or UNKNOWN in value or len(value) > _MAX_VALUE:
        return UNKNOWN
    operator, operand = form[1], _with_variables(form[2], scope)
    if operator.endswith(("-", "=", "?")):
        if value or not operator.startswith(":"):
            return value
        return UNKNOWN if set(operand) & set("$`\\'\"") else operand
    if set(operand) & set("$`\\'\"" + UNKNOWN):
        return UNKNOWN
    if operator in ("^^", ",,"):
        return value.upper() if operator == "^^" else value.lower()
    if operator in ("^", ","):
        return (value[:1].upper() if operator == "^" else value[:1].lower()) + value[1:]
    if operator.startswith("/"):
        return _replace(value, operator, operand)
    return _trim(value, operator, operand)


def _replace(value: str, operator: str, operand: str) -> str:
    old, _, new = operand.partition("/")
    if set(old) & set("*?["):
        return UNKNOWN
    if operator == "/#":
        return new + value.removeprefix(old) if value.startswith(old) else value
    if operator == "/%":
        return value.removesuffix(old) + new if value.endswith(old) else value
    if not old:
        return value
    return value.replace(old, new) if operator == "//" else value.replace(old, new, 1)


def _trim(value: str, operator: str, pattern: str) -> str:
    """`#` drops a start that matches and `%` an end: the shortest one, or the longest if the sign is doubled."""
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if operator in ("##", "%%") else lengths:
        if operator.startswith("#"):
            dropped, kept = value[:length], value[length:]
        else:
            dropped, kept = value[len(value) - length :], value[: len(value) - length]
        if fnmatchcase(dropped, pattern):
            return kept
    return value
