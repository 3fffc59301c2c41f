"""A commit played as a conversation."""

import pytest

from rulecue import hosts
from rulecue.commands.replay.playing import FileEdit, play
from rulecue.rules.library import Library
from tests.support.agents import Agent


@pytest.fixture
def library(repo):
    repo.rule("api", "src/api/**")
    repo.rule("db", "src/db/**")
    repo.config(hold=True)
    repo.write("src/api/users.ts")
    return Library([str(repo.root)], store=False)


def outline(replies):
    return [(reply.action, reply.edit.path, reply.is_held, "<spec-context" in reply.text) for reply in replies]


def test_an_edit_follows_a_read_and_a_new_file_is_held_and_retried(library, repo):
    replies = play(library, hosts.get("claude"), [FileEdit("M", "src/api/users.ts"), FileEdit("A", "src/db/pool.ts")])
    assert outline(replies) == [
        ("read", "src/api/users.ts", False, True),
        ("write", "src/api/users.ts", False, False),
        ("write", "src/db/pool.ts", True, True),
        ("retry", "src/db/pool.ts", False, False),
    ]
    kinds = [entry["kind"] for reply in replies for step in reply.steps for entry in step.entries]
    assert kinds == ["body", "hold", "body"]
    assert not repo.state.exists()


def test_an_unread_write_gets_the_text_that_the_real_hook_gives(library, repo):
    edits = [FileEdit("M", "src/api/users.ts")] * 4
    replies = play(library, hosts.get("codex"), edits, unread=True)
    assert [reply.action for reply in replies] == ["write", "retry", "write", "write", "write"]
    real = Agent(repo, "codex").write("src/api/users.ts")
    assert [reply.text for reply in replies] == [f"{real.denial}\n\n{real.context}", "", "", "", ""]
