"""The little arithmetic that names files and indexes arrays: sums and products of whole numbers, and counting loops."""

from __future__ import annotations

import math
import re

from rulecue.touches.programs import UNKNOWN, UNKNOWN_WORD
from rulecue.touches.shell.scope import Scope

_MAX_EXPRESSION = 200
_MAX_TURNS = 1000
_NUMBER = r"(?:0|[1-9][0-9]{0,8})"
_NAME = r"[A-Za-z_]\w*"


def value(expression: str, scope: Scope) -> int | None:
    """None for anything else."""
    if len(expression) > _MAX_EXPRESSION:
        return None
    text = re.sub(r"\$\(\(([^()]*)\)\)", r"\1", expression) if expression.startswith("$((") else expression
    text = re.sub(r"\$\{#(\w+)\[[@*]\]\}", lambda array: count(array[1], scope), text)
    text = re.sub(rf"\$\{{(\w+)\}}|\$?({_NAME})", lambda name: scope.get(name[1] or name[2]), text).replace(" ", "")
    if len(text) > _MAX_EXPRESSION or not re.fullmatch(rf"-?{_NUMBER}(?:[-+*]{_NUMBER})*", text):
        return None
    return sum(math.prod(map(int, term.split("*"))) for term in re.findall(r"[-+]?[0-9*]+", text))


def text(expression: str, scope: Scope) -> str:
    number = value(expression, scope)
    return UNKNOWN_WORD if number is None else str(number)


def count(array: str, scope: Scope) -> str:
    """An unknown element may be several."""
    elements = scope.variables.get(array, {"0": UNKNOWN})
    return UNKNOWN_WORD if UNKNOWN in elements.values() else str(len(elements))


def loop_values(head: str, scope: Scope) -> list[str]:
    """What the variable of `for ((i = 0; i < 3; i++))` takes."""
    pattern = rf"({_NAME})=(?P<first>[^;]+);\1<(?P<inclusive>=?)(?P<limit>[^;]+);(?:\1\+\+|\+\+\1|\1\+=1)"
    form = re.fullmatch(pattern, head.replace(" ", ""))
    if not form:
        return [UNKNOWN_WORD]
    first, limit = value(form["first"], scope), value(form["limit"], scope)
    if first is None or limit is None or limit - first >= _MAX_TURNS:
        return [UNKNOWN_WORD]
    return [str(number) for number in range(first, limit + 1 if form["inclusive"] else limit)]


def forget(expression: str, scope: Scope) -> Scope:
    """After `(( ))`, which may assign to any variable that it names."""
    for name in re.findall(_NAME, expression):
        if name in scope.variables:
            scope = scope.assigned(name, UNKNOWN_WORD)
    return scope
