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
    assert "Point 599" in "".join(page["denial"] + page["context"] for page in pages)


def test_preview_shows_no_hold_that_the_hook_would_not_make(repo):
    repo.config(tools=["Read"], hold=True)
    repo.rule("only", "only/**")
    assert repo.json("preview", "only/a.ts", "--host", "codex")["pages"] == []
    assert "RULE-only" in repo.json("preview", "only/a.ts")["pages"][0]["context"]


def test_preview_opens_with_what_becomes_of_each_rule(repo):
    repo.config(max_total_chars=3000, max_spec_chars=2000)
    repo.rule("long", "src/**", LONG)
    report = repo.json("preview", "src/api/users.ts", "--host", "pi")
    outcomes = [(rule["path"], rule["outcome"]) for rule in report["rules"]]
    assert outcomes == [(".trellis/spec/api.md", "whole"), (".trellis/spec/long.md", "cut")]
    lines = repo.run("preview", "src/api/users.ts", "--host", "pi").stdout.split("\n")
    assert lines[0] == f"src/api/users.ts, written in Pi: 2 rules, {report['chars']:,} characters in 1 page, held once"
    assert [line.split()[0] for line in lines[2:4]] == ["whole", "cut"]


def test_preview_sends_a_folder_to_explain(repo):
    assert "rulecue explain" in repo.run("preview", "src", status=1).stderr
