"""`check --fix`, `--dry-run`, and the grouping of one move's warnings."""

import pytest

pytestmark = pytest.mark.usefixtures("check")

TEXT = (
    "\ufeffSee `{0}/pool.ts:12`, é [{0}/pool.ts]({0}/pool.ts#L1) and [root](/{0}/orders.ts).  \r\n"
    "<!-- src/db/pool.ts --> `{0}/`, @{0}/orders.ts, `{0}/sql/*.ts`, not `other/src/db/pool.ts`.\n"
    "```sh\r\n\tnode ./{0}/pool.ts\r\n```\n```ts\nimport 'src/db/pool.ts'\n```"
)


def move(repo, old="src/db", new="src/store"):
    repo.commit()
    repo.git("mv", old, new)
    repo.commit()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_fix_changes_the_paths_and_no_other_byte(repo, encoding):
    file = repo.write("AGENTS.md", TEXT.format("src/db").encode(encoding))
    file.chmod(0o640)
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    move(repo)
    repo.run("check", "--fix", "--strict")
    assert file.read_bytes() == TEXT.format("src/store").encode(encoding)
    assert (repo.root / "CLAUDE.md").is_symlink()
    assert file.stat().st_mode & 0o777 == 0o640
    assert repo.json("check", "--fix")["fixes"] == []


@pytest.mark.parametrize(
    "frontmatter",
    ["paths: [{0}/**, '!{0}/sql/**', lib/src/db/**]", "paths:\n  - 'lib/src/db/**'\n  - \"./{0}/*.{{ts,js}}\" # data"],
)
def test_patterns_are_fixed_too(repo, frontmatter):
    repo.write("lib/src/db/a.ts")
    file = repo.write(".claude/rules/db.md", f"---\n{frontmatter.format('src/db')}\n---\nUse the pool.")
    move(repo)
    repo.run("check", "--fix", "--strict")
    assert file.read_text() == f"---\n{frontmatter.format('src/store')}\n---\nUse the pool."


@pytest.mark.parametrize(
    "directive",
    [
        "Leave it.\n<!-- rulecue: frozen: {0}/** -->",
        "Use the pool.\n<!-- rulecue:\nforbid: connect\nin: {0}/*.ts, !{0}/pool.ts\n-->",
        "Change the queries too.\n<!-- rulecue: also: {0}/orders.ts -->",
        "## Queries\n<!-- rulecue: paths: {0}/** -->\nUse the pool.",
    ],
)
def test_a_move_in_a_directive_is_a_warning_and_is_fixed(repo, directive):
    text = f"---\npaths: [src/**]\n---\n{directive}\n"
    file = repo.write(".claude/rules/db.md", text.format("src/db"))
    move(repo)
    report = repo.run("check", "--strict", status=1).stdout
    assert "src/store" in report and "0 notes" in report
    repo.run("check", "--fix", "--strict")
    assert file.read_text() == text.format("src/store")


def test_a_dry_run_shows_the_diff_and_writes_nothing(repo):
    repo.write("AGENTS.md", "See `src/db/pool.ts`.\n")
    move(repo)
    before = repo.snapshot()
    diff = "--- AGENTS.md\n+++ AGENTS.md\n@@ -1 +1 @@\n-See `src/db/pool.ts`.\n+See `src/store/pool.ts`."
    assert diff in repo.run("check", "--fix", "--dry-run", "--strict", status=1).stdout
    assert repo.json("check", "--fix", "--dry-run")["diff"] == diff
    assert repo.snapshot() == before


@pytest.mark.parametrize("is_at_once", [True, False])
def test_a_folder_that_was_split_is_left_to_a_person(repo, is_at_once):
    file = repo.write("AGENTS.md", "Queries are in `src/db/`, such as `src/db/orders.ts`.")
    repo.commit()
    repo.git("mv", "src/db/orders.ts", "src/api/orders.ts")
    if not is_at_once:
        repo.commit()
    repo.git("mv", "src/db", "src/store")
    repo.commit()
    assert [each["message"] for each in repo.json("check", "--fix")["findings"]] == ["`src/db/` does not exist"]
    assert file.read_text() == "Queries are in `src/db/`, such as `src/api/orders.ts`."


@pytest.mark.parametrize(("content", "path"), [("// src/db/pool.ts\n", "lib/pool.ts"), ("other", "src/db/pool.ts")])
def test_an_untracked_namesake_is_certain_only_if_it_is_the_same_file(repo, content, path):
    file = repo.write("AGENTS.md", "See `src/db/pool.ts`.")
    repo.commit()
    (repo.root / "src/db/pool.ts").unlink()
    repo.write("lib/pool.ts", content)
    repo.run("check", "--fix")
    assert file.read_text() == f"See `{path}`."


def test_one_moves_warnings_are_printed_together_and_listed_one_by_one_for_programs(repo):
    repo.write("AGENTS.md", "`src/db/pool.ts`\n\n`src/db/`\n\n`src/db/sql/`\n")
    move(repo)
    printed = repo.run("check").stdout
    assert printed.count("warning:") == 1
    assert "`src/db/` moved to `src/store/`, and 3 paths" in printed
    assert "AGENTS.md: lines 1, 3, 5" in printed
    assert len(repo.json("check")["findings"]) == repo.run("check", "--github").stdout.count("::warning") == 3
