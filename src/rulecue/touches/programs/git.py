"""git's commands that take pathspecs: folders, and patterns that git expands itself."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from rulecue.system.checkouts import find_root
from rulecue.touches.model import DELETE, RESTORE, absolute
from rulecue.touches.programs import NO_MATCH, UNKNOWN, trees
from rulecue.touches.programs import arguments as roles
from rulecue.touches.programs.arguments import Invocation
from rulecue.touches.programs.disk import Disk, locate

_EXCLUDE = (":!", ":^", ":(exclude)")
_FROM_ROOT = (":/", ":(top)")
_GLOB = ":(glob)"


def run(call: Invocation, disk: Disk) -> None:
    arguments = call.arguments
    if call.program.role == roles.UNTRACKS:
        recursive = arguments.has(call.program.recursive)
        for name in _files(call.operands, call.cwd, disk, recursive=recursive):
            disk.write(DELETE, name, call.cwd)
    elif call.program.role == roles.RESTORES:
        if arguments.has("-W --worktree") or not arguments.has("-S --staged"):
            _restore(call.operands, call.cwd, disk)
    elif pathspecs := _checked_out(call, disk):
        _restore(pathspecs, call.cwd, disk)
    elif call.operands:
        # Without one, it only names a new branch.
        disk.rearranged = True


def _restore(pathspecs: list[str], cwd: str, disk: Disk) -> None:
    disk.tidied = True
    for name in _files(pathspecs, cwd, disk, recursive=True):
        if locate(name, cwd):
            disk.write(RESTORE, name, cwd)
        else:
            disk.rearranged = True


def _checked_out(call: Invocation, disk: Disk) -> list[str]:
    """The operands that are paths. Only the first can be a revision."""
    if call.name != "git checkout" or not call.operands:
        return []
    if call.arguments.before_dashes is not None:
        return call.operands[call.arguments.before_dashes :]
    first = call.operands[0]
    path = absolute(first, call.cwd)
    if disk.is_folder(path):
        is_path = not _is_branch(first, call.cwd)
    else:
        is_path = disk.is_file(path) or "*" in first or first.startswith(_FROM_ROOT)
    return call.operands if is_path else call.operands[1:]


def _is_branch(name: str, cwd: str) -> bool:
    """A branch is often called after a folder, as `docs` is, and git then takes the branch."""
    if UNKNOWN in cwd:
        return False
    git_folder = os.path.join(find_root(cwd), ".git")
    references = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
    if any(os.path.isfile(os.path.join(git_folder, reference)) for reference in references):
        return True
    try:
        with open(os.path.join(git_folder, "packed-refs"), encoding="utf-8", errors="replace") as packed:
            return any(line.rstrip().endswith(references) for line in packed)
    except OSError:
        return False


def _files(pathspecs: list[str], cwd: str, disk: Disk, *, recursive: bool) -> list[str]:
    names: list[str] = []
    excluded: set[str | None] = set()
    for pathspec in pathspecs:
        pathspec = pathspec.replace(NO_MATCH, "")
        if prefix := _prefix(pathspec, _EXCLUDE):
            left_out = _expand(pathspec.removeprefix(prefix), cwd, disk, recursive=True)
            excluded.update(locate(name, cwd) for name in left_out)
        else:
            names += _expand(pathspec, cwd, disk, recursive=recursive)
    return [name for name in names if locate(name, cwd) not in excluded]


def _expand(pathspec: str, cwd: str, disk: Disk, *, recursive: bool) -> list[str]:
    if prefix := _prefix(pathspec, _FROM_ROOT):
        root = UNKNOWN if UNKNOWN in cwd else find_root(cwd)
        pathspec = f"{root}/{pathspec.removeprefix(prefix)}"
    path = absolute(pathspec, cwd)
    if path and disk.is_folder(path):
        return [f"{path}/{file}" for file in trees.files_below(path, disk)] if recursive else []
    if not path or disk.is_file(path) or not trees.has_wildcard(pathspec):
        return [pathspec]

    start, pattern = trees.split_pattern(pathspec.removeprefix(_GLOB))
    folder = absolute(start, cwd) or cwd

    def is_wanted(file: str) -> bool:
        # Unlike the shell's, git's `*` crosses folders, unless the pathspec asks for a glob.
        if not pathspec.startswith(_GLOB):
            return fnmatchcase(file, pattern)
        return trees.matches_glob(pattern.split("/"), file.split("/"))

    matches = [f"{folder}/{file}" for file in trees.files_below(folder, disk, is_wanted)]
    # Brackets alone may be those of a route folder, in the name of a file that is gone.
    return matches if matches or set(pathspec) & set("*?") else [pathspec]


def _prefix(pathspec: str, prefixes: tuple[str, ...]) -> str:
    return next((prefix for prefix in prefixes if pathspec.startswith(prefix)), "")
