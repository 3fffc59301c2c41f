"""The marketplace's plugin for Claude Code and Codex. tests/real_hosts installs it in both."""

import json
import runpy
import shutil
import subprocess

import pytest

from tests.support.repo import SYSTEM_PATH
from tests.test_docs import CHECKOUT, run_examples

PLUGIN = CHECKOUT / "plugins/rulecue"
HOOKS = {"claude": "hooks/hooks.json", "codex": "hooks/codex.json"}


def hooks_of(host):
    return json.loads((PLUGIN / HOOKS[host]).read_text())["hooks"]


def test_the_files_are_those_that_the_script_writes():
    for path, text in runpy.run_path(str(CHECKOUT / "scripts/write_plugin.py"))["files"]().items():
        assert (CHECKOUT / path).read_text() == text, "run scripts/write_plugin.py, and see to its VERSION"


@pytest.mark.parametrize("host", HOOKS)
def test_only_the_start_of_a_session_runs_a_command_and_every_kind_of_start_does(host):
    hooks = hooks_of(host)
    ours = hooks.pop("SessionStart")[0]
    assert "matcher" not in ours and ours["hooks"][0]["command"].startswith(f"rulecue hook {host}")
    assert {group["hooks"][0]["type"] for groups in hooks.values() for group in groups} == {"mcp_tool"}
    assert {"PreToolUse", "PostToolUse", "Stop"} <= hooks.keys()


@pytest.mark.parametrize("shell", [shell for shell in ("dash", "bash", "zsh") if shutil.which(shell)])
@pytest.mark.parametrize("host", HOOKS)
def test_the_person_is_told_only_if_the_package_is_missing(repo, host, shell):
    command = [shutil.which(shell), "-c", hooks_of(host)["SessionStart"][1]["hooks"][0]["command"]]
    assert subprocess.check_output(command, env=repo.env) == b""
    assert "pipx install" in json.loads(subprocess.check_output(command, env={"PATH": SYSTEM_PATH}))["systemMessage"]


def test_the_skill_s_commands_work(repo):
    repo.write("src/api/orders.ts", "export const orders = [];\n")
    repo.commit()
    run_examples(repo, (PLUGIN / "skills/make-rule/SKILL.md").read_text().replace("\n   ", "\n"))
    repo.write("src/api/orders.ts", "console.log(order.id);\n")
    assert "[violation]" in repo.run("check", "--diff", status=1).stdout


@pytest.fixture
def installed(repo):
    """The plugin as Claude Code installs it."""
    folder = shutil.copytree(PLUGIN, repo.home / ".claude/plugins/cache/rulecue/rulecue/0.3.0")
    listed = {"plugins": {"rulecue@rulecue": [{"scope": "user", "installPath": str(folder)}]}}
    repo.write(repo.home / ".claude/plugins/installed_plugins.json", json.dumps(listed))
    repo.write(repo.home / ".claude/settings.json", '{"enabledPlugins": {"rulecue@rulecue": true}}')
    return folder


def test_doctor_and_uninstall_know_the_plugin(repo, installed):
    output = repo.run("doctor").stdout
    assert "plugin: registered, and a round trip" in output and "writes will be held" in output
    assert "The plugin still runs in Claude Code" in repo.run("uninstall").stdout
    assert "plugin: the server cannot start" in repo.run("doctor", env={"PATH": SYSTEM_PATH}, status=1).stdout

    hooks = hooks_of("claude")
    del hooks["Stop"]
    (installed / HOOKS["claude"]).write_text(json.dumps({"hooks": hooks}))
    output = repo.run("doctor").stdout
    assert "plugin: it is outdated" in output and "update the plugin" in output

    repo.write(".claude/settings.json", '{"enabledPlugins": {"rulecue@rulecue": false}}')
    assert "registered with no host" in repo.run("doctor", status=1).stdout


def test_doctor_says_that_codex_has_not_approved_the_plugin(repo):
    shutil.copytree(PLUGIN, repo.home / ".codex/plugins/cache/rulecue/rulecue/0.3.0")
    repo.write(repo.home / ".codex/config.toml", '[plugins."rulecue@rulecue"]\nenabled = true\n')
    assert "plugin: a hook for PreToolUse is not approved" in repo.run("doctor").stdout


@pytest.mark.no_fork
def test_doctor_warns_of_missing_bytecode(repo, installed, tmp_path):
    elsewhere = {"PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode")}
    assert "no compiled bytecode" in repo.run("doctor", env=elsewhere | {"PYTHONDONTWRITEBYTECODE": "1"}).stdout
    assert "no compiled bytecode" not in repo.run("doctor", env=elsewhere).stdout
