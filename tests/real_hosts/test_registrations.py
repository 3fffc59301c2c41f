"""What `init` writes and what `doctor` says of it, judged by the real hosts."""

import json
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.real_hosts.hosts import HOSTS
from tests.real_hosts.steps import HELD, step, write
from tests.support.registrations import SETTINGS, write_released

pytestmark = pytest.mark.real_host


@pytest.fixture
def lab(lab):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/old.txt")
    return lab


def first_write(lab, host):
    """What the model saw after its first write, which is asserted to be held with its rule or else to have landed."""
    (lab.repo.root / "api/new.txt").unlink(missing_ok=True)
    seen = lab.play(host, [step("start", write("api/new.txt")), step("end")])["end"]
    is_held = "api/new.txt" not in seen["files"]
    assert seen["text"].count("RULE-api") == seen["text"].count(HELD) == (1 if is_held else 0)
    return "held" if is_held else "landed"


def doctor(lab, host):
    done = subprocess.run(
        [lab.repo.program, "doctor", "--json"], cwd=lab.repo.root, env=lab.repo.env, capture_output=True
    )
    checks = json.loads(done.stdout)["checks"]
    return "\n".join(f"{each['level']} {each['message']}" for each in checks if each["subject"] == host)


@pytest.mark.parametrize(
    ("registered_for", "host"),
    [("claude", "claude"), ("claude", "copilot"), ("copilot", "copilot"), ("gemini", "gemini")],
)
def test_a_teammate_without_rulecue_is_not_stopped_and_sees_nothing(lab, registered_for, host):
    lab.init(registered_for)
    lab.remove_rulecue()
    assert first_write(lab, host) == "landed"
    assert "not found" not in lab.output and "hook_no_verdict" not in lab.output


def test_claude_code_runs_the_line_in_powershell(lab):
    if not (pwsh := shutil.which("pwsh")):
        pytest.skip("pwsh is not installed")
    lab.repo.env |= {"PATH": f"{lab.repo.env['PATH']}:{Path(pwsh).parent}", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    lab.init("claude")
    file = lab.repo.root / SETTINGS["claude"]
    # The prefix is an error in any other shell.
    file.write_text(
        file.read_text().replace('"command": "rulecue', '"shell": "powershell", "command": "[void]0; rulecue')
    )
    assert first_write(lab, "claude") == "held"
    lab.remove_rulecue()
    assert first_write(lab, "claude") == "landed"
    assert "hook_no_verdict" not in lab.output


def test_an_upgrade_keeps_codex_s_approvals_and_ends_its_warnings(lab):
    def approvals():
        """The driver approves every hook, under the hash that Codex gives it."""
        assert first_write(lab, "codex") == "held"
        return tomllib.loads((lab.repo.home / ".codex/config.toml").read_text())["hooks"]["state"]

    warning = re.compile(r"(?m)^warning.*additionalContextLimit")
    lab.init("pi")
    write_released(lab.repo, "codex")
    before = approvals()
    assert len(before) == 5 and warning.search(lab.output)
    lab.init("codex")
    after = approvals()
    assert {key: after[key] for key in before} == before
    assert not warning.search(lab.output)
    (lab.bin / "codex").symlink_to(HOSTS["codex"].program)
    assert "ok writes will be held" in doctor(lab, "codex")


@pytest.mark.parametrize(
    ("old", "new"),
    [('"timeout": 10', '"statusMessage": "Règles"'), ('"apply_patch|Bash"', '""'), ('Limit": 0', 'Limit": 9000')],
)
def test_doctor_sees_an_edit_that_voids_an_approval_until_it_is_approved_again(lab, old, new):
    lab.init("codex")
    first_write(lab, "codex")
    file = lab.repo.root / SETTINGS["codex"]
    file.write_text(file.read_text().replace(old, new))
    assert "has changed since it was approved" in doctor(lab, "codex")
    first_write(lab, "codex")
    assert "ok writes will be held" in doctor(lab, "codex")


@pytest.mark.parametrize("host", ["opencode", "opencode-2", "pi-1"])
def test_the_last_release_s_plugin_still_holds_a_write(lab, host):
    lab.init("gemini")
    write_released(lab.repo, host.partition("-")[0], release="0.2.0")
    assert first_write(lab, host) == "held"


@pytest.mark.parametrize("other", ["gemini", "codex"])
def test_two_hosts_with_one_settings_file_each_get_the_rule_once(lab, other):
    file, link = lab.repo.write(SETTINGS["claude"], "{}\n"), lab.repo.root / SETTINGS[other]
    link.parent.mkdir()
    link.symlink_to(file)
    lab.init("claude", other)
    assert [first_write(lab, host) for host in ("claude", other)] == ["held", "held"]


def test_in_opencode_2_a_trellis_plugin_stands_aside_without_an_error(lab):
    """The plugin is a stand-in with Trellis's file name."""
    ran = lab.repo.root / "ran"
    start = f'import {{ writeFileSync }} from "node:fs";\nconst setup = () => writeFileSync("{ran}", "");\n'
    lab.repo.write(".opencode/plugins/inject-spec-context.js", start + 'export default { id: "other", setup };\n')
    lab.init("opencode")
    assert first_write(lab, "opencode-2") == "held" and not ran.exists()
    logs = "".join(log.read_text() for log in lab.repo.home.rglob("*.log"))
    assert "inject-spec-context.js" in logs and "failed to load plugin" not in logs
    lab.remove_rulecue()
    assert first_write(lab, "opencode-2") == "landed" and ran.exists()


OFF, ON = {"disableAllHooks": True}, {"disableAllHooks": False}


@pytest.mark.parametrize(
    ("host", "files", "variable", "outcome"),
    [
        ("claude", {"~/.claude/settings.json": OFF}, "", "landed"),
        ("claude", {"~/.claude/settings.json": OFF, ".claude/settings.local.json": ON}, "", "held"),
        ("copilot", {".claude/settings.local.json": OFF}, "", "landed"),
        ("copilot", {".github/copilot/settings.json": OFF}, "", "landed"),
        ("copilot", {"~/.copilot/settings.json": OFF}, "", "held"),
        ("copilot", {SETTINGS["copilot"]: OFF}, "", "landed"),
        ("codex", {".codex/config.toml": "features.hooks = false\n"}, "", "landed"),
        ("codex", {SETTINGS["codex"]: {"version": 1}}, "", "landed"),
        ("gemini", {SETTINGS["gemini"]: {"hooksConfig": {"enabled": False}}}, "", "landed"),
        ("pi", {".pi/settings.json": {"extensions": ["-extensions/rulecue.js"]}}, "", "landed"),
        ("claude", {}, "CLAUDE_CODE_SAFE_MODE", "landed"),
        ("opencode-2", {}, "OPENCODE_DISABLE_PROJECT_CONFIG", "landed"),
    ],
)
def test_doctor_and_the_host_agree_on_what_turns_hooks_off(lab, host, files, variable, outcome):
    for path, content in files.items():
        file = lab.repo.home / path[2:] if path.startswith("~/") else path
        lab.repo.write(file, content if isinstance(content, str) else json.dumps(content))
    if variable:
        lab.repo.env[variable] = "1"
    lab.init(host)
    assert first_write(lab, host) == outcome
    assert ("so the hooks do not run" in doctor(lab, host.partition("-")[0])) == (outcome == "landed")
