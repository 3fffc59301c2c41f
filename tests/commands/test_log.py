"""`rulecue log`."""

import pytest

from tests.support.agents import Agent
from tests.support.samples import LONG

pytestmark = pytest.mark.usefixtures("small_project")


def test_log_is_the_timeline_of_the_latest_conversation_of_this_project(repo):
    assert "No agent" in repo.run("log").stdout
    repo.rule("unused", "docs/**", LONG)
    Agent(repo, session="earlier").write("src/api/users.ts")
    codex = Agent(repo, "codex", session="later")
    sent = codex.write("src/api/users.ts").text
    codex.compact()
    sent += Agent(repo, "codex", session="later", name="helper").read("src/api/users.ts").text
    report = repo.json("log")
    assert [(event["agent"], event["kind"]) for event in report["events"]] == [
        (None, "hold"),
        (None, "body"),
        (None, "reset"),
        ("helper", "body"),
    ]
    assert report["chars"] == len(sent) < len(LONG) < report["chars_if_all_loaded"]
    assert "src/api/users.ts was written before the model had .trellis/spec/api.md" in repo.run("log", "ear").stdout
    assert [each["id"] for each in repo.json("log", "--list")] == ["later", "earlier"]
    repo.run("log", "unknown", status=1)
    assert repo.json("log", "--list", cwd=repo.home) == []


def test_an_id_must_fit_one_conversation(repo):
    for host, session in (("codex", "abc"), ("codex", "abcd"), ("codex", "same"), ("claude", "same")):
        Agent(repo, host, session=session).write("src/api/users.ts")
    assert "ab fits 2 conversations: abcd (codex), abc (codex)" in repo.run("log", "ab", status=1).stderr
    assert repo.json("log", "abc")["id"] == "abc"
    assert len(repo.json("log", "ab", "--list")) == 2
    assert "add --host" in repo.run("log", "same", status=1).stderr
    assert repo.json("log", "same", "--host", "codex")["host"] == "codex"
