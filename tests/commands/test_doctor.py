"""`rulecue doctor`."""

import json
import re

import pytest

from tests.support.agents import HOSTS
from tests.support.registrations import RELEASES, SETTINGS, fake_program, write_released
from tests.support.repo import SYSTEM_PATH

pytestmark = pytest.mark.usefixtures("small_project")


def doctor(repo, status=0, **options):
    checks = repo.json("doctor", status=status, **options)["checks"]
    return "\n".join(f"{check['level']} {check['subject']} {check['message']}" for check in checks)


def test_doctor_makes_a_round_trip_through_every_host_and_leaves_no_conversation(repo):
    assert "error hosts" in doctor(repo, status=1)
    repo.run("init", *(f"--host={host}" for host in HOSTS))
    report = doctor(repo)
    assert report.count("a round trip delivered a rule") == len(HOSTS)
    assert "note codex Codex is not installed" in report
    assert not (repo.state / "conversations").exists()


def test_doctor_finds_what_is_broken(repo, tmp_path):
    repo.run("init", "--host=claude", "--host=codex")
    assert "error command" in doctor(repo, status=1, env={"PATH": SYSTEM_PATH})
    assert "error state" in doctor(repo, status=1, env={"TRELLIS_SPEC_STATE_DIR": str(repo.root / "README.md")})
    codex = repo.write("bin/codex", "#!/bin/sh\n")
    codex.chmod(0o755)
    assert "error codex .codex/hooks.json: the folder is not trusted" in doctor(
        repo, 1, env={"PATH": f"{codex.parent}:{repo.env['PATH']}"}
    )
    repo.config(max_total_chars=20_000)
    repo.run("hook", "claude", stdin=b"not json")
    report = doctor(repo)
    assert "warning claude `max_total_chars` is above the 10,000" in report and "JSONDecodeError" in report
    assert repo.take_errors()
    repo.write(
        ".claude/settings.local.json",
        json.dumps({"hooks": {"PostToolUse": [{"hooks": [{"command": "inject-spec-context.py"}]}]}}),
    )
    assert "still active" in doctor(repo, status=1)


def test_doctor_never_runs_a_command_that_init_did_not_write(repo, tmp_path):
    repo.run("init", "--host=claude")
    file = repo.root / ".claude/settings.json"
    file.write_text(file.read_text().replace("; exit 0", f"; touch {tmp_path}/ran; exit 0"))
    assert "was not run" in doctor(repo)
    assert not (tmp_path / "ran").exists()


def save(repo, path, content):
    """A path that starts with ~/ is in the home folder."""
    text = content if isinstance(content, str) else json.dumps(content)
    repo.write(repo.home / path[2:] if path.startswith("~/") else path, text.replace("ROOT", str(repo.root)))


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("echo '2.1.358 (Claude Code)'", "Claude Code 2.1.358 is installed"),
        ("echo 'WARNING: node 20.1 is old' >&2; echo 'v3.0.0-beta.2.'", "Claude Code 3.0.0-beta.2 is installed"),
        ("echo 'needs glibc 2.38' >&2; exit 1", "--version` gave none"),
    ],
)
def test_doctor_names_the_host_s_version(repo, script, shown):
    fake_program(repo, "claude", script)
    assert shown in doctor(repo, status=1)
    repo.run("init", "--host=claude")
    assert shown in doctor(repo)


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({"hold": True}, "ok claude writes will be held"),
        ({"hold": ["codex"]}, "writes will not be held, so their rules come after"),
        ({"max_pages": 2}, "writes will not be held, so their rules come after"),
        ({"hold": True, "tools": ["Read"]}, "writes will not be held, since `tools`"),
        ({"hold": True, "enabled": False}, "writes will not be held, since the hook is turned off"),
    ],
)
def test_doctor_says_whether_writes_will_be_held(repo, settings, verdict):
    repo.config(**settings)
    repo.run("init", "--host=claude")
    assert verdict in doctor(repo)


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "cursor"])
def test_what_is_outdated_but_works_is_a_warning_that_init_mends(repo, host):
    path = write_released(repo, host).relative_to(repo.root)
    report = doctor(repo)
    assert f"warning {host} {path}: it is outdated" in report and "a round trip delivered a rule" in report
    assert "leaves out" not in report
    repo.run("init", f"--host={host}")
    assert "warning" not in doctor(repo)


@pytest.mark.parametrize("release", RELEASES)
def test_a_line_that_keeps_the_event_from_cursor_s_hook_is_an_error_that_init_fixes(repo, release):
    write_released(repo, "cursor", release=release)
    report = doctor(repo, status=1)
    assert "only the line's last command gets the event" in report and "ok cursor" not in report
    repo.run("init")
    assert "ok cursor .cursor/hooks.json: registered, and a round trip" in doctor(repo)


def test_a_command_chained_after_cursor_s_hook_is_an_error_and_is_not_run(repo, tmp_path):
    write_released(repo, "cursor", "|| true", f"|| true; touch {tmp_path}/ran")
    assert "does not end with rulecue" in doctor(repo, status=1)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("host", "path", "content"),
    [
        ("claude", ".claude/settings.local.json", {"disableAllHooks": True}),
        ("claude", "~/.claude/settings.json", {"disableAllHooks": True}),
        ("copilot", ".github/copilot/settings.json", {"disableAllHooks": True}),
        ("gemini", "~/.gemini/settings.json", '// Off for now\n{"hooksConfig": {"enabled": false}}'),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n"),
        ("codex", "~/.codex/config.toml", '[hooks.state."ROOT/.codex/hooks.json:pre_tool_use:0:0"]\nenabled = false'),
        ("codex", SETTINGS["codex"], {"version": 1}),
        ("pi", ".pi/settings.json", {"extensions": ["-extensions/rulecue.js"]}),
    ],
)
def test_disabled_hooks_are_an_error_even_where_the_host_is_not_installed(repo, host, path, content):
    save(repo, path, content)
    repo.run("init", f"--host={host}")
    report = doctor(repo, status=1)
    assert f"error {host}" in report and "so the hooks do not run" in report and f"ok {host}" not in report


def test_a_nearer_setting_turns_the_hooks_on_again(repo):
    save(repo, "~/.claude/settings.json", {"disableAllHooks": True})
    save(repo, ".claude/settings.local.json", {"disableAllHooks": False})
    repo.run("init", "--host=claude")
    assert "ok claude writes will be held" in doctor(repo)


@pytest.mark.parametrize(
    ("host", "old", "new", "status"),
    [
        ("claude", "Edit|Write|MultiEdit|NotebookEdit|Bash", "Bash", 1),
        ("claude", "|NotebookEdit|Bash", "", 0),
        ("codex", "apply_patch|Bash", "Bash", 1),
        ("gemini", "write_file|replace|", "", 1),
        ("copilot", "create|edit|", "creat|edi|", 1),
        ("cursor", "Write|Edit|", "(", 1),
    ],
)
def test_a_narrowed_matcher_is_an_error_if_it_lets_writes_through(repo, host, old, new, status):
    write_released(repo, host, old, new)
    repo.run("init", f"--host={host}")
    report = doctor(repo, status)
    assert "hook leaves out" in report and ("writes will be held" in report) == (status == 0)


def test_the_user_s_registration_makes_up_for_a_narrowed_one_in_the_project(repo):
    write_released(repo, "claude", "Edit|Write|MultiEdit|NotebookEdit|Bash", "Bash")
    repo.run("init", "--host=claude", "--user")
    assert "leaves out" not in doctor(repo)


@pytest.mark.parametrize(
    ("host", "path", "content"),
    [
        ("pi", "~/.pi/agent/trust.json", {"ROOT/..": True}),
        ("pi", "~/.pi/agent/settings.json", {"defaultProjectTrust": "always"}),
        ("copilot", "~/.copilot/config.json", {"trustedFolders": ["ROOT"]}),
        ("gemini", "~/.gemini/trustedFolders.json", {"ROOT/src": "TRUST_PARENT"}),
        ("gemini", "~/.gemini/settings.json", {"security": {"folderTrust": {"enabled": False}}}),
    ],
)
def test_waiting_for_trust_is_a_warning_only_where_the_host_is_installed(repo, host, path, content):
    repo.run("init", f"--host={host}")
    assert "the folder is not trusted" in doctor(repo)
    fake_program(repo, host, "echo 1.10.0")
    assert re.search(rf"warning {host} \S+ the folder is not trusted", doctor(repo))
    save(repo, path, content)
    assert f"ok {host} writes will be held" in doctor(repo)


def test_an_older_pi_needs_no_trust(repo):
    fake_program(repo, "pi", "echo 0.73.1 >&2")
    repo.run("init")
    assert "ok pi writes will be held" in doctor(repo)


def test_a_full_path_must_lead_to_a_program(repo):
    write_released(repo, "claude", "rulecue hook", f"{repo.program} hook")
    assert "a round trip delivered a rule" in doctor(repo)
    write_released(repo, "claude", "rulecue hook", "/gone/rulecue hook")
    assert "it starts /gone/rulecue, which is not there" in doctor(repo, status=1)


def test_doctor_shows_why_the_program_on_path_fails(repo):
    repo.run("init", "--host=claude")
    fake_program(repo, "rulecue", "echo 'No module named rulecue' >&2; exit 1")
    assert "the round trip failed: No module named rulecue" in doctor(repo, status=1)


def test_in_a_linked_worktree_doctor_looks_where_codex_does(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", tmp_path / "linked")
    fake_program(repo, "codex", "echo codex-cli 0.177.3")
    repo.run("init", "--host=codex", cwd=tmp_path / "linked")
    assert "in the main checkout" in repo.run("doctor", cwd=tmp_path / "linked", status=1).stdout


def test_doctor_warns_when_the_hooks_run_another_release(repo):
    repo.run("init", "--host=claude")
    fake_program(repo, "rulecue", f'[ "$1" = --version ] && echo rulecue 0.1.0 || exec {repo.program} "$@"')
    assert "warning command the hooks run that program, which is 0.1.0" in doctor(repo)


def test_in_a_subfolder_doctor_says_which_hosts_ignore_the_project_s_settings(repo):
    repo.run("init", "--host=claude", "--host=codex")
    assert "this subfolder" not in doctor(repo)
    report = doctor(repo, cwd=repo.root / "src")
    assert "note claude started in this subfolder" in report and report.count("started in this subfolder") == 1


def test_approvals_under_a_hash_that_doctor_does_not_know_are_believed(repo):
    repo.run("init", "--host=codex")
    keys = [f"{event}:{at}:0" for event in ("pre_tool_use", "post_tool_use") for at in (0, 1)]
    keys += [f"{event}:0:0" for event in ("pre_model_request", "post_compact", "session_start", "stop")]
    approvals = "".join(f'hooks.state."ROOT/.codex/hooks.json:{key}".trusted_hash = "sha512:0"\n' for key in keys)
    save(repo, "~/.codex/config.toml", 'projects."ROOT".trust_level = "trusted"\n' + approvals)
    assert "ok codex writes will be held" in doctor(repo)
    assert "approve twice" not in repo.run("init", "--host=codex").stdout

    # As after an upgrade, when only the hook for the tools of MCP servers waits.
    config = repo.home / ".codex/config.toml"
    config.write_text(config.read_text().replace("pre_tool_use:1:0", "interrupt:0:0"))
    report = doctor(repo)
    assert "PreToolUse is not approved, so it is skipped" in report and "ok codex writes will be held" in report
