"""`rulecue init`, and `rulecue uninstall`, which undoes it."""

import sys

import pytest

from tests.support.agents import HOSTS, Agent

EVERY_HOST = [f"--host={host}" for host in HOSTS]


@pytest.mark.parametrize("scope", [[], ["--user"]])
def test_init_is_unchanged_by_a_second_run_and_uninstall_undoes_it(repo, scope):
    folder, other = (repo.home, repo.root) if scope else (repo.root, repo.home)
    assert "+" in repo.run("init", "--dry-run", *scope, *EVERY_HOST).stdout
    assert repo.snapshot(folder) == {}
    output = repo.run("init", *scope, *EVERY_HOST).stdout
    first = repo.snapshot(folder)
    assert "approve twice" in output and "Untested" in output
    assert sum(content is not None for content in first.values()) == len(HOSTS) + (0 if scope else 2)
    assert not any(
        str(path).encode() in (content or b"") for content in first.values() for path in (repo.root, sys.prefix)
    )
    assert "Nothing to change" in repo.run("init", *scope, *EVERY_HOST).stdout
    assert repo.snapshot(folder) == first
    repo.run("uninstall", *scope)
    assert repo.snapshot(folder) == repo.snapshot(other) == {}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".codex/hooks.json", '{"hooks": {,}'),
        (".codex/hooks.json", "[]"),
        (".codex/hooks.json", '{"hooks": {"PreToolUse": {}}}'),
        (".codex/hooks.json", "{}".encode("utf-16")),
        (".pi/extensions/rulecue.js", "// someone else's"),
        (".trellis/config.yaml", "a: [unclosed\n"),
        (".trellis/config.yaml", "- a list\n"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_nothing_is_touched(repo, path, content):
    repo.write(path, content)
    before = repo.snapshot()
    assert path in repo.run("init", *EVERY_HOST, status=1).stderr
    assert repo.snapshot() == before


def test_hosts_are_found_by_their_signs(repo):
    assert "No coding agent was found" in repo.run("init").stdout
    repo.write("opencode.json", "{}")
    (repo.home / ".codex").mkdir()
    assert repo.run("init", cwd=repo.write("src/a.ts").parent).stdout.startswith(f"In {repo.root},")
    assert {path.name for path in repo.root.glob(".*")} == {".git", ".trellis", ".codex", ".opencode"}


def test_the_first_rule_that_init_shows_works(repo):
    output = repo.run("init", "--host=claude").stdout
    assert "will now be held" in output
    repo.write(".trellis/spec/api.md", "\n".join(line[4:] for line in output.split("\n") if line.startswith("    ")))
    assert "Validate every request" in Agent(repo).write("src/api/users.ts").context
    assert "1 rule to deliver" in repo.run("init", "--host=claude").stdout


def test_uninstalling_one_host_leaves_the_rest(repo):
    repo.run("init", "--host=pi", "--host=codex")
    repo.run("uninstall", "--host=pi")
    assert {path.name for path in repo.root.glob(".*")} == {".git", ".trellis", ".codex"}


def test_in_a_linked_worktree_init_says_where_codex_looks(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", tmp_path / "linked")
    assert "main checkout" in repo.run("init", "--host=codex", cwd=tmp_path / "linked").stdout
    assert "main checkout" not in repo.run("init", "--host=codex").stdout
