"""`rulecue match` names the rules that govern some files, or prints their text."""

import os
import sys
from argparse import ArgumentParser, Namespace

from rulecue.checks.diff import differences_since
from rulecue.commands.shared.terminal import Json, say, say_json, say_text
from rulecue.commands.shared.workspace import Workspace
from rulecue.delivery import messages
from rulecue.rules.matches import merge
from rulecue.rules.model import Rule


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("files", nargs="*", metavar="FILE")
    parser.add_argument("--bodies", action="store_true", help="print the rules' text too")
    parser.add_argument(
        "--diff", nargs="?", const="", metavar="REV", help="the files changed since REV, or not yet committed"
    )


def run(arguments: Namespace) -> int:
    """Print the names or the text of the rules that govern the files."""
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
        say_json(_listing(workspace, files, with_bodies=arguments.bodies))
    elif not arguments.bodies:
        _print_names(_listing(workspace, files, with_bodies=False), headed=len(files) > 1 or arguments.diff is not None)
    elif text := full_text(workspace, files):
        say_text(text)
    for problem in workspace.library.problems():
        print(f"rulecue: {problem}", file=sys.stderr)
    for file in files:
        if not workspace.library.places(workspace.resolve(file)):
            print(f"rulecue: {file!r} is outside {workspace.root}; run this in the file's project", file=sys.stderr)
    return 0


def _listing(workspace: Workspace, files: list[str], *, with_bodies: bool) -> list[Json]:
    """Return the rules of each file, as if it were touched alone. The files are paths as a user writes them."""

    def describe(rule: Rule) -> Json:
        fields: Json = {"path": rule.path, "description": rule.description}
        if with_bodies:
            body = workspace.library.body(rule)
            fields["body"] = body.text if body and not rule.oversized else None
        return fields

    found = workspace.hits_of_each([workspace.resolve(file) for file in files])
    return [
        {"file": file, "matches": [describe(match.rule) for match in merge(hits)]}
        for file, hits in zip(files, found, strict=True)
    ]


def _print_names(listing: list[Json], *, headed: bool) -> None:
    for entry in listing:
        if headed:
            say((entry["file"], "bold"), (":" if entry["matches"] else ": no rules", "dim"))
        for rule in entry["matches"]:
            description = f" — {rule['description']}" if rule["description"] else ""
            say("  " * headed, rule["path"], (description, "dim"))


def _changed(root: str, revision: str) -> list[str]:
    """Return the changed paths: both names of a renamed file, and untracked files unless two commits are compared."""
    files = {difference.file(path) for difference in differences_since(root, revision) for path in difference.changed}
    return sorted(os.path.relpath(file, root).replace(os.sep, "/") for file in files)


def full_text(workspace: Workspace, written: list[str]) -> str:
    """Return the files' rules, each once and whole, in the tags that the hook uses."""
    blocks, named = [], []
    for match in workspace.library.match(map(workspace.resolve, written)):
        if match.rule.size and (body := workspace.library.body(match.rule)):
            blocks.append(messages.body(match, body.text))
        else:
            named.append(match)
    return "\n\n".join([*blocks, messages.index(named, float("inf"))]).strip()
