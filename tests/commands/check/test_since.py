"""`check --since`."""

import pytest


@pytest.fixture
def stale(repo, check):
    """Gives an AGENTS.md that already has one warning at HEAD."""
    repo.write("Makefile", "verify:\n")
    file = repo.write("AGENTS.md", "See `src/db/pool.ts`.\n\nRun `make verify`.\n\nSee `src/api/index.ts`.\n")
    repo.commit()
    repo.git("mv", "src/db", "src/store")
    repo.commit()
    return file


def new(repo, *arguments):
    return [(each["code"], each["line"]) for each in repo.json("check", "--since", *arguments)["findings"]]


def test_only_new_findings_are_reported_though_lines_and_files_have_moved(repo, stale):
    stale.write_text(f"# Title\n\n{stale.read_text()}")
    repo.git("mv", "AGENTS.md", "CLAUDE.md")
    repo.run("check", "--strict", status=1)
    repo.run("check", "--strict", "--since", "HEAD")
    repo.write("Makefile", "test:\n")
    repo.commit()
    assert new(repo, "HEAD~") == [("missing-command", 5)]
    assert new(repo, "HEAD~2") == [("missing-path", 3), ("missing-command", 5)]
    assert repo.git("status", "--porcelain") == b""


def test_a_second_fault_like_an_old_one_is_new(repo, stale):
    stale.write_text("See `src/api/gone.ts`.\n")
    repo.commit()
    stale.write_text("Copy `src/api/gone.ts`.\n\nSee `src/api/gone.ts`.\n")
    assert new(repo, "HEAD") == [("missing-path", 1)]


def test_with_fix_only_what_is_new_is_corrected(repo, stale):
    repo.git("mv", "src/api", "src/web")
    assert new(repo, "HEAD", "--fix") == []
    assert stale.read_text() == "See `src/db/pool.ts`.\n\nRun `make verify`.\n\nSee `src/web/index.ts`.\n"


@pytest.mark.parametrize("revision", ["nowhere", "", "HEAD~9", "--all", "HEAD~..HEAD", "^HEAD"])
def test_an_unknown_revision_is_refused(repo, stale, revision):
    assert f"no revision `{revision}`" in repo.run("check", f"--since={revision}", status=1).stderr


def test_a_shallow_clone_is_refused(repo, stale, tmp_path):
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    assert "shallow clone" in repo.run("check", "--since", "HEAD", cwd=tmp_path / "shallow", status=1).stderr
