"""git's commands that take pathspecs: folders, and patterns that git expands itself."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from rulecue.system import git
from rulecue.system.checkouts import find_root, git_folders
from rulecue.touches.model import COPY, DELETE, RESTORE, absolute
from rulecue.touches.programs import NO_MATCH, UNKNOWN, trees
from rulecue.touches.programs import arguments as roles
from rulecue.touches.programs.arguments import Invocation
from rulecue.touches.programs.disk import Disk, locate

_EXCLUDE = (":!", ":^", ":(exclude)")
_FROM_ROOT = (":/", ":(top)")
_GLOB = ":(glob)"
_GIT_SECONDS = 0.5
_MAX_QUESTIONS = 3


def run(call: Invocation, disk: Disk) -> None:
    arguments = call.arguments
    if call.program.role == roles.UNTRACKS:
        recursive = arguments.has(call.program.recursive)
        # With HEAD's files, the answer is the same when the call is read again after it has run.
        tracked = _tracked(call.operands, "HEAD", call.cwd, disk) if recursive or _has_pattern(call.operands) else None
        for name in tracked or _files(call.operands, call.cwd, disk, recursive=recursive):
            disk.write(DELETE, name, call.cwd)
    elif call.program.role == roles.RESTORES:
        if arguments.has("-W --worktree") or not arguments.has("-S --staged"):
            revisions = ["", *arguments.values("-s --source")]
            _restore(call.operands, revisions[-1], call.cwd, disk)
    elif pathspecs := _checked_out(call, disk):
        _restore(pathspecs, call.operands[0] if len(pathspecs) < len(call.operands) else "", call.cwd, disk)
    elif call.operands:
        # Without one, it only names a new branch.
        disk.rearranged = True


def _has_pattern(pathspecs: list[str]) -> bool:
    return any(trees.has_wildcard(pathspec) or pathspec.startswith(":") for pathspec in pathspecs)


def _tracked(pathspecs: list[str], revision: str, cwd: str, disk: Disk) -> list[str] | None:
    """The files that git takes a folder or a pattern for: not the untracked ones, but those deleted from the disk.

    None where there is no need to ask git, or it knows of none.
    """
    pathspecs = [pathspec.replace(NO_MATCH, "") for pathspec in pathspecs]
    if UNKNOWN in "".join([cwd, revision, *pathspecs]) or all(disk.is_file(absolute(name, cwd)) for name in pathspecs):
        return None
    # An earlier checkout or move changes the answer, and a loop must not start git without end.
    if (
        disk.times_git_asked >= _MAX_QUESTIONS
        or disk.rearranged
        or any(change.action == COPY for change in disk.changes)
    ):
        return None
    disk.times_git_asked += 1
    root = find_root(cwd)
    if not git_folders(root):
        return None

    def listed(*options: str) -> list[str]:
        arguments = ["ls-files", "-z", "--full-name", *options, "--", *pathspecs]
        return git.names(git.run(cwd, *arguments, timeout=_GIT_SECONDS))

    try:
        names = listed(f"--with-tree={revision}") if revision else listed()
        if len(names) > trees.MAX_FILES:
            # Not all can be judged, so those that a restore really changes go first.
            names = listed("--modified") + names
    except (git.GitError, UnicodeEncodeError):
        return None
    # A link on the way to the project stays in the paths, as it does for every other program.
    start = os.path.join(cwd, os.path.relpath(root, os.path.realpath(cwd)))
    return [f"{start}/{name}" for name in list(dict.fromkeys(names))[: trees.MAX_FILES]] or None


def _restore(pathspecs: list[str], revision: str, cwd: str, disk: Disk) -> None:
    disk.tidied = True
    for name in _tracked(pathspecs, revision, cwd, disk) or _files(pathspecs, cwd, disk, recursive=True):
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
    folders = git_folders(find_root(cwd))
    if not folders:
        return False
    git_folder = folders.shared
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
