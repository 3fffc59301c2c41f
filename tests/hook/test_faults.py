"""Faults, with real processes. The host is never blocked for good, and no rule is lost."""

import json
import os
import random
import resource
import signal

import pytest

from tests.support.agents import Agent, Answer
from tests.support.faults import POINTER, linux_only, obey_permissions, patched, run, start, writing


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/**")
    return repo


KILL_AT_STEP = """
import os, sys
left = int(os.environ["STEP"])
def trace(frame, event, argument):
    global left
    if not frame.f_code.co_filename.endswith(("ledger.py", "transaction.py", "process.py", "state.py", "cache.py")):
        return None
    left -= 1
    if left == 0:
        os.kill(os.getpid(), 9)
    return trace
sys.settrace(trace)
"""


def test_after_a_kill_at_any_point_the_rule_comes_again(repo, tmp_path):
    environment = repo.env | patched(tmp_path, KILL_AT_STEP)
    chance, step, outcomes = random.Random(0), 0, set()
    while (True, False) not in outcomes:
        step += chance.randint(1, 25)
        agent = Agent(repo, "codex", session=str(step))
        with start(agent, env=environment | {"STEP": str(step)}) as process:
            printed = b"RULE-api" in process.communicate(writing(agent))[0]
        outcomes.add((printed, process.returncode == -signal.SIGKILL))
        again = agent.write("src/a.ts")
        assert printed or "RULE-api" in again.text
        assert not again.held or not agent.write("src/a.ts").held
    assert (False, True) in outcomes and (True, True) in outcomes


@linux_only
@pytest.mark.parametrize("stdout", ["closed", "broken", "full", "never read"])
def test_when_the_output_cannot_be_written_the_rule_comes_again(repo, codex, stdout):
    repo.config(max_total_chars=0, max_spec_chars=0)
    repo.rule("api", "src/**", "A line.\n" * 30_000)
    with open("/dev/full", "wb") as full:
        options = {"closed": {"preexec_fn": lambda: os.close(1)}, "full": {"stdout": full}}.get(stdout, {})
        with start(codex, **options) as process:
            if stdout == "broken":
                process.stdout.close()
            process.stdin.write(writing(codex))
            process.stdin.close()
            assert process.wait(30) == 0
    assert repo.take_errors()
    assert codex.write("src/a.ts").text.count("A line.") == 30_000


@linux_only
@pytest.mark.parametrize("used_before", [False, True])
@pytest.mark.parametrize("fault", ["read-only", "full"])
def test_unusable_state_gives_pointers_and_no_holds(repo, codex, fault, used_before):
    # A folder that the user has set is never replaced by a temporary one.
    repo.env["TRELLIS_SPEC_STATE_DIR"] = str(repo.state.parent)
    if used_before:
        Agent(repo, "codex", name="child").write("src/a.ts")
    paths = [repo.home, *repo.home.rglob("*")]
    for path in paths if fault == "read-only" else ():
        path.chmod(0o500)
    limit = obey_permissions if fault == "read-only" else lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    assert [run(codex, preexec_fn=limit) for _ in range(2)] == [POINTER] * 2
    starting = json.dumps(codex.payload("reset", hook_event_name="SessionStart", source="startup")).encode()
    assert "cannot be written" in run(codex, starting, preexec_fn=limit).notice
    for path in paths:
        path.chmod(0o700)
    repo.take_errors()
    assert codex.write("src/a.ts").held


@pytest.mark.parametrize("jump", [10**8, -(10**8)])
def test_the_clock_jumps(repo, codex, tmp_path, jump):
    codex.boundary()
    assert codex.write("src/a.ts").held
    codex.env = patched(tmp_path, f"import time\nreal = time.time\ntime.time = lambda: real() + {jump}")
    assert codex.write("src/b.ts").held
    codex.boundary()
    retry = codex.write("src/a.ts")
    assert not retry.held and "<spec-ticket" in retry.context
    assert codex.write("src/b.ts") == Answer()
