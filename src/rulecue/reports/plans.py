"""Shows a plan of changes, and carries it out."""

from __future__ import annotations

import os

from rulecue.install.changes import Plan
from rulecue.reports.terminal import say, say_text


def shown(path: str, top: str) -> str:
    return os.path.relpath(path, top) if path.startswith(os.path.join(top, "")) else path


def carry_out(plan: Plan, top: str, *, dry_run: bool) -> None:
    if not dry_run:
        plan.apply(keep=top)
    prefix = "~/" * (top == os.path.expanduser("~"))
    if not prefix and top != os.path.realpath(os.getcwd()):
        say(f"In {top}, the project's root:")
    for change in plan.changes():
        name = shown(change.path, top)
        name = name if os.path.isabs(name) else prefix + name
        if dry_run:
            say_text(change.diff(name))
        else:
            verb = "created" if change.before is None else "removed" if change.after is None else "updated"
            say((verb, "green"), " ", name)
    if not plan.changes():
        say("Nothing to change.")
    elif dry_run:
        say(("This was a dry run: nothing was changed.", "bold"))
