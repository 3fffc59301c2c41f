"""Asks the hosts that are installed for their versions."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from rulecue.install.hosts.setup import Setup, Version

# Hosts that run on Node take seconds to start, and all are asked at once.
_PATIENCE_SECONDS = 15
_VERSION = re.compile(rb"(?m)^(?!\W*(?i:warn|error|node))[^\n]*?(?<![\d.])(\d{1,9}(?:\.\d{1,9})+)(-[\w.]*\w)?")


@dataclass(frozen=True)
class Installed:
    program: str
    # Both are empty where the program did not say.
    version: Version
    label: str


def of_hosts(hosts: Sequence[Setup]) -> dict[str, list[Installed]]:
    """A host may be there twice, as two generations with a program each."""
    with ThreadPoolExecutor(len(hosts)) as pool:
        return dict(zip((host.name for host in hosts), pool.map(_of_host, hosts), strict=True))


def _of_host(host: Setup) -> list[Installed]:
    programs = {os.path.realpath(found): found for name in reversed(host.programs) if (found := shutil.which(name))}
    return [ask(program) for program in programs.values()]


def ask(program: str) -> Installed:
    # A relative answer is a file in the project, found through "." on PATH or by Windows' own search.
    found = _VERSION.search(_output_of(program)) if os.path.isabs(program) else None
    if not found:
        return Installed(program, (), "")
    return Installed(program, tuple(map(int, found[1].split(b"."))), (found[1] + (found[2] or b"")).decode())


def _output_of(program: str) -> bytes:
    """It runs outside the project, whose settings a host would load. A child that it leaves could hold a pipe open."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, tempfile.TemporaryFile() as output:
        try:
            subprocess.run(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=folder,
                timeout=_PATIENCE_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return b""
        output.seek(0)
        return output.read(4096)
