"""The end of a turn: the model is sent back once for its own change, and for nothing else."""

import json
import shutil

import pytest

from tests.checks.acting import Actor
from tests.support.agents import WITH_BOUNDARIES
from tests.support.repo import SYSTEM_PATH

RULES = r"""Change the tests with the code.
<!-- rulecue:
also: tests/**
in: svc/**
-->

Print nothing.
<!-- rulecue: forbid: \bprint\( -->

Every route checks its caller.
<!-- rulecue:
require: \bguard\(
in: routes/*.py
-->

Leave no note for later.
<!-- rulecue:
forbid: later\(
level: warning
-->
"""


@pytest.fixture
def project(repo):
    repo.write("AGENTS.md", RULES)
    repo.write("svc/a.py", "x = 1\n")
    repo.write("lib/b.py", "y = 1\n")
    repo.write("tests/test_a.py", "assert 1\n")
    repo.config(hold=False, send_back=True)
    repo.commit()
    return repo


def prompted(project, host="claude", **more):
    actor = Actor(project, host, **more)
    actor.prompt()
    return actor


@pytest.fixture(params=["claude", "codex"])
def agent(project, request):
    return prompted(project, request.param)


def is_silent(answer):
    return not (answer.text or answer.notice)


@pytest.mark.parametrize("host", WITH_BOUNDARIES)
def test_the_model_is_sent_back_once_and_then_the_user_is_told(project, host):
    agent = prompted(project, host)
    assert not agent.put("svc/a.py", "x = 2\n").held
    agent.boundary()
    text = agent.stop().denial
    assert "Change the tests with the code.\nThis turn changes svc/a.py.\nNo file that matches `tests/**`" in text
    assert "you may say so and stop" in text
    if host in ("gemini", "copilot"):
        # These hosts report our text as a prompt.
        agent.prompt(text)
    agent.put("svc/new.py", "z = 1\n")
    # The host's flag is false here, so only our own count ends it.
    again = agent.stop()
    assert not again.held and "svc/a.py, svc/new.py breaks AGENTS.md:3" in again.notice
    assert is_silent(agent.stop())
    agent.prompt()
    agent.put("svc/third.py", "w = 1\n")
    assert "svc/third.py" in agent.stop().denial


def test_a_turn_that_met_the_rule_ends(agent):
    agent.put("svc/a.py", "x = 2\n")
    agent.put("tests/test_a.py", "assert 2\n")
    assert is_silent(agent.stop())
    assert agent.outcomes() == ["finding", "fixed"]


@pytest.mark.parametrize(
    "command",
    ["mv svc/a.py svc/c.py", "git mv svc/a.py svc/c.py", "rm svc/scratch.py", "git stash -qu", "git clean -fq svc"],
)
def test_a_move_or_a_removed_scratch_file_needs_no_test(project, agent, command):
    project.write("svc/scratch.py", "trial = 1\n")
    agent.run("make --version || true")
    assert is_silent(agent.run(command))
    assert is_silent(agent.stop())


def test_deleting_a_file_of_the_default_branch_needs_a_test(agent):
    assert "This call changes svc/a.py" in agent.run("rm svc/a.py").text
    assert "This turn changes svc/a.py" in agent.stop().denial


def test_log_and_stats_say_whether_the_model_then_fixed_it(project, agent):
    agent.put("lib/b.py", "print(1)\n")
    assert agent.stop().held
    agent.put("lib/b.py", "y = 2\n")
    assert is_silent(agent.stop(sent_back=True))
    for path, text in (("svc/a.py", "x = 2  # rulecue-allow: a constant\n"), ("routes/r.py", "run(1)\n")):
        agent.prompt()
        agent.put(path, "run()\n")
        assert agent.stop().held
        agent.put(path, text)
        agent.stop(sent_back=True)
    outcomes = [event["outcome"] for event in project.json("log")["events"] if event["kind"] == "sent_back"]
    assert outcomes == ["fixed", "waived", "kept"]
    assert "Sent back 3 times: 1 fixed, 1 waived, 1 kept." in project.run("log").stdout
    counts = {"times": 3, "fixed": 1, "waived": 1, "kept": 1}
    assert project.json("stats")["sent_back"] == counts | {"rules": [{"path": "AGENTS.md", **counts}]}
    assert "Sent back at the end of a turn: 3 times" in project.run("stats").stdout


def test_a_file_that_is_put_back_counts_as_fixed(project, agent):
    agent.put("svc/a.py", "x = 2\n")
    assert agent.stop().held
    agent.run("git checkout -- svc/a.py")
    assert is_silent(agent.stop(sent_back=True))
    assert project.json("stats")["sent_back"]["fixed"] == 1


def test_the_same_finding_never_sends_it_back_twice(agent):
    agent.put("svc/a.py", "x = 2\n")
    assert agent.stop().held
    agent.stop(sent_back=True)
    agent.compact()
    agent.prompt()
    agent.put("svc/a.py", "x = 3\n")
    answer = agent.stop()
    assert not answer.held and "svc/a.py" in answer.notice


def test_a_second_registration_prints_nothing(agent):
    agent.put("svc/a.py", "x = 2\n")
    assert agent.stop().held and is_silent(agent.stop())
    assert agent.stop(sent_back=True).notice and is_silent(agent.stop(sent_back=True))


def test_a_warning_is_told_and_neither_holds_nor_sends_back(project, agent):
    project.config(hold=True, send_back=True)
    answer = agent.put("lib/b.py", "later()\n")
    assert not answer.held and "Leave no note for later." in answer.context
    assert not agent.stop().held


def test_the_users_edits_are_not_the_agents(project, agent):
    project.write("svc/a.py", "print('before')\n")
    agent.read("svc/a.py")
    assert is_silent(agent.stop())
    agent.prompt()
    agent.script("true")
    assert is_silent(agent.stop())
    agent.prompt()
    agent.put("lib/b.py", "y = 2\n")
    project.write("svc/a.py", "print('before')\nprint('meanwhile')\n")
    project.write("lib/b.py", "y = 2\nprint('in the same file')\n")
    assert is_silent(agent.stop())


@pytest.mark.parametrize("host", WITH_BOUNDARIES)
def test_an_interrupted_turn_is_left_alone(project, host):
    agent = prompted(project, host)
    agent.put("svc/a.py", "print(1)\n")
    agent.prompt()
    agent.put("lib/b.py", "y = 2\n")
    assert is_silent(agent.stop())


def test_a_write_from_the_background_is_caught_and_never_quoted(project, agent):
    agent.script("true")
    project.write("lib/b.py", "y = 1\nprint('SECRET')\n")
    sent_back, told = agent.stop().denial, agent.stop(sent_back=True).notice
    assert '<spec-finding file="lib/b.py" line="2"' in sent_back and "SECRET" not in sent_back + told
    assert not any(b"SECRET" in file.read_bytes() for file in project.state.rglob("*") if file.is_file())
    assert agent.outcomes() == ["finding", "kept"]


def test_a_shell_that_stays_open_has_no_second_event(project):
    codex = prompted(project, "codex")
    codex.send(codex.payload("before", *codex.tool("shell", "bash")))
    project.write("routes/typed.py", "run()\n")
    assert "Every route checks its caller.\nNothing in this file matches" in codex.stop().denial


def test_another_conversations_writes_are_its_own(project, agent):
    other = prompted(project, session="two")
    agent.script("true")
    agent.put("lib/b.py", "y = 2\n")
    other.put("svc/a.py", "x = 2\n")
    other.script("echo 'print(1)' >> lib/b.py")
    assert is_silent(agent.stop())
    assert other.stop().denial.count("<spec-finding") == 2


@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "copilot"])
def test_a_sub_agents_writes_belong_to_the_turn(project, host):
    main = prompted(project, host)
    if host in ("claude", "codex"):
        helper = Actor(project, host, name="helper")
        helper.extra = {"turn_id": "its own"} if host == "codex" else {}
    else:
        helper = Actor(project, host, session="helper")
        helper.extra = {"parent": "one", "parentAgentId": "one"}
    helper.put("svc/a.py", "x = 2\n")
    assert is_silent(helper.stop())
    assert "svc/a.py" in main.stop().denial


@pytest.mark.parametrize("how", ["git merge -q other", "git checkout -q other", "git checkout other -- svc routes"])
@pytest.mark.parametrize("in_script", [False, True])
def test_text_that_git_brought_is_not_the_agents(project, agent, how, in_script):
    project.git("checkout", "-qb", "other")
    project.write("svc/a.py", "x = 1\nprint(2)\n")
    project.write("routes/r.py", "run()\n")
    project.commit()
    project.git("checkout", "-q", "main")
    agent.script("true")
    (agent.script if in_script else agent.run)(how)
    assert is_silent(agent.stop())


def test_a_move_and_a_reformat_bring_nothing(agent):
    agent.script("mv svc/a.py svc/moved.py; echo 'y  =  1' > lib/b.py")
    assert is_silent(agent.stop())


def test_what_the_turn_commits_is_judged_whole(agent):
    agent.put("svc/a.py", "x = 2\n")
    agent.run("git commit -qam Code")
    assert agent.stop().held
    agent.put("tests/test_a.py", "assert 2\n")
    agent.run("git commit -qam Test")
    assert is_silent(agent.stop(sent_back=True))


def test_an_earlier_commit_of_the_branch_meets_an_also(project, agent):
    project.git("checkout", "-qb", "work")
    project.write("tests/test_a.py", "assert 2\n")
    project.commit()
    assert "spec-finding" not in agent.put("svc/a.py", "x = 2\n").text
    assert is_silent(agent.stop())


def test_it_works_without_git(project, agent):
    shutil.rmtree(project.root / ".git")
    agent.put("svc/a.py", "x = 2\n")
    assert agent.stop().held
    agent.put("tests/test_b.py", "assert 2\n")
    assert is_silent(agent.stop(sent_back=True))


def test_nobody_is_sent_back_unless_it_was_recorded(project, agent):
    agent.put("svc/a.py", "x = 2\n")
    (ledger,) = project.state.glob("conversations/*/ledger.db")
    ledger.unlink()
    ledger.mkdir()
    answer = agent.stop()
    assert not answer.held and "svc/a.py" in answer.notice and project.take_errors()


def test_without_the_setting_nobody_is_sent_back(project, agent):
    project.config(hold=False)
    agent.put("svc/a.py", "print(2)\n")
    assert is_silent(agent.stop())


def test_a_project_with_no_checks_runs_no_git_at_a_prompt_or_a_stop(project, tmp_path):
    project.write("AGENTS.md", "Be kind.\n")
    calls = tmp_path / "calls"
    git = project.write(tmp_path / "bin/git", f'#!/bin/sh\necho "$@" >> {calls}\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    agent = prompted(project, env={"PATH": f"{git.parent}:{SYSTEM_PATH}"})
    assert not calls.exists()
    agent.put("svc/a.py", "x = 2\n")
    agent.script("true")
    calls.unlink()
    assert is_silent(agent.stop()) and is_silent(agent.prompt())
    assert not calls.exists()
    assert not any(b"snapshots" in file.read_bytes() for file in project.state.glob("conversations/*/*"))


def test_a_long_list_of_findings_fits_every_host(agent):
    agent.script("for n in $(seq 300); do echo 'print(1)' > lib/file_$n.py; done")
    text = agent.stop().denial
    assert len(json.dumps(text)) < 10_000 and "Checks found more in" in text
