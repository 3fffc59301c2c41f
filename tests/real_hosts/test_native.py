"""Whether the host or rulecue brings it, each rule is in the context once before the write."""

import json

import pytest

from tests.real_hosts.steps import agent, read, step, write

pytestmark = pytest.mark.real_host
FRONTMATTERS = {
    "AGENTS.md": "",
    "CLAUDE.md": "",
    "GEMINI.md": "",
    ".claude/rules/always.md": "",
    ".claude/rules/every.md": "paths: ['**']",
    ".claude/rules/scoped.md": "paths: ['api/**']",
    ".claude/rules/excluded.md": "paths: ['api/**']",
    ".cursor/rules/always.mdc": "alwaysApply: true",
    ".github/copilot-instructions.md": "",
    ".github/instructions/every.instructions.md": "applyTo: '**/*'",
    "api/AGENTS.md": "",
    "api/CLAUDE.md": "",
    "api/GEMINI.md": "",
    "api/.claude/rules/always.md": "",
}
# What a host loads that rulecue cannot be sure of, and so sends too.
REPEATED = {"copilot": [".claude/rules/every.md", "api/.claude/rules/always.md"]}


def marker(path):
    """One word, so that no two rules are taken for copies."""
    return f"RULE{list(FRONTMATTERS).index(path):02}"


def play(lab, host, steps, **more):
    for path, frontmatter in FRONTMATTERS.items():
        lab.repo.write(path, f"---\n{frontmatter}\n---\n{marker(path)}\n" if frontmatter else f"{marker(path)}\n")
    lab.repo.write("api/a.txt")
    lab.repo.write(".claude/settings.local.json", json.dumps({"claudeMdExcludes": ["**/excluded.md"]}))
    lab.repo.write("opencode.json", json.dumps({"instructions": [".cursor/rules/*.mdc"]}))
    lab.init(host)
    lab.repo.config(hold=True, always_on=True)
    return lab.play(host, steps, **more)


def not_once(text):
    return {path: count for path in FRONTMATTERS if (count := text.count(marker(path))) != 1}


@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "opencode-2", "gemini", "copilot", "pi", "pi-1"])
def test_each_rule_is_there_once(lab, host):
    seen = play(lab, host, [step("start", read("api/a.txt")), step("read", write("api/b.txt")), step("end")])
    assert "api/b.txt" in seen["end"]["files"]
    assert not_once(seen["end"]["text"]) == dict.fromkeys(REPEATED.get(host, ()), 2)


@pytest.mark.parametrize(
    ("host", "path", "more"),
    [
        ("claude", ".claude/agents/mine.md", ""),
        ("claude", ".claude/agents/mine.md", "omitClaudeMd: true\n"),
        ("copilot", ".github/agents/mine.agent.md", ""),
        ("gemini", "../home/.gemini/agents/mine.md", ""),
    ],
)
def test_a_custom_agent_lacks_no_rule(lab, host, path, more):
    lab.repo.write(path, f"---\nname: mine\ndescription: A helper.\n{more}---\nHelp.\n")
    helper = agent(step("sub starts", read("api/a.txt")), step("sub has read"))
    seen = play(lab, host, [step("start", helper), step("end")], agent_type="mine")
    assert 0 not in not_once(seen["sub has read"]["text"]).values()
