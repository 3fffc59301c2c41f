"""Ways to run the hook under a fault or a limit."""

import ctypes
import json
import subprocess
import sys

import pytest

from tests.support.agents import Answer
from tests.support.texts import index_of

POINTER = Answer(index_of(".trellis/spec/api.md"))
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and devices")


def writing(agent, path="src/a.ts"):
    return json.dumps(agent.payload("before", *agent.tool("write", path))).encode()


def start(agent, **options):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": agent.repo.env} | options
    return subprocess.Popen([agent.repo.program, "hook", agent.host], cwd=agent.repo.root, **options)


def run(agent, payload=None, **options):
    payload = payload or writing(agent)
    return agent.parse(agent.repo.run("hook", agent.host, stdin=payload, **options).stdout, payload)


def patched(tmp_path, code):
    """An environment in which every Python process runs `code` first."""
    (tmp_path / "patch").mkdir(exist_ok=True)
    (tmp_path / "patch/sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(tmp_path / "patch"), "PYTHONDONTWRITEBYTECODE": "1"}


def obey_permissions():
    """Root may read and write anything, unless it gives up these two capabilities."""
    for capability in (1, 2):
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)


def ledger_of(repo):
    return next(repo.state.glob("conversations/*/ledger.db"))
