"""What the reader foresees is what the hook holds."""

import pytest

from tests.support.agents import Agent

HUNK = "@@ -1 +1 @@\n-old\n+new"


@pytest.fixture
def claude(repo):
    repo.config(hold=True)
    repo.rule("sql", "db/migrations/*.sql")
    repo.rule("rest", ["db/**", "!db/migrations/**"])
    repo.write("db/migrations/1.sql")
    repo.commit()
    return Agent(repo)


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("Bash", "git status && cd db\necho x > migrations/2.sql"),
        ("Bash", "echo x > db/migrations/$(date +%s)_add.sql"),
        ("Bash", "git checkout HEAD -- db/migrations"),
        ("Bash", "git rm 'db/*.sql'"),
        ("Bash", f"patch db/migrations/1.sql <<E\n{HUNK}\nE"),
        ("Bash", "npx prettier@3 --write 'db/**/*.sql'\nfi"),
        ("PowerShell", r"cd db; 'x' | Out-File migrations\2.sql"),
    ],
)
def test_a_foreseen_write_is_held_with_its_rule_alone(tool, command, claude):
    answer = claude.call(tool, {"command": command})
    assert answer.held
    assert "RULE-sql" in answer.text
    assert "RULE-rest" not in answer.text


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("Bash", "cd db && sqlfluff format --dry-run migrations/1.sql && eslint --fix --max-warnings 0"),
        ("PowerShell", r"Remove-Item db\migrations\1.sql -WhatIf"),
    ],
)
def test_a_command_that_changes_nothing_brings_nothing(tool, command, claude):
    assert not claude.call(tool, {"command": command}).text
