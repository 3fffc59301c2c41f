"""Sends one of a host's events through the hook, in a scratch project with state of its own."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from rulecue.install.hosts.setup import TIMEOUT, Json, Setup

_WORDS = "A rule for the round trip."


def failure(host: Setup, program: str, *options: str, wrap: Callable[[Json], Json] = dict) -> str | None:
    """What went wrong, if the rule did not come back. `program` must be rulecue itself, never a project's text.

    It runs without the registered line around it, which would hide its errors. `wrap` makes a message of a payload.
    """
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "project"
        (root / ".git").mkdir(parents=True)
        (root / ".trellis/spec").mkdir(parents=True)
        (root / ".trellis/spec/probe.md").write_text(f"---\npaths: probe.txt\n---\n{_WORDS}\n", encoding="utf-8")
        (root / "probe.txt").touch()
        environment = {name: value for name, value in os.environ.items() if not name.endswith("_PROJECT_DIR")}
        # The person's own settings are judged apart, and could leave the probe out.
        environment["TRELLIS_SPEC_STATE_DIR"] = environment["XDG_CONFIG_HOME"] = scratch
        payload = json.dumps(wrap(host.sample(str(root / "probe.txt"), str(root), "doctor"))) + "\n"
        try:
            done = subprocess.run(
                [program, "hook", host.name, *options],
                input=payload.encode(),
                capture_output=True,
                cwd=root,
                env=environment,
                timeout=TIMEOUT,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {TIMEOUT} s"
        except OSError as error:
            return f"{program} cannot be run: {error.strerror}"
    if _WORDS.encode() in done.stdout:
        return None
    return done.stderr.decode(errors="replace").strip().split("\n")[-1] or "no rule came back"
