"""Runs programs for `doctor`: it asks the hosts for their versions, and sends a sample event through the hook."""

import json
import os
import re
import shutil
import subprocess
import tempfile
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


def installed_versions(setup: Setup) -> list[Installed]:
    """Return the host's programs that are on PATH. There can be two, one for each generation."""
    programs = {os.path.realpath(found): found for name in reversed(setup.programs) if (found := shutil.which(name))}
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


def round_trip(setup: Setup, program: str, options: list[str]) -> str | None:
    """Have `rulecue hook` answer a read in a scratch project, and return why its rule did not come, or None if it did.

    The program is run without the registered line around it, which would hide its errors.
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
        message = setup.sample(str(root / "probe.txt"), str(root))
        if "--resident" in options:
            parameters = {"name": resident.TOOL, "arguments": message}
            message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}
        try:
            done = subprocess.run(
                [program, "hook", setup.host.name, *options],
                input=f"{json.dumps(message)}\n".encode(),
                capture_output=True,
                cwd=root,
                env=environment,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {TIMEOUT_SECONDS} s"
        except OSError as error:
            return f"{program} cannot be run: {error.strerror}"
    if _RULE_TEXT.encode() in done.stdout:
        return None
    return done.stderr.decode(errors="replace").strip().split("\n")[-1] or "no rule came back"
