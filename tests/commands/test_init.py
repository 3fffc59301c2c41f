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
    assert sum(content is not None for content in first.values()) == len(HOSTS) + 1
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
    assert {path.name for path in repo.root.glob(".*")} == {".git", ".codex", ".opencode"}


@pytest.mark.parametrize(
    ("host", "file"),
    [
        ("claude", ".trellis/spec/api.md"),
        ("claude", ".claude/rules/api.md"),
        ("cursor", ".cursor/rules/api.mdc"),
        ("copilot", ".github/instructions/api.instructions.md"),
        ("codex", ".agents/rules/api.md"),
    ],
)
def test_the_first_rule_that_init_shows_works(repo, host, file):
    if in_trellis := file.startswith(".trellis"):
        repo.use_trellis()
    output = repo.run("init", f"--host={host}").stdout
    assert f"Save one as {file}:" in output
    assert ("will now be held" in output) == (repo.root / ".trellis").exists() == in_trellis
    repo.write(file, "\n".join(line[4:] for line in output.split("\n") if line.startswith("    ")))
    answer = Agent(repo).write("src/api/users.ts")
    assert answer.held and "Validate every request" in answer.text
    assert "1 rule to deliver" in repo.run("init", f"--host={host}").stdout


def test_uninstalling_one_host_leaves_the_rest(repo):
    repo.use_trellis()
    repo.run("init", "--host=pi", "--host=codex")
    repo.run("uninstall", "--host=pi")
    assert (repo.root / ".trellis/config.yaml").exists()
    assert {path.name for path in repo.root.glob(".*")} == {".git", ".trellis", ".codex"}


def test_in_a_linked_worktree_init_says_where_codex_looks(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", tmp_path / "linked")
    assert "main checkout" in repo.run("init", "--host=codex", cwd=tmp_path / "linked").stdout
    assert "main checkout" not in repo.run("init", "--host=codex").stdout


def test_init_says_what_to_commit_and_what_git_will_not_carry(repo, tmp_path):
    repo.use_trellis()
    repo.write(".gitignore", ".claude/\n")
    (tmp_path / "dotfiles").mkdir()
    (repo.root / ".gemini").symlink_to(tmp_path / "dotfiles")
    for _ in range(2):
        output = repo.run("init", "--host=claude", "--host=codex", "--host=gemini").stdout
        listed = output.partition("Commit these")[2].partition("\n\n")[0].split("\n  ")[1:]
        assert sorted(listed) == [".codex/hooks.json", ".trellis/config.yaml", ".trellis/scripts/get_context.py"]
        assert "git ignores .claude/settings.json" in output and ".gemini/settings.json is a link out" in output
    repo.git("add", "--force", ".claude")
    repo.commit()
    output = repo.run("init", "--host=claude", "--host=codex").stdout
    assert "Commit" not in output and "ignores .claude" not in output


def test_init_says_when_the_host_will_not_run_the_hooks(repo):
    repo.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    assert "settings.local.json, so the hooks do not run" in repo.run("init").stdout


def test_after_init_specs_without_paths_are_searched_and_counted_as_check_does(repo):
    repo.write(".trellis/spec/backend/errors.md", "Raise the errors of `backend/app.py`.\n")
    repo.write(".trellis/spec/backend/old.md", "---\npaths: []\n---\nNo longer in force.\n")
    for options in (["--dry-run"], []):
        output = repo.run("init", "--host=claude", *options).stdout
        assert "2 rule files" in output
        assert "scope" not in output and "Save one" not in output and "will not be delivered" not in output
    for folder in (".trellis/spec", ".claude/rules"):
        repo.rule("api", "backend/**", "Validate every request body before using it.", folder=folder)
    for command in ("init", "doctor"):
        output = repo.run(command).stdout
        assert "4 rule files (1 rule to deliver, 1 copy, " in output and "never delivered" not in output


def test_init_and_doctor_advise_search_for_specs_that_are_left_out(repo):
    repo.config(hold=True)
    repo.write(".trellis/spec/backend/errors.md", "Raise the errors of `backend/app.py`.\n")
    repo.write(".trellis/spec/guides/thinking.md", "Think first.\n")
    for command in (["init", "--host=claude"], ["doctor"]):
        output = repo.run(*command).stdout
        assert "1 spec without `paths`" in output and "search: [.trellis/spec/]" in output


def test_uninstall_tells_of_a_registration_for_all_projects(repo):
    repo.run("init", "--host=gemini", "--user")
    assert "Gemini CLI: `rulecue uninstall --user`" in repo.run("uninstall").stdout


@pytest.mark.parametrize("lines", [10, 2000])
def test_init_points_to_split_where_a_root_file_is_large(repo, lines):
    repo.write("AGENTS.md", "Keep it short.\n" * lines)
    assert ("rulecue split" in repo.run("init", "--host=codex").stdout) == (lines > 10)
