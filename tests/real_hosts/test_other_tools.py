"""Files that are touched through an MCP server, or through PowerShell."""

import shutil

import pytest

from tests.real_hosts.steps import powershell, server, step, until_connected

pytestmark = pytest.mark.real_host


def assert_held_then_delivered(seen):
    """`api` is written, and `db` is read."""
    assert "RULE-api" in seen["held"]["text"]
    assert "api/new.txt" not in seen["held"]["files"]
    assert seen["end"]["files"]["api/new.txt"] == "new\n"
    assert [seen["end"]["text"].count(f"RULE-{name}") for name in ("api", "db")] == [1, 1]


@pytest.fixture
def ruled(lab):
    for name in ("api", "db"):
        lab.repo.rule(name, f"{name}/**")
        lab.repo.write(f"{name}/a.txt")
    return lab


@pytest.mark.parametrize("host", ["claude", "codex-code", "opencode", "gemini", "copilot", "pi-code"])
def test_the_filesystem_server_is_held_and_gets_rules(ruled, host):
    ruled.init(host)
    write = server("write_file", path=str(ruled.repo.root / "api/new.txt"), content="new\n")
    read = server("read_text_file", path="db/a.txt")
    steps = [step("start", write), step("held", write), step("retried", read), step("end")]
    assert_held_then_delivered(ruled.play(host, [until_connected(), *steps], server=True))


def test_opencode_cuts_a_servers_long_result_so_its_rules_stay_owed(ruled):
    ruled.repo.write("db/long.txt", "A line.\n" * 3000)
    ruled.init("opencode")
    steps = [step(name, server("read_text_file", path=f"db/{name}.txt")) for name in ("long", "a")]
    assert ruled.play("opencode", [*steps, step("end")], server=True)["end"]["text"].count("RULE-db") == 1


def test_claude_code_is_held_in_its_powershell_tool(ruled):
    pwsh = shutil.which("pwsh")
    assert pwsh, "PowerShell is not installed"
    # It finds its own files from the path that it is started by.
    ruled.repo.write("../bin/pwsh", f'#!/bin/sh\nexec "{pwsh}" "$@"\n').chmod(0o755)
    ruled.repo.env |= {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    ruled.init("claude")
    write, read = powershell("Set-Content -Path api\\new.txt -Value new"), powershell("cd db; gc a.txt")
    steps = [step("start", write), step("held", write), step("retried", read), step("end")]
    assert_held_then_delivered(ruled.play("claude", steps))
