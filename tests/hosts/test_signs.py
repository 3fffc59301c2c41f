"""What each host's own payloads show."""

import json

import pytest

from tests.support.agents import Agent, Answer
from tests.support.texts import specs


@pytest.mark.parametrize("with_before", [True, False])
def test_claude_code_reports_the_folder_that_a_command_ended_in(repo, with_before):
    repo.rule("api", "src/*.ts")
    repo.write("src/a.ts")
    agent = Agent(repo, env={"CLAUDE_PROJECT_DIR": str(repo.root)})
    assert "RULE-api" in agent.shell("cd src && cat a.ts", before=with_before, cwd=str(repo.root / "src")).context


def test_codex_delivers_again_after_a_rewind(repo):
    repo.rule("api", "src/**")
    agent = Agent(repo, "codex")
    answers = []
    for transcript in ("/one.jsonl", "/one.jsonl", "/two.jsonl"):
        agent.extra = {"transcript_path": transcript}
        answers.append(agent.write("src/a.ts").held)
    assert answers == [True, False, True]


def test_opencode_delivers_again_only_what_was_pruned(repo):
    repo.rule("a", "a/**")
    repo.rule("b", "b/**")
    agent = Agent(repo, "opencode")
    for name in "ab":
        agent.send(agent.payload("after", *agent.tool("read", f"{name}/x.ts"), call=name))
    agent.boundary(dropped=["a"])
    assert [specs(agent.read(f"{name}/x.ts").context) for name in "ab"] == [["a"], []]


def test_gemini_sends_nothing_that_the_host_would_cut_or_drop(repo):
    repo.rule("api", "src/**")
    agent = Agent(repo, "gemini")
    assert not agent.read("src/a.ts", tool_response={"llmContent": "x" * 70_000}).text
    assert not agent.read("src/a.ts", tool_response={"error": {"message": "missing"}}).text
    assert "RULE-api" in agent.read("src/a.ts").context


def test_cursor_always_gets_json_and_is_known_through_the_claude_code_entry(repo):
    repo.rule("api", "src/**")
    cursor = Agent(repo, "cursor")
    payload = cursor.payload("before", *cursor.tool("write", "src/a.ts"), cwd="")
    assert repo.run("hook", "cursor", stdin=b"broken").stdout == "{}\n"
    assert repo.take_errors()
    assert "RULE-api" in Agent(repo, "cursor", entry="claude").send(payload).denial
    assert cursor.send(payload) == Answer()


@pytest.mark.parametrize(
    ("setting", "path", "held"),
    [
        ("./docs/plans", "docs/plans/brave-otter.md", False),
        ("./docs/plans", "docs/guide.md", True),
        (None, "docs/plans/brave-otter.md", True),
        (None, "config/plans/brave-otter.md", False),
        (".", "README.md", True),
    ],
)
def test_no_rule_governs_claude_codes_own_plans(repo, setting, path, held):
    repo.config(hold=True)
    repo.rule("prose", "**/*.md")
    repo.write(".claude/settings.json", json.dumps({"plansDirectory": setting}))
    answer = Agent(repo, env={"CLAUDE_CONFIG_DIR": str(repo.root / "config")}).write(path)
    assert (answer.held, bool(answer.text)) == (held, held)
