"""`missing-path`, with and without git's history."""

import re
import shutil

import pytest


def missing(check):
    return {each.message.split("`")[1]: each.fix for each in check("missing-path")}


def follow(file, fixes):
    for old, fix in fixes.items():
        file.write_text(file.read_text().replace(old, re.findall("`(.*?)`", fix)[-1]))


def test_a_path_that_git_never_had_is_a_note_if_it_starts_in_a_real_folder(repo, check):
    sound = (
        "`src/db/<table>.ts` `src/TABLE/a.ts` `src/.env` `src/db/secret.json` `src/db/pool` `src/db/pool.js` "
        "`db/pool.ts` `origin/main` `react-dom/client.js` `/src/users` `other/project/a.ts` `src/link/a/b.ts`"
    )
    repo.write(".gitignore", "secret.json\n")
    repo.write("src/elsewhere/a/b.ts")
    (repo.root / "src/link").symlink_to("elsewhere")
    repo.rule("db", "src/**", f"See {sound}.\n\nSee `src/db/pol.ts`, `src/queue/` and [this](gone.md).")

    assert missing(check) == {
        "src/db/pol.ts": "the nearest is `src/db/pool.ts`",
        **dict.fromkeys(("src/queue/", "gone.md"), "if it is no example, name what took its place, or take it out"),
    }
    assert {each.level for each in check()} == {"note"}


@pytest.mark.parametrize("how", ["committed", "staged", "on disk", "merged"])
@pytest.mark.parametrize("target", ["lib", "apps/web/src"])
def test_after_a_move_each_stale_mention_is_reported_and_its_fix_mends_it(repo, check, how, target):
    stale = (
        "Use `src/db/pool.ts`, e.g. as `src/api/index.ts` does. Never edit `src/db/sql`.\n```sh\nls src/api/*.ts\n```"
    )
    file = repo.rule("db", "**/*.ts", stale)
    repo.write(".gitignore", "*.pyc\n")
    repo.commit()
    repo.git("checkout", "-q", "-b", "move")
    (repo.root / target).parent.mkdir(parents=True, exist_ok=True)
    if how == "on disk":
        shutil.move(repo.root / "src", repo.root / target)
    else:
        repo.git("mv", "src", target)
    if how in ("committed", "merged"):
        repo.commit()
    if how == "merged":
        repo.git("checkout", "-q", "main")
        repo.git("merge", "-q", "--no-ff", "-m", "Merge", "move")
    repo.write("src/api/left.pyc")
    file.write_text(f"{file.read_text()}\nDo not put queries back in `src/db/orders.ts`.")

    fixes = missing(check)

    assert list(fixes) == ["src/db/pool.ts", "src/api/index.ts", "src/db/sql", "src/api/"]
    assert fixes["src/db/pool.ts"] == f"`src/` moved to `{target}/`, so write `{target}/db/pool.ts`"
    follow(file, {old: fix for old, fix in fixes.items() if old != "src/api/index.ts"})
    assert check() == []


def test_moves_are_followed_to_their_end_and_a_renamed_file_too(repo, check):
    repo.rule("db", "**/*.ts", "See `src/db/pool.ts`, [routes](../../src/api/routes.ts) and `db/orders.ts`.")
    for old, new in (("src/db", "src/data"), ("src/data", "src/store"), ("src/api/routes.ts", "src/api/paths.ts")):
        repo.commit()
        repo.git("mv", old, new)

    assert {path: fix.split("`")[-2] for path, fix in missing(check).items()} == {
        "src/db/pool.ts": "src/store/pool.ts",
        "../../src/api/routes.ts": "../../src/api/paths.ts",
        "db/orders.ts": "store/orders.ts",
    }


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_deleted_path_is_a_warning_only_in_a_line_from_before_it_went(repo, check, ending):
    for path in ("tools/seed.py", "tools/old.py", "tools/mine.py", "justfile.toml"):
        repo.write(path, path)
    lines = ["Run `tools/seed.py` by `justfile.toml`.", "Start with `tools/old.py`.", "Keys are in `tools/mine.py`."]
    file = repo.rule("db", "src/**", ending.join(lines))
    repo.commit()
    repo.git("rm", "-rq", "tools", "justfile.toml")
    repo.write(".gitignore", "mine.py\n")
    repo.commit()
    file.write_text(file.read_text().replace("Start with", "Never restore"))

    fixes = missing(check)

    assert list(fixes) == ["tools/seed.py", "justfile.toml"]
    assert f"deleted in commit {repo.git('rev-parse', 'HEAD').decode()[:9]}" in fixes["tools/seed.py"]
    assert {each.level for each in check()} == {"warning"}


def test_correcting_one_path_of_a_line_leaves_the_warning_for_the_other(repo, check):
    file = repo.rule("db", "**/*.ts", "See `src/db/pool.ts` and `src/db/orders.ts`.")
    repo.commit()
    repo.git("mv", "src/db", "src/store")
    repo.commit()
    file.write_text(file.read_text().replace("See `src/db/pool.ts`", "- See `src/store/pool.ts`"))
    assert [(each.level, each.message) for each in check()] == [("warning", "`src/db/orders.ts` does not exist")]


def test_a_rule_that_git_did_not_have_yet_gets_a_note_with_the_move(repo, check):
    repo.commit()
    repo.git("mv", "src/db", "src/store")
    repo.commit()
    repo.rule("db", "**/*.ts", "See `src/db/pool.ts`.")
    assert [(each.level, each.fix.split("`")[-2]) for each in check()] == [("note", "src/store/pool.ts")]


def test_a_folders_own_rule_moves_with_it_and_keeps_its_relative_paths(repo, check):
    repo.write("src/db/AGENTS.md", "See `sql/users.ts`. The build writes `src/db/orders.ts`.")
    repo.commit()
    repo.git("mv", "src", "lib")
    assert list(missing(check)) == ["src/db/orders.ts"]


def test_a_project_without_git_is_checked_too(repo, check):
    shutil.rmtree(repo.root / ".git")
    repo.rule("db", "src/**", "See `src/db/pol.ts`.")
    assert list(missing(check)) == ["src/db/pol.ts"]


def test_a_submodule_that_ci_did_not_check_out_is_not_missed(repo, check):
    repo.write(".gitmodules", '[submodule "engine"]\n\tpath = src/engine\n\turl = ../engine\n')
    (repo.root / "src/engine").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},src/engine")
    repo.rule("engine", "src/engine/core/**", "See `src/engine/main.c`.")
    repo.commit()
    assert check() == []


def test_a_linked_rule_may_write_paths_from_its_real_folder(repo, check):
    repo.write("docs/pool.md")
    real = repo.rule("db", "src/**", "See [the pool](pool.md).", folder="docs")
    (repo.root / ".claude/rules").mkdir(parents=True)
    (repo.root / ".claude/rules/db.md").symlink_to(real)
    assert check("missing-path") == []
