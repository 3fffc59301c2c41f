"""The scan after a command that cannot be read."""

import os
import shutil
import subprocess

import pytest

from tests.checks.acting import Actor, informed
from tests.checks.samples import places, with_submodule
from tests.support.repo import Repo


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


@pytest.mark.parametrize("command", ["git restore svc/a.py", "git checkout -- svc && python3 -c pass"])
def test_a_file_that_is_restored_to_what_a_person_staged_has_no_finding(claude, command):
    claude.repo.write("svc/a.py", "print('mine')\n")
    claude.repo.git("add", "svc")
    claude.repo.write("svc/a.py", "x = 2\n")
    assert claude.run(command).text == ""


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


def test_a_project_without_git_is_scanned_too(project):
    (project.root / ".git").rename(project.root.parent / "moved.git")
    answer = Actor(project).script("echo 'y = 2' >> svc/old.py; echo 'print(1)' >> svc/a.py")
    assert places(answer.context) == [("svc/a.py", 4)]
    project.write(".gitignore", "build/\n")
    answer = Actor(project).script("cd svc; mkdir build; echo 'print(1)' | tee build/a.py b.py; mv old.py c.py")
    assert places(answer.context) == [("svc/b.py", 1)]


def test_there_is_no_scan_with_scan_off_or_after_a_command_that_only_reads(project):
    agent = Actor(project)
    assert agent.act(*agent.tool("shell", "ls | wc -l"), lambda: project.write("svc/a.py", "print(1)\n")).text == ""
    project.config(scan=False)
    assert agent.script("echo 'print(2)' >> svc/a.py").text == ""


def test_a_copy_that_keeps_its_time_is_not_taken_for_a_move(claude):
    os.utime(claude.repo.root / "svc/old.py", (1e9, 1e9))
    assert places(claude.script("cp -p svc/old.py svc/copy.py").context) == [("svc/copy.py", 1)]


def test_without_the_event_before_a_script_the_scan_goes_by_its_duration(project):
    project.write("svc/a.py", "print('by a person, for all that is known')\n")
    assert Actor(project, session="untimed").shell("make", before=False).text == ""
    told = Actor(project).shell("make", before=False, duration_ms=60_000).context
    assert "changed while this command ran" in told and "RULE-svc" in told
    assert places(told) == []


def test_a_tracked_file_in_an_ignored_folder_is_scanned(project):
    project.write("svc/build/a.py")
    project.commit()
    project.write(".gitignore", "build/\n")
    claude = informed(project, "claude")
    assert places(claude.script("echo 'print(1)' | tee svc/build/a.py svc/build/b.py").text) == [("svc/build/a.py", 1)]


def test_an_ignored_file_that_a_pattern_spells_out_is_scanned(repo):
    repo.rule("env", ".env*")
    repo.write(".gitignore", ".env\n")
    assert "RULE-env" in Actor(repo).script("echo A=1 > .env").context


@pytest.mark.parametrize("has_git", [True, False])
def test_an_ignored_folder_that_a_pattern_spells_out_is_scanned(repo, has_git):
    repo.rule("dist", "dist/**/*.js", "RULE-dist.\n<!-- rulecue: forbid: TODO -->")
    repo.rule("js", "**/*.js")
    repo.write(".gitignore", "dist/\nout/\n")
    repo.write("dist/old.js", "TODO\n")
    if not has_git:
        shutil.rmtree(repo.root / ".git")
    answer = Actor(repo).script("mkdir out dist/x; echo TODO | tee dist/x/a.js out/a.js; echo y >> dist/old.js")
    assert "RULE-dist" in answer.text and "RULE-js" not in answer.text
    assert places(answer.text) == [("dist/x/a.js", 1)]


def test_a_submodule_is_scanned_and_a_linked_worktree_is_not(project):
    inner = with_submodule(project)
    project.git("worktree", "add", "-q", "svc/tree")
    inner.write("mine.py", "print('mine')\n")
    answer = Actor(project).script(
        "echo 'print(1)' | tee -a svc/lib/kept.py svc/tree/svc/a.py; echo y >> svc/lib/mine.py"
    )
    assert places(answer.context) == [("svc/lib/kept.py", 2)]


def test_files_that_find_deletes_bring_their_rule_and_their_finding(project):
    answer = Actor(project).run("find svc db -name '*.py' -delete -o -name '0*.sql' -delete")
    assert "RULE-svc" in answer.context and places(answer.context) == [("db/migrations/001.sql", 1)]


def test_a_git_hook_that_changes_a_frozen_file_is_noticed(claude):
    hook = "#!/bin/sh\necho 'drop t' >> db/migrations/001.sql; git add db\n"
    claude.repo.write(".git/hooks/pre-commit", hook).chmod(0o755)
    assert places(claude.run("git commit -q --allow-empty -m Work").context) == [("db/migrations/001.sql", 4)]


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_projects_formatter_is_silent_unless_it_changes_more_than_layout(project, is_committed):
    def run_format(path, text):
        return agent.act(*agent.tool("shell", "npm run format"), lambda: project.write(path, text))

    project.write("svc/old.py", "print('old')\ny = 1\n" + "z = 2\n" * (not is_committed))
    agent = Actor(project)
    assert run_format("svc/old.py", 'print(\n    "old",\n)\ny=1\n' + "z=2\n" * (not is_committed)).text == ""
    assert run_format("db/migrations/001.sql", "create table t (a int);\n").text == ""
    assert places(run_format("db/migrations/001.sql", "create table u (a int);\n").text) == [
        ("db/migrations/001.sql", 1)
    ]


@pytest.mark.parametrize("other", [{"name": "helper"}, {"session": "two"}, {"host": "codex", "session": "two"}])
def test_another_agents_write_is_not_blamed_on_a_script_that_runs_meanwhile(project, other):
    project.config(hold=False)
    first, second = Actor(project), Actor(project, **other)

    def meanwhile():
        assert places(second.put("svc/b.py", "print(1)\n").text) == [("svc/b.py", 1)]
        assert places(second.script("echo 'print(2)' > svc/c.py").text) == [("svc/c.py", 1)]

    assert first.act(*first.tool("shell", "pytest"), meanwhile).text == ""
    assert places(first.script("echo 'print(3)' >> svc/b.py").text) == [("svc/b.py", 2)]


def test_another_agents_write_brings_no_rule_where_there_are_no_checks(repo):
    repo.rule("svc", "svc/**")
    first, second = Actor(repo), Actor(repo, session="two")
    assert first.act(*first.tool("shell", "pytest"), lambda: second.put("svc/b.py", "x\n")).text == ""


@pytest.fixture(params=["files", "no reflogs", "reftable"])
def diverged(project, request):
    """Gives an agent on main. The branch `other` and two stashes each have a forbidden line in svc/a.py."""
    if request.param != "files":
        project.git("config", "core.logAllRefUpdates", "false")
        shutil.rmtree(project.root / ".git/logs")
    if request.param == "reftable":
        try:
            project.git("refs", "migrate", "--ref-format=reftable")
        except subprocess.CalledProcessError:
            pytest.skip("this git cannot migrate to reftable")
    agent = informed(project, "claude")
    project.git("switch", "-qc", "other")
    project.write("svc/a.py", "import log\n\nx = 1\nprint('earlier')\n")
    project.commit()
    project.write("svc/a.py", "import log\n\nx = 1\nprint('theirs')\n")
    project.write("db/migrations/001.sql", "create table theirs (\n  a int\n);\n")
    project.commit()
    project.git("tag", "-am", "Release", "v1")
    project.git("switch", "-q", "main")
    for number in (1, 0):
        project.write("svc/a.py", f"import log\n\nx = 1\nprint('stash {number}')\n")
        project.write("svc/untracked.py", "print('stashed')\n")
        project.git("stash", "-qu")
    project.write("svc/a.py", "import os\nimport log\n\nx = 1\n")
    project.commit()
    return agent


@pytest.mark.parametrize(
    "script",
    [
        "git merge -q other",
        "git merge -q --squash other",
        "echo 'y = 2' >> svc/a.py; git commit -qam Ours; git merge other || true",
        "git stash apply -q",
        "git stash pop -q 'stash@{1}'",
        "git cherry-pick other~",
        "git rebase -q other",
        "git show other~:svc/a.py > svc/a.py",
    ],
)
def test_text_that_git_brought_has_no_finding_and_a_scripts_own_has(diverged, script):
    answer = diverged.script(f"{script}\necho 'print(1)' >> svc/old.py")
    assert "print(" in (diverged.repo.root / "svc/a.py").read_text()
    assert places(answer.text) == [("svc/old.py", 3)]


def test_a_line_that_a_script_adds_to_a_merged_file_is_its_own(diverged):
    assert places(diverged.script("git merge -q other; echo 'print(1)' >> svc/a.py").text) == [("svc/a.py", 6)]
    assert diverged.run("git show other~:svc/a.py > svc/a.py").text == ""


@pytest.mark.parametrize("applies", ["git apply -C1", "patch -p1"])
def test_a_diff_of_another_branch_that_is_applied_brings_no_finding(diverged, applies):
    assert diverged.run(f"git diff main...other svc | {applies}").text == ""
    assert "print('theirs')" in (diverged.repo.root / "svc/a.py").read_text()


def test_a_pull_brings_nothing_and_a_push_hides_nothing(claude):
    project = claude.repo
    project.git("clone", "-q", ".", "../upstream")
    upstream = Repo(project.root.parent / "upstream", project.home, git=False)
    upstream.write("svc/a.py", "print('theirs')\n")
    upstream.git("rm", "-q", "db/migrations/001.sql")
    upstream.commit()
    project.git("remote", "add", "origin", upstream.root)
    assert claude.script("git pull -q origin main").text == ""
    answer = claude.script("echo 'print(1)' >> svc/a.py; git commit -qam Work; git push -q origin main:topic")
    assert places(answer.text) == [("svc/a.py", 2)]


@pytest.mark.parametrize("step", ["git reset -q", "git checkout -qb topic", "(black svc/old.py || true)"])
def test_a_step_of_git_or_a_formatter_does_not_hide_a_scripts_finding(claude, step):
    claude.repo.write("gen.py", "open('svc/' + 'old.py', 'a').write(\"print('old')\\n\")\n")
    assert places(claude.run(f"python3 gen.py && {step}").context) == [("svc/old.py", 3)]


def test_a_script_that_only_undoes_a_commit_has_written_nothing(project):
    project.write("svc/a.py", "print(1)\n")
    project.commit()
    assert Actor(project).script("git reset -q HEAD~").text == ""


def test_git_runs_nothing_that_the_repository_names_and_leaves_its_index_alone(project):
    witness = project.root.parent / "ran"
    project.write(".gitattributes", "*.py filter=a=b\n")
    project.commit()
    program = project.write(".git/hooks/post-index-change", f"#!/bin/sh\ntouch {witness}\ncat\n")
    program.chmod(0o755)
    for key in ("core.fsmonitor", "filter.a=b.clean", "filter.a=b.process"):
        project.git("config", key, program)
    project.git("config", "filter.a=b.required", "true")
    os.utime(project.root / "svc/old.py", (1e9, 1e9))
    index = (project.root / ".git/index").stat()
    assert places(Actor(project).script("echo 'print(1)' >> svc/a.py").context) == [("svc/a.py", 4)]
    assert project.run("check", "--diff", status=1).stdout.count("[violation]") == 1
    project.run("check", "--diff", "--staged")
    assert not witness.exists()
    assert (project.root / ".git/index").stat().st_ino == index.st_ino


def test_an_event_with_nothing_to_send_or_check_starts_no_git(claude):
    witness = claude.repo.root.parent / "ran"
    spy = claude.repo.write("../bin/git", f"#!/bin/sh\ntouch {witness}\nexit 128\n")
    spy.chmod(0o755)
    claude.put("free.txt", "x\n")
    claude.env = {"PATH": f"{spy.parent}:{claude.repo.env['PATH']}"}
    assert (claude.put("free.txt", "print(1)\n") + claude.run("ls svc") + claude.boundary()).text == ""
    assert not witness.exists()
    assert "may go unnoticed" in claude.script("true").notice


def test_the_note_of_a_refused_command_goes_at_the_next_prompt(claude):
    claude.repo.write("svc/a.py", "print('SECRET')\n")
    claude.send(claude.payload("before", *claude.tool("shell", "make")))
    claude.boundary()
    (note,) = claude.repo.state.glob("conversations/*/*.call")
    assert "SECRET" not in note.read_text()
    claude.boundary(hook_event_name="UserPromptSubmit", prompt="Do not run that.")
    assert not note.exists()
