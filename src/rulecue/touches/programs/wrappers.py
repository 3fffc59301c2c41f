"""What a program starts in its turn: a command, or code for a shell or an interpreter."""

from __future__ import annotations

import itertools
import os
import re

from rulecue.core.events import POWERSHELL, SHELL
from rulecue.touches.model import ALTER, absolute
from rulecue.touches.programs import UNKNOWN, Command, Script, table
from rulecue.touches.programs import arguments as roles
from rulecue.touches.programs.arguments import Invocation
from rulecue.touches.programs.disk import Disk, locate

_MAX_WORDS = 2000
_MAX_CODE = 1 << 20
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_WRITES = ("-delete", "-fprint", "-fprint0", "-fprintf", "-fls")
_POWERSHELL_VALUED = ("-executionpolicy", "-ep", "-inputformat", "-outputformat", "-windowstyle", "-version")


def started_by(call: Invocation, words: list[str], disk: Disk) -> list[Command] | list[Script]:
    """`words` are the arguments as given, for the programs whose options follow no common form."""
    role = call.program.role
    if role == roles.WRAPS:
        command = list(itertools.dropwhile(_sets_environment, call.operands))
        if call.name in ("npm exec", "npm x") and "--" in command:
            # npm takes this word for itself, wherever it stands.
            command.remove("--")
        if call.name == "uv run" and call.operands[:1] == ["-"]:
            command = ["python", *call.operands]
        return [Command(command, call.cwd, call.stdin)]
    if role == roles.LAUNCHES:
        return _launched(call, disk)
    if role == roles.FEEDS:
        return _fed(call)
    if role == roles.FINDS:
        return _run_by_find(words, call.cwd, disk)
    if role == roles.RUNS_SHELL:
        return [_shell_script(call, disk)]
    if role == roles.RUNS_POWERSHELL:
        return [_powershell_script(words, call, disk)]
    return _interpreted(call, disk)


def _sets_environment(word: str) -> bool:
    name, equals, value = word.partition("=")
    # `black==24.1` is a package and its version.
    return word == "-" or (bool(equals) and name.isidentifier() and not value.startswith("="))


def _launched(call: Invocation, disk: Disk) -> list[Command]:
    if call.operands[:1] == ["workspace"]:
        # yarn workspace NAME COMMAND
        return [Command([call.name, *call.operands[2:]], UNKNOWN)]
    return _installed_tool(call.operands, call, disk)


def _installed_tool(words: list[str], call: Invocation, disk: Disk) -> list[Command]:
    """`pnpm prettier` and `python -m black` start those tools, but `pnpm test` and `pnpm rm` are not the system's."""
    if not words or table.is_of_the_system(words[0]):
        disk.unexplained = True
        return []
    return [Command(words, call.cwd, call.stdin)]


def _fed(call: Invocation) -> list[Command]:
    """xargs"""
    if not call.operands:
        return []
    is_plain = not call.arguments.has("-0 -d -a --null") and not set(call.stdin) & set("'\"\\")
    text = call.stdin if is_plain else UNKNOWN
    marks = call.arguments.values("-I")
    if not marks:
        return [Command(call.operands + text.split()[:_MAX_WORDS], call.cwd)]
    lines = text.strip().split("\n")[:_MAX_WORDS]
    return [Command([word.replace(marks[0], line) for word in call.operands], call.cwd) for line in lines]


def _run_by_find(words: list[str], cwd: str, disk: Disk) -> list[Command]:
    commands = []
    rest = iter(words)
    for word in rest:
        if word in _FIND_WRITES:
            disk.unexplained = True
        elif word in _FIND_RUNS:
            command = itertools.takewhile(lambda each: each not in (";", "+"), rest)
            folder = UNKNOWN if word.endswith("dir") else cwd
            commands.append(Command([each.replace("{}", UNKNOWN) for each in command], folder))
    return commands


def _shell_script(call: Invocation, disk: Disk) -> Script:
    if not call.operands or call.arguments.has("-s"):
        return Script(SHELL, call.stdin, call.cwd, tuple(call.operands))
    first, *rest = call.operands
    if call.arguments.has("-c"):
        # The word after the code is $0.
        return Script(SHELL, first, call.cwd, tuple(rest[1:]), call.stdin)
    return Script(SHELL, disk.text_of(first, call.cwd), call.cwd, tuple(rest), call.stdin)


def _powershell_script(words: list[str], call: Invocation, disk: Disk) -> Script:
    """An option may be cut short and have any case, and all that follows -Command is the code."""
    cwd, code = call.cwd, call.stdin
    rest = iter(words)
    for word in rest:
        option = "-" + word.lower().lstrip("-")
        if not word.startswith("-"):
            # Windows PowerShell takes code here, and pwsh a file.
            code = " ".join([word, *rest]) if call.name == "powershell" else disk.text_of(word, cwd)
            break
        if "-command".startswith(option):
            given = " ".join(rest)
            code = call.stdin if given in ("", "-") else given
        elif "-file".startswith(option):
            code = disk.text_of(next(rest, ""), cwd)
            break
        elif "-encodedcommand".startswith(option) or option == "-ec":
            code = _decoded(next(rest, ""))
        elif option == "-wd" or (option.startswith("-wo") and "-workingdirectory".startswith(option)):
            cwd = locate(next(rest, ""), cwd) or UNKNOWN
        elif option != "-i" and any(name.startswith(option) for name in _POWERSHELL_VALUED):
            next(rest, "")
    return Script(POWERSHELL, code, cwd)


def _decoded(encoded: str) -> str:
    import binascii

    try:
        return binascii.a2b_base64(encoded).decode("utf-16-le")
    except ValueError:
        return UNKNOWN


def _interpreted(call: Invocation, disk: Disk) -> list[Command]:
    """python, node, perl and their like."""
    if modules := call.arguments.values("-m") if call.name.startswith("py") else []:
        return _installed_tool(modules + call.operands, call, disk)
    scripts = call.arguments.values(call.program.script)
    if not scripts and call.operands and _is_installed_tool(call.name, call.operands[0]):
        return _installed_tool(call.operands, call, disk)
    if call.arguments.has(call.program.in_place):
        for file in call.operands if scripts else call.operands[1:]:
            disk.write(ALTER, file, call.cwd)
        return []
    disk.unexplained = True
    if scripts:
        _follow_code("\n".join(scripts), call.operands, call, disk)
    elif call.operands[:1] in ([], ["-"]):
        _follow_code(call.stdin, call.operands[1:], call, disk)
    elif (saved := disk.text_of(call.operands[0], call.cwd)) != UNKNOWN:
        _follow_code(saved, call.operands[1:], call, disk)
    return []


def _follow_code(code: str, arguments: list[str], call: Invocation, disk: Disk) -> None:
    """Record what can be told of code that the command line spells out for an interpreter."""
    from rulecue.touches.programs import inline_code

    _read_quoted_paths(code, call, disk)
    if len(code) > _MAX_CODE:
        return
    if call.name.startswith("py"):
        inline_code.follow_python(code, arguments, call.cwd, disk)
    elif call.name.startswith(("node", "tsx", "bun")):
        inline_code.follow_javascript(code, call.cwd, disk)


def _is_installed_tool(interpreter: str, script: str) -> bool:
    """As in `php vendor/bin/pint` and `bun prettier`."""
    if interpreter == "bun" and not set(script) & set("./"):
        return True
    return os.path.dirname(script).endswith(("vendor/bin", "node_modules/.bin"))


def _read_quoted_paths(code: str, call: Invocation, disk: Disk) -> None:
    """What a script does with a path is beyond knowing, so a path that it quotes counts as read."""
    quoted = re.findall(r"""["'`]([^"'`\n]{1,300})(?=["'`])""", code[:_MAX_CODE])
    for path in [*call.operands, *dict.fromkeys(quoted)][:_MAX_WORDS]:
        # Without a folder, `.read` between two quoted texts would look like a file that is yet to be made.
        if "/" in path or path[:1].isalnum() or os.path.isfile(absolute(path, call.cwd) or ""):
            disk.read(path, call.cwd)
