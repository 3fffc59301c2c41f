"""Records what the programs in a command line would do to files. The bash and PowerShell readers share this.

The modules for git, patches and wrappers are imported late, because most commands need none of them.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from rulecue.touches import model
from rulecue.touches.disk import VirtualDisk, locate, looks_like_file
from rulecue.touches.model import ALTER, UNKNOWN, CannotFollow, ExpandedCommand, ShellScript, Touches, WorkLimit
from rulecue.touches.programs import arguments as roles
from rulecue.touches.programs import table
from rulecue.touches.programs.arguments import Invocation, ParsedArguments, Program

_MAX_TOKENS = 200_000
_MAX_STEPS = 20_000
_MAX_CHARACTERS = 1 << 26
# Steps differ widely in cost, so processor time is limited too, to keep the hook inside its deadline.
_MAX_SECONDS = 1.5
_MAX_BRACE_ALTERNATIVES = 1000


class ProgramRunner:
    """Follows the programs of one call. Every shell that the call starts shares its disk and its limits."""

    def __init__(self, follow: Callable[[ShellScript, ProgramRunner], None]) -> None:
        self.disk = VirtualDisk()
        self.commands: list[tuple[str, ...]] = []
        self.tokens = WorkLimit(_MAX_TOKENS)
        # This counts all the text that expansions and commands produce.
        self.characters = WorkLimit(_MAX_CHARACTERS)
        self._steps = WorkLimit(_MAX_STEPS)
        self._deadline = time.process_time() + _MAX_SECONDS
        self._follow = follow

    def count_step(self) -> None:
        """Count one command, and raise CannotFollow if there have been too many or the time is up."""
        self._steps.spend()
        if time.process_time() > self._deadline:
            raise CannotFollow

    def touches(self) -> Touches:
        """Return all that has been recorded."""
        disk = self.disk
        # `sed -i ... a.py && black .` formats, but it also writes text of the agent's own.
        writes_own_text = any(change.action == ALTER or UNKNOWN in change.text for change in disk.changes)
        only_formats = disk.formatted_or_restored and not disk.has_unknown_writes and not writes_own_text
        return Touches(
            reads=tuple(path for path in disk.reads if model.TEMPORARY not in path),
            writes=tuple(path for path in disk.written if model.TEMPORARY not in path),
            changes=tuple(disk.changes),
            commands=tuple(dict.fromkeys(self.commands)),
            has_unknown_writes=disk.has_unknown_writes or disk.has_side_effects,
            rearranges=disk.git_moved_tree or only_formats,
        )

    def run_script(self, script: ShellScript) -> None:
        """Follow a script as far as possible. If it cannot be followed to its end, what came before still counts."""
        try:
            self._follow(script, self)
        except (CannotFollow, RecursionError):
            self.disk.has_unknown_writes = True

    def run(self, command: ExpandedCommand) -> None:
        """Record the effects of one program. A program that is not in the table makes the call a script."""
        if not command.words:
            return
        self.count_step()
        self.commands.append(tuple(command.words))
        first, *rest = command.words
        if rest in (["--help"], ["--version"]):
            return
        name = table.program_name(first)
        program = table.look_up(name)
        if not program or _is_project_script(first):
            self.disk.has_unknown_writes = True
        if program:
            self._invoke(name, program, command.replace(words=rest))

    def _invoke(self, name: str, program: Program, given: ExpandedCommand) -> None:
        """Apply a program's options, and then its subcommand or its role. `given` has the words after `name`."""
        arguments = ParsedArguments(program, given.words)
        if arguments.has(program.unnamed):
            self.disk.has_unknown_writes = True
        cwd = UNKNOWN if arguments.has(program.elsewhere) else given.cwd
        for folder in arguments.values(program.chdir):
            cwd = locate(folder, cwd) or UNKNOWN
        for output in arguments.values(program.output):
            self.disk.write(ALTER, output, cwd)
        if arguments.has(f"--help --version {program.idle}") and not arguments.has(program.anyway):
            return
        operands = arguments.operands
        if operands and (subcommand := table.look_up(f"{name} {operands[0]}")):
            self._invoke(f"{name} {operands[0]}", subcommand, given.replace(words=operands[1:], cwd=cwd))
            return
        if program.in_place:
            # BSD sed takes an empty backup suffix as a word of its own.
            operands = [operand for operand in operands if operand]
        if not arguments.has(program.script):
            operands = operands[program.skip :]
        self._apply_role(Invocation(name, program, arguments, given.words, operands, cwd, given.stdin), given)

    def _apply_role(self, call: Invocation, given: ExpandedCommand) -> None:
        role = call.program.role
        if role in _EFFECTS:
            _EFFECTS[role](call, self.disk)
        elif role == roles.DISPATCHES:
            # The table does not have this subcommand.
            self.disk.has_unknown_writes = True
        elif role in (roles.PATCHES, roles.APPLIES_DIFF):
            from rulecue.touches.programs import patching

            patching.record(call, self.disk)
        elif role in (roles.GIT_REMOVES, roles.GIT_RESTORES, roles.GIT_CHECKS_OUT):
            from rulecue.touches.programs import git

            git.record(call, self.disk)
        else:
            from rulecue.touches.programs import wrappers

            for started in wrappers.started_by(call, self.disk):
                if isinstance(started, ShellScript):
                    self.run_script(started.replace(variables=given.variables))
                else:
                    self.run(started.replace(variables=given.variables))


def find_start_folder(ended_in: str, ends_in: Callable[[str, ProgramRunner], str | None]) -> str:
    """Return the folder, at or above `ended_in`, in which a command line must have started in order to end there.

    `ends_in` follows the command line from a given folder, and returns the folder that it leads to.
    """
    folders = [ended_in]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    possible = []
    for folder in folders:
        # An inner shell cannot change the outer one's folder, so none is followed.
        runner = ProgramRunner(lambda script, runner: None)
        try:
            if ends_in(folder, runner) != os.path.normpath(ended_in):
                continue
        except (CannotFollow, RecursionError):
            break
        # `cd src; ls` also ends in src if it starts there, but only because its `cd` fails.
        if not runner.disk.failed_to_enter_folder:
            return folder
        possible.append(folder)
    return possible[0] if possible else ended_in


def expand_braces(text: str) -> list[str]:
    """Return the texts that `a{b,c}` or `a{1..3}` stands for, or just UNKNOWN if there are too many."""
    import bracex

    if len(text) > model.MAX_PATH:
        return [UNKNOWN]
    try:
        return bracex.expand(text, limit=_MAX_BRACE_ALTERNATIVES)
    except (bracex.ExpansionLimitException, ValueError, OverflowError):
        return [UNKNOWN]


def _is_project_script(word: str) -> bool:
    """Return whether a word is a script such as `./test`, as opposed to an installed tool like `.venv/bin/black`."""
    folder = os.path.dirname(word)
    return bool(folder) and not os.path.isabs(word) and not folder.lstrip("./").endswith(("/bin", "/.bin", "/Scripts"))


def _read_or_edit(call: Invocation, disk: VirtualDisk) -> None:
    in_place = call.arguments.has(call.program.in_place)
    for position, operand in enumerate(call.operands):
        if in_place or (position == 1 and call.program.writes_second):
            disk.write(ALTER, operand, call.cwd)
        elif call.program.role == roles.READS:
            disk.read(operand, call.cwd)
    if call.name.endswith(("sed", "awk")) and _script_may_write(call):
        disk.has_unknown_writes = True


def _script_may_write(call: Invocation) -> bool:
    """Return whether a sed script may use `w FILE`, or an awk script `print > FILE` or `system()`."""
    script = "\n".join(call.arguments.values(call.program.script) or call.arguments.operands[:1])
    if call.name.endswith("awk"):
        after_print = script.partition("print")[2]
        return "system" in script or ">" in after_print or "|" in after_print
    # In "s/new line/x/" the w ends a word. As a command or a flag, it follows no letter except another flag.
    return any(not before.rstrip("gpI")[-1:].isalpha() for before in script.split("w ")[:-1])


def _change_each_operand(call: Invocation, disk: VirtualDisk) -> None:
    for operand in call.operands:
        match call.program.role:
            case roles.MAKES_FOLDERS:
                disk.make_folder(locate(operand, call.cwd))
            case roles.CREATES:
                disk.write(model.APPEND, operand, call.cwd)
            case roles.TEES:
                action = model.APPEND if call.arguments.has("-a --append") else model.PUT
                disk.write(action, operand, call.cwd, call.stdin)
            case roles.REMOVES:
                disk.remove(operand, call.cwd, recursive=call.arguments.has(call.program.recursive))
            case roles.CONVERTS if operand.startswith("if="):
                disk.read(operand.removeprefix("if="), call.cwd)
            case roles.CONVERTS if operand.startswith("of="):
                disk.write(ALTER, operand.removeprefix("of="), call.cwd)


def _copy_or_move(call: Invocation, disk: VirtualDisk) -> None:
    folders = [folder + "/" for folder in call.arguments.values(call.program.into)]
    *sources, target = call.operands + folders[:1] or [""]
    if not sources and UNKNOWN in target:
        # One unknown word may stand for both operands.
        disk.has_unknown_writes = True
    for source in sources:
        new_name = disk.destination(source, target, call.cwd)
        if call.arguments.has("--parents"):
            new_name = f"{target}/{source}"
        elif call.arguments.has("-T --no-target-directory"):
            new_name = target
        if call.program.role == roles.MOVES:
            disk.move(source, new_name, call.cwd)
        else:
            disk.copy(source, new_name, call.cwd, recursive=call.arguments.has(call.program.recursive))


def _format(call: Invocation, disk: VirtualDisk) -> None:
    # `cargo fmt -- --check` passes an option on as an operand.
    if not call.arguments.has(call.program.in_place) or {*call.operands} & {*call.program.idle.split()}:
        return
    disk.formatted_or_restored = True
    names: list[str] = []
    for operand in call.operands:
        name = operand.replace(model.NO_MATCH, "")
        if disk.is_file(model.absolute(name, call.cwd)):
            names.append(name)
        elif call.name.startswith(table.EXPAND_GLOBS) and set(name) & set("*?{!") and UNKNOWN not in name:
            patterns = expand_braces(name.removeprefix("!"))
            matches = [match for pattern in patterns for match in disk.glob(pattern, call.cwd, recursive=True)]
            names = [kept for kept in names if kept not in matches] if name.startswith("!") else names + matches
        elif looks_like_file(operand) and not name.startswith("-") and model.absolute(name, call.cwd):
            # An earlier part of the command may create this file. Any other word is a folder or an option's value.
            names.append(name)
    for name in names:
        disk.write(model.FORMAT, name, call.cwd)


def _run_git_hooks(call: Invocation, disk: VirtualDisk) -> None:
    disk.has_side_effects = True


def _move_git_tree(call: Invocation, disk: VirtualDisk) -> None:
    if call.arguments.has(call.program.in_place or roles.ALWAYS):
        disk.git_moved_tree = True
    if call.name not in ("git stash", "git clean", "git reset"):
        _run_git_hooks(call, disk)


_EFFECTS = {
    roles.NAMES: _read_or_edit,
    roles.READS: _read_or_edit,
    roles.MAKES_FOLDERS: _change_each_operand,
    roles.CREATES: _change_each_operand,
    roles.TEES: _change_each_operand,
    roles.REMOVES: _change_each_operand,
    roles.CONVERTS: _change_each_operand,
    roles.COPIES: _copy_or_move,
    roles.MOVES: _copy_or_move,
    roles.FORMATS: _format,
    roles.GIT_RUNS_HOOKS: _run_git_hooks,
    roles.GIT_MOVES_TREE: _move_git_tree,
}
