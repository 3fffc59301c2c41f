"""`rulecue explain`."""

import pytest

pytestmark = pytest.mark.usefixtures("small_project")


def test_explain_gives_ranks_exclusions_and_near_misses(repo):
    repo.rule("exact", "src/api/users.ts")
    repo.rule("excluded", ["src/**", "!**/users.ts"])
    near = {
        "case": "Src/api/**",
        "deep": "src/*.ts",
        "folder": "src/api",
        "root": "*.ts",
        "type": "src/api/*.js",
        "typo": "src/apis/**",
    }
    for name, pattern in (near | {"far": "docs/**"}).items():
        repo.rule(name, pattern)
    repo.write(".cursor/rules/on.mdc", "---\nglobs: src/**\nalwaysApply: true\n---\nText.")
    report = repo.json("explain", "src/api/users.ts")
    assert [(rule["rank"], rule["pattern"]) for rule in report["rules"]] == [(1, "src/api/users.ts"), (2, "src/api/**")]
    assert [miss["exclusion"] for miss in report["excluded"]] == ["!**/users.ts"]
    reasons = [
        "letter case",
        "`src/**/*.ts`",
        "`src/api/`",
        "`**/*.ts`",
        "file type",
        "has `apis`",
        "`alwaysApply: true`",
    ]
    for miss, reason in zip(report["near_misses"], reasons, strict=True):
        assert reason in miss["reason"]
    assert "taken back by !**/users.ts" in repo.run("explain", "src/api/users.ts").stdout


@pytest.mark.parametrize("written", ["src", "src/", "./src/."])
def test_explain_takes_a_folder(repo, written):
    repo.rule("types", ["**/*.ts", "!**/pool.ts"])
    repo.rule("typo", "src/dbs/**")
    repo.rule("far", "docs/**")
    repo.write("src/api/orders.ts")
    repo.write("src-other/a.ts")
    report = repo.json("explain", written)
    assert (report["file"], report["files"], report["governed"]) == ("src/", 3, 2)
    assert [(rule["pattern"], rule["files"]) for rule in report["rules"]] == [("src/api/**", 2), ("**/*.ts", 2)]
    assert [miss["exclusion"] for miss in report["excluded"]] == ["!**/pool.ts"]
    assert [miss["pattern"] for miss in report["near_misses"]] == ["src/dbs/**"]


def test_explain_takes_the_root_and_a_folder_that_is_not_there_yet(repo):
    assert repo.run("explain", ".").stdout.startswith("./: 1 rule for 1 of its 4 files\n")
    assert repo.run("explain", "src/api/v2/").stdout.startswith("src/api/v2/: 1 rule for any new file in it\n")
    assert "outside" in repo.run("explain", "..", status=1).stderr


def test_explain_says_why_a_rule_is_left_out_and_points_to_scope(repo):
    repo.write(".trellis/spec/backend/errors.md", "Handlers in `src/api/users.ts` hide errors.")
    repo.rule("old", "src/**")
    repo.config(exclude=[".trellis/spec/old.md"])
    left_out = repo.json("explain", "src/db/pool.ts")["left_out"]
    assert [entry["path"] for entry in left_out] == [".trellis/spec/backend/errors.md", ".trellis/spec/old.md"]
    for path in ("src/db/pool.ts", "src", ".trellis/spec/backend/errors.md"):
        assert "rulecue scope" in repo.run("explain", path).stdout
    assert "is not delivered: `exclude` names it" in repo.run("explain", ".trellis/spec/old.md").stdout
    assert "It is a rule itself, and governs 1 file." in repo.run("explain", ".trellis/spec/api.md").stdout


def test_explain_says_that_git_ignores_a_file(repo):
    repo.write(".gitignore", "built/\n")
    repo.write("src/api/built/users.js")
    for path in ("src/api/built/users.js", "src/api/built"):
        report = repo.json("explain", path)
        assert (report["rules"], report["ignored"]["name"]) == ([], "built")
        assert "git ignores `built`" in report["near_misses"][0]["reason"]
