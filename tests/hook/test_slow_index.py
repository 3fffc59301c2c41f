"""A write while the rules are still being indexed."""

from tests.support.agents import Agent
from tests.support.faults import patched

SLOW = "import itertools, time\nticks = itertools.count()\ntime.monotonic = lambda: next(ticks) * 10"


def test_a_write_waits_until_its_rule_has_been_indexed(repo, tmp_path):
    for number in range(120):
        repo.rule(f"{number:03}", f"part{number}/**")
    agent = Agent(repo, "codex", env=patched(tmp_path, SLOW))
    first, second, third, retry = (agent.write("part119/a.ts") for _ in range(4))
    assert "still being indexed" in first.denial and "still being indexed" in second.denial
    assert third.held and "RULE-119" in third.text
    assert not retry.held
