"""Rules that are owed by content (`when`) or by command (`commands`)."""

import pytest

from tests.checks.acting import Actor

WHEN = "<!-- rulecue: when: (?i)\\bselect\\b -->\nRULE-sql."
COMMIT = "<!-- rulecue: commands: git commit, pnpm add -->\n# Commits\n\nRULE-commit.\n"


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_when_goes_by_the_text_written(repo, host):
    repo.config(hold=True)
    repo.rule("sql", "src/**", WHEN)
    agent = Actor(repo, host)
    assert agent.put("src/select.py", "x = 1\n").text == ""
    assert agent.run("echo x >> src/select.py # select").text == ""
    held = agent.swap("src/select.py", "x = 1", "run('SELECT 1')")
    assert held.held and "RULE-sql" in held.text and "rulecue:" not in held.text


def test_when_goes_by_the_file_that_is_read_or_edited(repo):
    repo.rule("sql", "src/**", WHEN)
    repo.write("src/plain.py")
    repo.write("src/query.py", "a\nselect 1\n")
    assert Actor(repo).read("src/plain.py").text == ""
    assert "RULE-sql" in Actor(repo).read("src/query.py").text
    assert "RULE-sql" in Actor(repo, "codex").swap("src/query.py", "a", "b").text


@pytest.mark.parametrize("expression", ["^(a|a)+$", "(unclosed"])
def test_a_when_that_fails_costs_no_rule(repo, expression):
    repo.rule("sql", "src/**", f"<!-- rulecue: when: {expression} -->\nRULE-sql.")
    repo.write("src/a.py", "a" * 60 + "!")
    answer = Actor(repo).read("src/a.py")
    assert "RULE-sql" in answer.text and "sql.md:4" in answer.notice


@pytest.mark.parametrize("host", ["claude", "codex", "opencode"])
def test_a_command_is_held_for_its_rule_once(repo, host):
    repo.config(hold=True)
    repo.rule("all", "**")
    agent = Actor(repo, host)
    agent.boundary()
    assert agent.shell("git commit -m x").text == ""
    repo.write(".trellis/spec/commit.md", COMMIT)
    for command in ("echo git commit", "git status", "git commit-tree x", "pnpm install"):
        assert "RULE-commit" not in agent.shell(command).text
    held = agent.shell("git add -A && git -C . commit -m x")
    assert held.held and '<spec-context file="git commit"' in held.text and "RULE-all" not in held.text
    assert agent.shell("pnpm add left-pad").held
    assert agent.boundary().text == ""
    assert agent.shell("git add -A && git -C . commit -m x").text == ""


def test_with_holds_off_the_rule_comes_after_the_command(repo):
    repo.write(".trellis/spec/commit.md", COMMIT)
    answer = Actor(repo).shell("git commit -m x")
    assert not answer.held and "RULE-commit" in answer.context
    assert repo.json("check", "--strict")["findings"] == []


def test_a_sub_projects_commands_count_where_they_run(repo):
    repo.write("web/.trellis/spec/commit.md", COMMIT)
    agent = Actor(repo, "codex")
    assert agent.shell("pnpm add x").text == ""
    assert agent.shell("cd web && pnpm add x").held


def test_when_narrows_a_rule_that_has_only_commands(repo):
    repo.write(".trellis/spec/push.md", "<!-- rulecue:\ncommands: git push\nwhen: \\bmain\\b\n-->\nRULE-push.")
    agent = Actor(repo, "codex")
    assert agent.shell("git push origin topic").text == ""
    assert agent.shell("git push origin main").held
