"""`rulecue check --diff`, and the pre-commit hook that runs it."""

from pathlib import Path

import yaml

from tests.checks.samples import with_submodule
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


def test_a_violation_gives_the_sentence_the_place_and_the_rule(project):
    project.write("svc/a.py", "print('100%')\n")
    text = project.run("check", "--diff", status=1, cwd=project.root / "svc").stdout
    assert "svc/a.py:1: error: Log through the logger. [violation]\n" in text
    assert ".trellis/spec/svc.md:7 forbids this line" in text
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
    project.write("db/migrations/002.sql", "select 3;\n")
    assert violations(project, fails=False) == []
    assert "bad revision 'nowhere'" in project.run("check", "--diff", "nowhere", status=1).stderr


def test_before_the_first_commit_every_file_is_new(repo):
    repo.write("AGENTS.md", "# Notes\n\nNo `eval(`.\n<!-- rulecue: forbid: eval\\( -->\n")
    repo.write("a.js", "eval(x)\n")
    assert violations(repo) == [("a.js", 1)]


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


def test_a_frozen_file_that_changed_on_the_default_branch_fails_and_putting_it_back_does_not(project):
    project.git("rm", "-q", "db/migrations/001.sql")
    project.commit()
    assert violations(project, "HEAD~..HEAD") == [("db/migrations/001.sql", 1)]
    project.git("switch", "-qc", "topic")
    project.git("branch", "-f", "main", "HEAD~")
    project.git("checkout", "main", "--", "db")
    assert violations(project, "--staged", fails=False) == []


def test_new_waivers_are_counted_and_moved_ones_are_not(project):
    project.write("svc/a.py", "print(1)  # rulecue-allow: a prompt\n")
    project.commit()
    (project.root / "svc/a.py").rename(project.root / "svc/b.py")
    assert project.json("check", "--diff")["new_waivers"] == 0
    project.write("svc/old.py", "# rulecue-allow: a prompt\nprint('old')\nprint(2)  # rulecue-allow: too\n")
    assert project.json("check", "--diff")["new_waivers"] == 2
    assert "2 new waivers" in project.run("check", "--diff").stdout


def test_a_shallow_clone_without_the_merge_base_is_refused(project):
    project.git("branch", "topic")
    project.write("svc/old.py", "y = 1\n")
    project.commit()
    project.git("switch", "-q", "topic")
    project.commit()
    project.git("clone", "-q", "--depth=1", "--no-single-branch", project.root.as_uri(), "../shallow")
    clone = Repo(project.root.parent / "shallow", project.home, git=False)
    refused = clone.run("check", "--diff", "origin/main", status=1)
    assert "git fetch --unshallow" in refused.stderr and not refused.stdout
    clone.git("fetch", "-q", "--unshallow")
    assert violations(clone, "origin/main", fails=False) == []


def test_the_range_that_pre_commit_was_given_is_checked(project):
    project.write("svc/a.py", "print(1)\n")
    project.commit()
    project.commit()
    for start, status in (("HEAD~", 0), ("HEAD~2", 1)):
        given = {"PRE_COMMIT_FROM_REF": start, "PRE_COMMIT_TO_REF": "HEAD"}
        output = project.run("check", "--diff", "--staged", env=given, status=status).stdout
        assert ("svc/a.py:1: error" in output) == bool(status)


def test_without_git_check_says_which_checks_cannot_work(project):
    (project.root / ".git").rename(project.root.parent / "moved.git")
    assert [(each["level"], each["code"], each["file"]) for each in project.json("check")["findings"]] == [
        ("warning", "no-git", ".trellis/spec/db.md"),
        ("note", "no-git", ".trellis/spec/svc.md"),
    ]
    assert "has no .git" in project.run("check", "--diff", status=1).stderr
