"""The settings and the kinds of agent that change what a host loads by itself."""

import json
import os

import pytest

from tests.support.agents import Agent


def is_sent_on_read(agent, path="src/a.ts"):
    return "RULE-it" in agent.read(path, **agent.showing("old")).text


def holds(agent, path="src/a.ts"):
    return "RULE-it" in agent.write(path).text


@pytest.mark.parametrize(
    ("file", "excludes", "sent"),
    [
        (".claude/settings.json", ["**/it.md"], True),
        (".claude/settings.local.json", ["**/.claude/rules/**"], True),
        ("../home/.claude/settings.json", ["ROOT/.claude/rules/{it,other}.md"], True),
        (".claude/settings.json", ["**/@(it|other).md"], True),
        (".claude/settings.json", ["**/other.md", "**/vendor/**"], False),
    ],
)
def test_a_rule_that_claude_code_is_told_to_leave_out_is_sent(repo, file, excludes, sent):
    repo.rule("it", "src/*", folder=".claude/rules")
    repo.write(file, json.dumps({"claudeMdExcludes": excludes}).replace("ROOT", str(repo.root)))
    assert is_sent_on_read(Agent(repo)) == sent


def test_settings_that_name_exclusions_and_cannot_be_read_leave_nothing_to_claude_code(repo):
    repo.write("src/CLAUDE.md", "RULE-it.")
    repo.write(".claude/settings.json", '{"claudeMdExcludes": [')
    assert is_sent_on_read(Agent(repo))


@pytest.mark.parametrize("excluded", ["CLAUDE.md", "AGENTS.md"])
def test_an_import_is_lost_to_claude_code_when_either_end_is_excluded(repo, excluded):
    repo.write("src/AGENTS.md", "RULE-it.")
    repo.write("src/CLAUDE.md", "@AGENTS.md")
    repo.write(".claude/settings.json", json.dumps({"claudeMdExcludes": [f"**/src/{excluded}"]}))
    assert is_sent_on_read(Agent(repo))


def test_claude_code_loads_nothing_for_a_file_outside_its_start_folder(repo):
    repo.rule("it", "src/*", folder=".claude/rules")
    repo.write("web/a.ts")
    assert is_sent_on_read(Agent(repo, cwd=repo.root / "web"), repo.root / "src/a.ts")


@pytest.mark.parametrize(
    ("agent_type", "sent"), [("general-purpose", False), ("mine", False), ("bare", True), ("plugin:theirs", True)]
)
def test_only_some_of_claude_codes_sub_agents_start_with_its_files(repo, agent_type, sent):
    repo.config(hold=True, always_on=True)
    repo.write("CLAUDE.md", "RULE-it.")
    repo.write(".claude/agents/one.md", "---\nname: mine\n---\n")
    repo.write(".claude/agents/two.md", "---\nname: bare\nomitClaudeMd: true\n---\n")
    agent = Agent(repo, name="helper")
    agent.extra = {"agent_type": agent_type}
    assert holds(agent) == sent


ALWAYS_ON = {
    "AGENTS.md": ("", {"codex", "opencode", "pi", "copilot", "cursor"}),
    "CLAUDE.md": ("", {"claude", "opencode", "pi", "copilot"}),
    "GEMINI.md": ("", {"gemini", "copilot"}),
    ".claude/rules/it.md": ("", {"claude", "copilot"}),
    ".github/copilot-instructions.md": ("", {"copilot"}),
    ".cursor/rules/it.mdc": ("---\nalwaysApply: true\n---\n", {"cursor"}),
}


@pytest.mark.parametrize("path", ALWAYS_ON)
def test_an_always_on_rule_is_sent_to_the_hosts_that_do_not_start_with_it(repo, path):
    frontmatter, loading = ALWAYS_ON[path]
    repo.config(hold=True, always_on=True)
    repo.write(path, f"{frontmatter}RULE-it.\n")
    hosts = ("claude", "codex", "opencode", "gemini", "copilot", "pi", "cursor")
    assert {host for host in hosts if not holds(Agent(repo, host))} == loading


def test_a_file_that_changed_after_the_host_read_it_is_sent(repo):
    repo.config(always_on=True)
    file = repo.write("AGENTS.md", "RULE-it.")
    agent = Agent(repo, "codex")
    agent.boundary()
    assert not holds(agent)
    os.utime(file, (file.stat().st_mtime + 60,) * 2)
    assert holds(agent)


def test_codex_does_not_get_what_agents_md_includes_or_what_a_link_as_text_names(repo):
    repo.write("a/AGENTS.md", "@more.md\n")
    repo.write("a/more.md", "RULE-it.")
    repo.write("b/AGENTS.md", "../a/more.md")
    assert all(holds(Agent(repo, "codex", cwd=repo.root / name, session=name)) for name in "ab")


@pytest.mark.parametrize(
    ("files", "sent"),
    [
        ({"~/config.toml": "project_doc_max_bytes = 0"}, True),
        ({"~/config.toml": "[profiles.small]\nproject_doc_max_bytes = 10"}, True),
        ({"~/small.config.toml": "project_doc_max_bytes = 10"}, True),
        ({"~/config.toml": "project_doc_max_bytes = "}, True),
        ({"~/config.toml": "project_doc_max_bytes = 65536"}, False),
        ({".codex/config.toml": "project_doc_max_bytes = 10"}, True),
        ({"~/config.toml": "project_doc_max_bytes = 0", ".codex/config.toml": "project_doc_max_bytes = 99"}, True),
        (
            {
                "~/config.toml": 'project_doc_max_bytes = 0\nprojects."ROOT".trust_level = "trusted"',
                ".codex/config.toml": "project_doc_max_bytes = 99",
            },
            False,
        ),
    ],
)
def test_codex_loads_as_much_as_its_settings_allow(repo, files, sent):
    repo.write("a/AGENTS.md", "RULE-it, in more than ten bytes.")
    for path, content in files.items():
        repo.write(path.replace("~", "../home/.codex"), content.replace("ROOT", str(repo.root)))
    assert holds(Agent(repo, "codex", cwd=repo.root / "a")) == sent


@pytest.mark.parametrize(("names", "sent"), [("AGENTS.md", False), (["A.md", "AGENTS.md"], False), ("A.md", True)])
def test_gemini_starts_with_the_files_that_its_settings_name(repo, names, sent):
    repo.write("a/AGENTS.md", "RULE-it.")
    repo.write("../home/.gemini/settings.json", f'// Mine.\n{{"context": {{"fileName": {json.dumps(names)},}}}}')
    assert holds(Agent(repo, "gemini", cwd=repo.root / "a")) == sent


def test_opencode_starts_with_any_rule_that_its_plugin_reports(repo):
    agent = Agent(repo, "opencode")
    agent.extra = {"instructions": [str(repo.rule("it", "src/*"))]}
    assert not holds(agent)


@pytest.mark.parametrize("host", ["opencode", "pi"])
def test_what_a_plugin_reports_as_loaded_is_believed(repo, host):
    file = repo.write("a/AGENTS.md", "RULE-it.")
    for instructions in ([], [str(file)]):
        agent = Agent(repo, host, cwd=repo.root / "a", session=str(instructions))
        agent.extra = {"instructions": instructions}
        assert holds(agent) == (not instructions)


@pytest.mark.parametrize(("agent_type", "sent"), [("general-purpose", False), ("reviewer", True)])
def test_copilots_custom_agents_are_sent_everything(repo, agent_type, sent):
    repo.write(".github/instructions/it.instructions.md", "---\napplyTo: '**'\n---\nRULE-it.")
    agent = Agent(repo, "copilot")
    agent.extra = {"agentType": agent_type}
    assert holds(agent) == sent
