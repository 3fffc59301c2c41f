"""`rulecue stats`."""

import time

import pytest

from tests.support.agents import Agent
from tests.support.repo import Repo
from tests.support.samples import LONG

pytestmark = pytest.mark.usefixtures("small_project")


def figures(report, *keys):
    return {rule["path"]: tuple(rule[key] for key in keys) for rule in report["rules"]}


def test_stats_sums_conversations_and_rules(repo):
    repo.config(max_pages=3)
    repo.rule("db", "src/db/**", LONG)
    repo.rule("readme", "README.md")
    repo.rule("gone", "src/gone/**")
    assert "No agent" in repo.run("stats").stdout
    assert repo.json("stats")["conversations"] == 0

    began = time.time()
    Agent(repo, session="early").write("src/api/users.ts")
    codex = Agent(repo, "codex", session="long")
    codex.write("src/api/users.ts")
    for _ in range(2):
        codex.read("src/db/pool.ts")
        codex.boundary()
    codex.compact()
    codex.read("src/db/pool.ts")
    report = repo.json("stats")
    short, long = (repo.json("log", name)["chars"] for name in ("early", "long"))
    assert (report["conversations"], report["hosts"]) == (2, {"claude": 1, "codex": 1})
    assert report["chars"] == {"median": (short + long) / 2, "worst": long, "worst_in": "long", "total": short + long}
    assert figures(report, "conversations", "deliveries", "holds", "early_writes") == {
        ".trellis/spec/db.md": (1, 2, 0, 0),
        ".trellis/spec/api.md": (2, 2, 1, 1),
    }
    assert all(began <= rule["last_fired"] <= time.time() for rule in report["rules"])
    assert (report["never_fired"], report["match_nothing"]) == ([".trellis/spec/readme.md"], [".trellis/spec/gone.md"])

    (repo.root / ".trellis/spec/api.md").unlink()
    assert ".trellis/spec/api.md (not in this checkout)" in repo.run("stats").stdout


def test_worktrees_count_even_once_removed_and_other_projects_do_not(repo, tmp_path):
    repo.commit()
    trees = [tmp_path / "beside", repo.root / ".claude/worktrees/inside"]
    for tree in trees:
        repo.git("worktree", "add", "-q", tree)
        Agent(repo, "codex", session=tree.name, cwd=tree).write("src/api/users.ts")
    other = Repo(tmp_path / "other", repo.home)
    other.rule("api", "src/api/**")
    Agent(other, "codex", session="other").write("src/api/users.ts")
    expected = {".trellis/spec/api.md": (2,)}
    assert figures(repo.json("stats"), "holds") == figures(repo.json("stats", cwd=trees[0]), "holds") == expected
    for tree in trees:
        repo.git("worktree", "remove", tree)
    assert figures(repo.json("stats"), "holds") == expected


def test_a_damaged_ledger_costs_only_its_own_conversation(repo):
    for session in ("one", "two"):
        Agent(repo, "codex", session=session).write("src/api/users.ts")
    next(repo.state.glob("conversations/*/ledger.db")).write_text("damaged")
    assert repo.json("stats")["conversations"] == 1
