"""Records the effects of `apply_patch`, `git apply` and `patch`, whose input says which files they change."""

import os

from rulecue.core.checkouts import find_root
from rulecue.touches import patch
from rulecue.touches.disk import VirtualDisk, locate
from rulecue.touches.model import ALTER, APPLY_DIFF, COPY, DELETE, PUT, UNKNOWN
from rulecue.touches.patch import FileDiff
from rulecue.touches.programs.arguments import PATCHES, Invocation


def record(call: Invocation, disk: VirtualDisk) -> None:
    """Record the changes in the patch or the diff that a command applies."""
    if call.program.role == PATCHES:
        _apply_patch(call.operands[0] if call.operands else call.stdin, call.cwd, disk)
    elif call.arguments.has(call.program.unnamed):
        return
    elif call.name == "git apply":
        for name in call.operands or ["-"]:
            for diff in _file_diffs(_input(name, call, disk), call, disk, strip=1):
                _apply(diff, _start_of_paths(diff, call.cwd), disk)
    else:
        _patch(call, disk)


def _apply_patch(text: str, cwd: str, disk: VirtualDisk) -> None:
    changes = patch.changes(text, cwd)
    if not changes or any(UNKNOWN in name for name in patch.files(text)):
        disk.has_unknown_writes = True
    for change in changes:
        disk.add(change)


def _input(name: str, call: Invocation, disk: VirtualDisk) -> str:
    if name in ("-", "/dev/stdin"):
        return call.stdin
    return disk.text_of(name, call.cwd, expects_diff=True)


def _file_diffs(text: str, call: Invocation, disk: VirtualDisk, strip: int | None) -> list[FileDiff]:
    for given in call.arguments.values("-p --strip"):
        if given.isdecimal() and len(given) < 4:
            strip = int(given)
    diffs = patch.split_diff(text, strip)
    if not diffs:
        disk.has_unknown_writes = True
    return diffs


def _start_of_paths(diff: FileDiff, cwd: str) -> str:
    """Return the folder from which `git apply` resolves a diff's paths.

    That is the root for git's own diffs, and for any path that leads from the root into the current folder.
    """
    if UNKNOWN in cwd:
        return cwd
    root = find_root(cwd)
    from_root = os.path.normpath(os.path.join(root, diff.new or diff.old))
    if diff.is_from_git or from_root.startswith(os.path.join(os.path.realpath(cwd), "")):
        return root
    return cwd


def _patch(call: Invocation, disk: VirtualDisk) -> None:
    """Record the effects of `patch [FILE [DIFF]]`."""
    inputs = [*call.operands[1:], *call.arguments.values("-i --input"), "-"]
    text = _input(inputs[0], call, disk)
    if not call.operands:
        for diff in _file_diffs(text, call, disk, strip=None):
            _apply(diff, call.cwd, disk)
    elif text.startswith("@@") or "\n@@" in text:
        # The named file gets every hunk, whatever the headers say. The diff need not have any headers.
        hunks = "\n".join(diff.hunks for diff in patch.split_diff(text, strip=None)) or text
        disk.write(APPLY_DIFF, call.operands[0], call.cwd, hunks)
    else:
        disk.write(ALTER, call.operands[0], call.cwd)


def _apply(diff: FileDiff, cwd: str, disk: VirtualDisk) -> None:
    if not diff.new:
        disk.write(DELETE, diff.old, cwd)
        return
    name = diff.new
    if not diff.old:
        disk.write(PUT, name, cwd)
    elif diff.old != diff.new and diff.is_from_git:
        disk.write(COPY, name, cwd, source=locate(diff.old, cwd) or "")
        if not diff.is_copy:
            disk.write(DELETE, diff.old, cwd)
    elif diff.old != diff.new:
        # A diff of `a.py.orig` and `a.py`, or of `a.py` and `a.py.new`, is meant for `a.py`.
        existing = [side for side in (diff.new, diff.old) if os.path.isfile(locate(side, cwd) or "")]
        name = min(existing or [diff.new, diff.old], key=len)
    disk.write(APPLY_DIFF, name, cwd, diff.hunks)
