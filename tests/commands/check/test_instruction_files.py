"""`check` on AGENTS.md and its like."""

import pytest


def places(check):
    return [(each.code, each.file, each.line) for each in check() if each.level == "warning"]


@pytest.mark.parametrize("file", ["AGENTS.md", ".github/copilot-instructions.md", ".claude/rules/all.md"])
def test_an_always_on_file_is_read_whatever_its_lead_in_says(repo, check, file):
    repo.write(file, "For work that shouldn't stop the import:\n\n- `src/db/pool.ts`\n")
    repo.commit()
    repo.git("mv", "src/db/pool.ts", "src/api/pool.ts")
    assert places(check) == [("missing-path", file, 3)]


def test_an_imported_file_is_read(repo, check):
    repo.write("CLAUDE.md", "@docs/data.md\n")
    repo.write("docs/data.md", "# Data\nSee `src/db/pool.ts`.")
    repo.commit()
    repo.git("rm", "-q", "src/db/pool.ts")
    assert places(check) == [("missing-path", "docs/data.md", 2)]


@pytest.mark.parametrize("folder", ["", "src/"])
@pytest.mark.parametrize(("real", "link"), [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")])
def test_a_link_counts_once(repo, check, folder, real, link):
    repo.write(folder + real, "See `src/db/pool.ts`.")
    (repo.root / folder / link).symlink_to(real)
    repo.commit()
    repo.git("rm", "-q", "src/db/pool.ts")
    assert places(check) == [("missing-path", folder + real, 1)]
    listed = repo.json("list")
    assert [(each["path"], each["links"]) for each in listed["rules"]] == [(folder + real, [folder + link])]
    assert listed["totals"]["rule_files"] == repo.json("check")["rule_files"] == 1


@pytest.mark.parametrize("old", ["src/db/pool.ts", "src/db/sql/users.ts"])
def test_one_moved_file_is_not_reported_as_its_folder(repo, check, old):
    new = old.replace("src/db", "lib")
    repo.write("AGENTS.md", f"See `{old}`.")
    repo.commit()
    (repo.root / new).parent.mkdir(parents=True)
    repo.git("mv", old, new)
    assert [each.fix for each in check()] == [f"`{old}` moved to `{new}`, so write `{new}`"]


def test_a_folders_file_with_nothing_beside_it_is_orphaned(repo, check):
    repo.write("src/api/CLAUDE.md", "Validate input.")
    repo.write("data/CLAUDE.md", "Never edit these.")
    repo.write(".gitignore", "data/*\n!data/CLAUDE.md\n")
    repo.commit()
    assert check() == []
    repo.git("rm", "-q", "src/api/*.ts")
    assert places(check) == [("orphaned", "src/api/CLAUDE.md", 1)]


def test_a_file_that_codex_cuts_is_a_warning_unless_it_says_to_ignore_that(repo, check):
    text = "".join(f"## Part {number}\n\n{'word ' * 2000}\n\n" for number in range(5))
    repo.write("AGENTS.md", text)
    assert [(each.level, '"Part 3"' in each.message) for each in check("cut")] == [("warning", True)]
    repo.write("AGENTS.md", f"<!-- rulecue: ignore: cut -->\n{text}")
    assert check("cut") == []
