"""What the hook imports."""

import json
import subprocess
import sys
import time

import pytest

from tests.support.agents import Agent


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/**")
    return repo


@pytest.mark.no_fork
def test_the_warm_path_imports_little(repo):
    def imported(*arguments, stdin=b""):
        environment = repo.env | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = subprocess.run(arguments, input=stdin, cwd=repo.root, env=environment, capture_output=True, check=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}

    def beyond(allowed, payload):
        # Not through the launcher, which older installers make import `re`.
        ours = imported(
            sys.executable,
            "-c",
            "from rulecue.cli import main; main()",
            "hook",
            "claude",
            stdin=json.dumps(payload).encode(),
        )
        return {
            name
            for name in ours - imported(sys.executable, "-c", f"import {allowed}")
            if not name.startswith("rulecue")
        }

    agent, always = Agent(repo), "__future__, collections.abc, gc, importlib, threading, json, zlib"
    repo.config(hold=True)
    time.sleep(0.05)
    agent.boundary()
    agent.read("README.md")
    # A body is parsed when it is first needed.
    Agent(repo, session="earlier").read("src/a.ts")
    assert beyond(always, agent.payload("boundary")) == set()
    assert beyond(always, agent.payload("after", *agent.tool("read", "README.md"))) == set()
    for_shell = always + ", fnmatch"
    assert beyond(for_shell, agent.payload("before", *agent.tool("shell", "git status && cat a.md"))) == set()
    assert beyond(for_shell, agent.payload("after", *agent.tool("shell", "cd docs && cat a.md | wc"))) == set()
    # Only a delivery opens the ledger, and asks git whether the file is ignored.
    assert (
        beyond(always + ", sqlite3, subprocess, tempfile", agent.payload("before", *agent.tool("write", "src/a.ts")))
        == set()
    )
