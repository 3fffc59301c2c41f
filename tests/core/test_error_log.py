"""A bug can be found from what the hook leaves behind."""

import json
import re

import pytest

from rulecue import __version__
from tests.support.agents import Agent
from tests.support.faults import patched

BUG = """
import sqlite3
def connect(*arguments, **options):
    raise RuntimeError("SECRET")
sqlite3.connect = connect
"""


def writing(repo):
    repo.rule("api", "src/**")
    agent = Agent(repo, "codex")
    return json.dumps(agent.payload("before", *agent.tool("write", "src/a.ts"))).encode()


def test_the_log_has_the_version_host_event_and_frames_and_not_the_message(repo, tmp_path):
    repo.run("hook", "codex", stdin=writing(repo), env=patched(tmp_path, BUG))
    line = repo.take_errors()
    assert f"rulecue {__version__} codex PreToolUse: RuntimeError" in line
    assert re.search(r"hook/pipeline\.py:\d+ _deliver > .*hook/ledger\.py:\d+ _open", line)
    assert "SECRET" not in line


@pytest.mark.parametrize(("host", "output"), [("codex", ""), ("cursor", "{}\n")])
def test_a_failed_import_is_logged_and_lets_the_call_go_on(repo, tmp_path, host, output):
    broken = patched(tmp_path, "import sys\nsys.modules['rulecue.hook.pipeline'] = None")
    assert repo.run("hook", host, stdin=writing(repo), env=broken).stdout == output
    assert f"{host} start-up: ModuleNotFoundError (rulecue.hook.pipeline)" in repo.take_errors()


def test_debug_shows_each_step_with_its_time_on_stderr(repo):
    done = repo.run("hook", "codex", stdin=writing(repo), env={"RULECUE_DEBUG": "1"})
    steps = re.findall(r"(?m)^rulecue codex PreToolUse: ([a-z ]+) \([\d.]+ ms\): ", done.stderr)
    wanted = ["event", "touches", "lookup", "request", "decision", "output"]
    assert [step for step in steps if step in wanted] == wanted
    assert "RULE-api" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_debug_shows_a_traceback(repo, tmp_path):
    environment = patched(tmp_path, BUG + "import sys\nsys.stderr = open(1, 'w', 1)") | {"RULECUE_DEBUG": "1"}
    output = repo.run("hook", "codex", stdin=writing(repo), env=environment).stdout
    assert "Traceback" in output and "RuntimeError: SECRET" in output
    assert "RuntimeError" in repo.take_errors()
