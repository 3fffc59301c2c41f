"""The state folder."""

from tests.support.agents import Agent


def test_state_is_private_outside_the_repository_and_holds_no_code_or_prompts(repo, tmp_path):
    repo.rule("api", "src/**")
    repo.config(hold=True)
    repo.write("src/a.ts")
    before = repo.snapshot()
    agent = Agent(repo, session="../../escape", env={"TRELLIS_SPEC_STATE_DIR": str(tmp_path / "state")})
    assert agent.write("src/a.ts", "SECRET").held
    agent.boundary(hook_event_name="UserPromptSubmit", prompt="SECRET @src/a.ts")
    agent.shell("cd src && echo SECRET > a.ts")
    paths = list((tmp_path / "state").rglob("*"))
    assert repo.snapshot() == before
    assert [path.name for path in (tmp_path / "state").iterdir()] == ["rulecue"]
    assert any(path.name == "ledger.db" for path in paths)
    assert not [path for path in paths if path.stat().st_mode & 0o077]
    assert not [path for path in paths if path.is_file() and b"SECRET" in path.read_bytes()]
