"""Tells whether a call runs a command that a rule names, such as `git commit`."""

from rulecue.touches.model import Touches
from rulecue.touches.programs import table
from rulecue.touches.programs.arguments import NAMES, ParsedArguments, Program


def starts_with(touched: Touches, words: str) -> bool:
    """Return whether any command of a call starts with `words`. Options may come anywhere in that command."""
    wanted = words.split()
    return bool(wanted) and any(_matches(list(command), wanted) for command in touched.commands)


def _matches(command: list[str], wanted: list[str]) -> bool:
    name = _plain_name(command[0])
    if name != _plain_name(wanted[0]):
        return False
    # Only the options that take values matter here, so that a value is not mistaken for a subcommand.
    known = table.look_up(name)
    program = known.replace(role=NAMES, last="") if known else Program(NAMES)
    given, asked = ParsedArguments(program, command[1:]), ParsedArguments(program, wanted[1:])
    if given.has("--help") and not asked.has("--help"):
        return False
    if command[1 : len(wanted)] == wanted[1:]:
        return True
    # `cargo +nightly publish` names a toolchain first.
    operands = [operand for operand in given.operands if not operand.startswith("+")]
    options = [f"{option.name}={option.value}" if option.value else option.name for option in asked.options]
    has_options = all(map(given.has, options))
    return has_options and operands[: len(asked.operands)] == asked.operands


def _plain_name(word: str) -> str:
    """Return a program's name in lower case, as Windows compares it, with `python3.12` reduced to `python`."""
    name = table.program_name(word).lower()
    return name.rstrip("0123456789.") if name.startswith(("python", "pip")) else name
