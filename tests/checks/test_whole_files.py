"""`also`, `require` and `level`, in the hook and in each command that judges a change."""

import pytest

from tests.checks.acting import Actor
from tests.checks.test_examples import problems

RULES = r"""- A change to a package comes with a changeset.
  <!-- rulecue:
  also: .changeset/*.md
  in: packages/**, !**/*.test.ts
  -->
- Every route checks its caller.
  <!-- rulecue:
  require: \brequireUser\(
  in: routes/*.ts
  -->
- Never mock.
  <!-- rulecue:
  forbid: \bmock\(
  level: warning
  -->
"""
WAIVER = "// rulecue-allow: nothing that users see\n"


@pytest.fixture
def project(repo):
    repo.write("AGENTS.md", RULES)
    repo.write(".changeset/old.md")
    repo.write("packages/a.ts", "let a;\n")
    repo.write("packages/waived.ts", WAIVER)
    repo.write("routes/guarded.ts", "requireUser(request);\n")
    repo.write("routes/open.ts", "serve();\n")
    repo.commit()
    return repo


def broken(repo, *arguments, status=1):
    return [each["file"] for each in repo.json("check", "--diff", *arguments, status=status)["findings"]]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"packages/a.ts": "let b;\n"}, ["packages/a.ts"]),
        ({"packages/a.ts": None}, ["packages/a.ts"]),
        ({"packages/a.ts": "let b;\n", ".changeset/new.md": "B.\n"}, []),
        ({"packages/a.ts": "let b;\n", ".changeset/old.md": "B.\n"}, []),
        ({"packages/a.ts": "let b;\n", ".changeset/old.md": None}, ["packages/a.ts"]),
        ({"packages/a.test.ts": "test();\n"}, []),
        ({"packages/a.ts": None, "packages/moved.ts": "let a;\n"}, []),
        ({"packages/a.ts": WAIVER, "packages/b.ts": "let b;\n"}, ["packages/b.ts"]),
        ({"packages/a.ts": "// rulecue-allow:\n"}, ["packages/a.ts"]),
        ({"packages/waived.ts": WAIVER + "let more;\n"}, ["packages/waived.ts"]),
        ({"routes/new.ts": "serve(1);\n"}, ["routes/new.ts"]),
        ({"routes/new.ts": "\ufeffserve(1);\r\nrequireUser(request);\r\n"}, []),
        ({"routes/new.ts": WAIVER}, []),
        ({"routes/guarded.ts": "serve(2);\n"}, ["routes/guarded.ts"]),
        ({"routes/guarded.ts": None}, []),
        ({"routes/open.ts": "serve(3);\n"}, []),
        ({"routes/open.ts": None, "routes/moved.ts": "serve();\n"}, []),
    ],
)
def test_a_diff_on_disk_staged_and_committed(project, changes, expected):
    for path, text in changes.items():
        (project.root / path).unlink() if text is None else project.write(path, text)
    status = int(bool(expected))
    assert broken(project, status=status) == expected
    project.git("add", "-A")
    assert broken(project, "--staged", status=status) == expected
    project.commit()
    assert broken(project, "HEAD~1..HEAD", status=status) == expected


def test_an_earlier_commit_of_the_branch_meets_an_also_until_it_is_merged(project):
    project.git("checkout", "-qb", "work")
    project.write(".changeset/new.md")
    project.commit()
    project.write("packages/a.ts", "let b;\n")
    assert broken(project, status=0) == []
    project.git("branch", "-f", "main")
    assert broken(project) == ["packages/a.ts"]


def test_a_rule_can_ask_for_a_change_to_its_own_file(repo):
    rule = repo.rule("api", "api/**", "Keep this page true.\n<!-- rulecue: also: .trellis/spec/api.md -->")
    repo.commit()
    repo.write("api/a.ts")
    assert broken(repo) == ["api/a.ts"]
    rule.write_text(rule.read_text() + "\nMore.\n")
    assert broken(repo, status=0) == []


def test_a_sub_projects_also_is_met_only_inside_it(repo):
    repo.write("web/AGENTS.md", "Log it.\n<!-- rulecue: also: CHANGELOG.md -->\n")
    repo.commit()
    repo.write("web/a.ts")
    repo.write("CHANGELOG.md")
    assert broken(repo) == ["web/a.ts"]
    repo.write("web/CHANGELOG.md")
    assert broken(repo, status=0) == []


def test_a_warning_fails_only_when_strict(project):
    project.write("lib/a.ts", "mock(clock);\n")
    (finding,) = project.json("check", "--diff")["findings"]
    assert (finding["level"], finding["code"]) == ("warning", "violation")
    assert broken(project, "--strict") == ["lib/a.ts"]


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_require_holds_once_and_an_also_is_told_once_without_a_hold(project, host):
    agent = Actor(project, host)
    agent.boundary()
    held = agent.put("routes/new.ts", "serve(1);\n")
    assert held.held and "Every route checks its caller.\nNothing in this file matches" in held.text
    agent.boundary()
    assert not agent.put("routes/new.ts", "requireUser(request);\n").text
    told = agent.put("packages/a.ts", "let b;\n")
    assert not told.held and "No file that matches `.changeset/*.md`" in told.context
    assert not agent.put("packages/b.ts", "let c;\n").text
    agent.put(".changeset/new.md", "B.\n")
    assert agent.outcomes() == ["finding", "fixed", "finding", "fixed"]


def test_preview_judges_them(project):
    def checks(path):
        return [each["check"] for each in project.json("preview", path, "--text", "serve();")["findings"]]

    assert (checks("packages/a.ts"), checks("routes/new.ts"), checks("routes/open.ts")) == (["also"], ["require"], [])


def test_replay_gives_each_checks_share_of_commits(project):
    for number, path in enumerate(["packages/a.ts", "packages/b.ts", "lib/c.ts", "packages/d.ts"]):
        project.write(path, f"mock({number});\n" if number == 2 else f"let n{number};\n")
        if number == 3:
            project.write(".changeset/d.md")
        project.commit()
    report = project.json("replay", "-n", "4")
    shares = [(each["rule_line"], each["level"], each["broken_in"], each["share"]) for each in report["checks"]]
    assert shares == [(3, "error", 2, 0.5), (13, "warning", 1, 0.25), (8, "error", 0, 0)]
    assert sorted(each["file"] for each in report["findings"]) == ["lib/c.ts", "packages/a.ts", "packages/b.ts"]
    assert "2 of 4" in project.run("replay", "-n", "4").stdout


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["require: guard", "bad: run()", "good: guard()", "level: Warning"], []),
        (["require: guard", "bad: guard()", "good: run()"], [("error", "example", 7), ("error", "example", 8)]),
        (["require: guard("], [("error", "expression", 6)]),
        (["require: guard|"], [("warning", "expression", 6)]),
        (["require: guard", "unless: x"], [("warning", "directive", 7)]),
        (["also: *.md", "bad: svc/a.py", "good: svc/a.py, a.md", "good: lib/a.py"], []),
        (["also: *.md", "bad: svc/a.py, a.md", "good: svc/a.py"], [("error", "example", 7), ("error", "example", 8)]),
        (["also: tets/**"], [("note", "no-match", 6)]),
        (["also: *.md level: warning"], [("warning", "directive", 6)]),
        (["forbid: x", "level: warn"], [("warning", "directive", 7)]),
        (["level: warning"], [("warning", "directive", 6)]),
    ],
)
def test_check_validates_them_and_tries_their_examples(repo, lines, expected):
    assert problems(repo, *lines, status=int(any(level == "error" for level, _, _ in expected))) == expected
