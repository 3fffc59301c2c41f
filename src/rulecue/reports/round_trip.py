"""Sends one event through a host's registered command, in a scratch project with state of its own."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from pathlib import Path

from rulecue.install.hosts.setup import TIMEOUT, Setup

_WORDS = "A rule for the round trip."


def failure(host: Setup, command: str) -> str | None:
    """What went wrong, if the rule did not come back. `command` must be rulecue's own text, never a project's."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "project"
        (root / ".git").mkdir(parents=True)
        (root / ".trellis/spec").mkdir(parents=True)
        (root / ".trellis/spec/probe.md").write_text(f"---\npaths: probe.txt\n---\n{_WORDS}\n", encoding="utf-8")
        (root / "probe.txt").touch()
        environment = {name: value for name, value in os.environ.items() if not name.endswith("_PROJECT_DIR")}
        environment["TRELLIS_SPEC_STATE_DIR"] = scratch
        payload = json.dumps(host.sample(str(root / "probe.txt"), str(root), "doctor")) + "\n"
        try:
            done = subprocess.run(
                command,
                shell=True,
                input=payload.encode(),
                capture_output=True,
                cwd=root,
                env=environment,
                timeout=TIMEOUT,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {TIMEOUT} s"
    if _WORDS.encode() in done.stdout:
        return None
    return done.stderr.decode(errors="replace").strip().split("\n")[-1] or "no rule came back"
