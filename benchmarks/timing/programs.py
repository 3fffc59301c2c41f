"""Runs a hook program and times it."""

from __future__ import annotations

import contextlib
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# A child's peak memory starts at its parent's, so a parent that has imported nothing reports it.
_PEAK = (
    "import os,sys;print(os.wait4(os.posix_spawn(sys.argv[1],sys.argv[1:],os.environ),0)[2].ru_maxrss,file=sys.stderr)"
)
_PEAK_UNITS_IN_A_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)


class WrongAnswer(Exception):
    """A time counts only if the program did the work."""


@dataclass(frozen=True)
class Sample:
    output: str
    seconds: float
    # None for an answer from a process that lives on.
    cpu_seconds: float | None = None
    megabytes: float | None = None

    def having(self, *texts: str) -> Sample:
        for text in texts:
            if text not in self.output:
                raise WrongAnswer(f"no {text!r} in {self.output[:200]!r}")
        return self

    def silent(self) -> Sample:
        if self.output.strip() not in ("", "{}"):
            raise WrongAnswer(f"not silent: {self.output[:200]!r}")
        return self


@dataclass(frozen=True)
class Program:
    name: str
    # The command line that answers one event of a host.
    command: Callable[[str], list[str]]
    is_peer: bool = False


def rulecue(name: str, path: Path) -> Program:
    return Program(name, lambda host: [str(path), "hook", host])


def total(samples: Sequence[Sample]) -> Sample:
    """Return the last of several samples, with the times of them all."""
    cpu_seconds = sum(sample.cpu_seconds or 0 for sample in samples)
    return Sample(samples[-1].output, sum(sample.seconds for sample in samples), cpu_seconds, samples[-1].megabytes)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Sequence[str], payload: Json, root: Path, home: Path, *, weigh: bool = False) -> Sample:
    """With `weigh` the sample has the peak memory, and its times include those of the process that reports it."""
    if weigh:
        command = [sys.executable, "-S", "-c", _PEAK, *command]
    data = json.dumps({"cwd": str(root), **payload}).encode()
    cpu_before, start = _cpu_of_children(), time.perf_counter()
    done = subprocess.run(command, input=data, cwd=root, env=_environment(home), capture_output=True, check=True)
    seconds, cpu_seconds = time.perf_counter() - start, _cpu_of_children() - cpu_before
    megabytes = int(done.stderr.split()[-1]) / _PEAK_UNITS_IN_A_MEGABYTE if weigh else None
    return Sample(done.stdout.decode(), seconds, cpu_seconds, megabytes)


@contextlib.contextmanager
def keep_running(command: Sequence[str], root: Path, home: Path) -> Iterator[Callable[[Json], Sample]]:
    """Yields a function that sends a line of JSON, and times it from the request to the answer."""
    pipes: Json = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=root, env=_environment(home), **pipes) as child:

        def ask(message: Json) -> Sample:
            line = json.dumps(message).encode() + b"\n"
            start = time.perf_counter()
            try:
                os.write(child.stdin.fileno(), line)
            except BrokenPipeError as error:
                raise WrongAnswer("it has ended") from error
            answer = child.stdout.readline()
            seconds = time.perf_counter() - start
            # It finishes its records after it has answered, which must not count against whatever is timed next.
            time.sleep(0.005)
            return Sample(answer.decode(), seconds)

        yield ask


def megabytes_of_descendants() -> float:
    """Return the memory that this process's children and grandchildren have now."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss=,comm="], text=True)
    rows = [tuple(map(int, line.split()[:3])) for line in listing.splitlines() if line.split()[3] != "ps"]
    parents = {os.getpid(), *(pid for pid, parent, _ in rows if parent == os.getpid())}
    return sum(kilobytes for _, parent, kilobytes in rows if parent in parents) / 1024


def _environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": os.environ["PATH"]}
