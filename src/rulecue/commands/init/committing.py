"""Tells which of the files that `init` writes are still to be committed, and which git will not carry."""

import os
from collections.abc import Collection, Iterable

from rulecue.commands.shared.plans import shown
from rulecue.commands.shared.terminal import say
from rulecue.core import git
from rulecue.core.checkouts import git_folders
from rulecue.install.changes import Plan


def advise(plan: Plan, root: str, files: Iterable[str]) -> None:
    """List those of the files that are new or changed, and warn of any that teammates will not get."""
    if not git_folders(root):
        return
    # A local settings file is personal by convention, so it is no mistake to ignore one.
    shared = [path for path in dict.fromkeys(files) if not path.endswith(".local.json")]
    inside = {path: name for path in shared if (name := _name_in_git(path, root))}
    names = list(dict.fromkeys(inside.values()))
    changed = {_name_in_git(change.path, root) for change in plan.changes()}
    try:
        ignored = git.ignored(root, names)
        untracked = _untracked(root, names)
    except git.GitError:
        ignored, untracked = set(), set()

    if to_commit := [name for name in names if name not in ignored and (name in changed or name in untracked)]:
        say()
        say("Commit these, so that the team has them. A teammate without rulecue is not disturbed by them.")
        for name in to_commit:
            say("  ", name)
    warnings = [
        f"git ignores {name}, so teammates will not get it: un-ignore it, or `git add --force` it."
        for name in names
        if name in ignored
    ]
    warnings += [
        f"{shown(path, root)} is a link out of the repository, so teammates will not get it."
        for path in shared
        if path not in inside
    ]
    if warnings:
        say()
    for warning in warnings:
        say((warning, "yellow"))


def _name_in_git(path: str, root: str) -> str | None:
    """Return the path in the repository of the file that this one leads to, or None if that is outside it."""
    real = os.path.realpath(path)
    return os.path.relpath(real, root).replace(os.sep, "/") if real.startswith(os.path.join(root, "")) else None


def _untracked(root: str, names: Collection[str]) -> set[str]:
    return set(names) - set(git.names(git.run(root, "--literal-pathspecs", "ls-files", "-z", "--", *names)))
