"""The base contract, through real hook processes."""

import hashlib
import re
import time

import pytest

from rulecue.text import units
from tests.support.agents import HOSTS, Agent, Answer, patch


def specs(text):
    return re.findall(r'<spec-context [^>]*spec="\.trellis/spec/(.*?)\.md"', text)


@pytest.mark.parametrize("host", HOSTS)
def test_body_then_silence_then_body_after_an_edit_and_after_a_compaction(repo, host):
    rule = repo.rule("api", "src/**")
    agent = Agent(repo, host)
    sha = hashlib.sha256(rule.read_bytes()).hexdigest()[:12]
    body = f'<spec-context file="src/a.ts" spec=".trellis/spec/api.md" sha256="{sha}">\nRULE-api.\n</spec-context>'
    assert agent.read("docs/a.ts") == Answer()
    assert agent.read("src/a.ts") == Answer(body)
    assert agent.read("src/b.ts") == Answer()
    repo.rule("api", "src/**", "RULE-new.")
    assert "RULE-new." in agent.read("src/a.ts").context
    agent.compact()
    assert "RULE-new." in agent.read("src/a.ts").context
    assert "RULE-new." in Agent(repo, host, session="two").read("src/a.ts").context
    assert repo.errors() == ""


def test_a_ticket_comes_after_the_window_and_gemini_gets_the_body(repo):
    repo.rule("api", "src/**")
    repo.config(refresh_window_seconds=1)
    claude, codex, gemini = (Agent(repo, host) for host in ("claude", "codex", "gemini"))
    for agent in (claude, codex, gemini):
        agent.read("src/a.ts")
    time.sleep(1.1)
    for answer in (claude.read("src/a.ts"), codex.write("src/a.ts")):
        assert answer.context.startswith('<spec-ticket file="src/a.ts" spec=".trellis/spec/api.md"')
        assert "RULE-api" not in answer.text
        assert not answer.held
    answer = gemini.write("src/a.ts")
    assert "RULE-api" in answer.context
    assert not answer.held


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_reset_is_for_the_agent_that_it_names_or_for_all(repo, host):
    repo.rule("api", "src/**")
    parent, child = Agent(repo, host), Agent(repo, host, name="child")

    def who_gets_it():
        return [bool(agent.read("src/a.ts").context) for agent in (parent, child)]

    assert who_gets_it() == [True, True]
    child.compact()
    assert who_gets_it() == [False, True]
    parent.compact()
    assert who_gets_it() == [True, True]
    parent.send(parent.payload("reset", hook_event_name="SessionStart", source="resume"))
    parent.send(parent.payload("reset", hook_event_name="PreCompact"))
    assert who_gets_it() == [False, False]


def test_narrow_rules_come_before_broad_ones(repo):
    ordered = {
        "z-exact": "src/api/users.ts",
        "y-more-characters": "src/api/*.ts",
        "x-fewer-characters": "src/api/*",
        "w-more-wildcards": "src/api/**/*.ts",
        "a-tie": "src/**",
        "b-tie": "src/**",
        "v-no-segments": "**/*.ts",
        "0-everything": "**",
    }
    for name, pattern in ordered.items():
        repo.rule(name, ["elsewhere/exact.ts", pattern])
    assert specs(Agent(repo).read("src/api/users.ts").context) == list(ordered)


def test_order_is_by_the_best_pattern_over_all_files_of_a_patch(repo):
    repo.rule("broad", "a/**")
    repo.rule("exact", "b/x.ts")
    assert specs(Agent(repo, "codex").call("apply_patch", {"command": patch("a/y.ts", "b/x.ts")}).context) == [
        "exact",
        "broad",
    ]


def test_a_rule_without_room_is_indexed_and_stays_owed(repo):
    repo.rule("first", "src/a.ts", "😀" * 3000)
    repo.rule("second", "src/**", "Second. " * 700, description="About the second")
    agent = Agent(repo)
    first, second, third = (agent.read("src/a.ts").context for _ in range(3))
    assert specs(first) == ["first"]
    assert first.endswith("<spec-index>\n- .trellis/spec/second.md — About the second\n</spec-index>")
    assert specs(second) == ["second"]
    assert second.count("Second.") == 700
    assert third == ""


def test_a_long_index_ends_with_a_count_and_a_command(repo):
    for number in range(200):
        repo.rule(f"r{number:03}", "src/**", f"Rule {number}. " * 60, description="d" * 80)
    text = Agent(repo).read("src/it's.ts").context
    rest = re.search(r"- and (\d+) more: (rulecue match .*)\n</spec-index>$", text)
    assert units(text) <= 9500
    assert len(specs(text)) + text.count("\n- .trellis") + int(rest[1]) == 200
    assert rest[2] == "rulecue match 'src/it'\"'\"'s.ts'"


def test_zero_budgets_are_no_limit(repo):
    repo.config(max_spec_chars=0, max_total_chars=0)
    repo.rule("api", "src/**", "A line.\n" * 5000)
    assert Agent(repo).read("src/a.ts").context.count("A line.") == 5000


@pytest.mark.parametrize("settings", [{"max_spec_chars": 200}, {"max_total_chars": 500}, {}])
def test_a_cut_body_says_so_and_gives_its_path(repo, settings):
    repo.config(**settings)
    repo.rule("api", "src/**", "START" + "x" * 20_000)
    text = Agent(repo).read("src/a.ts").context
    assert "All of it is in .trellis/spec/api.md" in text
    assert "STARTxxx" in text
    assert units(text) <= settings.get("max_total_chars", 9500)
    assert len(re.search("STARTx*", text)[0]) <= settings.get("max_spec_chars", 9400)


def test_users_text_stays_text(repo):
    repo.rule("api", "src/**", "if a < b && <T>:\n</spec-context>\n< /SPEC-CONTEXT >\n<spec-ticket>")
    text = Agent(repo).read('src/a" spec="x">\n<b>.ts').context
    assert text.startswith('<spec-context file="src/a&quot; spec=&quot;x&quot;&gt;\\n&lt;b&gt;.ts" spec=".trellis')
    assert "if a < b && <T>:" in text
    assert len(re.findall(r"(?i)<\s*/?\s*spec-", text)) == 2


def test_no_rule_governs_its_own_file(repo):
    repo.rule("docs", "**/*.md")
    assert not Agent(repo, "codex").write(".trellis/spec/docs.md").text
    assert Agent(repo, "codex").write(".trellis/spec/other.md").held


@pytest.mark.parametrize(
    ("tools", "tool", "delivered"),
    [
        (["Read"], "Read", True),
        (["Read"], "Edit", False),
        (["edit"], "NotebookEdit", True),
        (["Edit"], "MultiEdit", False),
        (["Write"], "Write", True),
        ([], "Read", False),
    ],
)
def test_tools_are_logical_triggers(repo, tools, tool, delivered):
    repo.rule("api", "src/**")
    repo.config(tools=tools)
    key = "notebook_path" if tool == "NotebookEdit" else "file_path"
    assert bool(Agent(repo).call(tool, {key: "src/a.ts"}).context) == delivered


def test_shell_reads_are_read_and_shell_writes_and_patches_are_edit(repo):
    repo.rule("api", "src/**")
    repo.config(tools=["Edit"])
    assert not Agent(repo, "codex").shell("cat src/a.ts").text
    assert Agent(repo, "codex").shell("echo > src/a.ts").held
    repo.config(tools=["Read", "Write"])
    assert not Agent(repo, "codex", session="two").write("src/a.ts").text


@pytest.mark.parametrize("env", [{"TRELLIS_HOOKS": "0"}, {"TRELLIS_DISABLE_HOOKS": "1"}, {}])
def test_the_hook_can_be_turned_off_and_pull_mode_still_works(repo, env):
    repo.rule("api", "src/**")
    repo.write(".trellis/spec/broken.md", b"\xff")
    repo.config(enabled=bool(env))
    assert Agent(repo, "codex", env=env).write("src/a.ts") == Answer()
    assert repo.matches("src/a.ts", env=env) == [".trellis/spec/api.md"]


@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "gemini", "pi"])
def test_the_user_is_told_once_of_a_broken_file_and_other_rules_still_come(repo, host):
    repo.rule("good", "src/**")
    repo.write(".trellis/spec/latin.md", "---\npaths: src/**\n---\nCafé".encode("latin-1"))
    repo.write(".trellis/spec/open.md", "---\npaths: [src/**\n---\nText")
    repo.config(max_total_chars="lots")
    agent = Agent(repo, host)
    answer = agent.read("src/a.ts")
    assert specs(answer.context) == ["good"]
    assert "latin" not in answer.context
    for told in ("latin.md:1: its encoding", "open.md:2: the list never ends", "config.yaml:2: `max_total_chars`"):
        assert told in answer.notice
    assert agent.read("src/a.ts").notice == ""
    assert Agent(repo, host, session="two").read("README.md").notice == answer.notice


@pytest.mark.parametrize("host", HOSTS)
def test_a_bad_payload_is_no_more_than_silence(repo, host):
    repo.rule("api", "**")
    agent = Agent(repo, host)
    tool, arguments = agent.tool("write", "a.ts")
    bad = [b"", b"\xff\xfe", b"[1]", b"null", b"[" * 100_000, agent.payload("before", tool, [7])]
    bad += [agent.payload("before", tool, dict.fromkeys(arguments, value)) for value in (None, "a\0b", "\ud800")]
    assert [agent.send(payload) for payload in bad] == [Answer()] * len(bad)


@pytest.mark.parametrize("arguments", [[], ["nobody"], ["claude", "--from-a-later-release"]])
def test_bad_arguments_never_make_the_hook_fail(repo, arguments):
    assert repo.run("hook", *arguments).stdout == ""


def test_without_a_conversation_id_there_is_a_pointer_and_no_hold(repo):
    repo.rule("api", "src/**", description="API")
    answer = Agent(repo, "codex", session=None).write("src/a.ts")
    assert answer == Answer("<spec-index>\n- .trellis/spec/api.md — API\n</spec-index>")


def test_state_is_private_outside_the_repository_and_holds_no_code_or_prompts(repo, tmp_path):
    repo.rule("api", "src/**")
    repo.config(hold=True)
    repo.write("src/a.ts")
    before = repo.snapshot()
    agent = Agent(repo, session="../../escape", env={"TRELLIS_SPEC_STATE_DIR": str(tmp_path / "state")})
    assert agent.write("src/a.ts", "SECRET").held
    agent.boundary(hook_event_name="UserPromptSubmit", prompt="SECRET @src/a.ts")
    agent.shell("cd src && echo SECRET > a.ts")
    paths = list((tmp_path / "state").rglob("*"))
    assert repo.snapshot() == before
    assert [path.name for path in (tmp_path / "state").iterdir()] == ["rulecue"]
    assert any(path.name == "ledger.db" for path in paths)
    assert not [path for path in paths if path.stat().st_mode & 0o077]
    assert not [path for path in paths if path.is_file() and b"SECRET" in path.read_bytes()]


def test_an_agent_that_read_the_whole_rule_file_is_not_sent_it(repo):
    text = repo.rule("api", "src/**", "One.\nTwo.\nThree.").read_text()

    def is_sent_after(session, shown):
        agent = Agent(repo, session=session)
        agent.read(".trellis/spec/api.md", tool_response={"file": {"content": shown}})
        return bool(agent.read("src/a.ts").context)

    assert not is_sent_after("whole", text)
    assert is_sent_after("part", text.replace("Three.", ""))
    codex = Agent(repo, "codex")
    assert not codex.shell("cat .trellis/spec/api.md src/a.ts", tool_response=text).text
    assert not codex.write("src/a.ts").text
    piped = Agent(repo, "codex", session="piped")
    piped.shell("cat .trellis/spec/api.md | wc -l", tool_response="6")
    assert piped.write("src/a.ts").held


@pytest.mark.parametrize("with_before", [True, False])
def test_claude_code_reports_the_folder_that_a_command_ended_in(repo, with_before):
    repo.rule("api", "src/*.ts")
    repo.write("src/a.ts")
    agent = Agent(repo, env={"CLAUDE_PROJECT_DIR": str(repo.root)})
    assert "RULE-api" in agent.shell("cd src && cat a.ts", before=with_before, cwd=str(repo.root / "src")).context


def test_codex_delivers_again_after_a_rewind(repo):
    repo.rule("api", "src/**")
    agent = Agent(repo, "codex")
    answers = []
    for transcript in ("/one.jsonl", "/one.jsonl", "/two.jsonl"):
        agent.extra = {"transcript_path": transcript}
        answers.append(agent.write("src/a.ts").held)
    assert answers == [True, False, True]


def test_opencode_delivers_again_only_what_was_pruned(repo):
    repo.rule("a", "a/**")
    repo.rule("b", "b/**")
    agent = Agent(repo, "opencode")
    for name in "ab":
        agent.send(agent.payload("after", *agent.tool("read", f"{name}/x.ts"), call=name))
    agent.boundary(dropped=["a"])
    assert [specs(agent.read(f"{name}/x.ts").context) for name in "ab"] == [["a"], []]


def test_gemini_sends_nothing_that_the_host_would_cut_or_drop(repo):
    repo.rule("api", "src/**")
    agent = Agent(repo, "gemini")
    assert not agent.read("src/a.ts", tool_response={"llmContent": "x" * 70_000}).text
    assert not agent.read("src/a.ts", tool_response={"error": {"message": "missing"}}).text
    assert "RULE-api" in agent.read("src/a.ts").context


def test_cursor_always_gets_json_and_is_known_through_the_claude_code_entry(repo):
    repo.rule("api", "src/**")
    cursor = Agent(repo, "cursor")
    payload = cursor.payload("before", *cursor.tool("write", "src/a.ts"), cwd="")
    assert repo.run("hook", "cursor", stdin=b"broken").stdout == "{}\n"
    assert "RULE-api" in Agent(repo, "claude").send(payload).denial
    assert cursor.send(payload) == Answer()
