"""Reads and edits the hooks that `init` registered, and runs their lines in real shells."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from rulecue.hosts import setup
from rulecue.install import settings
from rulecue.install.json_text import JsonText
from tests.support import released


def _written_by_init(name):
    return {path: "\n".join(lines) for path, lines in json.loads((released.DATA / name).read_text()).items()}


RELEASES = {"0.1.0": _written_by_init("init.json"), "0.2.0": _written_by_init("init-0.2.0.json")}
RELEASED_FILES = RELEASES["0.1.0"]
OLD_CURSOR_LINE = json.loads(RELEASES["0.2.0"][".cursor/hooks.json"])["hooks"]["preCompact"][0]["command"]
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
    file = Path(repo.root / path if path else setup.get(host).registration(str(repo.root)).path)
    return list(settings.handlers(JsonText(file.read_text(encoding="utf-8-sig"), comments=True)))


def write_released(repo, host, old="", new="", release="0.1.0"):
    """What a release's `init` wrote for a host, with the user's change."""
    path = (SETTINGS | PLUGINS)[host]
    assert old in RELEASES[release][path]
    return repo.write(path, RELEASES[release][path].replace(old, json.dumps(new)[1:-1]))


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
