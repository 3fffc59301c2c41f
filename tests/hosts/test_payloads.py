"""Tools and payloads that the hosts spell differently."""

import json
import re
import subprocess
import sys

import pytest

from rulecue import hosts
from rulecue.core import events
from tests.support.agents import Agent, Answer

SERVER_TOOLS = {
    "claude": "mcp__my_files__{}",
    "codex": "mcp__my_files__{}",
    "opencode": "my_files_{}",
    "gemini": "mcp_my_files_{}",
    "copilot": "my-files-{}",
    "pi": "mcp__my_files__{}",
    "cursor": "MCP:{}",
}


def event_of(repo, host, tool, arguments, **more):
    return hosts.get(host).read(Agent(repo, host).payload("before", tool, arguments, **more))


@pytest.mark.parametrize("host", SERVER_TOOLS)
def test_a_servers_file_tools_are_reads_and_writes(repo, host):
    repo.config(hold=True)
    for name in ("api", "db"):
        repo.rule(name, f"{name}/**")
    agent, name = Agent(repo, host), SERVER_TOOLS[host].format
    assert "RULE-api" in agent.call(name("read_text_file"), {"path": "api/a.ts"}, before=False).context
    answer = agent.call(name("replace_symbol_body"), {"relative_path": "db/a.ts", "name_path": "f", "body": "x"})
    assert answer.held and "RULE-db" in answer.text


@pytest.mark.parametrize(
    ("tool", "arguments", "held"),
    [
        ("move_file", {"source": "old.ts", "destination": "api/a.ts"}, True),
        ("edit_file", {"path": "api/a.ts", "edits": [{"oldText": "a", "newText": "b"}]}, True),
        ("edit_file", {"path": "api/a.ts", "edits": [], "dryRun": True}, False),
        ("create_or_update_file", {"owner": "o", "repo": "r", "path": "api/a.ts", "content": "x"}, False),
        ("write_file", {"host": "staging", "path": "api/a.ts", "content": "x"}, False),
    ],
)
def test_only_a_servers_tool_that_writes_here_is_held(repo, codex, tool, arguments, held):
    repo.rule("api", "api/**")
    repo.write("old.ts")
    assert codex.send(codex.payload("before", f"mcp__some__{tool}", arguments)).held == held


def test_a_host_loads_none_of_its_own_rules_after_a_servers_read(repo):
    repo.rule("api", "api/**", folder=".claude/rules")
    assert "RULE-api" in Agent(repo).call("mcp__files__read_file", {"path": "api/a.ts"}, before=False).context


@pytest.mark.parametrize(
    ("host", "tool"),
    [
        ("claude", "PowerShell"),
        ("copilot", "powershell"),
        ("pi", "powershell"),
        ("codex", "Bash"),
        ("gemini", "run_shell_command"),
        ("opencode", "shell"),
        ("cursor", "Shell"),
    ],
)
def test_a_powershell_write_is_held(repo, host, tool):
    repo.config(hold=True)
    repo.rule("api", "api/**")
    assert Agent(repo, host).call(tool, {"command": "'x' | Out-File -FilePath api\\a.ts"}).held


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("cd api; Get-Content a.ts", events.POWERSHELL),
        ("$text = Get-Content a.ts", events.POWERSHELL),
        ("@'\nit's 1 << 2\n'@ | Set-Content a.ts", events.POWERSHELL),
        ("grep -r Get-Content .", events.SHELL),
        ("git commit -m 'Fix; Add-Ons too'", events.SHELL),
        ("cat > a.ps1 <<'END'\nGet-Content a.ts\nEND", events.SHELL),
    ],
)
def test_off_windows_a_shell_tool_is_powershell_only_where_a_cmdlet_is_run(repo, command, kind):
    assert event_of(repo, "codex", "Bash", {"command": command}).call.kind == kind


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("claude", "Edit", {"file_path": "a", "old_string": "old", "new_string": ""}),
        ("opencode", "edit", {"path": "a", "oldString": "old", "newString": ""}),
        ("pi", "edit", {"path": "a", "edits": [{"oldText": "old", "newText": ""}]}),
        ("copilot", "str_replace_editor", {"command": "str_replace", "path": "a", "old_str": "old", "new_str": ""}),
    ],
)
def test_an_edit_keeps_its_old_and_new_text(repo, host, tool, arguments):
    edits = event_of(repo, host, tool, arguments).call.edits
    assert [(edit.old, edit.new, edit.everywhere) for edit in edits] == [("old", "", False)]


def test_the_launchers_id_names_a_conversation_that_the_host_does_not(repo):
    repo.rule("api", "api/**")
    agent = Agent(repo, session=None, env={"TRELLIS_CONTEXT_ID": "task-1"})
    assert "RULE-api" in agent.read("api/a.ts").context
    assert agent.read("api/a.ts") == Answer()


@pytest.mark.parametrize(
    ("host", "other", "sign"), [("claude", "codex", {"prompt_id": "p"}), ("codex", "claude", {"turn_id": "t"})]
)
def test_two_hosts_entries_in_one_settings_file_act_once(repo, host, other, sign):
    repo.rule("api", "api/**")
    agent = Agent(repo, host)
    payload = agent.payload("after", *agent.tool("read", "api/a.ts"), **sign)
    assert "RULE-api" in Agent(repo, host, entry=other).send(payload).context
    assert agent.send(payload) == Answer()


@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "gemini", "copilot", "pi"])
def test_the_person_is_told_of_a_delivery_and_the_model_is_not(repo, host):
    repo.rule("api", "api/**")
    answer = Agent(repo, host).read("api/a.ts")
    assert "api.md" in answer.notice and answer.notice not in answer.text


def test_a_hold_that_only_a_script_gets_sends_nothing_and_frees_nothing(repo):
    repo.rule("api", "api/**")
    agent = Agent(repo, "pi")
    for _ in range(2):
        agent.boundary()
        trial = agent.send(agent.payload("before", *agent.tool("write", "api/a.ts"), script="one", trial=True))
        assert trial.held and "RULE-api" not in trial.text
    assert "RULE-api" in agent.write("api/a.ts").denial


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_a_start_says_whether_the_conversation_is_resumed(host):
    payload = {"hook_event_name": "SessionStart", "session_id": "one"}
    resumed, new = (hosts.get(host).read(payload | {"source": source}) for source in ("resume", "startup"))
    assert (resumed.kind, resumed.resumed) == (events.START, True)
    assert new is None or (new.kind, new.resumed) == (events.START, False)


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "lines"),
    [
        ("claude", "Read", {"offset": 10, "limit": 5}, (10, 14)),
        ("opencode", "read", {"limit": 5}, (1, 5)),
        ("pi", "read", {"offset": 10}, None),
        ("pi", "read", {"offset": "ten", "limit": 5}, None),
        ("gemini", "read_file", {"start_line": 3, "end_line": 8}, (3, 8)),
        ("copilot", "view", {"view_range": [3, 8]}, (3, 8)),
        ("copilot", "view", {"view_range": [3, -1]}, None),
    ],
)
def test_a_ranged_read_has_its_lines_where_both_ends_are_known(repo, host, tool, arguments, lines):
    call = event_of(repo, host, tool, {"path": "a", "file_path": "a"} | arguments).call
    assert (call.ranged, call.lines) == (True, lines)


@pytest.mark.parametrize(("shown", "expected"), [(90, (False, None)), (40, (True, (1, 40)))])
def test_claude_code_says_where_it_stopped_reading(repo, shown, expected):
    response = {"file": {"startLine": 1, "numLines": shown, "totalLines": 90}}
    call = event_of(repo, "claude", "Read", {"file_path": "a"}, tool_response=response).call
    assert (call.ranged, call.lines) == expected


@pytest.mark.parametrize(
    ("said", "folders", "path"),
    [
        ({"drops_at_sign": False}, ["types"], "@types/x.d.ts"),
        ({"drops_at_sign": True}, ["@types"], "types/x.d.ts"),
        ({}, [], "@types/x.d.ts"),
        ({}, ["@types", "types"], "@types/x.d.ts"),
        ({}, ["types"], "types/x.d.ts"),
    ],
)
def test_pi_keeps_a_leading_at_sign_from_1_11_on(repo, said, folders, path):
    for folder in folders:
        (repo.root / folder).mkdir()
    assert event_of(repo, "pi", "write", {"path": "@types/x.d.ts", "content": ""}, **said).call.target == path


@pytest.mark.parametrize("host", SERVER_TOOLS)
def test_an_event_imports_no_registration_code(repo, host):
    repo.rule("api", "api/**")
    agent = Agent(repo, host)
    stdin = json.dumps(agent.payload("before", *agent.tool("write", "api/a.ts"))).encode()
    code = "import sys; from rulecue.hook import process; process.main(sys.argv[1:]); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code, host], input=stdin, cwd=repo.root, env=repo.env)
    assert f"rulecue.hosts.{host}.native".encode() in output
    assert not re.search(rb"rulecue\.(install|hosts\.(\w+\.)?setup)", output)
