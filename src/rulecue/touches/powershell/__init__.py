"""Follows a PowerShell command line without running it."""

from __future__ import annotations

from rulecue.touches.powershell.walk import Walker
from rulecue.touches.programs import Script, start_folder
from rulecue.touches.programs.runner import Runner


def follow(script: Script, runner: Runner) -> None:
    Walker(runner, script.cwd).script(script.code)


def started_in(command: str, ended_in: str) -> str:
    """The folder, at or above `ended_in`, from which the command's `cd`s lead there."""
    return start_folder.search(ended_in, lambda folder, runner: _ends_in(command, folder, runner))


def _ends_in(command: str, folder: str, runner: Runner) -> str:
    walker = Walker(runner, folder)
    walker.script(command)
    return walker.state.cwd
