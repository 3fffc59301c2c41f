"""The ways in which a command line sets variables."""

from __future__ import annotations

import re

from rulecue.touches.programs import UNKNOWN, UNKNOWN_WORD
from rulecue.touches.programs.arguments import NAMES, Arguments, Program
from rulecue.touches.shell import parameters
from rulecue.touches.shell.scope import Scope
from rulecue.touches.shell.syntax import ARRAY, LITERAL, Part
from rulecue.touches.shell.words import Expander

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.shell.syntax import Word

_TARGET = re.compile(r"(?P<name>[A-Za-z_]\w*)?(?:\[(?P<subscript>[^]]+)\])?(?P<appends>\+?)=")
_READ = Program(NAMES, "-d -n -N -p -t -u")
_MAPFILE = Program(NAMES, "-d -n -O -s -u")


def _split_assignment(word: Word) -> tuple[re.Match[str], Word] | None:
    """What is before the `=`, and the word after it."""
    if not word[0].is_bare:
        return None
    # A subscript may have variables and quotes in it, so the `=` need not be in the first part.
    before = ""
    for position, part in enumerate(word):
        if part.is_bare and "=" in part.text:
            rest_of_target, _, value = part.text.partition("=")
            target = _TARGET.fullmatch(f"{before}{rest_of_target}=")
            return (target, [Part(LITERAL, value), *word[position + 1 :]]) if target else None
        before += part.text if part.kind == LITERAL else f"${{{part.text}}}"
    return None


def assign(word: Word, scope: Scope, expander: Expander) -> Scope | None:
    """None if the word is no assignment."""
    assignment = _split_assignment(word)
    if not assignment:
        return None
    target, value = assignment
    name = target["name"]
    if not name:
        return None
    if value[-1].kind == ARRAY:
        kept = scope.variables.get(name, {}) if target["appends"] else {}
        return scope.with_elements(name, _with_items(kept, value[-1], scope, expander))
    key = parameters.key_of(target["subscript"], scope) if target["subscript"] else "0"
    if UNKNOWN in key:
        return scope.assigned(name, UNKNOWN)
    elements = scope.variables.get(name, {})
    start = elements.get(key, UNKNOWN) if target["appends"] else ""
    return scope.with_elements(name, elements | {key: start + expander.text(value, scope)})


def _with_items(kept: dict[str, str], array: Part, scope: Scope, expander: Expander) -> dict[str, str]:
    elements = dict(kept)
    for item in array.items:
        keyed = _split_assignment(item)
        if keyed and item[0].text.startswith("["):
            target, value = keyed
            elements[parameters.key_of(target["subscript"], scope)] = expander.text(value, scope)
            continue
        for text in expander.words([item], scope):
            elements[str(len(elements))] = text
    return elements


def after_builtin(command: list[str], scope: Scope, stdin: str) -> Scope:
    name, *words = command
    if name == "shift":
        is_known = not words and scope.arguments[:1] != (UNKNOWN,)
        return scope.replace(arguments=scope.arguments[1:] if is_known else (UNKNOWN,))
    if name == "set":
        return scope.replace(arguments=tuple(words[words.index("--") + 1 :]))
    if name in ("mapfile", "readarray"):
        arguments = Arguments(_MAPFILE, words)
        is_plain = [option.name for option in arguments.options] == ["-t"]
        lines = stdin.splitlines() if is_plain else [UNKNOWN]
        return scope.with_elements((arguments.operands or ["MAPFILE"])[0], _numbered(lines))
    if name == "read":
        return _read(Arguments(_READ, words), scope, stdin)
    # unset, getopts, let and printf -v
    for word in words:
        if variable := re.match(r"[A-Za-z_]\w*", word):
            scope = scope.assigned(variable[0], UNKNOWN)
    return scope


def _read(arguments: Arguments, scope: Scope, stdin: str) -> Scope:
    """Only an input of one line is followed, since nothing here keeps count of the lines that were taken."""
    line = stdin.removesuffix("\n")
    names = arguments.operands or ["REPLY"]
    has_own_separators = scope.variables.get("IFS", {}).get("0")
    if set(line) & {"\n", UNKNOWN} or has_own_separators or arguments.has(_READ.valued):
        values = [UNKNOWN for _ in names]
    elif arguments.has("-a"):
        return scope.with_elements(names[0], _numbered(line.split()))
    else:
        values = line.strip().split(maxsplit=len(names) - 1)
    for position, name in enumerate(names):
        scope = scope.assigned(name, values[position] if position < len(values) else "")
    return scope


def after_arithmetic(expression: str, scope: Scope) -> Scope:
    """Numbers are not worked out."""
    for name in re.findall(r"[A-Za-z_]\w*", expression):
        if name in scope.variables:
            scope = scope.assigned(name, UNKNOWN_WORD)
    return scope


def _numbered(values: list[str]) -> dict[str, str]:
    return {str(position): value for position, value in enumerate(values)}
