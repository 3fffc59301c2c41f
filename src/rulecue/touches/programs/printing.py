"""What the few commands whose output can be known print."""

from __future__ import annotations

import os

from rulecue.touches.model import absolute
from rulecue.touches.programs import GIT_OUTPUT, UNKNOWN, UNKNOWN_OUTPUT, UNKNOWN_WORD, Command
from rulecue.touches.programs.disk import Disk

_SILENT = ("true", ":", "mkdir", "set")
_PRINT_A_WORD = ("date", "uuidgen", "wc", "seq", "expr", "whoami", "hostname", "basename")
_MAX_JOINED_FILES = 10


def printed(command: Command, disk: Disk) -> str:
    name, *arguments = command.words
    has_options = any(word.startswith("-") and word != "-" for word in arguments)
    if name in _SILENT:
        return ""
    if name == "tee":
        return command.stdin
    if name == "pwd":
        return command.cwd + "\n"
    if name == "echo":
        return _echo(arguments)
    if name == "printf":
        return _printf(arguments)
    if name == "cat" and not has_options and len(arguments) <= _MAX_JOINED_FILES:
        texts = [command.stdin if file == "-" else disk.text_of(file, command.cwd) for file in arguments or ["-"]]
        return "".join(UNKNOWN_OUTPUT if text == UNKNOWN else text for text in texts)
    if name in ("dirname", "basename") and arguments and not has_options and UNKNOWN not in arguments[0]:
        path, *suffix = arguments
        folder, file = os.path.split(path.rstrip("/"))
        return f"{folder or '.'}\n" if name == "dirname" else file.removesuffix("".join(suffix)) + "\n"
    if name == "mktemp":
        return _temporary_path(arguments, disk) + "\n"
    if name == "realpath" or command.words[:2] == ["readlink", "-f"]:
        return _real_path(arguments if name == "realpath" else arguments[1:], command.cwd) + "\n"
    if name == "ls" and arguments and all(disk.is_file(absolute(file, command.cwd)) for file in arguments):
        return "".join(file + "\n" for file in sorted(arguments))
    if name == "seq" and (numbers := _counted(arguments)):
        return "".join(f"{number}\n" for number in numbers)
    if name == "git" and {"show", "cat-file"} & {*arguments} and ":" in arguments[-1]:
        return GIT_OUTPUT
    if command.words == ["git", "rev-parse", "--show-toplevel"] and UNKNOWN not in command.cwd:
        from rulecue.system.checkouts import find_root

        return find_root(command.cwd) + "\n"
    return UNKNOWN_WORD + "\n" if name in _PRINT_A_WORD else UNKNOWN_OUTPUT


def _temporary_path(arguments: list[str], disk: Disk) -> str:
    if "-d" not in arguments and "--directory" not in arguments:
        return disk.scratch_file("")
    name = disk.new_scratch_path()
    disk.make_folder(absolute(name, ""))
    return name


def _real_path(arguments: list[str], cwd: str) -> str:
    path = absolute(arguments[0], cwd) if len(arguments) == 1 else None
    return os.path.realpath(path) if path else UNKNOWN


def _counted(arguments: list[str]) -> range | None:
    """seq [FIRST] LAST"""
    if len(arguments) not in (1, 2) or not all(word.isdecimal() and len(word) < 4 for word in arguments):
        return None
    return range(int(arguments[0]) if len(arguments) == 2 else 1, int(arguments[-1]) + 1)


def _echo(arguments: list[str]) -> str:
    flags = ""
    while arguments and arguments[0] != "-" and arguments[0].rstrip("neE") == "-":
        flags += arguments.pop(0)
    text = " ".join(arguments)
    if "e" in flags:
        from rulecue.touches.programs.escapes import unescape

        text = unescape(text, quotes="", is_echoed=True)
    return text if "n" in flags else text + "\n"


def _printf(arguments: list[str]) -> str:
    from rulecue.touches.programs.escapes import printf

    if arguments[:1] == ["--"]:
        arguments = arguments[1:]
    return printf(arguments[0], arguments[1:]) if arguments else ""
