"""The ledger under parallel hooks, locks, damage and other releases."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from rulecue.core import state
from tests.support.agents import Agent, Answer
from tests.support.faults import POINTER, ledger_of, start


@pytest.fixture
def repo(repo):
    repo.rule("api", "src/**")
    return repo


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_32_hooks_at_once_give_one_delivery(repo, host):
    agent = Agent(repo, host)
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(start(agent)) for _ in range(32)]
        for number, process in enumerate(processes):
            process.stdin.write(json.dumps(agent.payload("after", *agent.tool("read", f"src/{number}.ts"))).encode())
        for process in processes:
            process.stdin.close()
        answers = [agent.parse(process.stdout.read().decode(), agent.payload("after")) for process in processes]
    assert ["RULE-api" in answer.text for answer in answers if answer.text] == [True]


def test_a_stalled_holder_of_the_ledger_stalls_no_one_and_loses_no_reset(repo, codex):
    assert codex.write("src/a.ts").held
    with contextlib.closing(sqlite3.connect(ledger_of(repo), isolation_level=None)) as stalled:
        stalled.execute("BEGIN EXCLUSIVE")
        assert Agent(repo, "codex", session="other").write("src/a.ts").held
        assert Agent(repo, "codex", name="child").write("src/a.ts") == POINTER
        codex.compact()
    assert repo.take_errors()
    assert codex.write("src/a.ts").held


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 999,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"receipts", b'rec"ipts').replace(b"RULE", b"ROLE"),
    ],
)
def test_a_corrupt_ledger_index_or_text_heals(repo, codex, damage):
    codex.write("src/a.ts")
    for file in repo.state.rglob("*"):
        if file.is_file():
            file.write_bytes(damage(file.read_bytes()))
    answer = codex.write("src/a.ts")
    assert "RULE-api" in answer.text and "damaged" in answer.notice
    assert codex.write("src/a.ts") == Answer()


def stored_ledger(repo, version):
    folder = repo.state / "conversations" / "codex-7a6c86f1972eea39"
    assert folder.name == f"codex-{state.short_hash('one')}"
    folder.mkdir(parents=True)
    script = (Path(__file__).parents[1] / "data/ledger-v1.sql").read_text().replace("/project", str(repo.root))
    with contextlib.closing(sqlite3.connect(folder / "ledger.db")) as db:
        db.executescript(
            f"{script} PRAGMA user_version = {version}; UPDATE conversation SET root = CAST(root AS BLOB);"
        )
    return folder / "ledger.db"


def test_a_ledger_of_version_1_opens_whole(repo, codex):
    repo.config(refresh_window_seconds=0)
    stored_ledger(repo, 1)
    assert codex.write("src/a.ts") == Answer()
    assert [event["kind"] for event in repo.json("log")["events"]] == ["hold", "body"]


def test_a_ledger_from_a_later_release_is_left_as_it_is(repo, codex):
    file = stored_ledger(repo, 99)
    before = file.read_bytes()
    codex.compact()
    assert codex.write("src/a.ts") == POINTER
    assert file.read_bytes() == before
    assert repo.take_errors()
