"""The keys `sources` and `exclude`."""

import time
from pathlib import Path

import pytest

from tests.support.library import governing


def test_a_folder_named_in_sources_counts_as_soon_as_it_is_made(repo):
    repo.config(sources=["rules"])
    time.sleep(0.05)
    assert "`rules` is neither" in repo.run("match", "src/a").stderr
    repo.rule("api", "src/**", folder="rules")
    assert repo.matches("src/a") == ["rules/api.md"]


def test_a_file_is_read_again_when_sources_give_it_another_format(repo):
    repo.rule("api", "*.ts")
    time.sleep(0.05)
    assert repo.matches("src/a.ts") == []
    repo.config(sources=["claude", ".trellis/spec/"])
    assert repo.matches("src/a.ts") == [".trellis/spec/api.md"]


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        (["claude"], "claude"),
        (["docs/rules/"], "claude trellis extra"),
        (["trellis", "./docs/rules"], "trellis extra"),
        ([], ""),
    ],
)
def test_sources_narrow_the_formats_or_add_folders(repo, sources, names):
    for name, folder in (("trellis", ".trellis/spec"), ("claude", ".claude/rules"), ("extra", "docs/rules")):
        repo.rule(name, "src/**", folder=folder)
    governing(repo, "src/a")
    repo.config(sources=sources)
    assert [Path(path).stem for path in governing(repo, "src/a")] == names.split()


@pytest.mark.parametrize(
    ("exclude", "left"),
    [
        ([".cursor/rules/legacy/**"], "new AGENTS own"),
        (["old.mdc", "vendor"], "new"),
        (["**/AGENTS.md", "*.mdc", "!new.mdc"], "new own"),
    ],
)
def test_exclude_leaves_rule_files_out_in_sub_projects_too(repo, exclude, left):
    for path in (".cursor/rules/new.mdc", ".cursor/rules/legacy/old.mdc"):
        repo.write(path, f"---\nglobs: vendor/x/a.ts\n---\nIn {path}.")
    repo.write("vendor/x/AGENTS.md", "Theirs.")
    repo.rule("own", "**", folder="vendor/x/.trellis/spec")
    repo.write("vendor/x/.trellis/config.yaml", "spec_injection:\n  max_pages: 2\n")
    governing(repo, "vendor/x/a.ts")
    repo.config(exclude=exclude)
    assert {Path(path).stem for path in governing(repo, "vendor/x/a.ts")} == set(left.split())
