"""The guards themselves: a wrong shape of answer, a swallowed error and a changed behaviour are all noticed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agents import HOSTS, Agent

DENY_FIELDS = {
    "claude": '"permissionDecision"',
    "codex": '"permissionDecision"',
    "opencode": '"denial"',
    "gemini": '"decision"',
    "copilot": '"permissionDecision"',
    "pi": '"denial"',
    "cursor": '"permission"',
}


@pytest.mark.parametrize("host", HOSTS)
def test_a_denial_counts_only_with_the_host_s_deny_field_and_before_the_call(repo, host):
    repo.config(hold=True)
    repo.rule("api", "src/**")
    agent = Agent(repo, host)
    before, after = (agent.payload(kind, *agent.tool("write", "src/a.ts")) for kind in ("before", "after"))
    stdout = repo.run("hook", host, stdin=json.dumps(before).encode()).stdout
    assert agent.parse(stdout, before).held
    with pytest.raises(AssertionError):
        agent.parse(stdout.replace(DENY_FIELDS[host], '"other"'), before)
    with pytest.raises(AssertionError):
        agent.parse(stdout, after)


def test_an_error_that_a_test_did_not_take_fails_it(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inner")
    (folder / "test_inner.py").write_text('def test_it(repo):\n    repo.run("hook", "claude", stdin=b"broken")\n')
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "--basetemp", folder / "temp", folder]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "the hook logged an error" in done.stdout


@pytest.mark.parametrize(("setting", "status"), [("", 0), ("TRELLIS_HOOKS=0", 1)])
def test_the_comparison_finds_a_difference_only_where_there_is_one(repo, setting, status):
    other = repo.write("other", f'#!/bin/sh\n{setting} exec {repo.program} "$@"\n')
    other.chmod(0o755)
    script = Path(__file__).parents[1] / "scripts/compare.py"
    command = [sys.executable, script, repo.program, other, "--first=1", "--seeds=1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    assert ("answer differs" in done.stdout) == ("ledger differs" in done.stdout) == bool(status)
