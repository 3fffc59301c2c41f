"""Asks the disk which of many files have changed, within a bound on time.

Only asking about a file shows that it was written in place. That takes about two microseconds, most of them in the
kernel, and threads would only queue for the interpreter. So a large project is shared out among forked processes.
"""

from __future__ import annotations

import marshal
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    # A folder's path from the root, with a slash at its end, and the names to ask about, with NUL between them.
    Batch: TypeAlias = tuple[str, str]

# Processor time for each process, and time on the clock, which only a slow disk uses up.
_CPU_SECONDS, _WALL_SECONDS = 0.2, 1.0
_FILES_WORTH_A_PROCESS = 4000
_MAX_PROCESSES = 8
_NAMES_AT_A_TIME = 2000


class Deadline:
    """Processor time is what counts, so that a busy machine sees as much as an idle one."""

    def __init__(self, cpu_seconds: float, wall_seconds: float = _WALL_SECONDS) -> None:
        self._cpu = time.process_time() + cpu_seconds
        self._soonest = time.monotonic() + cpu_seconds
        self._wall = time.monotonic() + wall_seconds

    def has_passed(self) -> bool:
        now = time.monotonic()
        return now > self._soonest and (now > self._wall or time.process_time() > self._cpu)


def changed_at(status: os.stat_result) -> int:
    # Windows keeps the time of creation where other systems keep the time of change.
    return max(status.st_mtime_ns, status.st_ctime_ns) if os.name == "nt" else status.st_ctime_ns


def changed_since(root: str, batches: list[Batch], moment_ns: int) -> tuple[list[str], bool]:
    """The paths from the root, and whether there was time for every file. The first folders are the first asked."""
    count = _processes_for(sum(names.count("\0") + 1 for _, names in batches))
    own, *others = [batches[number::count] for number in range(count)]
    children = []
    for share in others:
        try:
            children.append(_start(root, share, moment_ns))
        except OSError:
            # Under a tight limit on processes.
            own += share
    results = [_ask(root, own, moment_ns), *(_finish(child, pipe) for child, pipe in children)]
    return [path for paths, _ in results for path in paths], all(is_complete for _, is_complete in results)


def _processes_for(files: int) -> int:
    if not hasattr(os, "fork"):
        return 1
    return max(1, min(files // _FILES_WORTH_A_PROCESS, os.cpu_count() or 1, _MAX_PROCESSES))


def _ask(root: str, batches: list[Batch], moment_ns: int) -> tuple[list[str], bool]:
    deadline = Deadline(_CPU_SECONDS)
    found: list[str] = []
    for folder, joined in batches:
        names = os.fsencode(joined).split(b"\0") if joined else []
        for start in range(0, len(names), _NAMES_AT_A_TIME):
            if deadline.has_passed():
                return found, False
            changed = _changed_in(os.path.join(root, folder), names[start : start + _NAMES_AT_A_TIME], moment_ns)
            found += [folder + os.fsdecode(name) for name in changed]
    return found, True


def _changed_in(folder: str, names: list[bytes], moment_ns: int) -> list[bytes]:
    if os.name == "posix":
        try:
            opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                # Without the walk down to the folder, each question is a sixth quicker.
                lstat = os.lstat
                return [name for name in names if lstat(name, dir_fd=opened).st_ctime_ns >= moment_ns]
            finally:
                os.close(opened)
        except OSError:
            # A file has just gone, so they are asked about one by one.
            pass
    return [name for name in names if _has_changed(folder + os.fsdecode(name), moment_ns)]


def _has_changed(file: str, moment_ns: int) -> bool:
    try:
        return changed_at(os.lstat(file)) >= moment_ns
    except OSError:
        return False


def _start(root: str, batches: list[Batch], moment_ns: int) -> tuple[int, int]:
    """The child's id, and the pipe that its answer comes through."""
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        os.close(reading)
        os.close(writing)
        raise
    if child == 0:
        try:
            # The host waits until the hook's output is closed, and must never wait for this process.
            os.closerange(0, writing)
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps(_ask(root, batches, moment_ns)))
        finally:
            os._exit(0)
    os.close(writing)
    return child, reading


def _finish(child: int, reading: int) -> tuple[list[str], bool]:
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    try:
        os.waitpid(child, 0)
    except ChildProcessError:
        # A host that ignores SIGCHLD passes that on, and then the system reaps the child.
        pass
    paths, is_complete = marshal.loads(answer) if answer else ([], False)
    return paths, is_complete
