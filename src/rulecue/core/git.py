"""Runs git, in such a way that it starts no program which a repository names and takes no lock on the index."""

import os
import shutil
import subprocess
from collections.abc import Iterable

from rulecue.core.checkouts import find_root

UNTRACKED = "??"
_NO_PROGRAMS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}")
# A command that a person typed waits this long for git. The hook always gives it less.
_PATIENT_SECONDS = 60


class GitError(Exception):
    """git is missing, has failed or took too long. The argument is the cause."""


def run(
    folder: str,
    *arguments: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    timeout: float = _PATIENT_SECONDS,
    unset: Iterable[str] = (),
) -> bytes:
    """Return the output of a git command. Raise GitError if it takes too long, or its exit status is not in `ok`.

    `unset` are keys of git's configuration that are to be empty for this command.
    """
    program = shutil.which("git")
    # A relative answer is a file in the project, found through "." on PATH or by Windows' own search.
    if not program or not os.path.isabs(program):
        raise GitError("git is not on PATH")
    if timeout <= 0:
        raise GitError("there was no time left to ask git")
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "RULECUE_EMPTY": ""}
    if timeout < _PATIENT_SECONDS:
        # In the hook, a partial clone must not fetch a missing object through a program that its configuration names.
        environment["GIT_ALLOW_PROTOCOL"] = "none"
    # A git hook is told which index is being committed, and that holds for its own checkout alone.
    if (index := environment.pop("GIT_INDEX_FILE", "")) and find_root(folder) == find_root(os.getcwd()):
        environment["GIT_INDEX_FILE"] = index
    options = [word for setting in _NO_PROGRAMS for word in ("-c", setting)]
    # Unlike -c, this option reads a key that has "=" in it rightly.
    options += [f"--config-env={key}=RULECUE_EMPTY" for key in unset]
    command = [program, *options, "-C", folder, *arguments]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment, timeout=timeout, check=False)
    except subprocess.TimeoutExpired as error:
        raise GitError("git took too long") from error
    except OSError as error:
        raise GitError(str(error)) from error
    if done.returncode not in ok:
        raise GitError(done.stderr.decode(errors="replace").strip().split("\n")[0])
    return done.stdout


def names(output: bytes) -> list[str]:
    """Split the output of a command that was given -z."""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def file_of(checkout: str, path: str) -> str:
    """Return the absolute name of a path that git gave."""
    return os.path.normpath(os.path.join(checkout, path))


def files(checkout: str) -> list[str]:
    """Return the files that git tracks or does not ignore."""
    return names(run(checkout, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def ignored(checkout: str, paths: list[str]) -> set[str]:
    """Return those of `paths`, relative to the checkout, that git ignores."""
    # "./" keeps a name that starts with ":" from being read as pathspec magic.
    stdin = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
    output = run(checkout, "check-ignore", "-z", "--stdin", stdin=stdin, ok=(0, 1), timeout=2)
    return {name.removeprefix("./") for name in names(output)}


def status(checkout: str, *options: str, timeout: float = _PATIENT_SECONDS) -> list[tuple[str, str]]:
    """Return the two-letter code and the path of each file that differs from HEAD, apart from submodules."""
    # To compare a file, git would pipe it through the filter program that the configuration names for it.
    listing = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    filters = names(run(checkout, *listing, ok=(0, 1), timeout=timeout))
    command = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    output = run(checkout, *command, *options, timeout=timeout, unset=filters)
    return [(entry[:2], entry[3:]) for entry in names(output)]


def submodules(checkout: str) -> list[str]:
    """Return the paths of a checkout's submodules, whether or not they are checked out."""
    if not os.path.isfile(os.path.join(checkout, ".gitmodules")):
        return []
    listing = ("config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    paths = [entry.partition("\n")[2] for entry in names(run(checkout, *listing, ok=(0, 1, 128), timeout=2))]
    # The file is the project's, and may name any folder at all.
    inside = os.path.join(os.path.realpath(checkout), "")
    return [path for path in paths if os.path.realpath(os.path.join(checkout, path)).startswith(inside)]
