"""Where each format's rules are found, and what they govern."""

import pytest

from tests.support.library import governing


@pytest.mark.parametrize("path", [".clinerules", ".clinerules/a.txt", ".cline/rules/a.md", ".agents/rules/a.mdc"])
def test_every_place_is_read_in_a_sub_project_too(repo, path):
    repo.write(f"pkg/{path}", "---\npaths: src/*.ts\n---\nText.\n")
    assert governing(repo, "pkg/src/a.ts") == [f"pkg/{path}"]
    assert governing(repo, "src/a.ts") == []


def test_the_nearest_agents_file_comes_first_and_a_match_all_last(repo):
    repo.write(".cursor/rules/all.mdc", "---\nglobs: *\n---\nAll.\n")
    repo.write(".cursor/rules/ts.mdc", "---\nglobs: *.ts\n---\nTypeScript.\n")
    for folder in ("a", "a/b"):
        repo.write(f"{folder}/AGENTS.md", f"In {folder}.")
    assert governing(repo, "a/b/c.ts") == [
        "a/b/AGENTS.md",
        "a/AGENTS.md",
        ".cursor/rules/ts.mdc",
        ".cursor/rules/all.mdc",
    ]


def test_outside_trellis_a_folder_without_a_slash_means_its_files(repo):
    repo.rule("exact", "src/api")
    repo.write(".cursor/rules/a.mdc", "---\nglobs: src/api\n---\nText.\n")
    assert governing(repo, "src/api/first.ts") == [".cursor/rules/a.mdc"]
    assert governing(repo, "src/apis/first.ts") == []
