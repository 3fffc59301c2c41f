"""Which files a call reads and writes. A command line is followed to find out, and never run."""

from __future__ import annotations

import os

from rulecue.core.events import PATCH, POWERSHELL, PROMPT, READ, SHELL, Call
from rulecue.touches.model import NOT_SOURCE, UNKNOWN_PART, Touches, absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.programs import Script
    from rulecue.touches.programs.runner import Runner

__all__ = ["NOT_SOURCE", "UNKNOWN_PART", "Touches", "absolute", "find"]


def find(call: Call, cwd: str) -> Touches:
    if call.kind in (SHELL, POWERSHELL):
        return _of_command_line(call, cwd)
    if call.kind == PATCH:
        from rulecue.touches import patch

        return Touches(writes=_paths(patch.files(call.target), cwd))
    if call.kind == PROMPT:
        from rulecue.touches import mentions

        return Touches(reads=_paths(mentions.files(call.target, cwd), cwd))
    name = call.target
    # A model that has seen Windows paths may send one anywhere, and means folders by it.
    if "\\" in name and not os.path.lexists(absolute(name, cwd) or ""):
        name = name.replace("\\", "/")
    if call.kind == READ:
        return Touches(reads=_paths([name], cwd))
    return Touches(writes=_paths([name], cwd), write_tool=call.kind)


def _paths(names: list[str], cwd: str) -> tuple[str, ...]:
    paths = dict.fromkeys(absolute(name, cwd) for name in names)
    return tuple(path for path in paths if path)


def _of_command_line(call: Call, cwd: str) -> Touches:
    from rulecue.touches.programs import UNKNOWN, Script
    from rulecue.touches.programs.runner import Runner

    if UNKNOWN in call.target:
        # No shell can be given this character.
        return Touches()
    runner = Runner(_follow)
    runner.run_script(Script(call.kind, call.target, cwd))
    return runner.touches()


def _follow(script: Script, runner: Runner) -> None:
    """Either shell can start the other, and only this function knows both."""
    if script.language == POWERSHELL:
        from rulecue.touches import powershell

        powershell.follow(script, runner)
    else:
        from rulecue.touches import shell

        shell.follow(script, runner)
