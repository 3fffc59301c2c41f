"""The ways in which a command line sets variables."""

from __future__ import annotations

import re

from rulecue.touches.programs import UNKNOWN, escapes
from rulecue.touches.programs.arguments import NAMES, Arguments, Program
from rulecue.touches.shell import parameters
from rulecue.touches.shell.scope import Scope
from rulecue.touches.shell.syntax import ARRAY, LITERAL, Part
from rulecue.touches.shell.words import Expander

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.shell.syntax import Word

_TARGET = re.compile(r"(?P<name>[A-Za-z_]\w*)?(?:\[(?P<subscript>[^]]+)\])?(?P<appends>\+?)=")
_BLANKS = " \t\n"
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
    following = max((int(key) + 1 for key in kept if key.isdecimal() and len(key) < 10), default=0)
    for item in array.items:
        keyed = _split_assignment(item)
        if keyed and item[0].text.startswith("["):
            target, value = keyed
            elements[parameters.key_of(target["subscript"], scope)] = expander.text(value, scope)
            continue
        for text in expander.words([item], scope):
            elements[str(following)] = text
            following += 1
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
    if name == "shopt":
        options = scope.options | set(words) if "-s" in words else scope.options - set(words)
        return scope.replace(options=options if "-s" in words or "-u" in words else scope.options)
    match command:
        case ["printf", "-v", variable, template, *values]:
            return scope.assigned(variable, escapes.printf(template, values))
    # unset, getopts and let
    for word in words:
        if form := re.match(r"(?P<name>[A-Za-z_]\w*)(?:\[(?P<subscript>[^]]+)\])?", word):
            scope = _without(form, scope) if name == "unset" else scope.assigned(form["name"], UNKNOWN)
    return scope


def _without(form: re.Match[str], scope: Scope) -> Scope:
    elements = scope.variables.get(form["name"], {})
    key = parameters.key_of(form["subscript"], scope) if form["subscript"] else UNKNOWN
    if key not in elements or UNKNOWN in elements.values():
        return scope.assigned(form["name"], UNKNOWN)
    return scope.with_elements(form["name"], {each: value for each, value in elements.items() if each != key})


def _read(arguments: Arguments, scope: Scope, stdin: str) -> Scope:
    """Only an input that is read whole is followed, since nothing here keeps count of the lines that were taken."""
    names = arguments.operands or ["REPLY"]
    reads_all = arguments.values("-d") == [""]
    line = stdin if reads_all else stdin.removesuffix("\n")
    separators = scope.variables.get("IFS", {"0": _BLANKS}).get("0", "")
    if UNKNOWN in line + separators or (not reads_all and ("\n" in line or arguments.has("-d -n -N -u"))):
        values = [UNKNOWN for _ in names]
    elif arguments.has("-a"):
        return scope.with_elements(names[0], _numbered(_fields(line, separators, most=0)))
    else:
        values = _fields(line, separators, most=len(names))
    for position, name in enumerate(names):
        scope = scope.assigned(name, values[position] if position < len(values) else "")
    return scope


def _fields(line: str, separators: str, most: int) -> list[str]:
    """The last of `most` fields takes the rest of the line. With 0 there is no limit."""
    line = line.strip("".join(char for char in separators if char in _BLANKS))
    if not separators or most == 1:
        return [line]
    # A run of blanks is one separator.
    pattern = f"[{re.escape(separators)}]" + ("" if separators.strip(_BLANKS) else "+")
    return re.split(pattern, line, maxsplit=max(most - 1, 0)) if line else []


def _numbered(values: list[str]) -> dict[str, str]:
    return {str(position): value for position, value in enumerate(values)}
