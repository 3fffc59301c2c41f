"""What the reader foresees is what the hook holds."""

import subprocess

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
        ("Bash", "python3 - <<END\nwith open('db/migrations/2.sql', 'w') as f:\n    f.write('x')\nEND"),
        ("Bash", """uv run python -c "import pathlib; p = pathlib.Path('db/migrations/1.sql'); p.unlink()" """),
        ("Bash", """node -e "require('fs').writeFileSync('db/migrations/2.sql', 'x')" """),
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


@pytest.mark.parametrize(
    "command",
    [
        """python3 -c "print(open('db/migrations/1.sql').read())" """,
        """node -e "console.log(require('fs').readFileSync('db/migrations/1.sql', 'utf8'))" """,
    ],
)
def test_inline_code_that_reads_is_not_held(command, claude):
    answer = claude.shell(command)
    assert not answer.held
    assert "RULE-sql" in answer.text


REWRITE = "echo changed > db/migrations/1.sql"


@pytest.mark.parametrize(
    ("command", "in_its_place"),
    [
        ("find db -name '*.sql' -delete", None),
        ("find db -name '*.sql' -exec sed -i '1i changed' {} +", None),
        ("find db -name '*.sql' | xargs sed -i '1i changed'", None),
        ("git -c user.name=T -c user.email=t@example.com commit --allow-empty -m x", None),
        ("npm run format", REWRITE),
        (f"""python3 -c "import os; open('notes', 'w'); os.system('{REWRITE}')" """, None),
    ],
)
def test_a_write_that_cannot_be_foreseen_brings_its_rule_afterwards(command, in_its_place, claude, repo):
    hook = repo.root / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{REWRITE}\n")
    hook.chmod(0o755)
    tool = claude.tool("shell", command)

    assert not claude.send(claude.payload("before", *tool, "call")).held
    subprocess.run(["bash", "-c", in_its_place or command], cwd=repo.root, check=True, capture_output=True)

    assert "RULE-sql" in claude.send(claude.payload("after", *tool, "call")).text


@pytest.mark.parametrize(
    ("command", "in_its_place"),
    [
        ("sqlfluff format db", """echo 'select  "a" ,1;' > db/migrations/1.sql"""),
        ("git -c user.name=T -c user.email=t@example.com stash", None),
        ("git stash pop", "git -c user.name=T -c user.email=t@example.com stash pop"),
    ],
)
def test_what_a_formatter_or_git_does_by_itself_brings_nothing(command, in_its_place, claude, repo):
    repo.write("db/migrations/1.sql", "SELECT 'a', 1\n")
    if command == "git stash pop":
        subprocess.run(
            ["bash", "-c", in_its_place.removesuffix(" pop")], cwd=repo.root, check=True, capture_output=True
        )
    tool = claude.tool("shell", command)

    assert not claude.send(claude.payload("before", *tool, "call")).text
    subprocess.run(["bash", "-c", in_its_place or command], cwd=repo.root, check=True, capture_output=True)

    assert not claude.send(claude.payload("after", *tool, "call")).text


def test_rtk_is_seen_through(repo):
    repo.rule("api", "src/**", "RULE-api.")
    repo.write(".trellis/spec/commits.md", "<!-- rulecue: commands: git commit -->\nRULE-commits.\n")
    repo.write("src/a.ts")
    for number, command in enumerate(["rtk read -l aggressive src/a.ts", "rtk -u grep x src/a.ts"]):
        answer = Agent(repo, "codex", session=f"reads {number}").shell(command)
        assert "RULE-api." in answer.text and not answer.held
    for number, command in enumerate(["rtk git commit -m x", "rtk proxy git commit", "rtk git rm src/a.ts"]):
        assert Agent(repo, "codex", session=f"writes {number}").shell(command).held
    assert not Agent(repo, "codex").shell("rtk git status").text
