"""`rulecue match` names the rules that govern some files, or prints their text."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace

from rulecue.commands.shared import pull
from rulecue.commands.shared.terminal import say, say_json, say_text
from rulecue.commands.shared.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("files", nargs="*", metavar="FILE")
    parser.add_argument("--bodies", action="store_true", help="print the rules' text too")
    parser.add_argument(
        "--diff", nargs="?", const="", metavar="REV", help="the files changed since REV, or not yet committed"
    )


def run(arguments: Namespace) -> int:
    if not arguments.files and arguments.diff is None:
        arguments.usage_error("match needs a FILE or --diff")
    workspace = Workspace()
    files = list(arguments.files)
    if arguments.diff is not None:
        changed = _changed(workspace.root, arguments.diff)
        # A path from git starts at the root, even where the working folder has one of the same name.
        files += [
            path if workspace.resolve(path) == workspace.absolute(path) else workspace.absolute(path)
            for path in changed
        ]
    if arguments.json:
        say_json(pull.listing(workspace, files, with_bodies=arguments.bodies))
    elif not arguments.bodies:
        _print_names(workspace, files, headed=len(files) > 1 or arguments.diff is not None)
    elif text := pull.full_text(workspace, files):
        say_text(text)
    for problem in workspace.library.problems():
        print(f"rulecue: {problem}", file=sys.stderr)
    for file in files:
        if not workspace.library.places(workspace.resolve(file)):
            print(f"rulecue: {file!r} is outside {workspace.root}; run this in the file's project", file=sys.stderr)
    return 0


def _print_names(workspace: Workspace, files: list[str], *, headed: bool) -> None:
    found = list(workspace.matches_of_each([workspace.resolve(file) for file in files]))
    for file, matches in zip(files, found, strict=True):
        if headed:
            say((file, "bold"), (": no rules" if not matches else ":", "dim"))
        for match in matches:
            say(
                "  " * headed,
                match.rule.path,
                (f" — {match.rule.description}" if match.rule.description else "", "dim"),
            )


def _changed(root: str, revision: str) -> list[str]:
    """Return the changed paths: both names of a renamed file, and untracked files unless two commits are compared."""
    from rulecue.checks import differences

    files = {each.file(path) for each in differences.since(root, revision) for path in each.changed}
    return sorted(os.path.relpath(file, root).replace(os.sep, "/") for file in files)
