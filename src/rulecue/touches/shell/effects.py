"""Applies a program's entry in the table to its arguments."""

from __future__ import annotations

import os
import re

from rulecue.touches import absolute
from rulecue.touches.shell import programs
from rulecue.touches.shell.options import Arguments
from rulecue.touches.shell.programs import PROGRAMS, Program
from rulecue.touches.shell.syntax import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.touches.shell.disk import Disk

_MAX_QUOTED = 2000


class Effects:
    def __init__(self, disk: Disk, run_shell: Callable[[str, str, list[str], str], None]) -> None:
        self.disk = disk
        # Takes the code, its folder, its arguments and its input.
        self.run_shell = run_shell

    def run(self, words: list[str], cwd: str, stdin: str, parent: str = "") -> None:
        if not words:
            return
        name = parent + os.path.basename(words[0]).removesuffix(".exe")
        program = PROGRAMS.get(name) or PROGRAMS.get(name.rstrip("0123456789."))
        if not program:
            self.disk.surprised = True
            return
        arguments = Arguments(program, words[1:])
        if arguments.has("--help --version") or (arguments.has(program.idle) and not arguments.has(program.in_place)):
            return
        for folder in arguments.values(program.chdir):
            cwd = absolute(folder, cwd) or UNKNOWN
        for output in arguments.values(program.output):
            self.disk.write(output, cwd)
        # BSD sed takes an empty backup suffix as a word of its own.
        operands = [operand for operand in arguments.operands if operand or not program.in_place]
        operands = operands[0 if arguments.has(program.script) else program.skip :]
        if name == "git checkout":
            files = [operand for operand in operands if os.path.isfile(absolute(operand, cwd) or "")]
            operands = files if arguments.before_dashes is None else operands[arguments.before_dashes :]
        if program.role == programs.DISPATCHES:
            self.run(operands, cwd, stdin, name + " ")
        elif not self._run_code(program, arguments, operands, cwd, stdin):
            self._touch_files(program, arguments, operands, cwd, stdin)

    def _run_code(self, program: Program, arguments: Arguments, operands: list[str], cwd: str, stdin: str) -> bool:
        role = program.role
        if role == programs.WRAPS:
            command = next((at for at, word in enumerate(operands) if "=" not in word and word != "-"), len(operands))
            self.run(operands[command:], cwd, stdin)
        elif role == programs.FEEDS:
            plain = not arguments.has("-0 -d -a --null") and not set(stdin) & set("'\"\\")
            for mark in arguments.values("-I"):
                for line in stdin.strip().split("\n")[:_MAX_QUOTED] if plain else [UNKNOWN]:
                    self.run([word.replace(mark, line) for word in operands], cwd, UNKNOWN)
            if operands and not arguments.has("-I"):
                self.run(operands + (stdin.split()[:_MAX_QUOTED] if plain else [UNKNOWN]), cwd, UNKNOWN)
        elif role == programs.RUNS_SHELL and arguments.has("-c") and operands:
            self.run_shell(operands[0], cwd, operands[2:], stdin)
        elif role == programs.RUNS_SHELL and (not operands or arguments.has("-s")):
            self.run_shell(stdin, cwd, operands, UNKNOWN)
        elif role == programs.RUNS_SCRIPT:
            self._run_script(program, arguments, operands, cwd, stdin)
        elif role != programs.RUNS_SHELL:
            return False
        self.disk.surprised = self.disk.surprised or role in (programs.RUNS_SHELL, programs.RUNS_SCRIPT)
        return True

    def _run_script(self, program: Program, arguments: Arguments, operands: list[str], cwd: str, stdin: str) -> None:
        """What a script does with a path is beyond knowing, so a path that it quotes counts as read."""
        scripts = arguments.values(program.script)
        if arguments.has(program.in_place):
            for file in operands[0 if scripts else 1 :]:
                self.disk.write(file, cwd)
            return
        if not scripts and (operands[:1] not in ([], ["-"]) or arguments.has("-m")):
            return
        quoted = re.findall(r"""["'`]([^"'`\n]{1,300})(?=["'`])""", "\n".join(scripts or [stdin])[: 1 << 20])
        for path in [*operands, *dict.fromkeys(quoted)][:_MAX_QUOTED]:
            # Without a folder, `.read` between two quoted texts would look like a file that is yet to be made.
            if "/" in path or path[:1].isalnum() or os.path.isfile(absolute(path, cwd) or ""):
                self.disk.read(path, cwd)

    def _touch_files(self, program: Program, arguments: Arguments, operands: list[str], cwd: str, stdin: str) -> None:
        disk, role = self.disk, program.role
        recursive = arguments.has(program.recursive)
        if role in (programs.COPIES, programs.MOVES):
            self._transfer(program, arguments, operands, cwd)
        elif role in (programs.PATCHES, programs.APPLIES_DIFF):
            for file in _patched(role, arguments, stdin):
                disk.write(file, cwd)
        else:
            for operand in operands:
                if role == programs.MAKES_FOLDERS:
                    disk.make_folder(absolute(operand, cwd))
                elif role == programs.ASSIGNS and operand[:3] in ("if=", "of="):
                    (disk.read if operand[0] == "i" else disk.write)(operand[3:], cwd)
                elif role == programs.REMOVES and recursive:
                    disk.write_tree(operand, cwd)
                elif role in (programs.WRITES, programs.REMOVES) or _in_place(program, arguments):
                    disk.write(operand, cwd)
                elif role == programs.READS:
                    disk.read(operand, cwd)

    def _transfer(self, program: Program, arguments: Arguments, operands: list[str], cwd: str) -> None:
        disk = self.disk
        *sources, written = operands + arguments.values(program.into)[:1] or [""]
        target = absolute(written, cwd)
        into = arguments.has(program.into) or written.endswith("/") or disk.is_folder(target)
        for name in sources:
            source = absolute(name, cwd)
            copy = target
            if target and into and not arguments.has("-T --no-target-directory"):
                copy = absolute(os.path.basename(name.rstrip("/")), target)
            is_tree = source is not None and disk.is_folder(source) and not os.path.islink(source)
            if source and copy and is_tree and arguments.has(program.recursive):
                for file in disk.files_below(source):
                    disk.write(file, copy)
                disk.make_folder(copy)
            elif copy and not is_tree:
                disk.write(copy, cwd)
            if program.role == programs.MOVES:
                disk.write_tree(name, cwd)


def _in_place(program: Program, arguments: Arguments) -> bool:
    values = arguments.values(program.in_place)
    # awk's -i loads any library, and only one of them edits in place.
    return "inplace" in values if program.in_place in program.valued.split() else bool(values)


def _patched(role: str, arguments: Arguments, stdin: str) -> list[str]:
    from rulecue.touches import patch

    if role == programs.PATCHES:
        return patch.files(arguments.operands[0] if arguments.operands else stdin)
    strip = "".join(arguments.values("-p")[:1])
    return patch.diff_files(stdin, int(strip) if strip.isdecimal() and len(strip) < 4 else 1)
