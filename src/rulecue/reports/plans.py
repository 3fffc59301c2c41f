"""Shows a plan of changes, and carries it out."""

from __future__ import annotations

import os

from rulecue.install.changes import Plan
from rulecue.reports.terminal import say, say_text


def shown(path: str, top: str) -> str:
    """From `top`, or else from the home folder."""
    home = os.path.expanduser("~")
    if top != home and path.startswith(os.path.join(top, "")):
        return os.path.relpath(path, top).replace(os.sep, "/")
    if path.startswith(os.path.join(home, "")):
        return "~/" + os.path.relpath(path, home).replace(os.sep, "/")
    return path


def carry_out(plan: Plan, top: str, *, dry_run: bool) -> None:
    if dry_run:
        plan.refuse_read_only()
    else:
        plan.apply(keep=top)
    if top not in (os.path.expanduser("~"), os.path.realpath(os.getcwd())):
        say(f"In {top}, the project's root:")
    for change in plan.changes():
        name = shown(change.path, top)
        if dry_run:
            say_text(change.diff(name))
        else:
            verb = "created" if change.before is None else "removed" if change.after is None else "updated"
            say((verb, "green"), " ", name)
    if not plan.changes():
        say("Nothing to change.")
    elif dry_run:
        say(("This was a dry run: nothing was changed.", "bold"))
