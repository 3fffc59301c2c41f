"""Describes how a program takes its arguments, and splits a command's words in that way."""

from collections.abc import Iterator

from rulecue.core.records import Record

# A program's role says what it does with its operands.
NAMES = "names"  # It neither shows nor changes them, unless an option says so.
READS = "reads"
CREATES = "creates"  # It creates those that are missing.
TEES = "tees"  # It writes its input to them.
REMOVES = "removes"
COPIES = "copies"
MOVES = "moves"
MAKES_FOLDERS = "makes folders"
CONVERTS = "converts"  # It reads `if=FILE` and writes `of=FILE`.
FORMATS = "formats"
PATCHES = "patches"  # It applies an apply_patch text.
APPLIES_DIFF = "applies a diff"
GIT_REMOVES = "git removes"
GIT_RESTORES = "git restores"
GIT_CHECKS_OUT = "git checks out"  # It restores files, or moves to another commit.
GIT_MOVES_TREE = "git moves the tree"  # It changes files without naming them.
GIT_RUNS_HOOKS = "git runs hooks"
DISPATCHES = "dispatches"  # The first operand is a subcommand, which has its own row, such as "git rm".
LAUNCHES = "launches"  # The first operand is a subcommand, an installed tool or a script of the project.
WRAPS = "wraps"  # The operands are a command to run.
XARGS = "xargs"
FIND = "find"
RUNS_SHELL = "runs shell code"
RUNS_POWERSHELL = "runs PowerShell code"
INTERPRETS = "interprets"  # It runs code in another language, as python does.

# In place of a list of options, this means "with or without any option".
ALWAYS = "*"
# In `Program.last`, this means that the first operand ends the options.
OPERAND = "operand"
_MAX_LETTERS = 64


class Program(Record):
    """One row of the table of programs. Lists of options are strings; `--emit=stdout` matches only that value."""

    role: str
    # Options that take a value. Those in `script`, `output`, `into`, `chdir` and `elsewhere` take one too.
    valued: str = ""
    # Options whose value, if there is one, is the rest of the same word.
    attached: str = ""
    # Options after which all words are operands.
    last: str = ""
    # Whether `-check` is one option, and not five.
    has_one_dash: bool = False
    # How many operands come before the files or the command, as sed's script does, unless a `script` option is given.
    skip: int = 0
    script: str = ""
    # Options that make the program change its operands.
    in_place: str = ""
    # Options whose value is a file that gets written.
    output: str = ""
    # Options with which the program writes files that we cannot name, so that the command is a script.
    unnamed: str = ""
    # Options with which the operands are neither shown nor changed, and options that override those.
    idle: str = ""
    anyway: str = ""
    # Whether a second operand names the output file.
    writes_second: bool = False
    # Options with which a folder stands for the files in it.
    recursive: str = ""
    # Options that name the folder to copy or move into.
    into: str = ""
    # Options that name the folder to work in, and options that choose that folder in a way that we cannot follow.
    chdir: str = ""
    elsewhere: str = ""


class GivenOption(Record):
    """An option on a command line, with its value if it has one."""

    name: str
    value: str = ""


class ParsedArguments:
    """The words of a command, split into options and operands."""

    def __init__(self, program: Program, words: list[str]) -> None:
        self.options: list[GivenOption] = []
        self.operands: list[str] = []
        # How many operands came before `--`, if there was one.
        self.before_dashes: int | None = None
        self._attached = program.attached.split()
        lists = (program.valued, program.script, program.output, program.into, program.chdir, program.elsewhere)
        self._valued = " ".join(lists).split()
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.before_dashes = len(self.operands)
                break
            taken = self._take(word, rest, program.has_one_dash)
            if taken in program.last.split():
                break
        self.operands += rest

    def _take(self, word: str, rest: Iterator[str], has_one_dash: bool) -> str:
        """Add one word, and any value that follows it. Return the name of the option, or OPERAND."""
        if word == "-" or not word.startswith("-"):
            self.operands.append(word)
            return OPERAND
        if word.startswith("--") or has_one_dash:
            name, equals, value = word.partition("=")
            if name in self._valued and not equals:
                value = next(rest, "")
            self.options.append(GivenOption(name, value))
        else:
            self._take_letters(word[1:], rest)
        return self.options[-1].name

    def _take_letters(self, letters: str, rest: Iterator[str]) -> None:
        for count, letter in enumerate(letters[:_MAX_LETTERS], start=1):
            name, remainder = "-" + letter, letters[count:]
            if name in self._valued:
                self.options.append(GivenOption(name, remainder or next(rest, "")))
                return
            if name in self._attached:
                self.options.append(GivenOption(name, remainder))
                return
            self.options.append(GivenOption(name))

    def values(self, names: str) -> list[str]:
        """Return the values of the options listed in `names`, in the order in which they were given."""
        wanted = set(names.split())
        return [option.value for option in self.options if wanted & {option.name, f"{option.name}={option.value}"}]

    def has(self, names: str) -> bool:
        """Return whether any of the options listed in `names` was given."""
        return names == ALWAYS or bool(names and self.values(names))


class Invocation(Record):
    """A command whose program is in the table."""

    # The name includes any subcommand, as in "git rm".
    name: str
    program: Program
    arguments: ParsedArguments
    # All the words after the name, for programs whose options have a form of their own.
    words: list[str]
    # The operands, without those that `Program.skip` counts.
    operands: list[str]
    # The folder that the program works in, after any option that changes it.
    cwd: str
    stdin: str
