"""Skills, rules that only link to a document, and versioned folders, through the real hook."""

import os

import pytest

from tests.support.agents import HOSTS, Agent

SKILL = "---\nname: forms\ndescription: How we build forms.\n{}---\nTHE-STEPS @other.md\n"


@pytest.fixture
def repo(repo):
    repo.config(hold=True)
    return repo


def sent(repo, path="src/a.ts", session="one"):
    return Agent(repo, "codex", session=session).write(path).text


@pytest.mark.parametrize("host", HOSTS)
def test_a_skill_with_paths_brings_its_description_and_path_before_the_write(repo, host):
    repo.write(".claude/skills/forms/SKILL.md", SKILL.format("paths: src/**\n"))
    answer = Agent(repo, host).write("src/a.ts")
    assert answer.held and "How we build forms." in answer.text
    assert "instructions are in .claude/skills/forms/SKILL.md" in answer.text and "THE-STEPS" not in answer.text


def test_a_skill_counts_once_and_only_while_it_has_paths(repo):
    repo.write(".agents/skills/forms/SKILL.md", SKILL.format(""))
    repo.write(".agents/skills/forms/notes.md", "---\npaths: src/**\n---\nNOTES")
    repo.write(".agents/skills/mine/SKILL.md", SKILL.format("paths: src/**\ndisable-model-invocation: true\n"))
    repo.write(".claude/skills/README.md")
    os.symlink("../../.agents/skills/forms", repo.root / ".claude/skills/forms")
    assert not sent(repo)
    repo.write(".agents/skills/forms/SKILL.md", SKILL.format("paths:\n  - src/**\n"))
    assert sent(repo).count("How we build forms.") == 1
    assert not sent(repo, "docs/a.md", session="two")


def test_a_skill_without_a_description_is_still_named(repo):
    repo.write(".agents/skills/forms/SKILL.md", "---\npaths: src/**\n---\nTHE-STEPS")
    text = sent(repo)
    assert ".agents/skills/forms/SKILL.md" in text and "THE-STEPS" not in text


@pytest.mark.parametrize(
    ("path", "frontmatter", "is_sent"),
    [
        (".qwen/rules/web/a.md", "paths:\n- 'src/**/*.ts'", True),
        (".qwen/rules/a.md", "description: Always on.", False),
        ("src/.qwen/rules/a.md", "description: Always on.", True),
        (".omp/rules/a.mdc", "globs: ['src/**']\nenabled: true", True),
        (".omp/rules/a.md", "globs: ['src/**']\nenabled: false", False),
        ("src/.omp/rules/a.md", "description: On request.", False),
        ("src/.omp/rules/a.md", "alwaysApply: true", True),
    ],
)
def test_the_rules_of_qwen_and_omp(repo, path, frontmatter, is_sent):
    repo.write(path, f"---\n{frontmatter}\n---\nRULE-it.\n")
    assert ("RULE-it." in sent(repo)) == is_sent


@pytest.mark.parametrize(
    ("body", "is_included"),
    [
        ("Follow [tests.md](mdc:docs/tests.md).", True),
        ("# Tests\r\n\r\nSee [`tests`](../../docs/tests.md#names) before you change a test.\r\n", True),
        ("请遵循[测试规范](/docs/tests.md)。", True),
        ('[Tests](../../docs/our%20tests.md "How we test")', True),
        ("Name tests well, and keep each of them short. " * 3 + "[More](mdc:docs/tests.md).", False),
        ("Write links as `[tests](mdc:docs/tests.md)`.", False),
        ("Follow [tests](https://example.com/docs/tests.md).", False),
        ("Never edit [this](mdc:docs/tests.py).", False),
        ("Follow [my notes](mdc:private/tests.md).", False),
    ],
)
def test_a_rule_that_is_little_more_than_a_link_includes_the_document(repo, body, is_included):
    for path in ("docs/tests.md", "docs/our tests.md", "docs/tests.py", "private/tests.md"):
        repo.write(path, "THE-DOCUMENT links to [another](other.md).\n")
    repo.write("docs/other.md", "ANOTHER")
    repo.write(".gitignore", "private/\n")
    repo.write(".cursor/rules/tests.mdc", f"---\nglobs: src/**\n---\n{body}")
    repo.commit()
    text = sent(repo)
    assert "tests.mdc" in text and "ANOTHER" not in text
    assert ("THE-DOCUMENT" in text) == is_included


@pytest.mark.parametrize(
    "versions", [("1.9.0", "1.10.0-rc.1", "1.10.0"), ("v2", "v9", "v10"), ("f00ba12", "1234567", "abc1234")]
)
def test_a_star_in_the_users_sources_follows_each_plugins_newest_version(repo, versions):
    def install(plugin, version, age):
        rule = f"---\npaths: src/**\n---\nRULE-{plugin}-{version}!\n"
        os.utime(repo.write(f"../home/plugins/{plugin}/{version}/rules/a.md", rule).parent, (age, age))

    repo.write("../home/.config/rulecue/config.yaml", "spec_injection:\n  sources: [~/plugins/*/*/rules]\n")
    assert not sent(repo)
    install("other", "0.1.0", 1)
    for age, version in enumerate(versions, 1):
        install("style", version, age)
        text = sent(repo, session=version)
        assert f"RULE-style-{version}!" in text and "RULE-other" in text and text.count("RULE-") == 2
