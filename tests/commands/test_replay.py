"""`rulecue replay`."""

import os

import pytest

from tests.commands.samples import TOPICS
from tests.support.agents import Agent
from tests.support.repo import Repo
from tests.support.samples import LONG


@pytest.fixture
def project(repo):

    repo.config(hold=True)
    for name in ("api", "db", "web", "gone"):
        repo.rule(name, f"src/{name}/**", LONG if name == "db" else None)
    for path in ("src/api/users.ts", "src/db/pool.ts", "src/web/site.css"):
        repo.write(path)
    repo.commit()
    repo.git("tag", "start")
    return repo


def commit(repo, *paths):
    for path in paths:
        repo.write(path, os.urandom(8).hex())
    repo.commit()


def test_replay_sums_costs_and_names_the_expensive_the_unused_and_the_ungoverned(project):
    commit(project, "src/api/users.ts", "tools/a/one.sh")
    commit(project, "src/api/new.ts", "tools/a/one.sh", "tools/b/two.sh", "src/main.ts")
    commit(project, "src/db/pool.ts")
    commit(project, "README.md")
    report = project.json("replay", "start..")
    assert (report["host"], report["commits"]) == ("claude", 4)
    db, new, edit = report["conversations"]
    assert [each["holds"] for each in (db, new, edit)] == [0, 1, 0]
    assert (report["chars"]["median"], report["chars"]["worst"]) == (new["chars"], db["chars"])
    assert report["holds"] == {"median": 0, "worst": 1, "worst_in": new["commit"], "total": 1}
    assert [(rule["path"], rule["deliveries"], rule["holds"]) for rule in report["rules"]] == [
        (".trellis/spec/db.md", 1, 0),
        (".trellis/spec/api.md", 2, 1),
    ]
    assert (report["never_used"], report["match_nothing"]) == ([".trellis/spec/web.md"], [".trellis/spec/gone.md"])
    assert report["folders_with_no_rule"] == [
        {"path": "tools/", "edits": 3, "files": 2},
        {"path": "./", "edits": 1, "files": 1},
        {"path": "src/", "edits": 1, "files": 1},
    ]
    assert "3 of them touched a file with rules" in project.run("replay", "-n", 4).stdout
    assert project.json("replay", "start..", "--unread")["holds"]["total"] == 3
    assert project.snapshot(project.home) == {}


@pytest.mark.parametrize("host", ["claude", "codex", "pi"])
def test_a_replayed_commit_costs_what_the_real_hook_sends(project, host):
    commit(project, "src/api/users.ts", "src/db/new.ts")
    project.run("init", "--host", host)
    report = project.json("replay", "-n", 1)
    agent = Agent(project, host)
    steps = [(agent.read, "src/api/users.ts"), (agent.write, "src/api/users.ts"), *[(agent.write, "src/db/new.ts")] * 2]
    agent.boundary()
    answers = [answer for touch, path in steps for answer in (touch(path), agent.boundary())]
    assert report["host"] == host
    assert report["chars"]["total"] == sum(len(answer.text) for answer in answers)
    assert report["holds"]["total"] == sum(answer.held for answer in answers) == 1


def test_every_registered_host_is_shown_with_its_own_cost(project):
    commit(project, "src/api/users.ts", "src/db/new.ts")
    project.run("init", "--host", "claude", "--host", "pi")

    both = project.json("replay", "-n", 1)
    output = project.run("replay", "-n", 1).stdout

    alone = [project.json("replay", "-n", 1, "--host", host)["hosts"] for host in ("claude", "pi")]
    assert both["hosts"] == alone[0] + alone[1]
    assert (both["host"], both["chars"]) == ("claude", both["hosts"][0]["chars"])
    assert "conversation in Claude Code" in output and "conversation in Pi" in output


def test_a_file_that_has_moved_is_judged_where_it_is_now(project):
    commit(project, "old/a b\nü.ts")
    project.git("mv", "old", "middle")
    project.commit()
    project.git("mv", "middle", "src/api/moved")
    project.commit()
    report = project.json("replay", "start..")
    assert (len(report["conversations"]), report["folders_with_no_rule"]) == (3, [])


def test_merges_bulk_commits_and_a_shallow_clone_s_first_are_no_conversations(project, tmp_path):
    project.git("checkout", "-qb", "side")
    commit(project, "src/api/side.ts")
    project.git("checkout", "-q", "main")
    commit(project, *(f"src/api/made/{number}.ts" for number in range(101)))
    project.git("merge", "-q", "--no-edit", "side")
    report = project.json("replay", "start..")
    assert (report["commits"], report["too_large"], len(report["conversations"])) == (2, 1, 1)
    project.git("clone", "-q", "--depth=2", "--branch=side", project.root.as_uri(), tmp_path / "shallow")
    assert project.json("replay", cwd=tmp_path / "shallow")["commits"] == 1


def test_the_person_s_git_settings_change_nothing(project):
    commit(project, "src/api/users.ts")
    plain = project.json("replay")
    for setting in ("color.ui=always", "log.showRoot=false", "diff.renames=copies", "log.showSignature=true"):
        project.git("config", *setting.split("="))
    assert project.json("replay", cwd=project.root / "src") == plain


def test_replay_with_nothing_to_play(repo, tmp_path):
    assert "no commits" in repo.run("replay").stdout
    assert repo.json("replay")["chars"] == {"median": 0, "worst": 0, "worst_in": None, "total": 0}
    assert "nowhere" in repo.run("replay", "nowhere", status=1).stderr
    repo.run("replay", "-n", 0, status=2)
    assert "not a git repository" in Repo(tmp_path / "plain", repo.home, git=False).run("replay", status=1).stderr


def test_editing_a_rule_is_no_use_of_it(project):
    project.rule("web", "src/web/**", "Reworded.")
    project.commit()
    report = project.json("replay", "start..")
    assert (report["conversations"], report["folders_with_no_rule"]) == ([], [])
    assert ".trellis/spec/web.md" in report["never_used"]


def test_sections_are_chosen_by_a_commits_own_hunks_and_the_most_expensive_are_named(repo):
    repo.config(hold=True, max_hold_chars="auto", search=[".trellis/spec/"])
    repo.write(".trellis/spec/topics.md", TOPICS)
    file = repo.write("lib/jobs.py", "start()\n")
    repo.commit()
    repo.git("tag", "start")
    for line in ("issue_partial_refund(one)", "issue_partial_refund(two)", "stop()"):
        file.write_text(f"start()\n{line}\n")
        repo.commit()

    (section,) = repo.json("replay", "start..HEAD~")["sections"]

    assert (section["title"], section["first_line"], section["deliveries"]) == ("Refunds", 1, 2)
    assert ".trellis/spec/topics.md:1 Refunds" in repo.run("replay", "start..").stdout


def test_replay_shows_what_each_host_loads_at_every_start(repo):
    repo.write("AGENTS.md", "Keep it short.\n" * 3000)
    repo.write("CLAUDE.md", "@AGENTS.md\n")
    repo.commit()
    (claude,) = repo.json("replay", "--host", "claude")["hosts"]
    assert claude["root_files"] == [{"path": "CLAUDE.md", "chars": 11}, {"path": "AGENTS.md", "chars": 45_000}]
    assert claude["root_chars"] == 45_011
    assert repo.json("replay", "--host", "codex")["hosts"][0]["root_files"] == [{"path": "AGENTS.md", "chars": 32_768}]
    assert repo.json("replay", "--host", "gemini")["hosts"][0]["root_chars"] == 0
    assert "Claude Code itself loads 45,011 characters in every conversation" in repo.run("replay").stdout
