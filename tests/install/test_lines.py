"""The hook's lines in real shells, and how the lines that people write are read."""

import json

import pytest

from rulecue.hosts import setup
from rulecue.install import lines
from tests.support.agents import Agent
from tests.support.registrations import OLD_CURSOR_LINE, SHELLS, fake_program, run_line
from tests.support.repo import SYSTEM_PATH

OURS = lines.portable("claude")


def line_for(host, shell):
    handler = setup.get(host).registration(None).entries[0].handler
    return handler.get("command") or handler["powershell" if shell == "pwsh" else "bash"]


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("host", ["claude", "gemini", "copilot", "cursor"])
def test_a_line_holds_a_write_and_without_rulecue_blocks_nothing(repo, host, shell):
    line = line_for(host, shell)
    assert "||" not in line and "&&" not in line, "Windows PowerShell 5.1 has neither"
    missing = run_line(shell, line, repo, path=SYSTEM_PATH)
    if host == "cursor":
        # Cursor lets the call go on after any failure but status 2.
        assert missing[0] not in (0, 2) and missing[1] == ""
    else:
        assert missing == (0, "", "")

    repo.rule("api", "src/**", "RULE-api, 规则.")
    repo.config(hold=True)
    agent = Agent(repo, host)
    payload = agent.payload("before", *agent.tool("write", "src/é.ts"))
    status, output, errors = run_line(shell, line, repo, path=repo.env["PATH"], stdin=json.dumps(payload))
    answer = agent.parse(output, payload)
    assert (status, errors) == (0, "") and answer.held and "RULE-api, 规则." in answer.text


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh"])
def test_cursor_s_line_holds_a_write_that_comes_as_a_here_document(repo, shell):
    repo.rule("api", "src/**")
    agent = Agent(repo, "cursor")
    payload = agent.payload("before", *agent.tool("write", "src/a.ts"))
    script = f"{line_for('cursor', shell)} <<'CURSOR_HOOK_EOF'\n{json.dumps(payload)}\nCURSOR_HOOK_EOF"
    assert "RULE-api" in agent.parse(run_line(shell, script, repo, path=repo.env["PATH"])[1], payload).denial


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_a_broken_rulecue_blocks_nothing(repo, shell):
    fake_program(repo, "rulecue", "echo Traceback >&2; exit 2")
    assert run_line(shell, OURS, repo, path=repo.env["PATH"]) == (0, "", "")


def test_codex_s_line_succeeds_without_rulecue(repo):
    assert run_line("bash", line_for("codex", "bash"), repo, path=SYSTEM_PATH)[:2] == (0, "")


@pytest.mark.parametrize("host", ["claude", "cursor"])
def test_cursor_on_windows_can_pipe_its_payload_into_a_line(repo, host):
    fake_program(repo, "rulecue", "cat")
    wrapped = f"'payload' | & {{ $input | {line_for(host, 'pwsh')} }}"
    assert run_line("pwsh", wrapped, repo, path=repo.env["PATH"]) == (0, "payload", "")


@pytest.mark.parametrize(
    "launcher",
    [
        "rulecue",
        "/home/dev/.local/bin/rulecue",
        "~/.local/bin/rulecue",
        '"/Users/A Dev/bin/rulecue"',
        "/Users/A\\ Dev/bin/rulecue",
        '"$CLAUDE_PROJECT_DIR"/.venv/bin/rulecue',
        "${HOME}/bin/rulecue",
        r"C:\Users\dev\bin\rulecue.EXE",
        r"& 'C:\Program Files (x86)\rulecue.exe'",
        "uvx rulecue",
        "uvx --from git+https://example.com/rulecue rulecue",
        "uv run --quiet rulecue",
        "/opt/venv/bin/python3.12 -I -m rulecue",
    ],
)
def test_a_line_with_another_launcher_is_ours_and_keeps_it(launcher):
    line = f"{launcher} hook claude || true"
    assert lines.upgraded(line, OURS) == launcher + OURS.removeprefix("rulecue")
    assert lines.without_hook(line, {"claude"}) == ""


@pytest.mark.parametrize(
    "line",
    [
        "my-rulecue hook claude",
        "rulecue check --diff",
        "rulecue.sh hook claude",
        'echo "rulecue hook claude"',
        "./notify.sh # after rulecue hook claude",
        "grep -q 'x; rulecue hook claude' notes.md",
    ],
)
def test_a_line_that_only_names_the_hook_is_not_ours(line):
    assert lines.calls(line) == []
    assert lines.without_hook(line, {"claude"}) == line


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("rulecue hook claude || true; ./notify.sh", "./notify.sh"),
        ("rulecue hook claude || true && ./notify.sh 'a; b' | tee log", "./notify.sh 'a; b' | tee log"),
        ("rulecue hook claude || ./fallback.sh", "./fallback.sh"),
        ("rulecue hook claude || true\n./notify.sh # mine", "./notify.sh # mine"),
        (f"{OURS}; ./notify.sh", "./notify.sh"),
        (f"./first.sh; {OURS}", "./first.sh"),
        ("./first.sh; rulecue hook claude 2>>/tmp/log || true; ./last.sh", "./first.sh; ./last.sh"),
        ("./first.sh && rulecue hook claude || true", "./first.sh || true"),
        ("./first.sh & rulecue hook claude", "./first.sh &"),
        ("try { rulecue hook claude } catch { }; ./notify.ps1; exit 0", "./notify.ps1; exit 0"),
        ("rulecue hook codex || true; rulecue hook claude || true", "rulecue hook codex || true"),
        ("RULECUE_DEBUG=1 rulecue hook claude 2>&1", ""),
        ("command -v rulecue >/dev/null 2>&1 && rulecue hook claude || true", ""),
        ("command -v rulecue >/dev/null || exit 0; exec rulecue hook claude", ""),
        (OLD_CURSOR_LINE.replace("cursor", "claude"), ""),
        (lines.for_cmd("claude"), ""),
        (lines.for_powershell("claude"), ""),
    ],
)
def test_only_our_part_of_a_line_is_cut_out(line, left):
    assert "claude" in [call.host for call in lines.calls(line)]
    assert lines.without_hook(line, {"claude"}) == left


@pytest.mark.parametrize(
    "line",
    [
        "tee payload.log | rulecue hook claude",
        "rulecue hook claude | ./filter.sh",
        "if [ -f on ]; then\n  rulecue hook claude\nfi",
        "sh -c 'rulecue hook claude; ./notify.sh'",
        "./timed.sh rulecue hook claude",
    ],
)
def test_a_call_inside_something_else_counts_and_is_not_cut(line):
    assert lines.calls(line)
    assert lines.without_hook(line, {"claude"}) == line
    assert lines.upgraded(line, OURS) is None


@pytest.mark.parametrize("filler", ["env A=1 ", "-x ", '"a"/', "python -m ", "--from ", "\\ ", "--with -x "])
def test_a_long_odd_line_is_read(filler):
    assert lines.calls(filler * (900 // len(filler)) + "rulecue hooks") == []
