"""Which files a shell command reads and writes, found without running it."""

from __future__ import annotations

import os

from rulecue.touches import Touches
from rulecue.touches.shell.syntax import Unparsable
from rulecue.touches.shell.walk import Walker
from rulecue.touches.shell.words import Scope


def find(command: str, cwd: str) -> Touches:
    walker = Walker()
    try:
        walker.script(command, Scope(cwd, {}))
    except (Unparsable, RecursionError):
        return Touches()
    return walker.disk.touches


def started_in(command: str, ended_in: str) -> str:
    """The folder, at or above `ended_in`, from which the command's `cd`s lead there."""
    folder = ended_in
    while True:
        try:
            succeeded, _ = Walker().script(command, Scope(folder, {}))
        except (Unparsable, RecursionError):
            return ended_in
        if succeeded and succeeded.cwd == os.path.normpath(ended_in):
            return folder
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return ended_in
