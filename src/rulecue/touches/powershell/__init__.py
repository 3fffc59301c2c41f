"""Follows a PowerShell command line without running it."""

from __future__ import annotations

import re

from rulecue.core.events import SHELL
from rulecue.touches.powershell.walk import Walker
from rulecue.touches.programs import Script, start_folder
from rulecue.touches.programs.runner import Runner

# PowerShell would refuse this, but Codex carries it out itself, whichever shell it has.
_PATCH_IN_HERE_DOCUMENT = r"\s*(?:cd [^\n&]+&&\s*)?apply_?patch\s*<<"


def follow(script: Script, runner: Runner) -> None:
    if re.match(_PATCH_IN_HERE_DOCUMENT, script.code):
        runner.run_script(script.replace(language=SHELL))
    else:
        Walker(runner, script.cwd).script(script.code)


def started_in(command: str, ended_in: str) -> str:
    """The folder, at or above `ended_in`, from which the command's `cd`s lead there."""
    return start_folder.search(ended_in, lambda folder, runner: _ends_in(command, folder, runner))


def _ends_in(command: str, folder: str, runner: Runner) -> str:
    walker = Walker(runner, folder)
    walker.script(command)
    return walker.state.cwd
