"""Paths that git ignores."""

import os
import shutil
import subprocess
import time

import pytest

from rulecue.rules.ignores import Ignores
from rulecue.rules.library import Library
from tests.support.agents import Agent
from tests.support.library import governing
from tests.support.repo import Repo


@pytest.mark.parametrize(
    ("line", "path", "pattern", "governed"),
    [
        ("dist/", "dist/a.js", "**", False),
        ("dist/", "dist/a.js", "**/*.js", False),
        ("dist/", "dist/a.js", "dist/**", True),
        ("dist", "pkg/dist/a.js", "pkg/**", False),
        ("dist", "pkg/dist/a.js", "*/{dist,build}/*.js", True),
        ("dist/*", "dist/a.js", "dist/**", True),
        ("dist/**", "dist/deep/a.js", "**/*.js", False),
        ("node_modules", "node_modules/x/dist/a.js", "**/dist/**", False),
        (".env.local", ".env.local", ".env*", True),
        ("*.local", ".env.local", ".env.*", True),
        (".env", ".env", ".*", False),
        ("*.log", "out.log", "*", False),
        ("*.log", "out.log", "**/*.log", True),
        ("*.gen.ts", "src/a.gen.ts", "src/**/*.ts", False),
        ("*.gen.ts", "src/a.gen.ts", "src/**/*.gen.ts", True),
        ("test_local.py", "test_local.py", "test_*.py", False),
        ("*.log\n!keep.log", "keep.log", "*", True),
        ("build/", "bin/build", "bin/*", True),
    ],
)
def test_an_ignored_path_is_governed_only_by_a_pattern_that_spells_out_its_name(repo, line, path, pattern, governed):
    repo.write(".gitignore", line)
    repo.rule("a", pattern)
    assert bool(governing(repo, path)) == governed


def test_build_output_and_dependencies_bring_nothing(repo, codex):
    repo.rule("all", "**")
    repo.write(".gitignore", "/dist/\r\nnode_modules\r\n")
    repo.write("pkg/.gitignore", "*.log\n")
    repo.write("dist/a.js")
    repo.write("node_modules/x/index.js")
    for command in ("rm -rf dist", "pytest > pkg/out.log", "cat node_modules/x/index.js"):
        assert not codex.shell(command).text
    assert codex.shell("pytest > out.log").held


def test_an_ignored_folder_brings_nothing_once_it_is_gone(repo):
    repo.rule("all", "**")
    repo.config(hold=True)
    repo.write(".gitignore", "dist/\n")
    assert not Agent(repo).shell("rm -rf dist").text
    assert Agent(repo).shell("echo x > dist").held


@pytest.mark.parametrize("version", ["2", "4"])
def test_a_tracked_file_is_not_ignored(repo, version):
    repo.rule("all", "**/*.ts")
    repo.write(".gitignore", "lib/\n")
    for number in range(12):
        repo.write(f"p{number}/lib/tracked.ts")
    repo.git("add", "-f", ".")
    repo.git("update-index", "--index-version", version)
    ignores = Ignores(str(repo.root))
    assert not any(ignores.why(f"p{number}/lib/tracked.ts") for number in range(12))
    assert all(ignores.why(f"p{number}/lib/new.ts") for number in range(12))


def test_the_person_s_own_ignore_file_counts_wherever_git_has_it(repo):
    repo.rule("all", "**")
    repo.write("../home/.config/git/ignore", "*.one\n")
    assert not governing(repo, "a.one")
    repo.write("../home/.gitconfig", "[include]\n\tpath = more\n")
    repo.write("../home/more", "[core]\n\texcludesFile = ~/ignored\n")
    repo.write("../home/ignored", "*.two\n")
    assert governing(repo, "a.one") and not governing(repo, "a.two")


def test_in_an_ignored_start_folder_rules_apply_as_anywhere(repo):
    repo.rule("all", "**/*.ts")
    repo.write(".gitignore", "scratch/\n")
    repo.write("scratch/app/src/AGENTS.md", "RULE-inner.")
    assert not Agent(repo, "codex").write("scratch/app/src/a.ts").text
    text = Agent(repo, "codex", session="two", cwd=repo.root / "scratch/app").write("src/a.ts").text
    assert "RULE-all" in text and "RULE-inner" in text


@pytest.fixture
def git_runs(repo, tmp_path, monkeypatch):
    """Put a git on PATH that notes each run, and return a function that takes the notes."""
    log, program = tmp_path / "runs", tmp_path / "bin/git"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$*" >> {log}\nexec {shutil.which("git")} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")

    def take():
        runs = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return runs

    return take


def test_git_is_asked_once_for_all_paths_and_only_to_drop_hits(repo, git_runs):
    repo.rule("all", "**")
    repo.write("pkg/AGENTS.md", "Text. @../docs/more.md")
    repo.write("docs/more.md")
    repo.write(".gitignore", "dist/\n")
    repo.commit()
    time.sleep(0.05)
    files = [str(repo.root / f"pkg/d{number}/a.ts") for number in range(30)]
    Library([str(repo.root / "pkg")]).hits(files)
    git_runs()

    library = Library([str(repo.root / "pkg")])
    hits = library.possible_hits(files)
    assert len(hits) == 60 and not git_runs()
    assert library.drop_ignored(hits) == hits and len(git_runs()) == 1


def test_a_path_behind_a_link_does_not_spoil_the_answer_for_the_others(repo, codex):
    repo.rule("all", "**")
    repo.write(".git/info/exclude", "node_modules/\n*.log\n")
    repo.write("node_modules/.store/x/index.js")
    (repo.root / "node_modules/x").symlink_to(".store/x")
    assert not codex.shell("rm node_modules/x/index.js out.log").text


@pytest.mark.parametrize(("ignore_case", "is_held"), [("true", False), ("false", True)])
def test_git_s_setting_for_letter_case_decides(repo, codex, ignore_case, is_held):
    repo.rule("all", "**")
    repo.write(".gitignore", "build/\n")
    repo.git("config", "core.ignoreCase", ignore_case)
    assert codex.write("Build/a.js").held == is_held


def test_an_ignore_file_that_a_worktree_s_own_config_names_counts(repo, codex):
    repo.rule("all", "**")
    repo.git("config", "extensions.worktreeConfig", "true")
    repo.git("config", "--worktree", "core.excludesFile", repo.write("../home/ignored", "*.tmp\n"))
    assert not codex.write("a.tmp").text
    assert codex.write("a.ts").held


def test_a_linked_gitignore_is_passed_over_as_git_does(repo, codex):
    repo.rule("all", "**")
    (repo.root / ".gitignore").symlink_to(repo.write("shared-ignore", "src/\n"))
    assert codex.write("src/a.ts").held


def test_ignore_files_count_without_git(tmp_path, home):
    project = Repo(tmp_path.resolve() / "plain", home, git=False)
    project.rule("all", "**")
    project.write(".gitignore", "\ufeffbuild/\r\n!\r\n# Logs\r\n\r\n*.log\r\n!keep.log\r\n")
    project.write("build/a.js")
    project.write(".venv/.gitignore", "*\n")
    project.write(".venv/lib/pkg/AGENTS.md", "RULE-dependency.")
    project.write(".venv/lib/pkg/a.py")
    agent = Agent(project, "codex")
    for command in ("rm -rf build", "cat .venv/lib/pkg/a.py", "echo x > src/out.log"):
        assert not agent.shell(command).text
    assert agent.shell("echo x > src/keep.log").held


@pytest.mark.parametrize(
    "lines",
    [
        "dist/\n*.log\n!keep.log",
        "/dist/*\n!/dist/keep.log",
        "*\n!*/\n!*.ts",
        "dist\n!dist/a.ts",
        "*.log\n!src/",
        "/*\n!/src/",
        "**/dist/**",
    ],
)
def test_without_git_the_same_paths_are_ignored_as_with_it(repo, lines):
    repo.write(".gitignore", lines)
    repo.write("src/.gitignore", "!out.log\n/a.ts\n")
    paths = [folder + name for folder in ("", "dist/", "src/", "src/dist/") for name in ("a.ts", "out.log", "keep.log")]
    for path in paths:
        repo.write(path)
    command = ["git", "check-ignore", *paths]
    expected = subprocess.run(command, cwd=repo.root, env=repo.env, capture_output=True, text=True).stdout.split()
    assert [path for path in paths if Ignores(str(repo.root)).why(path)] == expected
    shutil.rmtree(repo.root / ".git")
    assert [path for path in paths if Ignores(str(repo.root)).why(path)] == expected
