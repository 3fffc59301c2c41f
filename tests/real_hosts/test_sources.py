"""Real Claude Code gets each rule once, whether it loads that rule itself or only we do."""

import pytest

from tests.real_hosts.steps import read, step, write
from tests.support.texts import TOPICS, shop_spec

pytestmark = pytest.mark.real_host


def test_claude_code_has_each_rule_once_wherever_it_lives(lab):
    repo = lab.repo
    repo.write("CLAUDE.md", "RULE-root.\n")
    repo.write("nested/CLAUDE.md", "RULE-nested.\n")
    repo.write("gemini/GEMINI.md", "RULE-gemini.\n")
    repo.write("neighbour/CLAUDE.md", "@AGENTS.md\n")
    repo.write("neighbour/AGENTS.md", "RULE-neighbour.\n")
    repo.write("astext/CLAUDE.md", "NOTES.md")
    repo.write("astext/NOTES.md", "RULE-astext.\n")
    repo.write("always/.claude/rules/always.md", "RULE-always.\n")
    repo.write(".claude/rules/otherkey.md", "---\nglobs: otherkey/**\n---\nRULE-otherkey.\n")
    for name, start in (("included", "../../"), ("fromroot", "")):
        repo.rule(name, f"{name}/**", f"@{start}handbook/{name}.md", folder=".claude/rules")
        repo.write(f"handbook/{name}.md", f"RULE-{name}.\n")
    outside = repo.rule("outside", "outside/**", folder="../shared").resolve()
    (repo.root / ".claude/rules/outside.md").symlink_to(outside)
    repo.rule("personal", "personal/**", folder="../home/.claude/rules")
    repo.write(
        "../home/.config/rulecue/config.yaml", "spec_injection:\n  always_on: true\n  sources: [~/.claude/rules]\n"
    )
    names = ["nested", "gemini", "neighbour", "astext", "always", "otherkey", "included", "fromroot", "outside"]
    names += ["personal", "root"]
    for name in names:
        repo.write(f"{name}/a.txt")
    lab.init("claude")

    seen = lab.play("claude", [*(step(name, read(f"{name}/a.txt")) for name in names), step("end")])

    assert {name: seen["end"]["text"].count(f"RULE-{name}.") for name in names} == dict.fromkeys(names, 1)


def test_claude_code_is_held_with_a_nested_claude_md_and_a_rule_linked_from_outside(lab):
    lab.repo.write("src/CLAUDE.md", "RULE-nested.\n")
    outside = lab.repo.rule("outside", "src/**", folder="../shared").resolve()
    (lab.repo.root / ".claude").mkdir()
    (lab.repo.root / ".claude/rules").symlink_to(outside.parent)
    lab.init("claude")

    seen = lab.play("claude", [step("first", write("src/a.txt")), step("held", write("src/a.txt")), step("end")])

    assert "src/a.txt" not in seen["held"]["files"] and "src/a.txt" in seen["end"]["files"]
    assert seen["held"]["text"].count("RULE-nested.") == seen["held"]["text"].count("RULE-outside.") == 1
    assert seen["end"]["text"].count("RULE-outside.") == 1


def test_after_init_alone_claude_code_is_held_with_the_topic_of_a_spec_that_has_no_paths(lab):
    lab.repo.write(".trellis/spec/backend/shop.md", shop_spec())
    lab.init("claude")
    change = "tool", ["Write", {"file_path": str(lab.repo.root / "src/pay.txt"), "content": "refund(order)\n"}]

    seen = lab.play("claude", [step("first", change), step("held", change), step("end")])

    assert "src/pay.txt" not in seen["held"]["files"] and "src/pay.txt" in seen["end"]["files"]
    for label in ("held", "end"):
        assert [seen[label]["text"].count(f"RULE-{name}.") for name in TOPICS] == [1, 0, 0, 0, 0, 0]
