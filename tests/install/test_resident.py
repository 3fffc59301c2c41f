"""`init --resident`, its undoing, and what `doctor` says of it."""

import json
import re
import stat
import tomllib

import pytest

from tests.support.resident import serving

BOTH = ("--host=claude", "--host=codex")
HOOKS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}


def handlers(file):
    groups = [group for groups in json.loads(file.read_text())["hooks"].values() for group in groups]
    return [handler for group in groups for handler in group["hooks"]]


def put(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(text.encode())
    return file


def files(repo):
    """The person's own."""
    found = repo.snapshot(repo.home)
    return {name: data for name, data in found.items() if data is not None and not name.startswith(".trellis")}


def doctor(repo, host, *, status):
    checks = repo.json("doctor", status=status)["checks"]
    return "\n".join(f"{each['level']}: {each['message']}" for each in checks if each["subject"] == host)


def test_it_is_registered_for_the_person_and_the_project_gets_only_its_settings(repo):
    repo.use_trellis()
    repo.run("init", "--resident", *BOTH)
    for path in HOOKS.values():
        assert {handler["type"] for handler in handlers(repo.home / path)} == {"mcp_tool"}
        assert not (repo.root / path).exists()
    claude, codex = repo.home / ".claude.json", repo.home / ".codex/config.toml"
    assert json.loads(claude.read_text())["mcpServers"]["rulecue-hook"]["args"] == ["hook", "claude", "--resident"]
    assert "TRELLIS_HOOKS" in tomllib.loads(codex.read_text())["mcp_servers"]["rulecue-hook"]["env_vars"]
    assert stat.S_IMODE(claude.stat().st_mode) == 0o600
    assert "hold: true" in (repo.root / ".trellis/config.yaml").read_text()

    before = files(repo)
    repo.run("init", "--resident", *BOTH)
    assert files(repo) == before
    repo.run("uninstall", "--resident")
    assert files(repo) == {}


@pytest.mark.parametrize(
    "toml",
    [
        'model = "x"',
        '\ufeffmodel = "x"\r\n\r\n[mcp_servers.other]\r\ncommand = "other" # mine\r\n',
        '[projects."/a"]\ntrust_level = "trusted"\n\n# The end.\n',
    ],
)
@pytest.mark.parametrize("servers", ["", '"mcpServers": {}, ', '"mcpServers": {"other": {"command": "other"}}, '])
def test_uninstall_gives_the_person_s_files_back_as_they_were(repo, toml, servers):
    put(repo.home / ".codex/config.toml", toml)
    put(repo.home / ".claude.json", f'{{{servers}"token": "SECRET"}}')
    put(repo.home / ".claude/settings.json", '{"hooks": {"PreToolUse": [{"hooks": [{"command": "mine"}]}]}}\n')
    before = files(repo)
    assert "SECRET" not in repo.run("init", "--resident", "--dry-run", *BOTH).stdout
    repo.run("init", "--resident", "--user", *BOTH)
    assert {"command": "mine"} in handlers(repo.home / HOOKS["claude"])
    repo.run("uninstall", "--user")
    assert files(repo) == before


def test_what_codex_or_the_person_adds_after_the_server_s_table_stays(repo):
    repo.run("init", "--resident", "--host=codex")
    config = repo.home / ".codex/config.toml"
    later = '\n# Approvals.\n[hooks.state."a"]\ntrusted_hash = "b"\n'
    config.write_text(config.read_text() + '\n[mcp_servers.rulecue-hook.env]\nA = "b"\n' + later)
    repo.run("uninstall", "--resident")
    assert config.read_text().strip() == later.strip()


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (".codex/config.toml", "model = ", "not valid TOML"),
        (".codex/config.toml", 'mcp_servers = { other = { command = "x" } }', "write each server as a table"),
        (".claude.json", '{"mcpServers": []}', "no object"),
        (".claude.json", "{", "not valid JSON"),
    ],
)
def test_a_file_that_cannot_take_the_server_stops_it_before_any_change(repo, path, text, cause):
    put(repo.home / path, text)
    refusal = repo.run("init", "--resident", *BOTH, status=1).stderr
    assert path in refusal and cause in refusal
    assert files(repo) == {path: text.encode()}


def test_a_host_without_the_mode_is_refused(repo):
    assert "Gemini CLI has no resident mode" in repo.run("init", "--resident", "--host=gemini", status=1).stderr


def test_it_replaces_the_person_s_command_hooks_and_leaves_the_project_s(repo):
    repo.run("init", "--host=claude")
    repo.run("init", "--host=claude", "--user")
    project = repo.snapshot()
    assert "still start a process" in repo.run("init", "--host=claude", "--resident").stdout
    assert {handler["type"] for handler in handlers(repo.home / HOOKS["claude"])} == {"mcp_tool"}
    assert repo.snapshot() == project
    assert "rulecue uninstall --resident" in repo.run("uninstall").stdout
    assert handlers(repo.home / HOOKS["claude"])


def test_where_trellis_s_hook_stands_aside_the_team_gets_command_hooks_in_its_place(repo):
    hook = {"type": "command", "command": "python3 .claude/hooks/inject-spec-context.py"}
    file = repo.write(HOOKS["claude"], json.dumps({"hooks": {"PostToolUse": [{"matcher": "Read", "hooks": [hook]}]}}))
    assert "stands aside" in repo.run("init", "--host=claude", "--resident").stdout
    assert any(handler["command"].startswith("rulecue hook claude") for handler in handlers(file))


def test_init_brings_the_hooks_up_to_date_and_keeps_what_was_tuned(repo):
    repo.run("init", "--resident", "--host=claude")
    file = repo.home / HOOKS["claude"]
    current = json.loads(file.read_text().replace('"timeout": 10', '"timeout": 20'))
    file.write_text(json.dumps(current).replace('"agent_id": "${agent_id}", ', ""))
    assert "outdated" in doctor(repo, "claude", status=0)
    repo.run("init", "--resident", "--host=claude")
    assert json.loads(file.read_text()) == current


def test_doctor_makes_a_round_trip_and_tells_of_a_missing_server(repo):
    repo.run("init", "--resident", "--host=claude")
    said = doctor(repo, "claude", status=0)
    assert "ok: resident mode: registered, and a round trip through the server" in said
    assert "ok: writes will be held" in said

    file = repo.home / ".claude.json"
    registered = file.read_text()
    for text, cause in [
        ("{}", "lacks the server rulecue-hook"),
        (registered.replace('"rulecue",', '"/gone/rulecue",'), "cannot start"),
        (
            json.dumps(
                json.loads(registered) | {"projects": {str(repo.root): {"disabledMcpServers": ["rulecue-hook"]}}}
            ),
            "disabled for this project",
        ),
    ]:
        file.write_text(text)
        said = doctor(repo, "claude", status=1)
        assert cause in said and "writes will not be held" in said


def test_doctor_tells_of_a_server_that_ends_at_once(repo, tmp_path):
    repo.run("init", "--resident", "--host=claude")
    put(tmp_path / "bin/rulecue", "#!/bin/sh\necho It broke. >&2\n").chmod(0o755)
    repo.env["PATH"] = f"{tmp_path / 'bin'}:{repo.env['PATH']}"
    assert "the round trip through the server failed: It broke." in doctor(repo, "claude", status=1)


def test_doctor_tells_of_a_server_that_died_under_its_host_until_another_starts(repo):
    repo.run("init", "--resident", "--host=claude")
    with serving(repo, "claude") as server:
        assert "has died" not in doctor(repo, "claude", status=0)
        server.process.kill()
    assert "warning: resident mode: the server has died" in doctor(repo, "claude", status=0)
    with serving(repo, "claude"):
        assert "has died" not in doctor(repo, "claude", status=0)


def test_doctor_is_content_when_the_project_s_hooks_are_turned_off_for_the_server(repo):
    repo.run("init", "--host=codex")
    repo.run("init", "--resident", "--host=codex")
    approvals = f'[projects."{repo.root}"]\ntrust_level = "trusted"\n'
    for folder, enabled in ((repo.home, "true"), (repo.root, "false")):
        for event, groups in json.loads((folder / HOOKS["codex"]).read_text())["hooks"].items():
            name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
            for at in range(len(groups)):
                key = f"{folder / HOOKS['codex']}:{name}:{at}:0"
                approvals += f'[hooks.state."{key}"]\ntrusted_hash = "any"\nenabled = {enabled}\n'
    with (repo.home / ".codex/config.toml").open("a") as config:
        config.write(approvals)
    said = doctor(repo, "codex", status=0)
    assert "the server answers in their place" in said and "still start a process" not in said
    assert "ok: writes will be held" in said
