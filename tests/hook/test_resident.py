"""The resident server, spoken to as a host does."""

import asyncio
import json
import os
import shutil
import signal
import time
from pathlib import Path

import mcp
import pytest

import rulecue
from rulecue import hosts
from rulecue.hosts import resident
from tests.support.agents import Agent
from tests.support.answers import Answer
from tests.support.faults import patched
from tests.support.repo import INIT_SETTINGS
from tests.support.resident import ResidentAgent, as_call, serving

both_hosts = pytest.mark.parametrize("host", resident.HOST_NAMES)


@pytest.fixture
def repo(repo):
    repo.config(hold=True, max_hold_chars="auto", max_pages=4)
    repo.rule("api", "src/**")
    return repo


@pytest.fixture
def host():
    return "claude"


@pytest.fixture
def agent(repo, host):
    with serving(repo, host) as server:
        yield ResidentAgent(repo, host, server)


@both_hosts
def test_a_write_is_held_until_the_boundary_and_again_after_a_reset(agent):
    agent.boundary()
    assert "RULE-api" in agent.write("src/a.ts").text
    assert agent.write("src/b.ts").held
    agent.boundary()
    assert agent.write("src/a.ts") == Answer()
    agent.compact()
    assert agent.write("src/a.ts").held


@both_hosts
def test_it_shares_the_ledger_with_the_command_hook_and_keeps_sub_agents_apart(repo, host, agent):
    process, helper = Agent(repo, host), ResidentAgent(repo, host, agent.server, name="helper")
    assert "RULE-api" in process.read("src/a.ts").text
    assert agent.read("src/a.ts") == Answer()
    assert "RULE-api" in helper.read("src/a.ts").text
    assert Agent(repo, host, name="helper").read("src/a.ts") == Answer()


def test_the_next_event_sees_changed_rules_and_settings(repo, agent):
    assert "RULE-api" in agent.read("src/a.ts").text
    repo.rule("api", "src/**", "EDITED.")
    assert "EDITED" in agent.read("src/a.ts").text
    added = repo.rule("db", "db/**")
    assert "RULE-db" in agent.read("db/a.sql").text
    added.unlink()
    agent.compact()
    assert agent.read("db/a.sql") == Answer()
    repo.config(enabled=False)
    assert agent.read("src/a.ts") == Answer()


def test_it_offers_no_tool_and_no_instructions(agent):
    greeting = agent.server.request("initialize", protocolVersion="2099-01-01")["result"]
    assert greeting["protocolVersion"] == "2025-11-25"
    assert "instructions" not in greeting
    assert agent.server.request("tools/list")["result"] == {"tools": []}


def test_what_it_does_not_understand_gets_an_error_and_does_not_end_it(agent):
    server = agent.server
    for line in (b"{broken", b"[]", b"\xff", b"[" * 100_000):
        server.write(line)
        assert server.read()["error"]["code"] == -32700
    server.write(b'\n{"jsonrpc": "2.0", "method": "notifications/initialized"}')
    assert server.request("resources/list")["error"]["code"] == -32601
    assert server.request("tools/call", name="other", arguments={})["error"]["code"] == -32602
    assert server.request("tools/call", name=resident.TOOL, arguments=[])["error"]["code"] == -32602
    assert server.request("ping")["result"] == {}
    assert "RULE-api" in agent.read("src/a.ts").text


@both_hosts
def test_the_command_hook_stands_aside_for_an_event_that_the_server_took_and_for_no_other(repo, host, agent):
    def steps_taken(payload):
        stdin = json.dumps(payload).encode()
        return repo.run("hook", host, stdin=stdin, env={"RULECUE_DEBUG": "1"}).stderr

    write = agent.payload("before", *agent.tool("write", "src/a.ts"))
    ids = {"request_id": "first"} if host == "codex" else {"tool_calls": [{"tool_use_id": "first"}]}
    for payload in (write, agent.payload("boundary", tool_use_id=None, **ids)):
        agent.send(payload)
        assert steps_taken(payload) == ""
    assert steps_taken(agent.payload("before", *agent.tool("write", "src/a.ts")))


def test_an_event_acts_once_when_the_command_hook_comes_first(repo, agent):
    payload = agent.payload("before", *agent.tool("write", "src/a.ts"))
    assert Agent(repo).send(payload).held
    assert agent.send(payload) == Answer()


def test_a_worker_that_died_is_replaced(agent):
    os.kill(agent.server.worker(), signal.SIGKILL)
    time.sleep(0.1)
    assert agent.write("src/a.ts").held


def test_after_an_upgrade_the_new_code_answers(repo, tmp_path):
    installed = shutil.copytree(Path(rulecue.__file__).parent, tmp_path / "site/rulecue")
    with serving(repo, "claude", {"PYTHONPATH": str(installed.parent)}) as server:
        agent = ResidentAgent(repo, "claude", server)
        assert "RULE-api" in agent.read("src/a.ts").text
        with (installed / "__init__.py").open("a") as code:
            code.write("import os\nos.environ['TRELLIS_HOOKS'] = '0'\n")
        assert ResidentAgent(repo, "claude", server, session="two").read("src/a.ts") == Answer()


def test_a_worker_that_hangs_lets_the_call_go_on_and_leaves_the_rule_owed(repo, tmp_path):
    hurried = "from rulecue.hook import server\nserver._PATIENCE_SECONDS = 2"
    with serving(repo, "claude", patched(tmp_path, hurried)) as server:
        agent = ResidentAgent(repo, "claude", server)
        os.kill(server.worker(), signal.SIGSTOP)
        assert agent.send(agent.payload("before", *agent.tool("write", "src/a.ts"))) == Answer()
        assert "RULE-api" in agent.write("src/a.ts").text


def test_calls_that_come_at_once_are_each_answered(agent):
    for number in range(20):
        call = as_call("claude", agent.payload("after", *agent.tool("read", f"src/{number}.ts")))
        agent.server.write(json.dumps({"id": number, "method": "tools/call", "params": call}).encode())
    responses = [agent.server.read() for _ in range(20)]
    assert [response["id"] for response in responses] == list(range(20))
    assert json.dumps(responses).count("RULE-api") == 1


@pytest.mark.parametrize("ending", ["input", "signal"])
def test_it_ends_with_its_host_and_leaves_nothing_running(repo, agent, ending):
    agent.read("src/a.ts")
    process, worker = agent.server.process, agent.server.worker()
    process.stdin.close() if ending == "input" else process.terminate()
    assert process.wait(10) == 0
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    assert list((repo.state / "servers").iterdir()) == []


def test_nothing_of_the_project_s_is_run(repo):
    for name in ("rulecue/__init__.py", "rulecue/__main__.py", "threading.py"):
        repo.write(name, "open('ran', 'w')")
    with serving(repo, "claude") as server:
        assert ResidentAgent(repo, "claude", server).write("src/a.ts").held
    assert not (repo.root / "ran").exists()


@pytest.mark.parametrize("host", ["codex"])
@pytest.mark.parametrize("word", ["plain", "规则"])
def test_a_hold_in_codex_fills_the_bytes_that_arrive_whole_and_no_more(repo, agent, word):
    repo.config(**INIT_SETTINGS, max_whole_chars=0)
    for name in range(12):
        repo.rule(f"long{name}", "src/**", "\n\n".join(f"{name} {line} {word * 20}." for line in range(70)))
    answer = agent.write("src/a.ts")
    assert answer.held
    assert 30_000 < len(answer.context.encode()) <= resident.CODEX_TOKENS * 4


class _Watched(dict):
    """A payload that notes which of its fields are asked for."""

    def __init__(self, fields):
        super().__init__(fields)
        self.asked = set()

    def get(self, key, default=None):
        self.asked.add(key)
        return super().get(key, default)

    def __contains__(self, key):
        self.asked.add(key)
        return super().__contains__(key)


@both_hosts
@pytest.mark.parametrize("kind", ["before", "after", "boundary", "reset"])
def test_the_hooks_ask_for_every_field_that_is_read(repo, host, kind):
    agent = Agent(repo, host)
    payload = _Watched(agent.payload(kind, *agent.tool("shell", "ls")))
    hosts.get(host).read(payload)
    # A call's result is not there before it. Codex names the agent apart, and calls every patch to a server remote.
    unasked = {"tool_response"} if kind == "before" else set()
    # A call's duration stands in for a missing event before it, and the server is registered for that event.
    unasked.add("duration_ms")
    if host == "codex":
        unasked |= {"agent_id", "agent_type", "tool_target_is_remote"}
    assert payload.asked - unasked <= resident.template(host, payload["hook_event_name"]).keys()


@pytest.mark.parametrize("mode", ["2026-07-28", "auto", "legacy"])
def test_the_official_client_can_call_the_server_in_each_revision(repo, mode):
    repo.rule("api", "src/**")
    agent = Agent(repo)
    call = as_call("claude", agent.payload("after", *agent.tool("read", "src/a.ts")))
    arguments = ["hook", "claude", "--resident"]
    parameters = mcp.StdioServerParameters(command=str(repo.program), args=arguments, cwd=repo.root, env=repo.env)

    async def converse():
        async with mcp.Client(parameters, mode=mode) as client:
            assert (await client.list_tools()).tools == []
            return client.protocol_version, await client.call_tool(call["name"], call["arguments"])

    version, result = asyncio.run(converse())
    assert version == ("2025-11-25" if mode == "legacy" else "2026-07-28")
    assert "RULE-api" in result.content[0].text


def test_a_revision_that_is_not_known_is_refused_with_the_one_that_is(repo):
    with serving(repo, "claude") as server:
        error = server.request("tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2031-01-01"})["error"]
    assert (error["code"], error["data"]) == (-32022, {"supported": ["2026-07-28"], "requested": "2031-01-01"})


def test_what_the_server_remembers_gives_way_to_an_edit_at_the_next_event(repo):
    repo.config(**INIT_SETTINGS, search=["docs"])
    with serving(repo, "claude") as server:
        for number in range(4):
            repo.write("docs/pay.md", f"## Refunds\n\nCall `issueRefund`, in version {number}.\n")
            repo.rule("moving", f"src/{number}/**", f"RULE-{number}")
            for session in ("one", "two"):
                agent = ResidentAgent(repo, "claude", server, session=f"{session}-{number}")
                text = agent.write(f"src/{number}/a.ts", "issueRefund()").text
                assert f"RULE-{number}" in text and f"in version {number}." in text
