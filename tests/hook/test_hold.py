"""The hold, through real hook processes."""

import json

import pytest

from rulecue.core.text import utf16_length
from tests.support.agents import HOSTS, WITH_BOUNDARIES, Agent, Answer
from tests.support.repo import INIT_SETTINGS
from tests.support.texts import index_of


@pytest.fixture
def repo(repo):
    repo.config(**INIT_SETTINGS)
    repo.rule("api", "src/**")
    return repo


def started(repo, host="claude", **options):
    agent = Agent(repo, host, **options)
    agent.boundary()
    return agent


def long_rules(repo, names):
    for name in names:
        repo.rule(name, "big/**", "A line of the rule.\n" * 440 + f"RULE-{name}.")


@pytest.mark.parametrize("host", WITH_BOUNDARIES)
def test_every_write_of_a_reply_is_held_and_every_retry_runs(repo, host):
    repo.rule("db", "db/**")
    agent = started(repo, host)
    first, sibling, other = agent.write("src/a.ts"), agent.write("src/b.ts"), agent.shell("echo > db/x.sql")
    assert first.held and "RULE-api" in first.text
    assert sibling.held and "\n" not in sibling.text
    assert other.held and "RULE-db" in other.text
    assert agent.write("README.md") == Answer()
    agent.boundary()
    assert [agent.write("src/a.ts"), agent.write("src/c.ts"), agent.shell("echo > db/x.sql")] == [Answer()] * 3


@pytest.mark.parametrize("host", WITH_BOUNDARIES)
def test_a_read_in_an_earlier_reply_spares_the_hold(repo, host):
    agent = started(repo, host)
    assert "RULE-api" in agent.shell("cat src/a.ts | head").context
    agent.boundary()
    assert agent.write("src/a.ts") == Answer()


@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "gemini", "pi", "cursor"])
def test_with_no_boundaries_a_write_is_denied_once(repo, host):
    agent = Agent(repo, host)
    assert [agent.write(path).held for path in ("src/a.ts", "src/a.ts", "src/b.ts")] == [True, False, False]


@pytest.mark.parametrize("host", WITH_BOUNDARIES)
def test_an_identical_call_runs_after_three_holds_with_no_boundary(repo, host):
    agent = started(repo, host)
    assert [agent.write("src/a.ts").held for _ in range(5)] == [True, True, True, False, False]
    assert agent.write("src/b.ts").held


def test_many_different_edits_of_one_file_are_all_held(repo):
    agent = started(repo)
    assert all(agent.write("src/a.ts", str(number)).held for number in range(6))


def test_an_older_claude_code_that_marks_only_prompts_falls_back_to_denying_once(repo):
    repo.rule("db", "db/**")
    agent = Agent(repo)
    agent.boundary(hook_event_name="UserPromptSubmit", prompt="Go.")
    assert [agent.write("src/a.ts").held for _ in range(4)] == [True, True, True, False]
    assert [agent.write("db/a.sql").held for _ in range(2)] == [True, False]


@pytest.mark.parametrize("host", HOSTS)
def test_hold_false_never_blocks(repo, host):
    repo.config(hold=False)
    answer = started(repo, host).write("src/a.ts")
    assert not answer.held
    assert "RULE-api" in answer.context


@pytest.mark.parametrize(("settings", "held"), [({}, [False, True]), ({"hold": ["claude"]}, [True, False])])
def test_which_hosts_hold(repo, settings, held):
    repo.config(**settings)
    assert [started(repo, host).write("src/a.ts").held for host in ("claude", "codex")] == held


def test_a_path_in_an_inline_script_gets_its_rules_without_a_hold(repo):
    answer = started(repo, "codex").shell("python3 - <<'E'\nopen('src/new.py').read()\nE")
    assert not answer.held
    assert "RULE-api" in answer.context


def test_what_did_not_fit_is_indexed_and_rides_on_later_events(repo):
    repo.config(hold=True, max_hold_chars=28_000, max_whole_chars=0)
    long_rules(repo, "abcde")
    agent = started(repo, "codex")
    held = agent.write("big/x.ts")
    assert utf16_length(held.text) <= 28_000
    assert "- .trellis/spec/d.md\n- .trellis/spec/e.md" in held.context
    agent.boundary()
    retry = agent.write("big/x.ts")
    assert not retry.held and "RULE-d" in retry.context
    agent.boundary()
    other_file = agent.write("big/y.ts")
    assert other_file.held and "RULE-e" in other_file.context


def test_the_denial_that_the_user_sees_is_short_where_the_host_has_another_channel(repo):
    assert utf16_length(started(repo, "claude").write("src/a.ts").denial) < 200
    long_rules(repo, "abc")
    assert utf16_length(started(repo, "codex").write("big/x.ts").denial) < 250
    claude = started(repo, "claude", session="two").write("big/x.ts")
    assert 8000 < utf16_length(claude.context) <= 10_000
    assert "RULE-b" in claude.denial and "RULE-c" in claude.denial


def test_a_boundary_carries_only_rules_for_the_reply_that_it_ends(repo):
    long_rules(repo, "abc")
    agent = started(repo)
    assert "RULE-a" in agent.read("big/x.ts").context
    assert "RULE-b" in agent.boundary().context
    assert agent.boundary() == Answer()
    held = agent.write("big/x.ts")
    assert held.held and "RULE-c" in held.text and "RULE-b" not in held.text


@pytest.mark.parametrize("displaced", [True, False])
def test_rules_in_a_displaced_denial_are_still_owed(repo, displaced):
    long_rules(repo, "abc")
    agent = started(repo)
    held = agent.send(agent.payload("before", *agent.tool("write", "big/x.ts"), call="held"))
    result = "PreToolUse:Write hook error: " + ("Another hook says no." if displaced else held.denial)
    later = agent.boundary(tool_calls=[{"tool_use_id": "held", "tool_response": result}]) + agent.write("big/x.ts")
    assert [later.text.count(f"RULE-{name}") for name in "abc"] == [0, displaced, displaced]
    agent.boundary()
    assert not agent.write("big/x.ts").held


@pytest.mark.parametrize("kind", ["before", "after"])
@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "gemini"])
def test_an_event_that_arrives_twice_acts_once(repo, host, kind):
    long_rules(repo, "abcd")
    agent = started(repo, host)
    payload = agent.payload(kind, *agent.tool("write" if kind == "before" else "read", "big/x.ts"))
    assert "RULE-a" in agent.send(payload).text
    assert agent.send(payload) == Answer()


def test_copilot_through_both_registrations_acts_once(repo):
    long_rules(repo, "ab")
    arguments, shared = {"path": str(repo.root / "big/x.ts")}, {"cwd": str(repo.root)}
    camel = {"sessionId": "s", "timestamp": 1798219050373, "toolName": "view", "toolArgs": arguments, "toolResult": {}}
    snake = {"session_id": "s", "timestamp": "2026-12-25T17:17:30.373Z", "tool_name": "Read", "tool_input": arguments}
    snake |= {"hook_event_name": "PostToolUse", "tool_result": {}}
    assert "RULE-a" in Agent(repo, "copilot").send(camel | shared).context
    assert Agent(repo, "copilot", entry="claude").send(snake | shared) == Answer()
    alone = repo.run("hook", "claude", stdin=json.dumps(snake | shared | {"session_id": "other"}).encode())
    assert "RULE-a" in json.loads(alone.stdout.splitlines()[-1])["additionalContext"]


def test_a_retry_runs_even_if_the_rule_changed_meanwhile_and_a_later_change_holds_again(repo):
    agent = started(repo, "codex")
    agent.write("src/a.ts")
    agent.boundary()
    repo.rule("api", "src/**", "RULE-second.")
    retry = agent.write("src/a.ts")
    assert not retry.held and "RULE-second" in retry.context
    agent.boundary()
    repo.rule("api", "src/**", "RULE-third.")
    assert agent.write("src/a.ts").held


def test_a_compaction_after_every_hold_is_no_loop(repo):
    agent = Agent(repo, "opencode")
    holds = 0
    while agent.send(agent.payload("before", *agent.tool("write", "src/a.ts"))).held:
        agent.compact()
        holds += 1
        assert holds <= 24
    assert holds == 24


def test_an_index_alone_never_holds(repo):
    repo.config(max_total_chars=130)
    repo.rule("api", "src/**", "Too long for this budget. " * 9)
    answer = started(repo, "codex").write("src/a.ts")
    assert answer == Answer(index_of(".trellis/spec/api.md"))


def test_gemini_agents_and_compressions_are_told_apart_by_their_first_message(repo):
    agent = Agent(repo, "gemini")

    def request(opening):
        agent.boundary(llm_request={"messages": [{"role": "user", "content": opening}]})

    def is_held_once(opening):
        request(opening)
        held = agent.write("src/a.ts").held
        request(opening)
        assert not agent.write("src/a.ts").held
        return held

    assert is_held_once("Go.")
    agent.send(agent.payload("reset", trigger="auto"))
    assert not is_held_once("Go.")
    for _ in range(2):
        agent.send(agent.payload("before", "invoke_agent", {"prompt": "Task."}))
        assert is_held_once("Task.")
        agent.send(agent.payload("after", "invoke_agent", {"prompt": "Task."}))
        assert not is_held_once("Go.")
    assert is_held_once("<state_snapshot>So far.</state_snapshot>")
