"""Finds the files that a call reads and writes. A command line is parsed and followed, but never run."""

from __future__ import annotations

import os
import re

from rulecue.core.events import PATCH, POWERSHELL, PROMPT, READ, SHELL, Call
from rulecue.touches.model import NOT_SOURCE, UNKNOWN, UNKNOWN_PART, ShellScript, Touches, absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.programs import ProgramRunner

__all__ = ["NOT_SOURCE", "UNKNOWN_PART", "Touches", "absolute", "find"]

_MAX_MENTIONS = 500


def find(call: Call, cwd: str) -> Touches:
    """Return what a call made in the folder `cwd` does to files."""
    if call.kind in (SHELL, POWERSHELL):
        return _of_command_line(call, cwd)
    if call.kind == PATCH:
        from rulecue.touches import patch

        return Touches(writes=_paths(patch.files(call.target), cwd))
    if call.kind == PROMPT:
        return Touches(reads=_paths(_mentioned_files(call.target, cwd), cwd))
    name = call.target
    # A model that has seen Windows paths may use backslashes between folders on any system.
    if "\\" in name and not os.path.lexists(absolute(name, cwd) or ""):
        name = name.replace("\\", "/")
    if call.kind == READ:
        return Touches(reads=_paths([name], cwd))
    return Touches(writes=_paths([name], cwd), write_tool=call.kind)


def _paths(names: list[str], cwd: str) -> tuple[str, ...]:
    paths = dict.fromkeys(absolute(name, cwd) for name in names)
    return tuple(path for path in paths if path)


def _mentioned_files(prompt: str, cwd: str) -> list[str]:
    """Return the existing files that a prompt attaches with `@path`."""
    names = []
    for quoted, bare in re.findall(r'(?<!\S)@(?:"([^"\n]{1,4096})"|(\S{1,4096}))', prompt)[:_MAX_MENTIONS]:
        written = quoted or bare
        if written.startswith("~/"):
            written = os.path.expanduser(written)
        # A mention may have a line range after it, or end a sentence.
        for name in (written, written.partition("#")[0].rstrip(".,;:!?)'\"，。")):
            if os.path.isfile(absolute(name, cwd) or ""):
                names.append(name)
                break
    return names


def _of_command_line(call: Call, cwd: str) -> Touches:
    from rulecue.touches.programs import ProgramRunner

    if UNKNOWN in call.target:
        # The system refuses to start a shell with this character in its command.
        return Touches()
    runner = ProgramRunner(_follow)
    runner.run_script(ShellScript(call.kind, call.target, cwd))
    return runner.touches()


def _follow(script: ShellScript, runner: ProgramRunner) -> None:
    """Pass a script to the reader for its language. This lives here because either shell can start the other."""
    if script.language == POWERSHELL:
        from rulecue.touches import powershell

        powershell.follow(script, runner)
    else:
        from rulecue.touches import shell

        shell.follow(script, runner)
