"""Keeps track of bash's variables, and expands words as bash would. What cannot be known comes out as UNKNOWN."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from rulecue.core.records import Record
from rulecue.touches import model
from rulecue.touches.model import UNKNOWN, UNKNOWN_WORD, CannotFollow
from rulecue.touches.programs import ProgramRunner, expand_braces
from rulecue.touches.shell import parser
from rulecue.touches.shell.parser import LITERAL, BashNode, Word, WordPart

_MAX_WORDS = 10_000
_MAX_VALUE = 1 << 20
# Trimming takes time by the square of a value's length, so longer values are left unknown.
_MAX_TRIMMED = 1024
_PARAMETER = (
    r"(?P<keys>!(?=\w+\[@\]$))?(?P<name>\w+|[@*$?!#-])(?:\[(?P<subscript>[^]`(]+)\])?"
    r"(?:(?P<operator>%%?|##?|:[-?]|/(?![#%])/?)(?P<operand>[^`(]*))?"
)
_ASSIGNMENT = r"(?P<name>[A-Za-z_]\w*)?(?:\[(?P<subscript>[^]]+)\])?(?P<appends>\+?)="


class BashState(Record):
    """The shell's folder and variables at one point of a command line. It never changes, so branches can share it."""

    cwd: str
    # As in bash, every variable is an array, and `$name` is its element "0".
    variables: dict[str, dict[str, str]]
    arguments: tuple[str, ...] = (UNKNOWN,)
    # The folders that `popd` returns to.
    pushed: tuple[str, ...] = ()
    # The options that `shopt -s` has turned on.
    options: frozenset[str] = frozenset()

    def get(self, name: str) -> str:
        """Return the value of a variable or a positional argument, or UNKNOWN."""
        if name in self.variables:
            return self.variables[name].get("0", "")
        if name.isdecimal():
            for position, argument in enumerate(self.arguments, start=1):
                # An unknown argument may be several words, so no position after it is known.
                if str(position) == name or argument == UNKNOWN:
                    return argument
        if name in ("RANDOM", "SECONDS", "EPOCHSECONDS", "$"):
            return UNKNOWN_WORD
        if name == "HOME":
            return os.path.expanduser("~")
        return {"PWD": self.cwd, "TMPDIR": f"/{model.TEMPORARY}"}.get(name, UNKNOWN)

    def assigned(self, name: str, value: str) -> BashState:
        """Return the state in which a variable has this value."""
        return self.with_elements(name, {"0": value})

    def with_elements(self, name: str, elements: dict[str, str]) -> BashState:
        """Return the state in which an array has these elements."""
        if sum(map(len, elements.values())) > _MAX_VALUE or any(UNKNOWN in key for key in elements):
            elements = {"0": UNKNOWN}
        return self.replace(variables=self.variables | {name: elements})

    def merged(self, other: BashState) -> BashState:
        """Return the state that keeps what both states agree on, and has the rest unknown."""
        variables = self.variables | other.variables
        differing = [name for name in variables if self.variables.get(name) != other.variables.get(name)]
        return BashState(
            cwd=self.cwd if self.cwd == other.cwd else UNKNOWN,
            variables=variables | {name: {"0": UNKNOWN} for name in differing},
            arguments=self.arguments if self.arguments == other.arguments else (UNKNOWN,),
            pushed=self.pushed if self.pushed == other.pushed else (),
            options=self.options | other.options,
        )


class WordExpander(Record):
    """Expands words as bash would, and follows the commands of their substitutions."""

    runner: ProgramRunner
    # This follows the commands of a substitution, and returns what they print.
    capture: Callable[[BashNode, BashState], str]

    def text(self, word: Word, state: BashState) -> str:
        """Expand a word without splitting or globbing it, as for an assignment's value or a here-document."""
        return "".join(" ".join(self._values(part, state)) for part in _with_home(word))

    def words(self, words: Sequence[Word], state: BashState) -> list[str]:
        """Expand braces, `~`, variables, substitutions and globs, in bash's order."""
        expanded: list[str] = []
        for word in words:
            for alternative in _alternatives(word):
                for field in self._split(_with_home(alternative), state):
                    expanded += self._file_names(field, state)
                if len(expanded) > _MAX_WORDS + len(words):
                    raise CannotFollow
        return expanded

    def assign(self, word: Word, state: BashState) -> BashState | None:
        """Return the state after an assignment, or None if the word is not one."""
        target, value = _split_assignment(word)
        if not target or not target["name"]:
            return None
        name = target["name"]
        elements = state.variables.get(name, {})
        if value[-1].kind == parser.ARRAY:
            return state.with_elements(name, self._array(elements if target["appends"] else {}, value[-1], state))
        key = _with_variables(target["subscript"] or "0", state)
        if "0" in elements and not key.isdecimal():
            # In an indexed array, such a subscript is arithmetic.
            key = UNKNOWN
        start = elements.get(key, UNKNOWN) if target["appends"] else ""
        return state.with_elements(name, elements | {key: start + self.text(value, state)})

    def _array(self, kept: dict[str, str], array: WordPart, state: BashState) -> dict[str, str]:
        elements = dict(kept)
        position = max((int(key) + 1 for key in kept if key.isdecimal() and len(key) < 10), default=0)
        for item in array.items:
            target, value = _split_assignment(item)
            if target and target["subscript"] and not target["name"]:
                elements[_with_variables(target["subscript"], state)] = self.text(value, state)
                continue
            for text in self.words([item], state):
                elements[str(position)] = text
                position += 1
        return elements

    def _split(self, word: Word, state: BashState) -> list[Word]:
        """Replace a word's expansions with their values, and split it at arrays and at unquoted blanks."""
        fields: list[Word] = [[]]
        for part in word:
            pieces = self._values(part, state)
            if part.kind != LITERAL and not part.quoted:
                pieces = [UNKNOWN] if "IFS" in state.variables else re.split("[ \t\n]", " ".join(pieces))
            for position, piece in enumerate(pieces):
                if position > 0 and fields[-1]:
                    fields.append([])
                if piece or part.quoted:
                    fields[-1].append(WordPart(LITERAL, piece, part.quoted))
        return [field for field in fields if field]

    def _values(self, part: WordPart, state: BashState) -> list[str]:
        """Return the value of one part of a word. Only "$@" and an array can have several."""
        if part.commands:
            output = self.capture(part.commands, state).replace(model.GIT_OUTPUT, model.UNKNOWN_OUTPUT)
            values = [self.runner.disk.temporary_file(output) if part.kind == parser.PROCESS else output.rstrip("\n")]
        elif part.kind == LITERAL:
            values = [part.text]
        elif part.kind == parser.VARIABLE and part.text.isidentifier():
            values = [state.get(part.text)]
        elif part.kind == parser.VARIABLE and (form := re.fullmatch(_PARAMETER, part.text)):
            values = _parameter_values(form, state)
        else:
            # Arithmetic and the other forms of ${ } can set variables and run commands.
            self.runner.disk.has_unknown_writes = True
            values = [UNKNOWN_WORD if part.kind == parser.ARITHMETIC else UNKNOWN]
        self.runner.characters.spend(sum(map(len, values)))
        return values

    def _file_names(self, field: Word, state: BashState) -> list[str]:
        """Return the files that a word matches as a glob, or else the word itself."""
        text, bare = "".join(part.text for part in field), _bare_text(field)
        has_wildcard = "*" in bare or "?" in bare
        if UNKNOWN in text or not (has_wildcard or ("[" in bare and "]" in bare)):
            return [text]
        import glob

        pattern = "".join(glob.escape(part.text) if part.quoted else part.text.replace("[^", "[!") for part in field)
        found = self.runner.disk.glob(pattern, state.cwd, recursive="globstar" in state.options)
        if found or "nullglob" in state.options:
            return found
        # bash passes the glob on. With brackets alone it may still name a file, as in `app/[id]/page.tsx`.
        return [text + model.NO_MATCH if has_wildcard else text]


def _bare_text(word: Word) -> str:
    return "".join(part.text for part in word if part.is_bare)


def _with_home(word: Word) -> Word:
    """Replace a leading `~` with $HOME."""
    if not word or not word[0].is_bare or not word[0].text.startswith("~"):
        return word
    user, slash, rest = word[0].text.removeprefix("~").partition("/")
    home = WordPart(LITERAL, UNKNOWN, quoted=True) if user else WordPart(parser.VARIABLE, "HOME", quoted=True)
    return [home, WordPart(LITERAL, slash + rest), *word[1:]]


def _alternatives(word: Word) -> list[Word]:
    """Return the words that a word with braces stands for."""
    bare = _bare_text(word)
    if "{" not in bare or not ("," in bare or ".." in bare):
        return [word]
    # Braces mean nothing in quotes and expansions, so each such part is hidden as its position between two NULs.
    hidden = "".join(part.text if part.is_bare else f"\0{position}\0" for position, part in enumerate(word))
    alternatives = []
    for text in expand_braces(hidden):
        pieces = re.findall(r"\0(\d+)\0|([^\0]+|\0)", text)
        alternatives.append([WordPart(LITERAL, plain) if plain else word[int(position)] for position, plain in pieces])
    return alternatives


def _split_assignment(word: Word) -> tuple[re.Match[str] | None, Word]:
    """Split a word into the target before its `=`, which is None if it has none, and the value after it."""
    if not word[0].is_bare:
        return None, word
    before = ""
    # A subscript may have variables and quotes in it, so the `=` need not be in the first part.
    for position, part in enumerate(word):
        if part.is_bare and "=" in part.text:
            end_of_target, _, value = part.text.partition("=")
            target = re.fullmatch(_ASSIGNMENT, f"{before}{end_of_target}=")
            return target, [WordPart(LITERAL, value), *word[position + 1 :]]
        before += part.text if part.kind == LITERAL else f"${{{part.text}}}"
    return None, word


def _with_variables(text: str, state: BashState) -> str:
    """Expand the plain variables in a subscript or an operand. Any other expansion makes the result unknown."""
    text = re.sub(r"\$(\w+)|\$\{(\w+)\}", lambda found: state.get(found[1] or found[2]), text.strip("\"'"))
    return UNKNOWN if set(text) & set("$`\\'\"") else text


def _parameter_values(form: re.Match[str], state: BashState) -> list[str]:
    """Return the values of an expansion such as `$1`, `${files[@]}` or `${name%.py}`."""
    name, subscript = form["name"], form["subscript"]
    elements = state.variables.get(name, {"0": UNKNOWN})
    if name in ("@", "*"):
        values = list(state.arguments)
    elif subscript and UNKNOWN in elements.values():
        # An unknown element may be several, so no position is known.
        values = [UNKNOWN] if form["keys"] or subscript not in ("@", "*") else list(elements.values())
    elif subscript in ("@", "*"):
        values = list(elements if form["keys"] else elements.values())
    elif subscript:
        values = [elements.get(_with_variables(subscript, state), UNKNOWN)]
    elif form["operator"] == ":-" and name.isidentifier() and name not in state.variables and name not in os.environ:
        # The hook's environment is much the same as the shell's, so this variable is probably not set.
        values = [state.get(name).replace(UNKNOWN, "")]
    else:
        values = [state.get(name)]
    if form["operator"]:
        values = [_operate(value, form["operator"], _with_variables(form["operand"], state)) for value in values]
    return [" ".join(values)] if "*" in (name, subscript) else values


def _operate(value: str, operator: str, operand: str) -> str:
    """Apply a default (`:-`), a replacement (`/`), or the removal of a prefix (`#`) or a suffix (`%`)."""
    if UNKNOWN in value or len(value) > _MAX_TRIMMED:
        return UNKNOWN
    if operator.startswith(":"):
        return value or operand
    if UNKNOWN in operand:
        return UNKNOWN
    if operator.startswith("/"):
        old, _, new = operand.partition("/")
        if not old or set(operand) & set("*?[&"):
            return UNKNOWN
        return value.replace(old, new, -1 if operator == "//" else 1)
    # The shortest match is removed, or the longest if the operator is doubled.
    for length in sorted(range(len(value) + 1), reverse=len(operator) == 2):
        if operator.startswith("#") and fnmatchcase(value[:length], operand):
            return value[length:]
        if operator.startswith("%") and fnmatchcase(value[len(value) - length :], operand):
            return value[: len(value) - length]
    return value
