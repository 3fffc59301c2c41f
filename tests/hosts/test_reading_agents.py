"""A custom sub-agent that can only read gets the index."""

import pytest

from tests.support.agents import Agent

CLAUDE, COPILOT, CODEX = ".claude/agents/a.md", ".github/agents/mine.agent.md", ".codex/agents/a.toml"


def custom_agent(repo, host, path, definition):
    repo.config(hold=True)
    repo.rule("api", "src/**", "RULE-it.")
    repo.write("src/a.ts")
    repo.write(path, definition if host == "codex" else f"---\n{definition}\n---\nHelp.\n")
    agent = Agent(repo, host, name="sub")
    agent.extra = {"agent_type": "mine"}
    return agent


@pytest.mark.parametrize(
    ("host", "path", "definition", "only_reads"),
    [
        ("claude", CLAUDE, "name: mine\ntools: Read, Grep, Glob", True),
        ("claude", "../home/" + CLAUDE, "name: mine\r\ntools:\r\n  - Read\r\n  - 'WebFetch'", True),
        ("claude", CLAUDE, "name: mine\ntools: Read, Bash", False),
        ("claude", CLAUDE, "name: mine\ntools: Read, mcp__db__query", False),
        ("claude", CLAUDE, "name: mine\ntools: Read\nmemory: project", False),
        ("claude", CLAUDE, "name: mine\ndisallowedTools: Write, Edit", False),
        ("claude", CLAUDE, "name: another\ntools: Read", False),
        ("copilot", COPILOT, "tools: ['read', 'search']", True),
        ("copilot", COPILOT, "tools: ['read', 'edit']", False),
        ("copilot", COPILOT, "tools: ['*']", False),
        ("codex", CODEX, 'name = "mine"\nsandbox_mode = "read-only"', True),
        ("codex", CODEX, 'name = "mine"', False),
    ],
)
def test_an_agent_whose_tools_only_read_gets_the_index(repo, host, path, definition, only_reads):
    text = custom_agent(repo, host, path, definition).read("src/a.ts").text
    assert ("<spec-index>" in text, "RULE-it." in text) == (only_reads, not only_reads)


def test_an_agent_that_writes_after_all_gets_the_rule_first(repo):
    agent = custom_agent(repo, "claude", CLAUDE, "name: mine\ntools: Read")
    agent.read("src/a.ts")
    agent.boundary()
    answer = agent.write("src/a.ts")
    assert answer.held and "RULE-it." in answer.text
