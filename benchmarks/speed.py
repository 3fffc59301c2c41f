"""Times the installed hook as a whole process, paired run by run with `python -c pass`.

    python -m benchmarks.speed [--runs N]

Run it with the Python of an environment that has rulecue installed from a wheel. Linux and macOS only.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

RULECUE = str(Path(sys.executable).with_name("rulecue"))
Payload = Callable[[int], dict[str, Any]]
# A child's peak memory starts at its parent's, so a parent that has imported nothing reports it.
_PEAK = (
    "import os,sys;print(os.wait4(os.posix_spawn(sys.argv[1],sys.argv[1:],os.environ),0)[2].ru_maxrss,file=sys.stderr)"
)
_WITH_PEAK = (sys.executable, "-S", "-c", _PEAK)


class Project:
    """Rules of 3 KB with three patterns each."""

    def __init__(self, folder: str, rules: int, files: int = 0) -> None:
        self.root = Path(folder).resolve() / "project"
        self.environment = {"HOME": folder, "PATH": os.environ["PATH"]}
        self._serial = itertools.count()
        (self.root / ".git").mkdir(parents=True)
        for number in range(rules):
            patterns = [f"src/mod{number}/**/*.ts", f"packages/*/lib{number}/*.py", f"**/*.gen{number}.go"]
            body = "".join(
                f"- Point {line} of rule {number}: keep each function short and named.\n" for line in range(52)
            )
            self.write(
                f".trellis/spec/group{number // 100}/rule{number}.md",
                f"---\npaths: {json.dumps(patterns)}\n---\n{body}",
            )
        self.write(".trellis/config.yaml", "spec_injection:\n  hold: true\n  max_hold_chars: 28000\n  max_pages: 3\n")
        for number in range(files):
            self.write(f"src/mod{number % 10}/file{number}.ts", "")
        time.sleep(0.05)

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def run(self, command: list[str], payload: dict[str, Any]) -> tuple[float, subprocess.CompletedProcess[bytes]]:
        data = json.dumps({"cwd": str(self.root), **payload}).encode()
        start = time.perf_counter()
        done = subprocess.run(command, input=data, cwd=self.root, env=self.environment, capture_output=True, check=True)
        return time.perf_counter() - start, done

    def baseline(self) -> float:
        return self.run([sys.executable, "-c", "pass"], {})[0]

    def warm(self) -> tuple[float, str]:
        """The seconds and the memory that a cold index takes, over as many events as it needs."""
        total, peak = 0.0, 0
        while True:
            seconds, done = self.run([*_WITH_PEAK, RULECUE, "hook", "claude"], read("README.md", next(self._serial)))
            total, peak = total + seconds, max(peak, int(done.stderr))
            if b"had to wait" not in done.stdout:
                return total, megabytes(peak)

    def measure(self, label: str, host: str, payload: Payload, runs: int, *, delivers: bool) -> None:
        command = [RULECUE, "hook", host]
        self.run(command, payload(next(self._serial)))
        pairs = []
        for _ in range(runs):
            seconds, done = self.run(command, payload(next(self._serial)))
            assert (b"<spec-context" in done.stdout) == delivers, done.stdout
            pairs.append((seconds, self.baseline()))
        peak = int(self.run([*_WITH_PEAK, *command], payload(next(self._serial)))[1].stderr)
        report(label, pairs, megabytes(peak))

    def measure_child(self, label: str, session: Callable[[int], str], runs: int) -> None:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        pairs = []
        with subprocess.Popen([RULECUE, "hook", "pi", "--lines"], env=self.environment, **pipes) as child:
            assert child.stdin and child.stdout
            for number in range(runs + 1):
                event = {"event": "after", "session": session(number), "cwd": str(self.root), "tool": "read"}
                start = time.perf_counter()
                print(json.dumps(event | {"args": {"path": "src/mod7/a.ts"}}), file=child.stdin, flush=True)
                child.stdout.readline()
                pairs.append((time.perf_counter() - start, self.baseline()))
        report(label, pairs[1:], "")


def megabytes(peak: int) -> str:
    return f"{peak / (1 << (20 if sys.platform == 'darwin' else 10)):.0f} MB"


def report(label: str, pairs: list[tuple[float, float]], memory: str) -> None:
    ratio = statistics.median(ours / theirs for ours, theirs in pairs)
    print(
        f"{label:52}{ratio:6.2f}x{statistics.median(ours for ours, _ in pairs) * 1000:8.1f} ms{memory:>8}", flush=True
    )


def read(path: str, session: object) -> dict[str, Any]:
    call = {"tool_name": "Read", "tool_input": {"file_path": path}}
    return {"hook_event_name": "PostToolUse", "session_id": str(session), **call}


def delivery(number: int) -> dict[str, Any]:
    """In a new conversation, so it includes making the ledger."""
    return read("src/mod7/a.ts", number)


def silent(number: int) -> dict[str, Any]:
    return read("src/mod7/a.ts", "one") | {"tool_use_id": str(number)}


def codex(tool: str, command: str) -> Payload:
    call = {"tool_name": tool, "tool_input": {"command": command}}
    return lambda number: {"hook_event_name": "PreToolUse", "session_id": str(number), **call}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=60)
    runs = parser.parse_args().runs
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    boundary = {"hook_event_name": "PostToolBatch", "session_id": "one"}
    patch = (
        "*** Begin Patch\n" + "".join(f"*** Add File: src/mod{n}/new.ts\n+x\n" for n in range(500)) + "*** End Patch"
    )
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, 50)
        project.warm()
        project.measure("Ungoverned file, 50 rules", "claude", lambda n: read("docs/a.md", "one"), runs, delivers=False)
        project.measure("Boundary with nothing owed", "claude", lambda n: boundary, runs, delivers=False)
        project.measure(
            "Ungoverned shell command, 50 rules",
            "codex",
            codex("Bash", "git status && cat docs/a.md"),
            runs,
            delivers=False,
        )
        project.measure("Silent touch, 50 rules", "claude", silent, runs, delivers=False)
        project.measure("Delivery, 50 rules", "claude", delivery, runs, delivers=True)
        project.measure_child("Silent touch through the plugins' child", lambda n: "one", runs)
        project.measure_child("Delivery through the plugins' child", str, runs)
        project.measure_child("  (filling the state with 2,000 conversations)", lambda n: f"old {n}", 2000)
        project.measure("Delivery, 50 rules, after those", "claude", delivery, runs, delivers=True)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, 50, files=50_000)
        project.warm()
        project.measure("Delivery, 50 rules, 50,000 files", "claude", delivery, runs, delivers=True)
    for rules in (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            project = Project(folder, rules, files=500)
            seconds, memory = project.warm()
            print(f"{f'Cold index, {rules:,} rules':59}{seconds * 1000:8.0f} ms{memory:>8}")
            project.measure(f"Delivery, {rules:,} rules", "claude", delivery, runs, delivers=True)
            if rules == 1000:
                project.measure(
                    "500-file patch, 1,000 rules", "codex", codex("apply_patch", patch), runs, delivers=True
                )


if __name__ == "__main__":
    main()
