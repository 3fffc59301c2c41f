"""What each host loads by itself is not sent, and all else is."""

import pytest

from tests.support.agents import Agent, Answer

INSTRUCTIONS = ".github/instructions/it.instructions.md"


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


def read(agent, path="src/a.ts"):
    return agent.read(path, **agent.showing("old"))


def is_sent(answer):
    return "RULE-it" in answer.text


def rule_file(frontmatter):
    return f"---\n{frontmatter}\n---\nRULE-it.\n"


@pytest.mark.parametrize(
    ("content", "path", "sent"),
    [
        (rule_file("paths: ['src/*']"), "src/a.ts", False),
        (rule_file("paths: **/*.ts"), "src/a.ts", False),
        (rule_file("paths: ['src/*', '!src/b.ts']"), "src/a.ts", False),
        (rule_file("paths: ['src/*', './lib/*']"), "src/a.ts", False),
        (rule_file("paths: ['src/*', './lib/*']"), "lib/a.ts", True),
        (rule_file("paths: ['src/*', '!./src/b.ts']"), "src/a.ts", True),
        (rule_file("paths: ['src/*', '!src/*.ts', 'src/a.ts']"), "src/a.ts", True),
        (rule_file("paths: src/*;lib/*"), "src/a.ts", True),
        (rule_file("paths: ['src/*']").encode("utf-16"), "src/a.ts", True),
        (rule_file("paths: ['src/*']"), "src/a.ipynb", True),
    ],
)
def test_claude_code_loads_a_rule_whose_patterns_it_reads_as_we_do(repo, content, path, sent):
    repo.write(".claude/rules/it.md", content)
    assert is_sent(read(Agent(repo), path)) == sent


@pytest.mark.parametrize(("lines", "sent"), [(4900, False), (5100, True)])
def test_claude_code_loads_a_rule_whole_up_to_40_000_characters(repo, lines, sent):
    repo.config(hold=False)
    repo.rule("it", "src/*", "RULE-it.\n" + "A line.\n" * lines, folder=".claude/rules")
    assert is_sent(read(Agent(repo))) == sent


@pytest.mark.parametrize(
    ("command", "sent"),
    [
        ("head -n 5 src/a.ts", False),
        ("sed -n '1,5p' src/a.ts", False),
        ("grep -n word src/a.ts", False),
        ("tail src/a.ts", True),
        ("cat src/a.ts src/b.ts", True),
        ("cat 'src/a.ts'", True),
    ],
)
def test_claude_code_loads_after_only_the_plainest_shell_reads(repo, command, sent):
    repo.rule("it", "src/*", folder=".claude/rules")
    repo.write("src/a.ts")
    assert is_sent(Agent(repo).shell(command)) == sent


def test_claude_code_loads_nothing_after_a_failure_through_a_link_or_when_told_not_to(repo):
    repo.rule("it", "src/*", folder=".claude/rules")
    (repo.root / "alias.ts").symlink_to(repo.write("src/a.ts"))
    failing = Agent(repo, session="failing")
    assert is_sent(failing.read("src/a.ts", **failing.failure()))
    assert is_sent(read(Agent(repo, session="link"), "alias.ts"))
    assert is_sent(read(Agent(repo, session="off", env={"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"})))


def test_claude_code_loads_nothing_from_another_worktree(repo, tmp_path):
    repo.rule("it", "src/*", folder=".claude/rules")
    repo.commit()
    repo.git("worktree", "add", tmp_path / "linked")
    assert is_sent(read(Agent(repo), tmp_path / "linked/src/a.ts"))


def test_claude_code_loads_after_a_write_but_not_before_it(repo):
    repo.config(hold=False)
    repo.rule("it", "src/*", folder=".claude/rules")
    assert Agent(repo, session="free").write("src/a.ts") == Answer()
    repo.config(hold=True)
    assert is_sent(Agent(repo, session="held").write("src/a.ts"))


def test_a_rule_that_is_edited_after_the_host_loaded_it_is_sent(repo):
    repo.rule("it", "src/*", "The first text.", folder=".claude/rules")
    agent = Agent(repo)
    assert read(agent) == Answer()
    assert [event["kind"] for event in repo.json("log")["events"]] == ["native"]
    repo.rule("it", "src/*", folder=".claude/rules")
    assert is_sent(read(agent))


@pytest.mark.parametrize(
    ("files", "sent"),
    [
        ({}, False),
        ({"src/CLAUDE.md": "@AGENTS.md\nAnd more."}, False),
        ({"src/CLAUDE.md": "Something else."}, True),
        ({"CLAUDE.md": "At the root."}, True),
        ({"CLAUDE.local.md": "Mine."}, True),
        ({".claude/CLAUDE.md": "In the folder."}, True),
    ],
)
def test_claude_code_loads_agents_md_through_an_import_or_where_there_is_no_claude_md(repo, files, sent):
    for path, content in {"src/AGENTS.md": "RULE-it.", **files}.items():
        repo.write(path, content)
    assert is_sent(read(Agent(repo))) == sent


def test_claude_code_loads_a_lone_agents_md_only_for_a_read_in_a_release_that_was_tested(repo):
    repo.write("src/AGENTS.md", "RULE-it.")
    assert is_sent(Agent(repo, session="older").read("src/a.ts"))
    shell = Agent(repo, session="shell")
    assert is_sent(shell.shell("cat src/a.ts", **shell.showing("old")))
    (repo.root / "src/CLAUDE.md").symlink_to("AGENTS.md")
    assert Agent(repo).read("src/a.ts") == Answer()


@pytest.mark.parametrize("host", ["codex", "opencode", "pi"])
def test_agents_md_at_or_above_the_start_folder_is_in_every_request(repo, host):
    for folder in ("a", "a/b", "a/b/c"):
        repo.write(f"{folder}/AGENTS.md", f"RULE in {folder}.")
    repo.rule("it", "**", folder="a/b/.claude/rules")
    agent = Agent(repo, host, cwd=repo.root / "a/b")
    for _ in range(2):
        answer = agent.write("c/x.ts")
        assert is_sent(answer)
        assert answer.text.count("RULE in") == answer.text.count("RULE in a/b/c.") == 1
        agent.compact()


@pytest.mark.parametrize("host", ["codex", "opencode", "pi"])
def test_agents_md_is_sent_where_it_is_overridden_or_only_starts_like_the_start_folder(repo, host):
    repo.write("a/AGENTS.md", "RULE-it.")
    repo.write("ab/x.ts")
    assert is_sent(Agent(repo, host, cwd=repo.root / "ab").write("../a/x.ts"))
    repo.write("a/AGENTS.override.md", "In its place.")
    assert is_sent(Agent(repo, host, cwd=repo.root / "a", session="two").write("x.ts"))


@pytest.mark.parametrize(("host", "extra", "sent"), [("codex", 0, False), ("codex", 1, True), ("pi", 1, False)])
def test_codex_starts_with_32_kib_of_agents_md_in_all(repo, host, extra, sent):
    repo.write("AGENTS.md", "x" * (32 * 1024 - len("RULE-it.") + extra))
    repo.write("a/AGENTS.md", "RULE-it.")
    assert is_sent(Agent(repo, host, cwd=repo.root / "a").write("x.ts")) == sent


@pytest.mark.parametrize(
    ("host", "path", "shown", "sent"),
    [
        ("opencode", "src/AGENTS.md", "old\n1: RULE-it.\n2: And more.", False),
        ("opencode", "src/AGENTS.md", "old\n1: RULE-it.", True),
        ("opencode", "src/AGENTS.md", "old", True),
        ("opencode", ".claude/rules/it.md", "old\nRULE-it.\nAnd more.", True),
        ("pi", "src/AGENTS.md", "old\nRULE-it.\nAnd more.", True),
    ],
)
def test_opencode_appends_agents_md_to_a_result_where_we_can_see_it(repo, host, path, shown, sent):
    frontmatter = "" if path.endswith("AGENTS.md") else "---\npaths: src/*\n---\n"
    repo.write(path, f"{frontmatter}RULE-it.\nAnd more.\n")
    agent = Agent(repo, host)
    assert is_sent(agent.read("src/a.ts", **agent.showing(shown))) == sent
    assert agent.write("src/a.ts") == Answer()


@pytest.mark.parametrize(
    ("place", "frontmatter", "sent"),
    [
        (INSTRUCTIONS, "applyTo: '**'", False),
        (INSTRUCTIONS, "applyTo: '**/*'", False),
        (INSTRUCTIONS, "applyTo: '**,lib/*'", True),
        (INSTRUCTIONS, "applyTo: **", True),
        (f"src/{INSTRUCTIONS}", "applyTo: '**'", True),
        (".claude/rules/it.md", "paths: ['**']", True),
    ],
)
def test_copilot_starts_with_its_own_rules_for_every_file(repo, place, frontmatter, sent):
    repo.write(place, rule_file(frontmatter))
    assert is_sent(Agent(repo, "copilot").write("src/a.ts")) == sent


@pytest.mark.parametrize(
    ("place", "frontmatter", "path", "sent"),
    [
        (INSTRUCTIONS, "applyTo: 'src/**'", "src/deep/a.ts", False),
        (INSTRUCTIONS, "applyTo: 'src/*.ts'", "src/a.ts", False),
        (INSTRUCTIONS, "applyTo: '*.ts'", "a.ts", True),
        (INSTRUCTIONS, "applyTo: './src/**'", "src/a.ts", True),
        (INSTRUCTIONS, "applyTo: '/src/**'", "src/a.ts", True),
        (INSTRUCTIONS, "applyTo: 'src/deep'", "src/deep/a.ts", True),
        (INSTRUCTIONS, "applyTo: 'src/**,!src/b.ts'", "src/a.ts", True),
        (f"pkg/{INSTRUCTIONS}", "applyTo: 'src/**'", "pkg/src/a.ts", True),
        (".claude/rules/it.md", "paths: ['**/*.ts']", "src/a.ts", False),
        (".claude/rules/it.md", "paths: **/*.ts", "src/a.ts", True),
        ("src/AGENTS.md", "", "src/a.ts", False),
    ],
)
def test_copilot_loads_on_a_view_the_rules_whose_patterns_are_plain(repo, place, frontmatter, path, sent):
    repo.write(place, rule_file(frontmatter))
    assert is_sent(read(Agent(repo, "copilot"), path)) == sent


def test_copilot_loads_only_on_a_view_and_not_after_a_compaction(repo):
    repo.write(INSTRUCTIONS, rule_file("applyTo: 'src/**'"))
    assert is_sent(Agent(repo, "copilot", session="shell").shell("cat src/a.ts"))
    agent = Agent(repo, "copilot")
    assert read(agent) == agent.write("src/a.ts") == Answer()
    agent.compact()
    assert is_sent(read(agent))


@pytest.mark.parametrize(
    ("host", "loaded"),
    [
        ("claude", {"claude", "agents"}),
        ("codex", set()),
        ("opencode", set()),
        ("gemini", set()),
        ("copilot", {"claude", "copilot", "agents"}),
        ("pi", set()),
        ("cursor", set()),
    ],
)
def test_on_a_read_every_format_that_the_host_does_not_load_is_sent(repo, host, loaded):
    repo.rule("trellis", "src/**")
    repo.rule("claude", "src/**", folder=".claude/rules")
    repo.write(".cursor/rules/cursor.mdc", "---\nglobs: src/**\n---\nRULE-cursor.")
    repo.write(INSTRUCTIONS, "---\napplyTo: src/**\n---\nRULE-copilot.")
    repo.write("src/AGENTS.md", "RULE-agents.")
    text = read(Agent(repo, host)).context
    formats = ("trellis", "claude", "cursor", "copilot", "agents")
    assert {name for name in formats if f"RULE-{name}." not in text} == loaded
