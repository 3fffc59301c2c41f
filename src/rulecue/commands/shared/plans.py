"""Provides what `init` and `uninstall` share: their flags, and showing and carrying out a plan of changes."""

import os
from argparse import ArgumentParser

from rulecue.commands.shared.terminal import say, say_text
from rulecue.core import HOST_NAMES
from rulecue.hosts import setup
from rulecue.install import registering
from rulecue.install.changes import Plan, identity


def add_arguments(parser: ArgumentParser) -> None:
    """Add the flags that `init` and `uninstall` share."""
    parser.add_argument("--host", action="append", choices=HOST_NAMES, help="this host; may be repeated")
    parser.add_argument("--user", action="store_true", help="in your own settings, for all projects")
    parser.add_argument(
        "--resident", action="store_true", help="your own hooks in Claude Code and Codex that start no process"
    )
    parser.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")


def unregister(plan: Plan, host: setup.Setup, root: str | None) -> dict[str, str]:
    """Plan to remove every hook of ours from a host's files, but for those of a host whose file is linked to them."""
    registration, names = host.registration(root), set(HOST_NAMES)
    for other in (candidate.registration(root) for candidate in setup.chosen() if candidate is not host):
        # Reading the other path also tells the plan about the link, so that it will not delete the file.
        if identity(other.path) == identity(registration.path) and plan.has(other.path):
            names.remove(other.host)
    return registering.unregister(plan, registration, names)


def shown(path: str, root: str | None) -> str:
    """Return the path as a person would write it: from the project's root, or else from the home folder."""
    home = os.path.expanduser("~")
    if root and root != home and path.startswith(os.path.join(root, "")):
        return os.path.relpath(path, root).replace(os.sep, "/")
    if path.startswith(os.path.join(home, "")):
        return "~/" + os.path.relpath(path, home).replace(os.sep, "/")
    return path


def warn(message: str) -> None:
    """Show a warning as a paragraph of its own."""
    say()
    say((message, "yellow"))


def carry_out(plan: Plan, root: str | None, *, dry_run: bool) -> None:
    """Make the changes and list the files or, in a dry run, show the diff."""
    if dry_run:
        plan.refuse_read_only()
    else:
        plan.apply(keep=root or os.path.expanduser("~"))
    if root and root != os.path.realpath(os.getcwd()):
        say(f"In {root}, the project's root:")
    for change in plan.changes():
        if dry_run:
            say_text(change.diff(shown(change.path, root)))
        else:
            say((change.verb, "green"), " ", shown(change.path, root))
    if not plan.changes():
        say("Nothing to change.")
    elif dry_run:
        say(("This was a dry run: nothing was changed.", "bold"))
