"""Times the installed hook as a whole process, in starts of Python: its time over that of `python -c pass`.

    python -m benchmarks.speed [ROW]... [--skip ROW] [--runs N] [--beside RULECUE] [--cpu]

Run it with the Python of an environment that has rulecue installed from a wheel. Linux and macOS only. Each round takes
one sample of every row and program, and pairs it with a start of Python. Every answer is checked, and the exit status
is 1 if one was wrong or a target was missed.
"""

from __future__ import annotations

import argparse
import os
import platform
import sys
import tempfile
import time
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.timing import peer, programs, projects, report
from benchmarks.timing.rows import ROWS, Row
from benchmarks.timing.scenarios import Bench
from benchmarks.timing.series import Series

RULECUE = Path(sys.executable).with_name("rulecue")


def parse_arguments() -> argparse.Namespace:
    listing = "rows:\n" + "\n".join(f"  {row.name:16}{row.title}" for row in ROWS)
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="a row's name, or a pattern such as 'cold-*'")
    parser.add_argument("--skip", action="append", default=[], metavar="ROW", help="leave these rows out")
    parser.add_argument("--runs", type=int, default=30, help="how many rounds (default: %(default)s)")
    parser.add_argument(
        "--beside",
        action="append",
        default=[],
        type=Path,
        metavar="RULECUE",
        help="also time this rulecue program, which should be installed in the same way",
    )
    parser.add_argument("--cpu", action="store_true", help="count CPU time, which is steadier on a busy machine")
    arguments = parser.parse_args()
    for pattern in (*arguments.rows, *arguments.skip):
        if not named([pattern]):
            parser.error(f"no row is named {pattern}; --help lists them")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def named(patterns: list[str]) -> set[str]:
    return {row.name for row in ROWS if any(fnmatch(row.name, pattern) for pattern in patterns)}


def choose_rows(arguments: argparse.Namespace) -> list[Row]:
    names = named(arguments.rows or ["*"]) - named(arguments.skip)
    # A row is compared with an earlier one, which may itself be compared with another.
    for row in reversed(ROWS):
        if row.name in names:
            names.add(row.above)
    names |= {"git-status" for row in ROWS if row.name in names and row.most_statuses}
    return [row for row in ROWS if row.name in names]


def prepare(rows: list[Row], arguments: argparse.Namespace, folder: Path) -> report.Results:
    rulecues = [programs.rulecue("rulecue", RULECUE)]
    rulecues += [programs.rulecue(str(path), path.absolute()) for path in arguments.beside]
    peers = [peer.fetch(folder / "peer")] if any(row.has_peer for row in rows) else []
    roots: dict[object, Path] = {}
    results = {}
    for row in rows:
        if row.project not in roots:
            progress(f"Making the project for: {row.title}")
            root = roots[row.project] = folder / f"project{len(roots)}"
            row.project(root)
            projects.commit(root)
        runners = rulecues + peers if row.has_peer else rulecues
        benches = [Bench(program, roots[row.project], folder) for program in runners]
        results[row.name] = [Series(row, bench, by_cpu=arguments.cpu) for bench in benches]
    # A file that changed a moment ago is read again at the next event.
    time.sleep(0.05)
    return results


def measure(everything: list[Series], rounds: int) -> None:
    for series in everything:
        progress(f"Warming up: {series.row.title}")
        series.warm_up()
    for number in range(rounds):
        progress(f"Round {number + 1} of {rounds}")
        due = [series for series in everything if number % series.row.every == 0]
        # In turns, so that no program always runs after the same other.
        for series in reversed(due) if number % 4 > 1 else due:
            series.measure()
    for series in everything:
        series.finish()
    progress("")


def progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def main() -> int:
    arguments = parse_arguments()
    machine = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}; medians of {'CPU' if arguments.cpu else 'wall'} time in {arguments.runs} rounds", flush=True)
    if b"import re\n" in RULECUE.read_bytes():
        print("The launcher imports `re`, as those of pip before 25.2 do. That adds about half a start to each event.")
    with tempfile.TemporaryDirectory() as folder:
        results = prepare(choose_rows(arguments), arguments, Path(folder).resolve())
        measure([series for row in results.values() for series in row], arguments.runs)
        return 0 if report.show(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
