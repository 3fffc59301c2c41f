"""The samples of one program in one row."""

from __future__ import annotations

import statistics
import sys

from benchmarks.timing import programs
from benchmarks.timing.programs import Sample, WrongAnswer
from benchmarks.timing.rows import Row
from benchmarks.timing.scenarios import Bench


class Series:
    def __init__(self, row: Row, bench: Bench, *, by_cpu: bool) -> None:
        self.row = row
        self.program = bench.program
        self.times: list[float] = []
        self.megabytes: float | None = None
        # Why the series was given up.
        self.failure = ""
        self._ratios: list[float] = []
        self._bench = bench
        self._by_cpu = by_cpu
        self._samples = row.scenario(bench)

    def _next(self) -> Sample | None:
        try:
            return next(self._samples, None)
        except WrongAnswer as error:
            self.failure = str(error)
            return None

    def warm_up(self) -> None:
        self._next()

    def measure(self) -> None:
        if sample := self._next():
            python = programs.run([sys.executable, "-c", "pass"], {}, self._bench.root, self._bench.home)
            if self._by_cpu and sample.cpu_seconds and python.cpu_seconds:
                ours, theirs = sample.cpu_seconds, python.cpu_seconds
            else:
                ours, theirs = sample.seconds, python.seconds
            self.times.append(ours)
            self._ratios.append(ours / theirs)

    def finish(self) -> None:
        self._bench.weigh = True
        if sample := self._next():
            self.megabytes = sample.megabytes
        self._samples.close()

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def starts(self) -> float:
        return statistics.median(self._ratios)

    def over(self, other: Series) -> float:
        """This one's time over the other's, round by round."""
        return statistics.median(ours / theirs for ours, theirs in zip(self.times, other.times, strict=True))
