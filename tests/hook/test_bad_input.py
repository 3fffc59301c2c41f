"""Broken rules, payloads and arguments never stop a call."""

import pytest

from tests.support.agents import HOSTS, Agent, Answer
from tests.support.texts import index_of, specs


@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "gemini", "pi"])
def test_the_user_is_told_once_of_a_broken_file_and_other_rules_still_come(repo, host):
    repo.rule("good", "src/**")
    repo.write(".trellis/spec/latin.md", "---\npaths: src/**\n---\nCafé".encode("latin-1"))
    repo.write(".trellis/spec/open.md", "---\npaths: [src/**\n---\nText")
    repo.config(max_total_chars="lots")
    agent = Agent(repo, host)
    answer = agent.read("src/a.ts")
    assert specs(answer.context) == ["good"]
    assert "latin" not in answer.context
    for told in ("latin.md:1: its encoding", "open.md:2: the list never ends", "config.yaml:2: `max_total_chars`"):
        assert told in answer.notice
    assert agent.read("src/a.ts").notice == ""
    assert Agent(repo, host, session="two").read("README.md").notice == answer.notice.partition("\n")[2]


@pytest.mark.parametrize("host", HOSTS)
def test_a_bad_payload_is_no_more_than_silence(repo, host):
    repo.rule("api", "**")
    agent = Agent(repo, host)
    tool, arguments = agent.tool("write", "a.ts")
    no_events = [b"", b"\xff\xfe", b"[1]", b"null", b"[" * 100_000]
    assert [agent.send(payload) for payload in no_events] == [Answer()] * len(no_events)
    assert repo.take_errors()
    bad = [agent.payload("before", tool, [7])]
    bad += [agent.payload("before", tool, dict.fromkeys(arguments, value)) for value in (None, "a\0b", "\ud800")]
    assert [agent.send(payload) for payload in bad] == [Answer()] * len(bad)


@pytest.mark.parametrize("arguments", [[], ["nobody"], ["claude", "--from-a-later-release"]])
def test_bad_arguments_never_make_the_hook_fail(repo, arguments):
    assert repo.run("hook", *arguments).stdout == ""
    # With a host named, the hook goes on to the payload. An empty one is no event, and a broken one is logged.
    assert repo.run("hook", *arguments, stdin=b"{").stdout == ""
    assert bool(repo.take_errors()) == ("claude" in arguments)


def test_without_a_conversation_id_there_is_a_pointer_and_no_hold(repo):
    repo.rule("api", "src/**", description="API")
    answer = Agent(repo, "codex", session=None).write("src/a.ts")
    assert answer == Answer(index_of(".trellis/spec/api.md — API"))
