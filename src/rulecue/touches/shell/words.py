"""Expands words as the shell would. What cannot be known comes out as UNKNOWN."""

from __future__ import annotations

import os
import re

from rulecue.touches.shell.syntax import LITERAL, PROCESS, UNKNOWN, VARIABLE, Node, Unparsable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeAlias

    from rulecue.touches.shell.syntax import Part, Word

    # Walks the commands of a substitution, and returns what they print.
    Substitute: TypeAlias = Callable[[Node, "Scope"], str]

MAX_WORDS = 1000
_MAX_VALUE = 1 << 20


class Scope:
    """The shell's state at one point of a command line. It is never changed, so branches can share it."""

    def __init__(self, cwd: str, variables: dict[str, str], arguments: Sequence[str] = (UNKNOWN,)) -> None:
        self.cwd = cwd
        self.variables = variables
        self.arguments = arguments

    def moved(self, cwd: str) -> Scope:
        return Scope(cwd, self.variables | {"OLDPWD": self.cwd}, self.arguments)

    def assigned(self, name: str, value: str) -> Scope:
        return Scope(self.cwd, self.variables | {name: value if len(value) < _MAX_VALUE else UNKNOWN}, self.arguments)

    def called_with(self, arguments: Sequence[str]) -> Scope:
        return Scope(self.cwd, self.variables, arguments)

    def get(self, name: str) -> str:
        if name.isdecimal() and len(name) < 4:
            known = 0 < int(name) <= len(self.arguments) and UNKNOWN not in self.arguments[: int(name)]
            return self.arguments[int(name) - 1] if known else UNKNOWN
        if name in self.variables:
            return self.variables[name]
        return self.cwd if name == "PWD" else os.path.expanduser("~") if name == "HOME" else UNKNOWN


def merge(*scopes: Scope | None) -> Scope | None:
    """What holds whichever of these the shell is in. None stands for a way that it cannot have come."""
    merged = None
    for scope in scopes:
        if merged is None or scope is None or scope is merged:
            merged = merged or scope
            continue
        shared = {name: value for name, value in merged.variables.items() if scope.variables.get(name) == value}
        arguments = scope.arguments if scope.arguments == merged.arguments else (UNKNOWN,)
        merged = Scope(scope.cwd if scope.cwd == merged.cwd else UNKNOWN, shared, arguments)
    return merged


def expand_text(word: Word, scope: Scope, substitute: Substitute) -> str:
    """One text, with no splitting or globbing: an assignment's value, a here-document."""
    return "".join(_value(part, scope, substitute) for part in _with_home(word))


def expand(word: Word, scope: Scope, substitute: Substitute) -> list[str]:
    if [part[:2] for part in word if part[1]] == [(VARIABLE, "@")]:
        return list(scope.arguments)
    words: list[str] = []
    for each in _braces(word):
        for field in _fields(_with_home(each), scope, substitute):
            words += _glob(field, scope.cwd)
        if len(words) > 10 * MAX_WORDS:
            raise Unparsable
    return words


def _with_home(word: Word) -> Word:
    if word and word[0][0] == LITERAL and not word[0][2] and (text := str(word[0][1])).startswith("~"):
        user, slash, rest = text[1:].partition("/")
        return [
            (LITERAL, UNKNOWN, True) if user else (VARIABLE, "HOME", True),
            (LITERAL, slash + rest, False),
            *word[1:],
        ]
    return word


def _value(part: Part, scope: Scope, substitute: Substitute) -> str:
    kind, content, _ = part
    if isinstance(content, Node):
        printed = substitute(content, scope)
        return UNKNOWN if kind == PROCESS else printed.rstrip("\n")
    return _variable(content, scope) if kind == VARIABLE else content


def _variable(expression: str, scope: Scope) -> str:
    if expression.isidentifier() or expression.isdecimal():
        return scope.get(expression)
    form = re.fullmatch(r"(\w+)(%%?|##?|:?[-=?]|//?)([^$`\\'\"\[]*)", expression)
    if not form or UNKNOWN in (value := scope.get(form[1])) or len(value) > 1024:
        return UNKNOWN
    operator, operand = form[2], form[3]
    if operator[-1] in "-=?":
        return value if value or operator[0] != ":" else operand
    if operator[0] == "/":
        old, _, new = operand.partition("/")
        return UNKNOWN if not old or set(old) & set("*?#%") else value.replace(old, new, -1 if operator == "//" else 1)

    from fnmatch import fnmatchcase

    lengths = range(len(value) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        cut = length if operator[0] == "#" else len(value) - length
        dropped, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fnmatchcase(dropped, operand):
            return kept
    return value


def _braces(word: Word) -> list[Word]:
    bare = "".join(str(text) for kind, text, quoted in word if kind == LITERAL and not quoted)
    if "{" not in bare or not ("," in bare or ".." in bare):
        return [word]
    import bracex

    # Quoted and expanded parts ride through as numbers between two UNKNOWNs, which no command holds.
    text = "".join(str(part[1]) if part[0] == LITERAL and not part[2] else f"\0{at}\0" for at, part in enumerate(word))
    try:
        results = bracex.expand(text, limit=MAX_WORDS) if len(text) < 4096 else [UNKNOWN]
    except (bracex.ExpansionLimitException, ValueError, OverflowError):
        results = [UNKNOWN]
    if results == [UNKNOWN]:
        return [[(LITERAL, UNKNOWN, True)]]
    return [
        [word[int(piece)] if at % 2 else (LITERAL, piece, False) for at, piece in enumerate(each.split("\0")) if piece]
        for each in results
    ]


def _fields(word: Word, scope: Scope, substitute: Substitute) -> list[list[tuple[str, bool]]]:
    """Unquoted expansions split at blanks. Each field is a list of texts, and whether each is quoted."""
    fields: list[list[tuple[str, bool]]] = [[]]
    for part in word:
        value = _value(part, scope, substitute)
        if part[2] or part[0] == LITERAL:
            fields[-1].append((value, part[2]))
            continue
        for at, piece in enumerate(re.split(r"[ \t\n]+", value)):
            fields += [[]] * bool(at)
            fields[-1] += [(piece, False)] * bool(piece)
    return [field for field in fields if field]


def _glob(field: list[tuple[str, bool]], cwd: str) -> list[str]:
    text = "".join(piece for piece, _ in field)
    bare = "".join(piece for piece, quoted in field if not quoted)
    if not ("*" in bare or "?" in bare or ("[" in bare and "]" in bare)) or UNKNOWN in text or len(text) > 4096:
        return [text]
    if UNKNOWN in cwd and not os.path.isabs(text):
        return [UNKNOWN]
    import glob
    import itertools

    pattern = "".join(glob.escape(piece) if quoted else piece.replace("[^", "[!") for piece, quoted in field)
    try:
        found = sorted(itertools.islice(glob.iglob(pattern, root_dir=None if UNKNOWN in cwd else cwd), MAX_WORDS))
    except (ValueError, re.error):
        found = []
    # With no match the shell passes the pattern on. It names a file only if its brackets were a route folder's.
    return found or [text + UNKNOWN if "*" in bare or "?" in bare else text]
