"""Old state is deleted."""

import os
import time

import pytest

from rulecue.core import state
from tests.support.agents import Agent, Answer
from tests.support.faults import ledger_of


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/**")
    return repo


def test_pruning_deletes_only_our_own_old_files(repo, codex, tmp_path):
    codex.write("src/a.ts")
    old = ledger_of(repo).parent
    precious = tmp_path / "precious"
    precious.mkdir()
    (repo.state / "conversations/codex-0000000000000000").symlink_to(precious)
    kept = [
        precious / "ledger.db",
        repo.state / "texts/notes.txt",
        repo.state / "conversations/mine",
        repo.state.parent / "theirs.jsonl",
    ]
    for file in kept:
        file.write_text("mine")
    for path in [*repo.home.rglob("*"), precious, *kept]:
        os.utime(path, (time.time() - state.KEEP_SECONDS - 60,) * 2, follow_symlinks=False)
    assert Agent(repo, "codex", session="new").write("src/a.ts").held
    assert not old.exists()
    assert all(file.exists() for file in kept)
    assert Agent(repo, "codex", session="new").write("src/a.ts") == Answer()
