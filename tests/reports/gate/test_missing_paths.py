"""`missing-path`, with and without git's history."""

import re
import shutil

import pytest


def missing(check):
    return {each.message.split("`")[1]: each.fix for each in check("missing-path")}


def follow(file, fixes):
    for old, fix in fixes.items():
        file.write_text(file.read_text().replace(old, re.findall("`(.*?)`", fix)[-1]))


def test_without_history_only_a_firm_claim_in_a_real_folder_is_reported(repo, check):
    sound = (
        "`src/db/YYYY-MM-DD/` `src/db/<table>.ts` `src/db/[table].ts` `src/db/NNN_up.sql` `src/db/my-table.ts` "
        "`src/TABLE/a.ts` `src/dist/` `src/db/run.log` `src/.env` `src/db/secret.json` `src/db/pool` `src/db/pool.js` "
        "`db/pool.ts` `origin/main` `react-dom/client.js` `/src/users` `other/project/a.ts` `src/link/a/b.ts`"
    )
    repo.write(".gitignore", "secret.json\n")
    repo.write("src/elsewhere/a/b.ts")
    (repo.root / "src/link").symlink_to("elsewhere")
    repo.rule("db", "src/**", f"See {sound}.\n\nSee `src/db/pol.ts`, `src/queue/`, `src/db/views` and [this](gone.md).")

    assert missing(check) == {
        "src/db/pol.ts": "the nearest is `src/db/pool.ts`",
        **dict.fromkeys(("src/queue/", "src/db/views", "gone.md"), "name what took its place, or take it out"),
    }


@pytest.mark.parametrize("how", ["committed", "staged", "on disk", "merged"])
@pytest.mark.parametrize("target", ["lib", "apps/web/src"])
def test_after_a_move_each_stale_mention_is_reported_and_its_fix_mends_it(repo, check, how, target):
    stale = (
        "Use `src/db/pool.ts`, e.g. as `src/api/index.ts` does. Never edit `src/db/sql`.\n```sh\nls src/api/*.ts\n```"
    )
    file = repo.rule("db", "**/*.ts", f"{stale}\nDo not put queries in `src/db/orders.ts`.")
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


def test_a_deleted_path_is_reported_unless_the_rule_knows_or_a_program_writes_it(repo, check):
    for path in ("tools/seed.py", "tools/old.py", "tools/client.py", "tools/mine.py", "justfile.toml"):
        repo.write(path, path)
    body = "Run `tools/seed.py` by `justfile.toml`. Never restore `tools/old.py`. The build writes `tools/client.py`."
    repo.rule("db", "src/**", f"{body} Settings are in `tools/mine.py`.")
    repo.commit()
    repo.git("rm", "-rq", "tools", "justfile.toml")
    repo.write(".gitignore", "mine.py\n")
    repo.commit()

    fixes = missing(check)

    assert list(fixes) == ["tools/seed.py", "justfile.toml"]
    assert f"deleted in commit {repo.git('rev-parse', 'HEAD').decode()[:9]}" in fixes["tools/seed.py"]


def test_a_folders_own_rule_moves_with_it_and_keeps_its_relative_paths(repo, check):
    repo.write("src/db/AGENTS.md", "See `sql/users.ts`. The build writes `src/db/orders.ts`.")
    repo.commit()
    repo.git("mv", "src", "lib")
    assert list(missing(check)) == ["src/db/orders.ts"]


def test_in_a_shallow_clone_several_paths_together_show_a_move(repo, check):
    repo.rule(
        "one", "src/**", "See `old/db/pool.ts`, `old/db/orders.ts`, `old/api/routes.ts` and `upstream/api/index.ts`."
    )
    assert missing(check) == {
        f"old/{path}": f"the nearest is `src/{path}`" for path in ("db/pool.ts", "db/orders.ts", "api/routes.ts")
    }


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
