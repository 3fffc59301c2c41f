"""`apply_patch`, `git apply` and `patch`: programs whose input says which files they change."""

from __future__ import annotations

import os

from rulecue.system.checkouts import find_root
from rulecue.touches import diff, patch
from rulecue.touches.diff import FileDiff
from rulecue.touches.model import ALTER, APPLY_DIFF, COPY, DELETE, PUT
from rulecue.touches.programs import UNKNOWN
from rulecue.touches.programs.arguments import PATCHES, Invocation
from rulecue.touches.programs.disk import Disk, locate

_REVERSE = "-R --reverse"


def run(call: Invocation, disk: Disk) -> None:
    if call.program.role == PATCHES:
        _apply_patch(call.operands[0] if call.operands else call.stdin, call.cwd, disk)
    elif call.name == "git apply":
        for name in call.operands or ["-"]:
            _git_apply(_input(name, call, disk), call, disk)
    else:
        _patch(call, disk)


def _apply_patch(text: str, cwd: str, disk: Disk) -> None:
    changes = patch.changes(text, cwd)
    if not changes or not all(UNKNOWN not in name for name in patch.files(text)):
        disk.unexplained = True
    for change in changes:
        disk.add(change)


def _input(name: str, call: Invocation, disk: Disk) -> str:
    return call.stdin if name in ("-", "/dev/stdin") else disk.text_of(name, call.cwd, expects_diff=True)


def _file_diffs(text: str, call: Invocation, disk: Disk, strip: int | None) -> list[FileDiff]:
    for given in call.arguments.values("-p --strip"):
        if given.isdecimal() and len(given) < 4:
            strip = int(given)
    diffs = diff.parse(text, strip)
    if not diffs:
        disk.unexplained = True
    return [each.reversed() for each in diffs] if call.arguments.has(_REVERSE) else diffs


def _git_apply(text: str, call: Invocation, disk: Disk) -> None:
    for each in _file_diffs(text, call, disk, strip=1):
        folder = _start_of_paths(each, call.cwd)
        for below in call.arguments.values("--directory"):
            folder = locate(below, folder) or UNKNOWN
        _apply(each, folder, disk)


def _start_of_paths(each: FileDiff, cwd: str) -> str:
    """git starts at the root for its own diffs, and for any path that leads from there into the current folder."""
    if UNKNOWN in cwd:
        return cwd
    root = find_root(cwd)
    from_root = os.path.normpath(os.path.join(root, each.new or each.old))
    return root if each.is_from_git or from_root.startswith(os.path.join(os.path.realpath(cwd), "")) else cwd


def _patch(call: Invocation, disk: Disk) -> None:
    """patch [FILE [DIFF]]"""
    inputs = [*call.operands[1:], *call.arguments.values("-i --input"), "-"]
    text = _input(inputs[0], call, disk)
    if outputs := call.arguments.values("-o --output"):
        disk.write(ALTER, outputs[0], call.cwd)
    elif not call.operands:
        for each in _file_diffs(text, call, disk, strip=None):
            _apply(each, call.cwd, disk)
    elif text.startswith("@@") or "\n@@" in text:
        # The file that is named gets every hunk, whatever the headers say, and there need be none.
        hunks = "\n".join(each.hunks for each in diff.parse(text, strip=None)) or text
        disk.write(
            APPLY_DIFF, call.operands[0], call.cwd, diff.reverse(hunks) if call.arguments.has(_REVERSE) else hunks
        )
    else:
        disk.write(ALTER, call.operands[0], call.cwd)


def _apply(each: FileDiff, cwd: str, disk: Disk) -> None:
    if not each.new:
        disk.write(DELETE, each.old, cwd)
        return
    name = each.new
    if not each.old:
        disk.write(PUT, name, cwd)
    elif each.old != each.new and each.is_from_git:
        disk.write(COPY, name, cwd, source=locate(each.old, cwd) or "")
        if not each.is_copy:
            disk.write(DELETE, each.old, cwd)
    elif each.old != each.new:
        # A diff of `a.py.orig` and `a.py`, or of `a.py` and `a.py.new`, is for `a.py`.
        existing = [side for side in (each.new, each.old) if os.path.isfile(locate(side, cwd) or "")]
        name = min(existing or [each.new, each.old], key=len)
    disk.write(ALTER if each.is_context_diff else APPLY_DIFF, name, cwd, each.hunks)
