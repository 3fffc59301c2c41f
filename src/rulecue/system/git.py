"""Asking git. Never used on the hook's warm path."""

from __future__ import annotations

import os
import shutil
import subprocess

from rulecue.system.checkouts import find_root


class GitError(Exception):
    pass


def run(folder: str, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,), timeout: float = 60) -> bytes:
    program = shutil.which("git")
    # A relative answer is a file in the project, found through "." on PATH or by Windows' own search.
    if not program or not os.path.isabs(program):
        raise GitError("git is not on PATH")
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    # A git hook is told which index is being committed, and that holds for its own checkout alone.
    if (index := environment.pop("GIT_INDEX_FILE", "")) and find_root(folder) == find_root(os.getcwd()):
        environment["GIT_INDEX_FILE"] = index
    # fsmonitor names a program for git to run, and nothing that a project supplies may run.
    command = [program, "-c", "core.fsmonitor=false", "-C", folder, *arguments]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment, timeout=timeout, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(str(error)) from error
    if done.returncode not in ok:
        raise GitError(done.stderr.decode(errors="replace").strip().split("\n")[0])
    return done.stdout


def names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def files(checkout: str) -> list[str]:
    """The files that git tracks or does not ignore."""
    return names(run(checkout, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def ignored(checkout: str, paths: list[str]) -> set[str]:
    """Those of `paths`, relative to the checkout, that git ignores."""
    # "./" keeps a name that starts with ":" from being read as pathspec magic.
    stdin = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
    output = run(checkout, "check-ignore", "-z", "--stdin", stdin=stdin, ok=(0, 1), timeout=2)
    return {name.removeprefix("./") for name in names(output)}
