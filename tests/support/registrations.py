"""Reads and edits the hooks that `init` registered, and runs their lines in real shells."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from rulecue.install import hosts, settings
from rulecue.install.json_text import JsonText
from tests.support import released

RELEASED_FILES = {
    path: "\n".join(lines) for path, lines in json.loads((released.DATA / "init.json").read_text()).items()
}
SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/rulecue.json",
    "cursor": ".cursor/hooks.json",
}
PLUGINS = {"opencode": ".opencode/plugins/rulecue.js", "pi": ".pi/extensions/rulecue.js"}
SHELLS = {"sh": ["-c"], "bash": ["-c"], "zsh": ["-fc"], "pwsh": ["-NoProfile", "-NonInteractive", "-Command"]}


def registered(repo, host, path=None):
    file = Path(repo.root / path if path else hosts.get(host).registration(str(repo.root)).path)
    return list(settings.handlers(JsonText(file.read_text(encoding="utf-8-sig"), comments=True)))


def write_released(repo, host, old="", new=""):
    """What the first release's `init` wrote for a host, with the user's change."""
    path = (SETTINGS | PLUGINS)[host]
    assert old in RELEASED_FILES[path]
    return repo.write(path, RELEASED_FILES[path].replace(old, json.dumps(new)[1:-1]))


def write_hook(repo, path, *handlers, event="PreToolUse", **group):
    return repo.write(path, json.dumps({"hooks": {event: [{**group, "hooks": list(handlers)}]}}, indent=2))


def run_line(shell, line, repo, *, path, stdin=""):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    environment = repo.env | {"PATH": path, "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    command = [program, *SHELLS[shell], line]
    done = subprocess.run(command, input=stdin, cwd=repo.root, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout.strip(), done.stderr


def fake_program(repo, name, script):
    """Puts a stand-in first on PATH."""
    program = repo.home / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    repo.env["PATH"] = f"{program.parent}:{repo.env['PATH']}"
    return program
