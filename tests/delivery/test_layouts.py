"""Long rules and copies as teams lay them out, each played as a conversation in Codex."""

import json
from pathlib import Path

import pytest

from tests.support.agents import Agent
from tests.support.repo import INIT_SETTINGS

CASES = json.loads((Path(__file__).parents[1] / "data/delivery-layouts.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_hold_has_what_matters_once_and_nothing_follows(repo, case):
    for path, content in case["files"].items():
        repo.write(path, content)
    repo.config(**INIT_SETTINGS)
    agent = Agent(repo, "codex")
    agent.boundary()
    held = agent.write(case["file"])

    assert held.held
    assert [held.text.count(marker) for marker in case["expect"]] == [1] * len(case["expect"])
    assert not [marker for marker in case["forbid"] if marker in held.text]
    agent.boundary()
    assert agent.write(case["file"]).text == ""
