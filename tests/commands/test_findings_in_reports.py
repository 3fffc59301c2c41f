"""The findings of checks in `log`, `stats`, `replay` and `preview`."""

import pytest

from tests.support.agents import Agent

RULE = ".trellis/spec/python.md"


@pytest.fixture(autouse=True)
def checks(repo):
    repo.rule("python", "svc/**", "Log through the logger.\n<!-- rulecue: forbid: \\bprint\\( -->")
    repo.rule("db", "db/**", "Never edit a migration.\n<!-- rulecue: frozen: db/*.sql -->")
    repo.config(hold=True)
    repo.write("svc/old.py", "print(0)\n")
    repo.commit()
    repo.git("tag", "start")


def test_log_and_stats_say_what_came_of_each_finding(repo):
    agent = Agent(repo, "pi")
    for name, retry in (("fixed", "log(1)\n"), ("kept", "print(1)\n"), ("dropped", None)):
        assert agent.write(f"svc/{name}.py", "\nprint(1)\n").held
        agent.boundary()
        if retry:
            agent.write(f"svc/{name}.py", retry)
            agent.boundary()
    findings = [event for event in repo.json("log")["events"] if event["kind"] == "finding"]
    assert [event["outcome"] for event in findings] == ["fixed", "kept", "not_retried"]
    log = repo.run("log").stdout
    assert f"svc/fixed.py:2 breaks {RULE}:5 (fixed)" in log
    assert repo.json("stats")["rules"][0]["findings"] == {"fixed": 1, "waived": 0, "kept": 1, "not_retried": 1}
    for text in (log, repo.run("stats").stdout):
        assert "3 findings: 1 fixed, 1 kept, 1 not retried" in text


@pytest.mark.parametrize(("host", "hold"), [("claude", True), ("claude", False), ("codex", True)])
def test_replay_judges_each_commit_s_own_change(repo, host, hold):
    repo.config(hold=hold)
    for path, text in (
        ("db/001.sql", "CREATE TABLE a;\n"),
        ("svc/old.py", "print(0)\nlog(1)\n"),
        ("svc/old.py", "print(0)\nlog(1)\nprint(2)\n"),
        ("svc/old.py", "print(0)\n"),
        ("db/001.sql", "CREATE TABLE b;\n"),
    ):
        repo.write(path, text)
        repo.commit()
    repo.git("mv", "svc/old.py", "svc/moved.py")
    repo.git("rm", "-q", "db/001.sql")
    repo.commit()
    report = repo.json("replay", "start..", "--host", host)
    assert [(each["file"], each["line"], each["check"]) for each in report["findings"]] == [
        ("db/001.sql", 1, "frozen"),
        ("db/001.sql", 1, "frozen"),
        ("svc/moved.py", 3, "forbid"),
    ]
    assert f"svc/moved.py:3 breaks {RULE}:5" in repo.run("replay", "start..", "--host", host).stdout
    assert repo.snapshot(repo.home) == {}


def test_preview_tries_checks_on_a_text(repo):
    report = repo.json("preview", "svc/old.py", "--text", "print(1)")
    assert report["findings"] == [{"file": "svc/old.py", "line": 2, "rule": RULE, "rule_line": 5, "check": "forbid"}]
    assert [page["held"] for page in report["pages"]] == [True]
    assert "<spec-finding" in report["pages"][0]["denial"] + report["pages"][0]["context"]
    assert repo.json("preview", "svc/old.py", "--text", "log(1)")["findings"] == []
    assert (repo.root / "svc/old.py").read_text() == "print(0)\n"
