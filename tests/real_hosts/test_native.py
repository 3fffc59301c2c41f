"""Whether the host or rulecue brings it, each rule is in the context once before the write."""

import json
import re
import shutil

import pytest

from tests.real_hosts.steps import agent, read, step, write
from tests.support.samples import long_instructions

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


@pytest.mark.parametrize("settings", [None, {}, {"always_on": True}])
def test_codex_gets_each_part_of_a_long_agents_md_once_before_its_first_write(lab, settings):
    content = long_instructions(46_000)
    lab.repo.write("AGENTS.md", content)
    lab.init("codex")
    shutil.rmtree(lab.repo.root / ".trellis", ignore_errors=True)
    if settings is not None:
        lab.repo.config(**settings)
    seen = lab.play("codex", [step("start", write("a.txt")), step("held", write("a.txt")), step("end")])
    lines = re.findall(r"LINE-.*", content)
    assert lines[0] in seen["start"]["text"] and lines[-1] not in seen["start"]["text"]
    assert "a.txt" not in seen["held"]["files"] and "a.txt" in seen["end"]["files"]
    for moment in ("held", "end"):
        assert [line for line in lines if seen[moment]["text"].count(line) != 1] == []


@pytest.mark.parametrize(
    ("host", "path", "tools"),
    [("claude", ".claude/agents/mine.md", "Read, Grep"), ("copilot", ".github/agents/mine.agent.md", "[read, search]")],
)
def test_a_custom_agent_that_only_reads_gets_the_index(lab, host, path, tools):
    lab.repo.write(path, f"---\nname: mine\ndescription: A helper.\ntools: {tools}\n---\nHelp.\n")
    lab.repo.rule("reviewed", "api/**")
    helper = agent(step("sub starts", read("api/a.txt")), step("sub has read"))
    text = play(lab, host, [step("start", helper), step("end")], agent_type="mine")["sub has read"]["text"]
    assert ".trellis/spec/reviewed.md" in text and "RULE-reviewed" not in text
