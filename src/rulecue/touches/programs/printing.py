"""Works out what a command prints, for the few commands whose output can be known without running them."""

import os
import re

from rulecue.touches.disk import VirtualDisk
from rulecue.touches.model import GIT_OUTPUT, UNKNOWN, UNKNOWN_OUTPUT, UNKNOWN_WORD, ExpandedCommand, absolute

_PRINT_ONE_WORD = ("date", "uuidgen", "wc", "seq", "expr", "whoami", "hostname", "basename")
_ESCAPES = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_MAX_JOINED_FILES = 10
_MAX_OUTPUT = 1 << 22


def printed(command: ExpandedCommand, disk: VirtualDisk) -> str:
    """Return a command's standard output, with UNKNOWN for whatever cannot be known."""
    match command.words:
        case ["true" | ":" | "mkdir" | "set", *_]:
            return ""
        case ["tee", *_]:
            return command.stdin
        case ["echo", *words]:
            return _echo(words)
        case ["printf", "--", template, *values] | ["printf", template, *values]:
            return _printf(template, values)
        case ["cat", *files] if len(files) <= _MAX_JOINED_FILES:
            texts = [command.stdin if file == "-" else disk.text_of(file, command.cwd) for file in files or ["-"]]
            if not any(file.startswith("-") and file != "-" for file in files):
                return "".join(UNKNOWN_OUTPUT if text == UNKNOWN else text for text in texts)
        case ["git", *words, last] if ":" in last and {"show", "cat-file"} & {*words}:
            return GIT_OUTPUT
    return _printed_name(command, disk) + "\n"


def _printed_name(command: ExpandedCommand, disk: VirtualDisk) -> str:
    """Return the output, without its line end, of a command that scripts use to build a path."""
    match command.words:
        case ["pwd", *_]:
            return command.cwd
        case ["dirname", path] if UNKNOWN not in path:
            return os.path.dirname(path.rstrip("/")) or "."
        case ["basename", path, *suffix] if UNKNOWN not in path and not path.startswith("-"):
            return os.path.basename(path.rstrip("/")).removesuffix("".join(suffix))
        case ["mktemp", *words] if "-d" in words or "--directory" in words:
            folder = disk.temporary_path()
            disk.make_folder(absolute(folder, ""))
            return folder
        case ["mktemp", *_]:
            return disk.temporary_file("")
        case ["git", "rev-parse", "--show-toplevel"] if UNKNOWN not in command.cwd:
            from rulecue.core.checkouts import find_root

            return find_root(command.cwd)
    return UNKNOWN_WORD if command.words[0] in _PRINT_ONE_WORD else UNKNOWN


def _echo(words: list[str]) -> str:
    flags = ""
    while words and words[0] != "-" and words[0].rstrip("neE") == "-":
        flags += words.pop(0)
    text = " ".join(words)
    if "e" in flags:
        text = unescape(text, quotes="", octal="0[0-7]{0,3}")
    return text if "n" in flags else text + "\n"


def _printf(template: str, values: list[str]) -> str:
    if len(template) * len(values) > _MAX_OUTPUT:
        return UNKNOWN
    unused = values[::-1]

    def fill(conversion: re.Match[str]) -> str:
        form = conversion[0]
        if form == "%%":
            return "%"
        value = unused.pop() if unused else ""
        if form == "%s" or (form == "%d" and value.isdecimal()):
            return value
        if form == "%b":
            return unescape(value, quotes="")
        return UNKNOWN_WORD if form.endswith("d") else UNKNOWN

    # printf repeats the template for as long as it takes values and some are left.
    template = unescape(template)
    output = []
    while True:
        left = len(unused)
        output.append(re.sub(r"%(?:%|[-+ #0-9.]*[a-zA-Z])", fill, template))
        if len(unused) in (0, left):
            return "".join(output)


def unescape(text: str, quotes: str = "'\"", octal: str = "[0-7]{1,3}") -> str:
    """Replace backslash escapes. `quotes` may be escaped too, and `octal` is the pattern of an octal code."""

    def replacement(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in "01234567":
            number = int(code, 8)
        elif len(code) > 1:
            number = int(code[1:], 16)
        else:
            return code if code in quotes else _ESCAPES.get(code, escape[0])
        # A byte past ASCII is only a piece of some character.
        return chr(number) if number < 128 or code[0] == "u" else UNKNOWN

    return re.sub(rf"\\({octal}|x[0-9a-fA-F]{{1,2}}|u[0-9a-fA-F]{{1,4}}|[^\d\n])", replacement, text)
