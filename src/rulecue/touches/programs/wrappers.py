"""Works out what a program starts in its turn: another command, or code for a shell or an interpreter."""

import itertools
import os
import re

from rulecue.core.events import POWERSHELL, SHELL
from rulecue.touches.disk import VirtualDisk
from rulecue.touches.model import ALTER, UNKNOWN, ExpandedCommand, ShellScript, absolute
from rulecue.touches.programs import arguments as roles
from rulecue.touches.programs import table
from rulecue.touches.programs.arguments import Invocation

_MAX_WORDS = 2000
# Parsing is not interrupted by the time limit, so longer inline code is only a script.
_MAX_CODE = 1 << 18
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_WRITES = ("-delete", "-fprint", "-fprint0", "-fprintf", "-fls")
_POWERSHELL_SWITCHES = ("-noprofile", "-nologo", "-noninteractive")


def started_by(call: Invocation, disk: VirtualDisk) -> list[ExpandedCommand] | list[ShellScript]:
    """Return the commands or the shell code that a program runs."""
    match call.program.role:
        case roles.WRAPS:
            return [_wrapped(call)]
        case roles.LAUNCHES if call.operands[:1] == ["workspace"]:
            # `yarn workspace NAME COMMAND` runs in a folder that only the package's settings know.
            return [ExpandedCommand([call.name, *call.operands[2:]], UNKNOWN)]
        case roles.LAUNCHES:
            return _installed_tool(call.operands, call, disk)
        case roles.XARGS:
            return _run_by_xargs(call)
        case roles.FIND:
            return _run_by_find(call, disk)
        case roles.RUNS_SHELL:
            return [_shell_script(call, disk)]
        case roles.RUNS_POWERSHELL:
            return [ShellScript(POWERSHELL, _powershell_code(call), call.cwd)]
    return _interpreted(call, disk)


def _wrapped(call: Invocation) -> ExpandedCommand:
    # `black==24.1` is a package and its version, and not an assignment.
    words = list(itertools.dropwhile(lambda word: re.match(r"-$|\w+=(?!=)", word), call.operands))
    if call.name in ("npm exec", "npm x") and "--" in words:
        # npm takes this word for itself, wherever it stands.
        words.remove("--")
    if call.name == "uv run" and call.operands[:1] == ["-"]:
        words = ["python", *call.operands]
    return ExpandedCommand(words, call.cwd, call.stdin)


def _installed_tool(words: list[str], call: Invocation, disk: VirtualDisk) -> list[ExpandedCommand]:
    """Return the tool that `pnpm prettier` or `python -m black` starts. `pnpm rm` does not start the system's `rm`."""
    if not words or words[0] in table.SYSTEM_PROGRAMS:
        disk.has_unknown_writes = True
        return []
    return [ExpandedCommand(words, call.cwd, call.stdin)]


def _run_by_xargs(call: Invocation) -> list[ExpandedCommand]:
    if not call.operands:
        return []
    text = call.stdin
    if call.arguments.has("-0 -d -a --null") or set(text) & set("'\"\\") or len(text.split()) > _MAX_WORDS:
        text = UNKNOWN
    if marks := call.arguments.values("-I"):
        lines = text.strip().split("\n")
        return [ExpandedCommand([word.replace(marks[0], line) for word in call.operands], call.cwd) for line in lines]
    if call.arguments.has("-n -L --max-args") and call.operands[0] in ("cp", "mv"):
        # The input is split over several runs, so its last word is not the only destination.
        text = UNKNOWN
    return [ExpandedCommand(call.operands + text.split(), call.cwd)]


def _run_by_find(call: Invocation, disk: VirtualDisk) -> list[ExpandedCommand]:
    commands = []
    rest = iter(call.words)
    for word in rest:
        if word in _FIND_WRITES:
            disk.has_unknown_writes = True
        elif word in _FIND_RUNS:
            command = itertools.takewhile(lambda argument: argument not in (";", "+"), rest)
            folder = UNKNOWN if word.endswith("dir") else call.cwd
            commands.append(ExpandedCommand([argument.replace("{}", UNKNOWN) for argument in command], folder))
    return commands


def _shell_script(call: Invocation, disk: VirtualDisk) -> ShellScript:
    if not call.operands or call.arguments.has("-s"):
        return ShellScript(SHELL, call.stdin, call.cwd, tuple(call.operands))
    first, *rest = call.operands
    if call.arguments.has("-c"):
        # The word after the code is $0.
        return ShellScript(SHELL, first, call.cwd, tuple(rest[1:]), call.stdin)
    return ShellScript(SHELL, disk.text_of(first, call.cwd), call.cwd, tuple(rest), call.stdin)


def _powershell_code(call: Invocation) -> str:
    """Return the code that PowerShell is started with. Its options may be cut short, and have any letter case."""
    rest = iter(call.words)
    for word in rest:
        option = word.lower()
        if "-command".startswith(option):
            code = " ".join(rest)
            return call.stdin if code in ("", "-") else code
        if not word.startswith("-") and call.name == "powershell":
            # Windows PowerShell takes code here, where pwsh takes a file.
            return " ".join([word, *rest])
        if option == "-ep" or option.startswith("-ex"):
            # The execution policy has a value.
            next(rest, "")
        elif not any(switch.startswith(option) for switch in _POWERSHELL_SWITCHES):
            return UNKNOWN
    return call.stdin


def _interpreted(call: Invocation, disk: VirtualDisk) -> list[ExpandedCommand]:
    """Record what python, node, perl and similar programs do, and return any installed tool that they start."""
    if call.name.startswith("py") and (modules := call.arguments.values("-m")):
        return _installed_tool(modules + call.operands, call, disk)
    inline = call.arguments.values(call.program.script)
    if inline:
        code, arguments = "\n".join(inline), call.operands
    else:
        script, *arguments = call.operands or ["-"]
        is_bun_tool = call.name == "bun" and not set(script) & set("./")
        if is_bun_tool or os.path.dirname(script).endswith(("vendor/bin", "node_modules/.bin")):
            return _installed_tool(call.operands, call, disk)
        code = call.stdin if script == "-" else disk.text_of(script, call.cwd)
    if call.arguments.has(call.program.in_place):
        for file in arguments:
            disk.write(ALTER, file, call.cwd)
        return []
    disk.has_unknown_writes = True
    if code != UNKNOWN and len(code) <= _MAX_CODE:
        _follow_code(code, arguments, call, disk)
    return []


def _follow_code(code: str, arguments: list[str], call: Invocation, disk: VirtualDisk) -> None:
    """Record each path that inline code quotes as a read, and the writes that Python or JavaScript spells out."""
    from rulecue.touches.programs import inline_code

    quoted = re.findall(r"""["'`]([^"'`\n]{1,300})(?=["'`])""", code)
    for name in [*arguments, *dict.fromkeys(quoted)][:_MAX_WORDS]:
        # The code between two quoted texts is matched too, and `.read` there would look like a new file.
        if "/" in name or name[:1].isalnum() or os.path.isfile(absolute(name, call.cwd) or ""):
            disk.read(name, call.cwd)
    if call.name.startswith("py"):
        inline_code.follow_python(code, arguments, call.cwd, disk)
    elif call.name.startswith(("node", "tsx", "bun")):
        inline_code.follow_javascript(code, call.cwd, disk)
