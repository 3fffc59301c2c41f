"""Paths that git ignores."""

import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulecue.rules.ignores import Ignores
from rulecue.system import git
from tests.support.agents import Agent
from tests.support.faults import patched
from tests.support.library import governing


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


def test_git_is_not_started_for_a_path_that_it_cannot_have(repo, codex, tmp_path):
    repo.rule("all", "**")
    repo.write("pkg/AGENTS.md", "Text.")
    repo.write(".gitignore", "dist/\n")
    repo.commit()
    time.sleep(0.05)
    codex.env = patched(tmp_path, "import sys\nsys.modules['subprocess'] = None")
    assert not codex.write("dist/a.js").text
    assert codex.write("pkg/a.js").held


NAMES = ["a", "b", "a.c", "ab", "#a", "a b", "[a]"]
PARTS = [*NAMES, "*", "**", "*.c", "a*", "?", "[ab]", "[!a]*", "[^a]", "\\#a", "a\\ b", "\\[a\\]", "a**"]
LINES = st.builds(
    lambda start, parts, end: start + "/".join(parts) + end,
    st.sampled_from(["", "", "!", "/", "!/"]),
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=3),
    st.sampled_from(["", "", "/", "  ", "\r"]),
)


@settings(max_examples=100)
@given(outer=st.lists(LINES, max_size=4), inner=st.lists(LINES, max_size=3))
def test_ignore_files_are_read_as_git_reads_them(repo, outer, inner):
    repo.write(".gitignore", "\n".join(outer) + "\n")
    repo.write("b/.gitignore", "\n".join(inner) + "\n")
    folders = ["", "a/", "b/", "a/b/", "b/a/", "b/ab/a.c/", "[a]/"]
    paths = [folder + name for folder in folders for name in NAMES if not (repo.root / folder / name).is_dir()]
    command = ["git", "check-ignore", "--no-index", "-z", "--stdin"]
    done = subprocess.run(command, input="\0".join(paths).encode(), cwd=repo.root, env=repo.env, capture_output=True)
    ignores = Ignores(str(repo.root))
    assert [path for path in paths if ignores.why(path)] == done.stdout.decode().split("\0")[:-1]


@pytest.mark.parametrize(
    "name",
    ["alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit"],
)
def test_a_named_class_ignores_what_git_ignores(repo, name):
    repo.write(".gitignore", f"a[[:{name}:]]z\nb[![:{name}:]_]z\n")
    paths = [f"{start}{character}z" for start in "ab" for character in "07afgAFZ_-![]^~: \t"]
    ignores = Ignores(str(repo.root))
    assert {path for path in paths if ignores.why(path)} == git.ignored(str(repo.root), paths)
