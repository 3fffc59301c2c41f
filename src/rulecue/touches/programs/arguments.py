"""How a program takes its arguments, and one command's arguments split that way."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The roles of programs: what each does with its operands.
NAMES = "names"  # nothing, though its options may
READS = "reads"
TOUCHES = "touches"  # makes them, if they are missing
TEES = "tees"  # writes its input to them
REMOVES = "removes"
COPIES = "copies"
MOVES = "moves"
MAKES_FOLDERS = "makes folders"
CONVERTS = "converts"  # dd's if= and of=
FORMATS = "formats"
PATCHES = "patches"  # an apply_patch text
APPLIES_DIFF = "applies a diff"
UNTRACKS = "untracks"  # git rm
RESTORES = "restores"  # git restore
CHECKS_OUT = "checks out"  # restores files, or moves to another commit
REARRANGES = "rearranges"  # git changes files without naming them
DISPATCHES = "dispatches"  # its first operand is a subcommand, listed as "program subcommand"
LAUNCHES = "launches"  # its first operand is a subcommand, an installed tool or a script of the project
WRAPS = "wraps"  # runs the command that follows
FEEDS = "feeds"  # runs it with words from its input
FINDS = "finds"  # may run it on the files that it finds
RUNS_SHELL = "runs shell code"
RUNS_POWERSHELL = "runs PowerShell code"
RUNS_SCRIPT = "runs a script"

# In place of a list of options: with or without any.
ALWAYS = "*"
# In `last`: the first operand ends the options, as for a program that passes the rest on.
OPERAND = "operand"
_MAX_LETTERS = 64


class Program(Record):
    """A row of the table. Options are listed in one string; `--emit=stdout` is an option with just that value."""

    role: str
    # Options that take a value. Those of `script`, `output`, `into`, `chdir` and `elsewhere` take one too.
    valued: str = ""
    # Options that take the rest of their own word, if there is any.
    attached: str = ""
    # Options after which the rest are operands.
    last: str = ""
    # Whether `-check` is one option, and not five.
    has_one_dash: bool = False
    # How many operands come before the files or the command, unless a `script` option stands in for them.
    skip: int = 0
    script: str = ""
    # Options that make it change its operands.
    in_place: str = ""
    # Options whose value is a file that gets written.
    output: str = ""
    # Options under which it writes files that it does not name.
    unnamed: str = ""
    # Options under which the operands are neither shown nor changed.
    idle: str = ""
    # Options that undo those of `idle`.
    anyway: str = ""
    # Whether a second operand names its output.
    writes_second: bool = False
    # Options under which a folder stands for the files in it.
    recursive: str = ""
    # Options that name the folder to copy or move into.
    into: str = ""
    # Options that name the folder to work in, and options that choose one in a way that we cannot follow.
    chdir: str = ""
    elsewhere: str = ""


class Option(Record):
    name: str
    value: str = ""


class Arguments:
    def __init__(self, program: Program, words: list[str]) -> None:
        self.options: list[Option] = []
        self.operands: list[str] = []
        # How many operands came before `--`, if there was one.
        self.before_dashes: int | None = None
        self._attached = program.attached.split()
        self._valued = " ".join(
            (program.valued, program.script, program.output, program.into, program.chdir, program.elsewhere)
        ).split()
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.before_dashes = len(self.operands)
                break
            if self._take(word, rest, program.has_one_dash) in program.last.split():
                break
        self.operands += rest

    def _take(self, word: str, rest: Iterator[str], has_one_dash: bool) -> str:
        """Returns the name of the option, or OPERAND."""
        if word == "-" or not word.startswith("-"):
            self.operands.append(word)
            return OPERAND
        if word.startswith("--") or has_one_dash:
            name, equals, value = word.partition("=")
            if name in self._valued and not equals:
                value = next(rest, "")
            self.options.append(Option(name, value))
        else:
            self._take_letters(word[1:], rest)
        return self.options[-1].name

    def _take_letters(self, letters: str, rest: Iterator[str]) -> None:
        for count, letter in enumerate(letters[:_MAX_LETTERS], start=1):
            name, remainder = "-" + letter, letters[count:]
            if name in self._valued:
                self.options.append(Option(name, remainder or next(rest, "")))
                return
            if name in self._attached:
                self.options.append(Option(name, remainder))
                return
            self.options.append(Option(name))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [option.value for option in self.options if {option.name, f"{option.name}={option.value}"} & {*wanted}]

    def has(self, names: str) -> bool:
        return names == ALWAYS or bool(names and self.values(names))


class Invocation(Record):
    """A command whose program is in the table."""

    # With its subcommand: "git rm".
    name: str
    program: Program
    arguments: Arguments
    # Without those that the program skips.
    operands: list[str]
    # After any option that changes it.
    cwd: str
    stdin: str
