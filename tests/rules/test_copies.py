"""One rule that is kept in several formats."""

from tests.support.agents import Agent
from tests.support.library import governing

PROSE = "Keep handlers thin and move every decision into the domain layer, where tests can reach it without a server. "


def test_copies_are_delivered_once_and_namesakes_are_not_copies(repo):
    repo.rule("api", "src/**", PROSE * 3 + "See .claude/rules/db.md.", folder=".claude/rules")
    repo.write(".cursor/rules/api.mdc", f"---\nglobs: src/**,lib/**\n---\n{PROSE * 3}See .cursor/rules/db.mdc too.")
    repo.write(
        ".kiro/steering/other.md",
        f"---\ninclusion: fileMatch\nfileMatchPattern: '**'\n---\n{PROSE * 3}\nSee .claude/rules/db.md.",
    )
    repo.rule("api", "src/**", "Version every route.", folder=".clinerules")
    repo.rule("linked", "src/**", folder=".agents/rules")
    (repo.root / ".claude/rules/shared").symlink_to("../../.agents/rules")
    assert governing(repo, "src/a") == [".agents/rules/linked.md", ".clinerules/api.md", ".cursor/rules/api.mdc"]
    agent = Agent(repo, "codex")
    assert agent.write("lib/a").held
    assert "Keep handlers" not in agent.write("src/a").text


def test_near_copies_in_one_format_are_two_rules(repo):
    for folder, last in (("backend", "Use tabs."), ("frontend", "Use spaces.")):
        repo.rule(f"{folder}/index", "src/**", PROSE * 3 + last)
    repo.write(".cursor/rules/index.mdc", f"---\nglobs: src/**\n---\n{PROSE * 3}Use either.")
    assert governing(repo, "src/a") == [".trellis/spec/backend/index.md", ".trellis/spec/frontend/index.md"]


def test_namesakes_that_govern_different_files_are_not_copies(repo):
    shared = "# Testing\n\n- Write a test for each fault.\n- Keep tests beside the code.\n- Never call the network.\n"
    repo.rule("frontend/testing", "web/**", shared + "- Use vitest, with the shared setup.", folder=".claude/rules")
    repo.write(".cursor/rules/backend/testing.mdc", f"---\nglobs: api/**\n---\n{shared}- Use pytest.")
    agent = Agent(repo, "codex")
    text = agent.write("api/a.py").text
    assert "Use pytest" in text and "vitest" not in text
    assert "Use vitest" in agent.write("web/a.ts").text
    assert not any(rule["copies"] for rule in repo.json("list")["rules"])


def test_a_file_that_only_one_copy_governs_gets_that_copy(repo):
    repo.rule("api", "src/**", PROSE * 3 + "And log each request that fails.", folder=".claude/rules")
    repo.write(".cursor/rules/api.mdc", f"---\nglobs: src/**,lib/**\n---\n{PROSE * 3}")
    assert governing(repo, "src/a") == [".claude/rules/api.md"]
    assert governing(repo, "lib/a") == [".cursor/rules/api.mdc"]
