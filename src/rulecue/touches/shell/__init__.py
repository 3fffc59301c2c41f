"""Follows a bash command line without running it."""

from __future__ import annotations

from rulecue.core.events import SHELL
from rulecue.touches.programs import Script
from rulecue.touches.programs.runner import Runner
from rulecue.touches.shell import plain


def follow(script: Script, runner: Runner) -> None:
    commands = plain.commands(script.code, script.cwd)
    if commands is None:
        _walk(script, runner)
        return
    for command in commands:
        runner.run(command.replace(stdin=script.stdin, variables=script.variables))


def started_in(command: str, ended_in: str) -> str:
    """The folder, at or above `ended_in`, from which the command's `cd`s lead there."""
    if "cd" not in command and "pushd" not in command:
        return ended_in
    from rulecue.touches.programs import start_folder

    return start_folder.search(ended_in, lambda folder, runner: _walk(Script(SHELL, command, folder), runner))


def _walk(script: Script, runner: Runner) -> str | None:
    """Returns the folder that the script ends in if it succeeds."""
    from rulecue.touches.shell.scope import Scope
    from rulecue.touches.shell.walk import Walker

    scope = Scope(script.cwd, script.variables or {}, script.arguments)
    succeeded = Walker(runner, script.stdin).script(script.code, scope).succeeded
    return succeeded.cwd if succeeded else None
