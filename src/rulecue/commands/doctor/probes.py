"""Runs programs for `doctor`: it asks the hosts for their versions, and sends a sample event through the hook."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rulecue.hosts import resident
from rulecue.hosts.setup import TIMEOUT_SECONDS, Setup

_VERSION_SECONDS = 15
_VERSION = re.compile(rb"(?m)^(?!\W*(?i:warn|error|node))[^\n]*?(?<![\d.])(\d{1,9}(?:\.\d{1,9})+)(-[\w.]*\w)?")
_RULE_TEXT = "A rule for the round trip."


@dataclass(frozen=True)
class Installed:
    """A program on PATH. Its version and label are empty if it did not give them."""

    program: str
    version: tuple[int, ...] = ()
    label: str = ""


def installed_versions(host: Setup) -> list[Installed]:
    """Return the host's programs that are on PATH. There can be two, one for each generation."""
    programs = {os.path.realpath(found): found for name in reversed(host.programs) if (found := shutil.which(name))}
    return [ask_version(program) for program in programs.values()]


def ask_version(program: str) -> Installed:
    """Run the program with `--version`, outside the project so that it does not load the project's settings."""
    # A relative path is a file of the project, found through "." on PATH or by Windows' own search.
    if not os.path.isabs(program):
        return Installed(program)
    # The output goes to a file, since a child that the program leaves behind could hold a pipe open.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, tempfile.TemporaryFile() as output:
        try:
            subprocess.run(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=folder,
                timeout=_VERSION_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return Installed(program)
        output.seek(0)
        found = _VERSION.search(output.read(4096))
    if not found:
        return Installed(program)
    return Installed(program, tuple(map(int, found[1].split(b"."))), (found[1] + (found[2] or b"")).decode())


def through_program(host: Setup, program: str, *options: str) -> str | None:
    """Send an event to `rulecue hook`, without a line around it to hide its errors. Return what went wrong, if any."""
    return _round_trip(host, lambda payload: ([program, "hook", host.host.name, *options], payload))


def through_server(host: Setup, program: str) -> str | None:
    """Send an event to a new resident server, and return what went wrong, if anything."""

    def as_call(payload: str) -> tuple[list[str], str]:
        parameters = {"name": resident.TOOL, "arguments": json.loads(payload)}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}
        return [program, "hook", host.host.name, "--resident"], json.dumps(request)

    return _round_trip(host, as_call)


def through_here_document(host: Setup, line: str) -> str | None:
    """Run a line with an event appended to it, and return what went wrong. The line must be our own text."""
    return _round_trip(host, lambda payload: (["/bin/sh", "-c", f"{line} <<'END'\n{payload}\nEND"], ""))


def _round_trip(host: Setup, invocation: Callable[[str], tuple[list[str], str]]) -> str | None:
    """Read a file in a scratch project, and return why its rule did not come, or None if it did.

    `invocation` takes the payload, and returns the command to run and its input.
    """
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "project"
        (root / ".git").mkdir(parents=True)
        (root / ".trellis/spec").mkdir(parents=True)
        (root / ".trellis/spec/probe.md").write_text(f"---\npaths: probe.txt\n---\n{_RULE_TEXT}\n", encoding="utf-8")
        (root / "probe.txt").touch()
        environment = {name: value for name, value in os.environ.items() if not name.endswith("_PROJECT_DIR")}
        # The user's own settings are examined separately, and could leave this rule out.
        environment["TRELLIS_SPEC_STATE_DIR"] = environment["XDG_CONFIG_HOME"] = scratch
        command, given = invocation(json.dumps(host.sample(str(root / "probe.txt"), str(root))))
        try:
            done = subprocess.run(
                command,
                input=f"{given}\n".encode(),
                capture_output=True,
                cwd=root,
                env=environment,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {TIMEOUT_SECONDS} s"
        except OSError as error:
            return f"{command[0]} cannot be run: {error.strerror}"
    if _RULE_TEXT.encode() in done.stdout:
        return None
    return done.stderr.decode(errors="replace").strip().split("\n")[-1] or "no rule came back"
