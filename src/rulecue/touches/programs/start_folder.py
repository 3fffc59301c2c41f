"""Works back from the folder that a command line ended in to the one that it started in."""

from __future__ import annotations

import os

from rulecue.touches.programs import Unreadable
from rulecue.touches.programs.runner import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def search(ended_in: str, ends_in: Callable[[str, Runner], str | None]) -> str:
    """Tries `ended_in` and each folder above it. `ends_in` follows the command from one, and says where it leads."""
    folders = [ended_in]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    possible = []
    for folder in folders:
        # A shell that the command starts cannot change its folder, so none is followed.
        runner = Runner(lambda script, runner: None)
        try:
            if ends_in(folder, runner) != os.path.normpath(ended_in):
                continue
        except (Unreadable, RecursionError):
            break
        # `cd src; ls` also ends in src if it starts there, but only because its `cd` fails.
        if not runner.disk.missed_a_folder:
            return folder
        possible.append(folder)
    return possible[0] if possible else ended_in
