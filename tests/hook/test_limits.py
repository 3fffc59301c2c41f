"""Input at and past the stated limits, and events that run out of time."""

import json
import resource

import pytest

from tests.support.agents import Answer, patch
from tests.support.faults import linux_only, patched, run, writing
from tests.support.texts import index_of

pytestmark = pytest.mark.no_fork


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/**")
    return repo


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@linux_only
def test_a_rule_over_2_mib_is_only_named(repo, codex):
    repo.rule("huge", "big/**", "规则\n" * 9_000_000, description="Huge")
    answer = run(codex, writing(codex, "big/a.ts"), preexec_fn=capped)
    assert (answer.context, answer.held) == (
        index_of(".trellis/spec/huge.md — Huge"),
        False,
    )
    assert "over 2 MiB" in answer.notice
    assert codex.write("big/a.ts") == Answer()


@linux_only
@pytest.mark.parametrize(
    "line", ["- a\n", "# a\n", "| a |\n|-|\n", "word ", "`", "<!--\n", "a.ts\n\n", "<  "], ids=repr
)
def test_a_rule_just_under_2_mib_is_paged_whatever_is_in_it(repo, codex, line):
    repo.rule("big", "big/**", "Start.\n\n" + line * (2_090_000 // len(line)))
    answer = run(codex, writing(codex, "big/a.ts"), preexec_fn=capped)
    assert answer.held and "Cut to fit" in answer.context


@linux_only
def test_a_payload_is_read_up_to_64_mib(repo, codex):
    def sized(megabytes):
        command = patch("src/a.ts").replace("+x", "+" + "x" * (megabytes << 20))
        return json.dumps(codex.payload("before", "apply_patch", {"command": command})).encode()

    refused = repo.run("hook", "codex", stdin=sized(65), preexec_fn=capped)
    assert refused.stdout == "" and "over 64 MiB" in refused.stderr
    assert repo.take_errors()
    assert run(codex, sized(63), preexec_fn=capped).held


def test_past_the_deadline_the_call_goes_on_and_the_rule_stays_owed(repo, codex, tmp_path):
    hang = "import sqlite3, time\nreal = sqlite3.connect\nsqlite3.connect = lambda *a, **k: time.sleep(100)"
    assert run(codex, env=patched(tmp_path, hang)) == Answer()
    assert "over 5 s" in repo.take_errors()
    assert codex.write("src/a.ts").held
