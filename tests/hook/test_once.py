"""A rule comes once, and again when the agent no longer has it."""

import hashlib
import time

import pytest

from tests.support.agents import HOSTS, Agent, Answer


@pytest.mark.parametrize("host", HOSTS)
def test_body_then_silence_then_body_after_an_edit_and_after_a_compaction(repo, host):
    rule = repo.rule("api", "src/**")
    agent = Agent(repo, host)
    sha = hashlib.sha256(rule.read_bytes()).hexdigest()[:12]
    body = f'<spec-context file="src/a.ts" spec=".trellis/spec/api.md" sha256="{sha}">\nRULE-api.\n</spec-context>'
    assert agent.read("docs/a.ts") == Answer()
    first = agent.read("src/a.ts")
    assert (first.context, first.denial) == (body, "")
    assert agent.read("src/b.ts") == Answer()
    repo.rule("api", "src/**", "RULE-new.")
    assert "RULE-new." in agent.read("src/a.ts").context
    agent.compact()
    assert "RULE-new." in agent.read("src/a.ts").context
    assert "RULE-new." in Agent(repo, host, session="two").read("src/a.ts").context
    assert repo.errors() == ""


def test_a_ticket_comes_after_the_window_and_gemini_gets_the_body(repo):
    repo.rule("api", "src/**")
    repo.config(refresh_window_seconds=1)
    claude, codex, gemini = (Agent(repo, host) for host in ("claude", "codex", "gemini"))
    for agent in (claude, codex, gemini):
        agent.read("src/a.ts")
    time.sleep(1.1)
    for answer in (claude.read("src/a.ts"), codex.write("src/a.ts")):
        assert answer.context.startswith('<spec-ticket file="src/a.ts" spec=".trellis/spec/api.md"')
        assert "RULE-api" not in answer.text
        assert not answer.held and not answer.notice
    answer = gemini.write("src/a.ts")
    assert "RULE-api" in answer.context
    assert not answer.held


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_reset_is_for_the_agent_that_it_names_or_for_all(repo, host):
    repo.rule("api", "src/**")
    parent, child = Agent(repo, host), Agent(repo, host, name="child")

    def who_gets_it():
        return [bool(agent.read("src/a.ts").context) for agent in (parent, child)]

    assert who_gets_it() == [True, True]
    child.compact()
    assert who_gets_it() == [False, True]
    parent.compact()
    assert who_gets_it() == [True, True]
    parent.send(parent.payload("reset", hook_event_name="PreCompact"))
    assert who_gets_it() == [False, False]


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_resume_ends_the_refresh_window(repo, host):
    repo.rule("api", "src/**")
    agent = Agent(repo, host)
    agent.read("src/a.ts")
    agent.send(agent.payload("reset", hook_event_name="SessionStart", source="resume"))
    assert agent.read("src/a.ts").context.startswith("<spec-ticket")
    assert agent.read("src/a.ts") == Answer()


@pytest.mark.parametrize(("more", "is_sent"), [({}, False), ({"offset": 2}, True)])
def test_where_the_host_shows_no_output_only_a_read_of_the_whole_rule_file_counts(repo, more, is_sent):
    rule = repo.rule("api", "src/**")
    agent = Agent(repo)
    agent.call("Read", {"file_path": str(rule), **more}, before=False)
    assert bool(agent.read("src/a.ts").context) == is_sent


def test_an_agent_that_read_the_whole_rule_file_is_not_sent_it(repo):
    text = repo.rule("api", "src/**", "One.\nTwo.\nThree.").read_text()

    def is_sent_after(session, shown):
        agent = Agent(repo, session=session)
        agent.read(".trellis/spec/api.md", tool_response={"file": {"content": shown}})
        return bool(agent.read("src/a.ts").context)

    assert not is_sent_after("whole", text)
    assert is_sent_after("part", text.replace("Three.", ""))
    codex = Agent(repo, "codex")
    assert not codex.shell("cat .trellis/spec/api.md src/a.ts", tool_response=text).text
    assert not codex.write("src/a.ts").text
    piped = Agent(repo, "codex", session="piped")
    piped.shell("cat .trellis/spec/api.md | wc -l", tool_response="6")
    assert piped.write("src/a.ts").held
