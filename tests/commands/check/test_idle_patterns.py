"""`no-match` and `orphaned`."""

import pytest


def levels(check):
    return [(each.level, each.code) for each in check()]


@pytest.mark.parametrize(
    "spare",
    ["src/**/*.jsx", "**/*.targets", "src/db/*.{sql,prisma}", "**/__tests__/**", "src/db/pool.js", "Dockerfile"],
)
def test_a_spare_pattern_whose_folder_exists_is_a_note(repo, check, spare):
    repo.rule("a", ["src/api/**/*.ts", spare])
    assert levels(check) == [("note", "no-match")]


def test_a_pattern_for_a_folder_that_is_not_there_is_a_warning(repo, check):
    repo.rule("a", ["src/**", "mobile/**/*.ts"])
    assert levels(check) == [("warning", "no-match")]


@pytest.mark.parametrize(
    ("patterns", "others"),
    [
        (["src/**/*.jsx"], [("note", "no-match")]),
        (["mobile/**"], [("warning", "no-match")]),
        (["src/db/**", "!**/*.ts"], []),
        ([".trellis/spec/*.md"], []),
    ],
)
def test_a_rule_that_governs_no_file_is_orphaned(repo, check, patterns, others):
    repo.rule("a", patterns)
    assert sorted(levels(check)) == sorted([("warning", "orphaned"), *others])


@pytest.mark.parametrize("pattern", ["dist/**", ".env*", "**/*.log", "empty/**"])
def test_a_rule_for_ignored_files_is_sound_in_a_fresh_checkout(repo, check, pattern):
    repo.write(".gitignore", "dist/\n.env\n*.log\n")
    (repo.root / "empty").mkdir()
    repo.rule("a", pattern)
    assert check() == []


def test_a_rule_that_commands_bring_is_not_orphaned(repo, check):
    repo.rule("a", "**/*.sql", "<!-- rulecue: commands: psql -->\nUse the replica.")
    assert levels(check) == [("note", "no-match")]


@pytest.mark.parametrize(
    ("written", "corrected"),
    [
        ("src/apis/**/*.ts", "src/api/**/*.ts"),
        ("src/db", "src/db/"),
        ("*.ts", "**/*.ts"),
        ("src/*.ts", "src/**/*.ts"),
        ("db/**", "**/db/**"),
        ("lib/db/sql/*.ts", "src/db/sql/*.ts"),
        ("src/db/pol.ts", "src/db/pool.ts"),
        ("**/Domain/**/*.cs", "**/*.Domain/**/*.cs"),
    ],
)
def test_the_fix_is_a_pattern_that_matches(repo, check, written, corrected):
    repo.write("Shop.Domain/Order.cs")
    repo.rule("a", written)
    assert check("no-match")[0].fix.split("`")[-2] == corrected
    repo.rule("a", corrected)
    assert check() == []


@pytest.mark.parametrize(
    ("patterns", "corrected"),
    [
        (["src/db/**/*.{ts,tsx}"], ["store/**/*.{ts,tsx}"]),
        (["./src/db/pool.ts"], ["store/pool.ts"]),
        (["**/db/**"], ["**/store/**"]),
        (["src/{api,db}/*.ts"], ["src/api/*.ts", "store/*.ts"]),
        (["**/*.ts", "!src/db/sql/**"], ["!store/sql/**"]),
    ],
)
def test_where_git_knows_that_a_folder_moved_the_fix_names_the_new_one(repo, check, patterns, corrected):
    repo.rule("a", patterns)
    repo.commit()
    repo.git("mv", "src/db", "store")
    repo.commit()

    (finding,) = check("no-match")

    assert finding.level == "warning"
    assert finding.fix.partition("so write ")[2].split("`")[1::2] == corrected
    repo.rule("a", patterns[:-1] + corrected)
    assert check() == []


def test_a_deleted_file_is_no_spare(repo, check):
    repo.rule("a", ["src/api/**", "src/db/pool.ts"])
    repo.commit()
    repo.git("rm", "-q", "src/db/pool.ts")
    assert levels(check) == [("warning", "no-match")]


def test_a_sub_projects_fix_starts_at_its_own_folder(repo, check):
    repo.rule("a", "db/**", folder="src/.trellis/spec")
    repo.commit()
    repo.git("mv", "src/db", "src/store")
    assert check("no-match")[0].fix.endswith("write `store/**`")
