"""Follows a bash command line without running it."""

from __future__ import annotations

from rulecue.touches.programs import Script
from rulecue.touches.programs.runner import Runner
from rulecue.touches.shell.scope import Scope
from rulecue.touches.shell.walk import Walker


def follow(script: Script, runner: Runner) -> None:
    Walker(runner, script.stdin).script(script.code, Scope(script.cwd, {}, script.arguments))


def started_in(command: str, ended_in: str) -> str:
    """The folder, at or above `ended_in`, from which the command's `cd`s lead there."""
    from rulecue.touches.programs import start_folder

    return start_folder.search(ended_in, lambda folder, runner: _ends_in(command, folder, runner))


def _ends_in(command: str, folder: str, runner: Runner) -> str | None:
    succeeded = Walker(runner).script(command, Scope(folder, {})).succeeded
    return succeeded.cwd if succeeded else None
