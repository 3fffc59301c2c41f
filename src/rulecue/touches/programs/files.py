"""Programs that make, remove, copy and move whole files."""

from __future__ import annotations

import os

from rulecue.touches.model import ALTER, APPEND, COPY, DELETE
from rulecue.touches.programs import NO_MATCH, UNKNOWN_WORD, trees
from rulecue.touches.programs import arguments as roles
from rulecue.touches.programs.arguments import Invocation
from rulecue.touches.programs.disk import Disk, locate


def run(call: Invocation, disk: Disk) -> None:
    role = call.program.role
    if role in (roles.COPIES, roles.MOVES):
        _transfer(call, disk)
        return
    for operand in call.operands:
        if role == roles.TOUCHES:
            disk.write(APPEND, operand, call.cwd)
        elif role == roles.REMOVES:
            remove(operand, call.cwd, disk, recursive=call.arguments.has(call.program.recursive))
        elif operand.startswith("if="):
            disk.read(operand.removeprefix("if="), call.cwd)
        elif operand.startswith("of="):
            disk.write(ALTER, operand.removeprefix("of="), call.cwd)


def _transfer(call: Invocation, disk: Disk) -> None:
    folders = call.arguments.values(call.program.into)
    if folders:
        sources, target = call.operands, folders[0]
    elif call.operands:
        *sources, target = call.operands
    else:
        return
    if not sources and not locate(target, call.cwd):
        # One unknown word may stand for both operands.
        disk.unexplained = True
    is_into = bool(folders) or target.endswith("/") or disk.is_folder(locate(target, call.cwd))
    for source in sources:
        new_name = target
        if call.arguments.has("--parents"):
            new_name = f"{target}/{source}"
        elif is_into and not call.arguments.has("-T --no-target-directory"):
            new_name = name_inside(target, source)
        if call.program.role == roles.MOVES:
            move(source, new_name, call.cwd, disk)
        else:
            copy(source, new_name, call.cwd, disk, recursive=call.arguments.has(call.program.recursive))


def name_inside(folder: str, source: str) -> str:
    """What `source` is called once it is in `folder`."""
    return f"{folder}/{os.path.basename(source.rstrip('/')) or UNKNOWN_WORD}"


def remove(name: str, cwd: str, disk: Disk, *, recursive: bool) -> None:
    folder = _real_folder(name, cwd, disk)
    if not folder:
        disk.write(DELETE, name, cwd)
    elif recursive:
        for file in trees.files_below(folder, disk):
            disk.write(DELETE, f"./{file}", folder)


def copy(name: str, new_name: str, cwd: str, disk: Disk, *, recursive: bool) -> None:
    if NO_MATCH in name:
        return
    folder = _real_folder(name, cwd, disk)
    if not folder:
        source = locate(name, cwd)
        disk.write(COPY if source else ALTER, new_name, cwd, source=source or "")
    elif recursive:
        files = trees.files_below(folder, disk)
        for file in files:
            disk.write(COPY, f"{new_name}/{file}", cwd, source=os.path.normpath(os.path.join(folder, file)))
        disk.make_folder(locate(new_name, cwd))


def move(name: str, new_name: str, cwd: str, disk: Disk) -> None:
    path = locate(name, cwd)
    if path and path == locate(new_name, cwd):
        return
    copy(name, new_name, cwd, disk, recursive=True)
    remove(name, cwd, disk, recursive=True)


def _real_folder(name: str, cwd: str, disk: Disk) -> str | None:
    """A link to a folder is removed or moved as a file is."""
    path = locate(name, cwd)
    return path if path and disk.is_folder(path) and not os.path.islink(path) else None
