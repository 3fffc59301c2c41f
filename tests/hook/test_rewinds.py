"""A rewind gives no event. It is known by files that are back as they were."""

import pytest

from tests.support.agents import Agent
from tests.support.repo import INIT_SETTINGS


@pytest.fixture
def agent(repo):
    repo.config(**INIT_SETTINGS)
    repo.rule("docs", "docs/**")
    repo.rule("api", "src/**")
    repo.write("src/a.ts", "old\n")
    repo.commit()
    agent = Agent(repo)
    prompt(agent)
    assert "RULE-docs" in agent.read("docs/a.txt").text
    prompt(agent)
    return agent


def prompt(agent):
    agent.boundary(hook_event_name="UserPromptSubmit", prompt="Go on.")


def run(agent, tool, arguments, effect):
    """Make a call, and again if it is held, with its effect on the disk between its two events."""
    if agent.send(agent.payload("before", tool, arguments)).held:
        agent.boundary()
        assert not agent.send(agent.payload("before", tool, arguments)).held
    effect()
    agent.send(agent.payload("after", tool, arguments))
    agent.boundary()


def write(agent, path, text):
    run(agent, *agent.tool("write", path, text), lambda: agent.repo.write(path, text))


@pytest.mark.parametrize("path", ["src/a.ts", "src/new.ts"])
def test_after_a_rewind_the_rules_of_the_undone_turns_are_owed_and_no_others(repo, agent, path):
    write(agent, path, "new\n")
    prompt(agent)
    write(agent, path, "newer\n")
    repo.git("checkout", ".")
    repo.git("clean", "-fq")
    prompt(agent)
    assert agent.read("docs/a.txt").text == ""
    held = agent.write(path)
    assert held.held and "RULE-api" in held.text


def test_a_rewind_to_the_start_of_a_later_turn_keeps_the_rules_of_the_turn_before(repo, agent):
    write(agent, "src/a.ts", "new\n")
    prompt(agent)
    write(agent, "src/a.ts", "newer\n")
    repo.write("src/a.ts", "new\n")
    prompt(agent)
    assert agent.write("src/a.ts").text == ""


@pytest.mark.parametrize("command", ["git checkout src/a.ts", "git stash", "python3 undo.py", "echo old > src/a.ts"])
def test_a_file_that_the_agent_put_back_is_no_rewind(repo, agent, command):
    write(agent, "src/a.ts", "new\n")
    run(agent, *agent.tool("shell", command), lambda: repo.write("src/a.ts", "old\n"))
    prompt(agent)
    assert agent.write("src/a.ts").text == ""


def test_a_write_that_never_ran_is_no_rewind(agent):
    assert agent.write("src/a.ts").held
    agent.boundary()
    prompt(agent)
    assert agent.write("src/b.ts").text == ""
