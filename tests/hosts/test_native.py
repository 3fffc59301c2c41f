"""What each host loads by itself is not sent, and all else is."""

from tests.support.agents import Agent


def test_claude_code_is_left_to_load_only_what_it_is_known_to(repo):
    repo.config(hold=True)
    for name, pattern in (("plain", "src/*"), ("dotted", "./src/*")):
        repo.rule(name, pattern, folder=".claude/rules")

    def sent(answer):
        return [name for name in ("plain", "dotted") if f"RULE-{name}" in answer.text]

    reader = Agent(repo, session="read")
    assert sent(reader.read("src/a.ts")) == ["dotted"]
    assert not reader.write("src/a.ts").held
    assert sent(Agent(repo, session="cat").shell("cat src/a.ts")) == ["dotted"]
    assert sent(Agent(repo, session="pipe").shell("cat src/a.ts | wc")) == ["plain", "dotted"]
    assert sent(Agent(repo, session="write").write("src/a.ts")) == ["plain", "dotted"]
    assert sent(Agent(repo, "pi").read("src/a.ts")) == ["plain", "dotted"]
