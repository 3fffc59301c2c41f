"""`rulecue check --diff`, and the pre-commit hook that runs it."""

from pathlib import Path

import yaml

from tests.support.repo import Repo


def violations(repo, *arguments, fails=True):
    found = repo.json("check", "--diff", *arguments, status=int(fails))["findings"]
    assert {(each["level"], each["code"]) for each in found} <= {("error", "violation")}
    return [(each["file"], each["line"]) for each in found]


def test_only_new_lines_fail_in_tracked_and_untracked_files(project):
    assert violations(project, fails=False) == []
    project.write("svc/old.py", "z = 0\r\nprint('old')\r\n# print(1)\r\nprint(2)  # rulecue-allow: a prompt\r\n")
    project.write("tools/free.py", "print(1)\n")
    assert violations(project, fails=False) == []
    project.write("svc/old.py", "print('new')\nz = 0\nprint('old')\ny = 1\n")
    project.write("svc/新 b.py", "\ufeffx = 1\nprint(x)\n")
    project.write("svc/wide.py", "x = 1\r\nprint(x)\r\n".encode("utf-16"))
    assert violations(project) == [("svc/old.py", 1), ("svc/wide.py", 2), ("svc/新 b.py", 2)]
    assert project.run("check").stdout.endswith("0 notes\n")


def test_a_violation_gives_the_sentence_the_line_and_the_rule(project):
    project.write("svc/a.py", "print('100%')\n")
    text = project.run("check", "--diff", status=1, cwd=project.root / "svc").stdout
    assert "svc/a.py:1: error: Log through the logger. [violation]\n" in text
    assert ".trellis/spec/svc.md:7 forbids `print('100%')`" in text
    annotation = project.run("check", "--diff", "--github", status=1).stdout
    assert annotation.startswith("::error file=svc/a.py,line=1,title=rulecue violation::Log through the logger.")


def test_a_move_is_no_violation_and_a_copy_is(project):
    project.git("mv", "svc/old.py", "svc/moved.py")
    assert violations(project, fails=False) == []
    project.git("reset", "-q")
    assert violations(project, fails=False) == []
    project.write("svc/second.py", "print('old')\n")
    assert len(violations(project)) == 1


def test_a_frozen_file_may_be_added_but_not_changed_moved_or_deleted(project):
    project.write("db/migrations/002.sql", "select 1;\n")
    (project.root / "db/migrations/001.sql").chmod(0o755)
    assert violations(project, fails=False) == []
    project.write("db/migrations/001.sql", "create table t (\n  b int\n);\n")
    assert violations(project) == [("db/migrations/001.sql", 2)]
    project.git("checkout", "--", ".")
    project.git("mv", "db/migrations/001.sql", "db/migrations/000.sql")
    assert violations(project) == [("db/migrations/001.sql", 1)]


def test_a_revision_covers_the_branch_and_not_what_the_other_gained(project):
    project.git("switch", "-qc", "topic")
    project.write("svc/a.py", "print(1)\n")
    project.write("db/migrations/002.sql", "select 1;\n")
    project.commit()
    project.write("db/migrations/002.sql", "select 2;\n")
    project.commit()
    project.git("switch", "-q", "main")
    project.write("svc/old.py", "y = 1\n")
    project.commit()
    assert violations(project, "main...topic") == [("svc/a.py", 1)]
    project.git("switch", "-q", "topic")
    assert violations(project, fails=False) == []
    assert violations(project, "main") == [("svc/a.py", 1)]
    assert "bad revision 'nowhere'" in project.run("check", "--diff", "nowhere", status=1).stderr


def test_before_the_first_commit_every_file_is_new(repo):
    repo.write("AGENTS.md", "# Notes\n\nNo `eval(`.\n<!-- rulecue: forbid: eval\\( -->\n")
    repo.write("a.js", "eval(x)\n")
    assert violations(repo) == [("a.js", 1)]


def with_submodule(project):
    inner = Repo(project.root.parent / "inner", project.home)
    inner.write("kept.py", "print('old')\n")
    inner.commit()
    project.git("submodule", "add", "-q", inner.root, "svc/lib")
    project.commit()
    return Repo(project.root / "svc/lib", project.home, git=False)


def test_files_in_a_submodule_count(project):
    inner = with_submodule(project)
    inner.write("kept.py", "print('old')\nprint('new')\n")
    inner.write("new.py", "print(1)\n")
    expected = [("svc/lib/kept.py", 2), ("svc/lib/new.py", 1)]
    assert violations(project) == expected
    assert {"svc/lib/kept.py", "svc/lib/new.py"} <= {each["file"] for each in project.json("match", "--diff")}
    inner.commit()
    project.commit()
    assert violations(project, "HEAD~") == violations(project, "HEAD~..HEAD") == expected


def test_the_pre_commit_hook_judges_what_is_staged(project):
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    (entry,) = [hook["entry"] for hook in hooks if hook["id"] == "rulecue-diff"]
    inner = with_submodule(project)
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\n{entry} > .git/said 2>&1 || echo FAILED >> .git/said\n").chmod(
        0o755
    )

    def said(*arguments):
        project.git("commit", "-q", "-m", "Save", *arguments)
        return (project.root / ".git/said").read_text()

    project.write("svc/scratch.py", "print(1)\n")
    project.write("svc/a.py", "x = 2\n")
    project.git("add", "svc/a.py")
    project.write("svc/a.py", "print(2)\n")
    assert "FAILED" not in said()
    inner.write("new.py", "print(1)\n")
    inner.commit()
    text = said("-a")
    assert "svc/a.py:1: error" in text and "svc/lib/new.py:1: error" in text and "FAILED" in text


def test_a_merge_is_not_blamed_for_the_other_branch(project):
    project.git("switch", "-qc", "other")
    project.write("svc/a.py", "print(1)\n")
    project.commit()
    project.git("switch", "-q", "main")
    project.git("merge", "--no-ff", "--no-commit", "other")
    assert violations(project, "--staged", fails=False) == []


def test_a_check_that_cannot_run_does_not_pass_in_silence(project):
    project.rule("broken", "web/**", "No.\n<!-- rulecue: forbid: (unclosed -->\nNo.\n<!-- rulecue: forbidd: x -->")
    project.rule("slow", "svc/**", "No.\n<!-- rulecue: forbid: ^(a|a)+$ -->")
    project.write("svc/a.py", "a" * 60 + "!\nprint(1)\n")
    found = project.json("check", "--diff", status=1)["findings"]
    assert [(each["level"], each["code"], each["file"], each["line"]) for each in found] == [
        ("error", "expression", ".trellis/spec/broken.md", 5),
        ("error", "violation", "svc/a.py", 2),
        ("warning", "directive", ".trellis/spec/broken.md", 7),
        ("warning", "expression", ".trellis/spec/slow.md", 5),
    ]
