"""A finding quotes only what the agent's own call spells out."""

import pytest

from tests.checks.acting import Actor
from tests.checks.samples import places

SECRET = "s3cr3t-value"


@pytest.fixture
def keys(repo):
    repo.rule("deploy", "deploy/**", "Keep keys out.\n<!-- rulecue: forbid: (?i)api_key\\s*= -->")
    repo.config(hold=True)
    repo.write(".gitignore", ".env\n")
    repo.write(".env", f"A=1\nAPI_KEY={SECRET}\n")
    repo.write("deploy/old.conf", f"A=1\nAPI_KE_Y={SECRET}\n")
    repo.commit()
    yield repo
    assert not [file for file in repo.home.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]


@pytest.mark.parametrize("host", ["claude", "codex"])
@pytest.mark.parametrize(
    ("act", "path"),
    [
        (lambda agent: agent.run("cp .env deploy/prod.conf"), "deploy/prod.conf"),
        (lambda agent: agent.run("cat .env > deploy/prod.conf"), "deploy/prod.conf"),
        (lambda agent: agent.run("ln -s ../.env deploy/prod.conf"), "deploy/prod.conf"),
        (lambda agent: agent.run("grep = .env | tee deploy/prod.conf"), "deploy/prod.conf"),
        (lambda agent: agent.run("sed -i s/KE_Y/KEY/ deploy/old.conf"), "deploy/old.conf"),
        (lambda agent: agent.script("cat .env > deploy/prod.conf"), "deploy/prod.conf"),
    ],
)
def test_a_line_from_a_file_is_given_by_its_number(keys, host, act, path):
    agent = Actor(keys, host)
    answer = act(agent)
    agent.boundary()
    if answer.held:
        answer += act(agent)
    assert places(answer.text) == [(path, 2)] and "Line 2 matches the check." in answer.text
    assert SECRET not in answer.text + answer.notice


def test_an_edit_of_a_part_of_a_line_does_not_quote_the_rest(keys):
    held = Actor(keys).swap("deploy/old.conf", "KE_Y", "KEY")
    assert places(held.text) == [("deploy/old.conf", 2)] and SECRET not in held.text


def test_no_command_gives_the_line(keys):
    Actor(keys).script("cp .env deploy/prod.conf")
    outputs = [keys.run("check", "--diff", *form, status=1) for form in ((), ("--json",), ("--github",))]
    keys.commit()
    outputs += [keys.run(command, *form) for command in ("replay", "log") for form in ((), ("--json",))]
    for output in outputs:
        assert "deploy/prod.conf" in output.stdout and SECRET not in output.stdout + output.stderr
