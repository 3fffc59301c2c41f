"""Records the effects of `git rm`, `git restore`, `git checkout` and `git switch`."""

from rulecue.core import git
from rulecue.touches.disk import MAX_FILES, VirtualDisk, has_wildcard, locate
from rulecue.touches.model import COPY, DELETE, NO_MATCH, RESTORE, UNKNOWN, absolute
from rulecue.touches.programs.arguments import GIT_REMOVES, GIT_RESTORES, Invocation

_GIT_SECONDS = 0.5
_MAX_GIT_CALLS = 4


def record(call: Invocation, disk: VirtualDisk) -> None:
    """Record the files that one of these git commands deletes or restores."""
    if call.program.role == GIT_REMOVES:
        # Including HEAD's files gives the same answer when the call is read again after it has run.
        for name in _files(call.operands, "HEAD", call.cwd, disk):
            disk.write(DELETE, name, call.cwd)
        return
    # The post-checkout hook runs after each of the other commands.
    disk.has_side_effects = True
    if call.program.role == GIT_RESTORES:
        if call.arguments.has("-W --worktree") or not call.arguments.has("-S --staged"):
            _restore(call.operands, "".join(call.arguments.values("-s --source")[-1:]), call.cwd, disk)
    elif pathspecs := _checked_out_paths(call, disk):
        _restore(pathspecs, "".join(call.operands[: -len(pathspecs)]), call.cwd, disk)
    elif call.operands:
        disk.git_moved_tree = True


def _restore(pathspecs: list[str], revision: str, cwd: str, disk: VirtualDisk) -> None:
    disk.formatted_or_restored = True
    for name in _files(pathspecs, revision, cwd, disk):
        if locate(name, cwd):
            disk.write(RESTORE, name, cwd)
        else:
            disk.git_moved_tree = True


def _checked_out_paths(call: Invocation, disk: VirtualDisk) -> list[str]:
    """Return the operands of `git checkout` that are paths. Only the first operand can be a revision instead."""
    if call.name != "git checkout" or not call.operands:
        return []
    if call.arguments.before_dashes is not None:
        return call.operands[call.arguments.before_dashes :]
    first = call.operands[0]
    path = absolute(first, call.cwd)
    if disk.is_folder(path):
        # A branch is often named after a folder, such as `docs`, and git then chooses the branch.
        is_path = "." in first or not _ask(["rev-parse", "--quiet", "--verify", first], call.cwd, disk)
    else:
        is_path = disk.is_file(path) or "*" in first or first.startswith(":")
    return call.operands if is_path else call.operands[1:]


def _files(pathspecs: list[str], revision: str, cwd: str, disk: VirtualDisk) -> list[str]:
    """Return the files that pathspecs stand for. For a folder or a pattern, git is asked which files it tracks."""
    pathspecs = [pathspec.replace(NO_MATCH, "") for pathspec in pathspecs]
    if all(disk.is_file(absolute(name, cwd)) for name in pathspecs):
        return pathspecs
    if disk.git_moved_tree or any(change.action == COPY for change in disk.changes):
        # An earlier part of the command changes which files are tracked, so git's answer may be incomplete.
        disk.has_side_effects = True
    tree = [f"--with-tree={revision}"] if revision else []
    names = _ask(["ls-files", "-z", *tree, "--", *pathspecs], cwd, disk)
    if len(names) > MAX_FILES:
        # Only the first files are kept, so those that a restore really changes are put first.
        disk.has_side_effects = True
        names = _ask(["ls-files", "-z", "--modified", "--", *pathspecs], cwd, disk) + names
    if names:
        return list(dict.fromkeys(names))[:MAX_FILES]
    disk.has_side_effects = True
    return [name for name in pathspecs if not has_wildcard(name) and not name.startswith(":")]


def _ask(arguments: list[str], cwd: str, disk: VirtualDisk) -> list[str]:
    """Run git and return the names that it prints, or none if it fails or has been run too often for this call."""
    disk.git_calls += 1
    if disk.git_calls > _MAX_GIT_CALLS or UNKNOWN in "".join([cwd, *arguments]):
        return []
    try:
        return git.names(git.run(cwd, *arguments, timeout=_GIT_SECONDS))
    except (git.GitError, UnicodeEncodeError):
        return []
