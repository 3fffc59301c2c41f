"""Looks a command up in the table, and does on paper what its role says.

Reading, the commonest role by far, is done here. Each other role's module is imported when a command needs it.
"""

from __future__ import annotations

import os
import time

from rulecue.core.events import SHELL
from rulecue.touches.model import ALTER, APPEND, PUT, Touches
from rulecue.touches.programs import SCRATCH, UNKNOWN, Budget, Command, Script, Unreadable, table
from rulecue.touches.programs import arguments as roles
from rulecue.touches.programs.arguments import Arguments, Invocation, Program
from rulecue.touches.programs.disk import Disk, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_TOKENS = 200_000
MAX_STEPS = 20_000
MAX_CHARACTERS = 1 << 26
# Of the processor's time. Steps differ widely in cost, and the hook has a deadline to keep.
MAX_SECONDS = 1.5
_STARTS_OTHERS = (
    roles.LAUNCHES,
    roles.WRAPS,
    roles.FEEDS,
    roles.FINDS,
    roles.RUNS_SHELL,
    roles.RUNS_POWERSHELL,
    roles.RUNS_SCRIPT,
)
_RUN_GIT_HOOKS = [
    f"git {name}" for name in ("commit", "push", "merge", "pull", "rebase", "cherry-pick", "revert", "am", "bisect")
] + ["git checkout", "git switch", "git restore", "git clone", "git worktree", "git submodule"]
_HAS_SUBCOMMANDS = (roles.DISPATCHES, roles.LAUNCHES, roles.REARRANGES, roles.RUNS_SCRIPT)


class Runner:
    """One for a call, shared by every shell that the call starts."""

    def __init__(self, follow: Callable[[Script, Runner], None]) -> None:
        self.disk = Disk()
        self.commands: list[tuple[str, ...]] = []
        self.tokens = Budget(MAX_TOKENS)
        self._steps = Budget(MAX_STEPS)
        self._deadline = time.process_time() + MAX_SECONDS
        # All the text that expansions and commands produce.
        self.characters = Budget(MAX_CHARACTERS)
        self._follow = follow

    def count_step(self) -> None:
        self._steps.spend()
        if time.process_time() > self._deadline:
            raise Unreadable

    def touches(self) -> Touches:
        disk = self.disk
        return Touches(
            reads=tuple(path for path in disk.reads if SCRATCH not in path),
            writes=tuple(path for path in disk.written if SCRATCH not in path),
            changes=tuple(disk.changes),
            commands=tuple(dict.fromkeys(self.commands)),
            unexplained=disk.unexplained or disk.ran_git_hooks,
            rearranges=disk.rearranged or (disk.tidied and not disk.unexplained and not self._writes_own_text()),
        )

    def _writes_own_text(self) -> bool:
        """As in `sed -i ... a.py && black .`"""
        return any(change.action == ALTER or UNKNOWN in change.text for change in self.disk.changes)

    def run_script(self, script: Script) -> None:
        try:
            self._follow(script, self)
        except (Unreadable, RecursionError):
            # What was followed up to here does run.
            self.disk.unexplained = True

    def run(self, command: Command) -> None:
        if not command.words:
            return
        self.count_step()
        self.commands.append(tuple(command.words))
        first, *rest = command.words
        if rest in (["--help"], ["--version"]) or self._runs_saved_script(command):
            return
        name = table.program_name(first)
        program = table.look_up(name)
        if not program or _is_project_script(first):
            self.disk.unexplained = True
        if program:
            self._invoke(name, program, command.replace(words=rest))

    def _runs_saved_script(self, command: Command) -> bool:
        """Follows a shell script that an earlier part of the command line wrote."""
        first, *rest = command.words
        code = self.disk.written.get(locate(first, command.cwd) or "", UNKNOWN) if "/" in first else UNKNOWN
        opening = code.partition("\n")[0]
        if code == UNKNOWN or (opening.startswith("#!") and not opening.endswith(("/sh", " sh", "bash"))):
            return False
        self.run_script(Script(SHELL, code, command.cwd, tuple(rest), command.stdin, command.variables))
        return True

    def _invoke(self, name: str, program: Program, given: Command) -> None:
        """`given` has the words after `name`."""
        disk = self.disk
        arguments = Arguments(program, given.words)
        if arguments.has(program.unnamed):
            disk.unexplained = True
        cwd = UNKNOWN if arguments.has(program.elsewhere) else given.cwd
        for folder in arguments.values(program.chdir):
            cwd = locate(folder, cwd) or UNKNOWN
        for output in arguments.values(program.output):
            disk.write(ALTER, output, cwd)
        if arguments.has(f"--help --version {program.idle}") and not arguments.has(program.anyway):
            return
        operands = arguments.operands
        if program.role in _HAS_SUBCOMMANDS and operands:
            longer_name = f"{name} {operands[0]}"
            if subcommand := table.look_up(longer_name):
                self._invoke(longer_name, subcommand, given.replace(words=operands[1:], cwd=cwd))
                return
        if name in _RUN_GIT_HOOKS:
            disk.ran_git_hooks = True
        if program.in_place:
            # BSD sed takes an empty backup suffix as a word of its own.
            operands = [operand for operand in operands if operand]
        if not arguments.has(program.script):
            operands = operands[program.skip :]
        call = Invocation(name, program, arguments, operands, cwd, given.stdin)
        if program.role in _STARTS_OTHERS:
            self._start_others(call, given)
        else:
            _touch_files(call, disk)

    def _start_others(self, call: Invocation, given: Command) -> None:
        from rulecue.touches.programs import wrappers

        for started in wrappers.started_by(call, given.words, self.disk):
            if isinstance(started, Script):
                self.run_script(started.replace(variables=given.variables))
            else:
                self.run(started.replace(variables=given.variables))


def _is_project_script(word: str) -> bool:
    """`./test` and `scripts/install` are not the programs of those names, though `.venv/bin/black` is."""
    folder = os.path.dirname(word)
    return bool(folder) and not os.path.isabs(word) and not folder.lstrip("./").endswith(("/bin", "/.bin", "/Scripts"))


def _touch_files(call: Invocation, disk: Disk) -> None:
    role = call.program.role
    if role in (roles.NAMES, roles.READS):
        _read_or_edit(call, disk)
    elif role == roles.DISPATCHES:
        # The table does not have this subcommand.
        disk.unexplained = True
    elif role == roles.REARRANGES:
        if call.arguments.has(call.program.in_place or roles.ALWAYS):
            disk.rearranged = True
    elif role == roles.MAKES_FOLDERS:
        for operand in call.operands:
            disk.make_folder(locate(operand, call.cwd))
    elif role == roles.TEES:
        for operand in call.operands:
            disk.write(APPEND if call.arguments.has("-a --append") else PUT, operand, call.cwd, call.stdin)
    elif role == roles.FORMATS:
        from rulecue.touches.programs import formatters

        formatters.run(call, disk)
    elif role in (roles.PATCHES, roles.APPLIES_DIFF):
        from rulecue.touches.programs import patching

        patching.run(call, disk)
    elif role in (roles.UNTRACKS, roles.RESTORES, roles.CHECKS_OUT):
        from rulecue.touches.programs import git

        git.run(call, disk)
    else:
        from rulecue.touches.programs import files

        files.run(call, disk)


def _read_or_edit(call: Invocation, disk: Disk) -> None:
    in_place = call.arguments.has(call.program.in_place)
    for position, operand in enumerate(call.operands):
        if in_place or (position == 1 and call.program.writes_second):
            disk.write(ALTER, operand, call.cwd)
        elif call.program.role == roles.READS:
            disk.read(operand, call.cwd)
    if call.name.endswith(("sed", "awk")) and _script_may_write(call):
        disk.unexplained = True


def _script_may_write(call: Invocation) -> bool:
    """sed has `w FILE`, and awk has `print > FILE` and `system()`."""
    script = "\n".join(call.arguments.values(call.program.script) or call.arguments.operands[:1])
    if call.name.endswith("awk"):
        after_print = script.partition("print")[2]
        return "system" in script or ">" in after_print or "|" in after_print
    # In "s/new line/x/" the w ends a word. As a command or a flag it follows no letter, other flags aside.
    return any(not before.rstrip("gpI")[-1:].isalpha() for before in script.split("w ")[:-1])
