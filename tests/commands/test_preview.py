"""`rulecue preview`."""

import pytest

from tests.support.agents import Agent
from tests.support.repo import INIT_SETTINGS
from tests.support.samples import LONG

pytestmark = pytest.mark.usefixtures("small_project")


@pytest.mark.parametrize("host", [None, "claude", "codex", "pi"])
def test_preview_is_exactly_what_the_hook_sends_and_leaves_no_trace(repo, host):
    repo.config(**INIT_SETTINGS)
    repo.rule("long", "src/**", LONG)
    pages = repo.json("preview", "src/api/users.ts", *[f"--host={host}"] * bool(host))["pages"]
    assert repo.snapshot(repo.home) == {}
    agent = Agent(repo, host or "claude")
    answers = [(agent.write if host else agent.read)("src/api/users.ts") for _ in range(4)]
    sent = [(answer.denial, answer.context, len(answer.text)) for answer in answers if answer.text]
    assert [(page["denial"], page["context"], page["chars"]) for page in pages] == sent
    assert len(pages) > 1


def test_preview_shows_no_hold_that_the_hook_would_not_make(repo):
    repo.config(tools=["Read"], hold=True)
    repo.rule("only", "only/**")
    assert repo.json("preview", "only/a.ts", "--host", "codex")["pages"] == []
    assert "RULE-only" in repo.json("preview", "only/a.ts")["pages"][0]["context"]
