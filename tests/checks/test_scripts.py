"""The look after a command that cannot be read."""

import os
import time

import pytest

from rulecue.checks import sweep
from tests.checks.acting import Actor, informed
from tests.checks.samples import places


@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "gemini", "copilot"])
def test_a_scripts_writes_bring_their_rules_and_findings(project, host):
    project.config(hold=True)
    project.rule("web", "web/**")
    project.rule("docs", "docs/**")
    project.write("docs/mine.md")
    agent = Actor(project, host)
    answer = agent.script("echo 'print(1)' >> svc/a.py; mkdir -p web/new; echo x > web/new/a.js; echo x > free.txt")
    assert not answer.held and places(answer.context) == [("svc/a.py", 4)]
    assert "RULE-svc" in answer.context and "RULE-web" in answer.context and "RULE-docs" not in answer.context
    assert "changed while this command ran" in answer.context and "free.txt" not in answer.context
    assert [sorted(entry["files"]) for entry in agent.log("early")] == [["svc/a.py", "web/new/a.js"]]
    assert agent.script("true").text == ""


def test_what_a_person_wrote_before_is_not_blamed(claude):
    claude.repo.write("svc/a.py", "print('mine')\n")
    claude.repo.write("svc/untracked.py", "print('mine')\n")
    assert claude.script("echo 'y = 2' | tee -a svc/a.py svc/untracked.py svc/old.py").text == ""
    claude.repo.write("svc/old.py", "print('old')\nprint('mine')\n")
    (claude.repo.root / "db/migrations/001.sql").unlink()
    answer = claude.script("echo 'y = 3' >> svc/old.py; echo 'print(1)' >> svc/a.py")
    assert places(answer.context) == [("svc/a.py", 3)]


@pytest.mark.parametrize(
    "script",
    [
        "mv svc/old.py svc/moved.py",
        "mv free.py svc/moved.py",
        "printf 'print(\"old\"\\n)\\ny=1\\n' > svc/old.py",
        "printf 'create table t (a int);\\n' > db/migrations/001.sql",
        "git checkout -q other",
        "git merge -q other",
    ],
)
def test_a_move_a_reformat_and_a_checkout_bring_nothing(project, script):
    project.rule("web", "web/**")
    project.write("free.py", "print(1)\n")
    claude = informed(project, "claude")
    project.git("switch", "-qc", "other")
    project.write("svc/a.py", "print(1)\n")
    project.write("web/a.js")
    project.commit()
    project.git("switch", "-q", "main")
    assert claude.script(script).text == ""


def test_a_script_that_puts_a_file_back_is_not_blamed_for_its_old_lines(claude):
    claude.repo.write("svc/old.py", "y = 1\n")
    assert claude.script("git restore svc/old.py").text == ""


def test_a_script_that_commits_its_work_is_still_judged(claude):
    answer = claude.script("echo 'print(1)' >> svc/a.py; git commit -qam Work")
    assert places(answer.context) == [("svc/a.py", 4)]


@pytest.mark.parametrize("script", ["rm db/migrations/001.sql", "echo 'drop t' >> db/migrations/001.sql"])
def test_a_script_that_touches_a_frozen_file_is_noticed(claude, script):
    assert [file for file, _ in places(claude.script(script).context)] == ["db/migrations/001.sql"]


def test_a_later_script_fixes_a_finding(claude):
    claude.script("echo 'print(1)' > svc/new.py")
    claude.boundary()
    assert claude.script("echo 'log(1)' > svc/new.py").text == ""
    assert claude.outcomes() == ["finding", "fixed"]


def test_ignored_files_are_passed_over_and_sub_projects_are_not(repo):
    repo.rule("js", "**/*.js")
    repo.write(".gitignore", "dist/\n")
    repo.write("pkg/AGENTS.md", "RULE-pkg.\n<!-- rulecue: forbid: TODO -->")
    answer = Actor(repo).script("mkdir dist; echo x > dist/a.js; echo TODO > pkg/a.txt")
    assert "RULE-js" not in answer.text and "RULE-pkg" in answer.text and places(answer.text) == [("pkg/a.txt", 1)]


def test_a_project_without_git_is_looked_through_too(project):
    (project.root / ".git").rename(project.root.parent / "moved.git")
    answer = Actor(project).script("echo 'y = 2' >> svc/old.py; echo 'print(1)' >> svc/a.py")
    assert places(answer.context) == [("svc/a.py", 4)]


def test_there_is_no_look_with_scan_off_or_after_a_command_that_only_reads(project):
    agent = Actor(project)
    assert agent.act(*agent.tool("shell", "ls | wc -l"), lambda: project.write("svc/a.py", "print(1)\n")).text == ""
    project.config(scan=False)
    assert agent.script("echo 'print(2)' >> svc/a.py").text == ""


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_sweep_that_is_shared_out_misses_nothing(tmp_path, monkeypatch, can_fork):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(sweep, "_FILES_WORTH_A_PROCESS", 5)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    if not can_fork:
        monkeypatch.setattr(os, "fork", refuse)
    folders = [(f"{number}/", "a\0b\0gone" if number % 2 else "a\0b") for number in range(9)]
    for folder, _ in folders:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a").touch()
    time.sleep(0.03)
    moment = time.time_ns() - 15_000_000
    for folder, _ in folders:
        (tmp_path / folder / "b").touch()
    paths, is_complete = sweep.changed_since(str(tmp_path), folders, moment)
    assert (sorted(paths), is_complete) == ([f"{number}/b" for number in range(9)], True)


def test_a_sweep_stops_when_its_time_is_up_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "_CPU_SECONDS", -1)
    (tmp_path / "a").touch()
    assert sweep.changed_since(str(tmp_path), [("", "a")], 0) == ([], False)


def test_a_copy_that_keeps_its_time_is_not_taken_for_a_move(claude):
    os.utime(claude.repo.root / "svc/old.py", (1e9, 1e9))
    assert places(claude.script("cp -p svc/old.py svc/copy.py").context) == [("svc/copy.py", 1)]


def test_without_the_event_before_a_script_the_look_goes_by_its_duration(project):
    project.write("svc/a.py", "print('by a person, for all that is known')\n")
    assert Actor(project, session="untimed").shell("make", before=False).text == ""
    told = Actor(project).shell("make", before=False, duration_ms=60_000).context
    assert "changed while this command ran" in told and "RULE-svc" in told
    assert places(told) == []
