"""Registrations that an earlier `init` wrote, and that their users have tuned, moved or chained since."""

import json

import pytest

from rulecue.install import lines
from tests.support.registrations import OLD_CURSOR_LINE, SETTINGS, registered, write_hook, write_released

LOCAL = ".claude/settings.local.json"
OLD_LINE, OLD_WRITERS = "rulecue hook claude || true", "Edit|Write|MultiEdit|NotebookEdit|Bash"


def of_event(repo, event, host="claude"):
    return [handler for handler in registered(repo, host) if handler.event == event]


@pytest.mark.parametrize("host", SETTINGS)
def test_entries_with_a_full_path_are_ours_and_new_ones_get_that_path(repo, host):
    file = write_released(repo, host, "rulecue hook", "/opt/tools/rulecue hook")
    repo.run("init", f"--host={host}")
    handlers = registered(repo, host)
    assert all("/opt/tools/rulecue hook" in line for handler in handlers for line in handler.lines.values())
    assert len({(handler.event, handler.matcher) for handler in handlers}) == len(handlers)
    repo.run("uninstall")
    assert not file.exists()


def test_an_entry_that_runs_without_a_shell_is_ours(repo):
    handler = {"type": "command", "command": "/opt/my tools/rulecue", "args": ["hook", "claude"]}
    file = write_hook(repo, SETTINGS["claude"], handler, matcher=OLD_WRITERS)
    repo.run("init", "--host=claude")
    upgraded = of_event(repo, "PreToolUse")[0]
    assert upgraded.fields == handler and "PowerShell" in upgraded.matcher
    assert of_event(repo, "PostToolBatch")[0].command.startswith("'/opt/my tools/rulecue' hook claude")
    repo.run("uninstall")
    assert not file.exists()


def test_what_the_user_tuned_outlasts_an_upgrade(repo):
    tuned = {"type": "command", "command": OLD_LINE, "timeout": 30, "statusMessage": "Règles"}
    write_hook(repo, SETTINGS["claude"], tuned, matcher="Edit|Write")
    output = repo.run("init", "--host=claude").stdout
    handler = of_event(repo, "PreToolUse")[0]
    assert (handler.matcher, handler.fields) == ("Edit|Write", tuned | {"command": lines.portable("claude")})
    assert "PreToolUse hook leaves out NotebookEdit, Bash, PowerShell" in output


@pytest.mark.parametrize("matcher", ["*", "", f"{OLD_WRITERS}|mcp__.*"])
def test_a_matcher_that_takes_in_the_mcp_tools_gets_no_second_entry(repo, matcher):
    write_hook(repo, SETTINGS["claude"], {"type": "command", "command": OLD_LINE}, matcher=matcher)
    repo.run("init", "--host=claude")
    assert [handler.matcher for handler in of_event(repo, "PreToolUse")] == [matcher]


@pytest.mark.parametrize(("old", "new"), [("|powershell", ""), ("|bash", ""), ("create|", "create|task|")])
def test_a_matcher_that_the_user_changed_in_any_other_way_stays(repo, old, new):
    file = write_released(repo, "copilot", old, new, release="0.2.0")
    before = [handler.matcher for handler in registered(repo, "copilot")]
    repo.run("init", "--host=copilot")
    assert [handler.matcher for handler in registered(repo, "copilot", file)][: len(before)] == before


def test_a_hook_that_shares_our_group_keeps_its_matcher(repo):
    write_hook(repo, SETTINGS["claude"], {"command": OLD_LINE}, {"command": "./lint.sh"}, matcher=OLD_WRITERS)
    repo.run("init", "--host=claude")
    theirs, ours, _ = of_event(repo, "PreToolUse")
    assert (theirs.command, theirs.matcher, ours.matcher) == ("./lint.sh", OLD_WRITERS, f"{OLD_WRITERS}|PowerShell")
    repo.run("uninstall")
    assert [handler.command for handler in registered(repo, "claude")] == ["./lint.sh"]


@pytest.mark.parametrize(("host", "path"), [("claude", LOCAL), ("copilot", ".github/hooks/team.json")])
def test_entries_that_were_moved_are_upgraded_and_removed_where_they_are(repo, host, path):
    write_released(repo, host).rename(repo.root / path)
    assert f"registered in {path}" in repo.run("init", f"--host={host}").stdout
    assert not (repo.root / SETTINGS[host]).exists()
    assert {handler.command for handler in registered(repo, host, path)} == {lines.portable(host)}
    repo.run("uninstall")
    assert repo.snapshot() == {}


@pytest.mark.parametrize("host", SETTINGS)
def test_a_chained_command_outlasts_init_and_uninstall(repo, host):
    write_released(repo, host, "|| true", "|| true; ./notify.sh")
    chained = len(registered(repo, host))
    repo.run("init", f"--host={host}")
    assert sum(handler.command.endswith("|| true; ./notify.sh") for handler in registered(repo, host)) == chained
    repo.run("uninstall")
    assert [list(handler.lines.values()) for handler in registered(repo, host)] == [["./notify.sh"]] * chained


def test_a_command_chained_only_for_windows_stays(repo):
    handler = {"command": lines.for_sh("codex"), "commandWindows": f"{lines.for_cmd('codex')}; ./notify.ps1"}
    write_hook(repo, SETTINGS["codex"], handler)
    repo.run("uninstall")
    assert registered(repo, "codex")[0].fields == {"command": "exit 0", "commandWindows": "./notify.ps1"}


def test_uninstall_names_what_it_cannot_take_out(repo):
    write_hook(repo, SETTINGS["claude"], {"command": "tee log | rulecue hook claude"})
    repo.write(".codex/config.toml", '[[hooks.PreToolUse.hooks]]\ncommand = "rulecue hook codex || true"\n')
    before = repo.snapshot()
    output = repo.run("uninstall").stdout
    assert ".claude/settings.json runs `rulecue hook`" in output and ".codex/config.toml runs `rulecue hook`" in output
    assert repo.snapshot() == before


def test_a_permission_that_names_the_hook_is_no_registration(repo):
    content = '{"permissions": {"allow": ["Bash(rulecue hook claude:*)"]}}'
    repo.write(LOCAL, content)
    before = repo.snapshot()
    repo.run("init", "--host=claude")
    assert of_event(repo, "PreToolUse")
    repo.run("uninstall")
    assert repo.snapshot() == before


def test_comments_written_into_our_entries_outlast_them(repo):
    repo.run("init", "--host=gemini")
    file = repo.root / SETTINGS["gemini"]
    content = file.read_text().replace('"BeforeModel": [', '"BeforeModel": [ // first\n')
    file.write_text(content.replace('"timeout": 10000', '"timeout": 10000 /* second */', 1))
    repo.run("uninstall")
    assert registered(repo, "gemini") == []
    assert file.read_text().count("// first") == file.read_text().count("/* second */") == 1


def test_new_entries_get_the_variables_that_the_user_set_for_the_others(repo):
    write_released(repo, "claude", "rulecue hook", "TRELLIS_SPEC_STATE_DIR=~/state rulecue hook")
    repo.run("init", "--host=claude")
    assert [handler.command for handler in of_event(repo, "PreToolUse")] == [
        f"TRELLIS_SPEC_STATE_DIR=~/state {line}" for line in [lines.portable("claude")] * 2
    ]


def test_an_upgrade_leaves_off_a_hook_that_gemini_has_disabled_by_its_line(repo):
    old_line = "rulecue hook gemini || true"
    write_released(repo, "gemini")
    repo.write(repo.home / ".gemini/settings.json", json.dumps({"hooksConfig": {"disabled": [old_line]}}))
    assert "`hooksConfig.disabled`" in repo.run("init", "--host=gemini").stdout
    assert {handler.command for handler in registered(repo, "gemini")} == {old_line}


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        (f"{lines.portable('claude')}; ./notify.sh", "`./notify.sh` never runs"),
        (f"{OLD_LINE}; ./notify.sh", "fails in Windows PowerShell 5.1"),
    ],
)
def test_init_and_doctor_say_what_fails_in_a_chained_line(repo, line, warning):
    write_hook(repo, SETTINGS["claude"], {"type": "command", "command": line}, matcher=OLD_WRITERS)
    assert warning in repo.run("init", "--host=claude").stdout
    assert [each["level"] for each in repo.json("doctor")["checks"] if warning in each["message"]] == ["warning"]
    assert of_event(repo, "PreToolUse")[0].command == line


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        (lines.portable("claude"), ""),
        (OLD_CURSOR_LINE, ""),
        (f"{OLD_CURSOR_LINE} && a | b", "a | b"),
        (f"{lines.for_powershell('copilot')}\n./notify.ps1", "./notify.ps1"),
        (f"./notify.sh; {lines.portable('claude')} # ours", ""),
        ("rulecue hook claude || exit 0; ./notify.sh", ""),
        ("if test -f x; then rulecue hook claude; exit 0; fi; ./notify.sh", ""),
    ],
)
def test_only_what_follows_a_certain_exit_never_runs(line, rest):
    assert lines.never_run(line) == rest
