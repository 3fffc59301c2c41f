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
