"""Links and includes: what they bring, and where they may not lead."""

import time

import pytest

from rulecue.rules.library import Library
from rulecue.rules.parse import reader
from tests.support.library import governing, problems_at, text_for
from tests.support.repo import Repo


def with_body(repo, body, folder=".claude/rules"):
    repo.rule("a", "src/**", body, folder=folder)
    return text_for(repo, "src/a.ts")


@pytest.mark.parametrize(
    ("body", "sent"),
    [
        ("@../../docs/a.md", "Included."),
        ("@docs/a.md", "Included."),
        ("#[[file:docs/a.md]]", "Included."),
        ("Before.\n@/docs/a.md\nAfter.", "Before.\n\nIncluded.\n\nAfter."),
        ("Follow @docs/a.md, which\nis short.\n\nNext.", "Follow @docs/a.md, which\nis short.\n\nIncluded.\n\nNext."),
        ("@docs/a.md\n@docs/b\\ c.md", "Included.\n\nSecond."),
        ("@docs/sample.py", "`docs/sample.py`:\n```\nprint()\n```"),
        ("See (@README).", "See (@README).\n\nRead me."),
    ],
)
def test_an_include_brings_its_text(repo, body, sent):
    repo.write("docs/a.md", "---\ntitle: A\n---\nIncluded.\n")
    repo.write("docs/b c.md", "Second.\r\n".encode("utf-16"))
    repo.write("docs/sample.py", "print()\n")
    repo.write("README", "Read me.\n")
    repo.git("add", "README", "docs/sample.py")
    assert with_body(repo, body) == sent


@pytest.mark.parametrize(
    "body",
    [
        "Write to team@docs.md or @alice.",
        "@property\n@docs.md(cached=True)",
        "Use `@docs.md` and ``a ` @docs.md``.",
        "```python\n@docs.md\n```",
        "Like so:\n\n    @docs.md\n\n\t@docs.md",
        "- Like so:\n  ~~~\n  @docs.md\n  ~~~",
        "<!--\n@docs.md\n-->\nText. <!-- @docs.md -->",
        "Import from @scope/package, or https://example.com/@docs.md.",
    ],
)
def test_an_address_a_decorator_or_code_is_no_include(repo, body):
    for name in ("docs.md", "alice", "property", "scope/package/index.js"):
        repo.write(name, "INCLUDED")
    assert with_body(repo, body) == body
    assert problems_at(repo, "src/a.ts") == []


def test_an_edit_of_an_included_file_is_an_edit_of_the_rule(repo, codex):
    repo.rule("a", "src/**", "Start. @docs/a.md", folder=".claude/rules")
    time.sleep(0.05)
    assert codex.write("src/a.ts").held
    for text in ("It is there now.", "It has changed."):
        repo.write("docs/a.md", text)
        time.sleep(0.05)
        codex.boundary()
        assert text in codex.write("src/a.ts").text
    codex.boundary()
    assert not codex.write("src/a.ts").text


def test_includes_end_at_a_circle_a_depth_and_a_size(repo):
    for number in range(1, 8):
        repo.write(f"docs/{number}.md", f"Level {number}.\n\n@{number + 1}.md\n\n@1.md")
    repo.write("docs/big.md", "x" * 300_000)
    text = with_body(repo, "@docs/1.md\n\n@docs/big.md\n\n@docs/missing.md")
    assert [text.count(f"Level {number}.") for number in range(1, 8)] == [1, 1, 1, 1, 1, 0, 0]
    deep, big, missing = problems_at(repo, "src/a.ts")
    assert deep.startswith(".claude/rules/a.md:4: `6.md` is not included: it is over 5 includes deep")
    assert ":6: " in big and "over 256 KiB" in big and "no such file" in missing


def test_an_included_line_has_the_number_of_the_line_that_includes_it(repo):
    repo.write("docs/a.md", "One.\nLog through the logger.\n<!-- rulecue: forbid: print -->")
    repo.rule("a", "src/**", "Before.\n\n@docs/a.md\n\nAfter.")
    (match,) = Library([str(repo.root)]).match([str(repo.root / "src/a.ts")])
    reading = reader.read_again(match.rule)
    numbered = dict(zip(reading.body.split("\n"), reading.line_numbers, strict=True))
    assert (numbered["Before."], numbered["Log through the logger."], numbered["After."]) == (4, 6, 8)
    (hit,) = Library([str(repo.root)]).check_hits([str(repo.root / "src/a.ts")])
    assert [check.line for check in hit.rule.directives.checks] == [6]


def link(repo, path, target):
    (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / path).symlink_to(target)


def link_as_text(repo, path, target):
    repo.write(path, target)


def include(repo, path, target):
    repo.write(path, f"Start.\n\n@{target}\n")


def include_a_link(repo, path, target):
    link(repo, "src/innocent.md", target)
    include(repo, path, "innocent.md")


WAYS = [link, link_as_text, include, include_a_link]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("../.env", "a file of secrets"),
        ("../.git/config", "a file in .git"),
        ("../private/notes.md", "a file that git ignores"),
        ("../private/CLAUDE.md", "a file that git ignores"),
        ("../nested/key.pem", "a file of secrets"),
        ("../nested/plans.md", "a file that git ignores"),
        ("../clone/token", "neither Markdown nor tracked"),
        ("../clone/token.md", "a file that git ignores"),
        ("../../home/.claude/rules/own.md", "a file outside the project"),
    ],
)
def test_no_way_leads_to_a_private_file(repo, way, target, cause):
    repo.write(".gitignore", "private/\n")
    repo.write("nested/.gitignore", "*.pem\nplans.md\n")
    Repo(repo.root / "clone", repo.home).write(".git/info/exclude", "token*\n")
    repo.write(target.removeprefix("../"), "# SECRET\n")
    way(repo, "src/AGENTS.md", target)
    assert "SECRET" not in text_for(repo, "src/a.ts")
    (problem,) = problems_at(repo, "src/a.ts")
    assert problem.startswith("src/AGENTS.md:") and cause in problem
    assert ("copy the text" in problem) == (cause != "a file of secrets")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("target", "frontmatter"),
    [("../docs/a.md", ""), ("../.claude/rules/shared/a.md", ""), ("../../dotfiles/a.md", "---\npaths: x/**\n---\n")],
)
def test_every_way_leads_to_the_project_s_files_and_to_rules(repo, way, target, frontmatter):
    repo.write(".gitignore", ".claude/\n")
    repo.write(target.removeprefix("../"), f"{frontmatter}The text.\n")
    way(repo, "src/AGENTS.md", target)
    assert text_for(repo, "src/a.ts").endswith("The text.")


@pytest.mark.parametrize("way", [link, link_as_text])
def test_a_linked_rule_folder_brings_only_what_declares_patterns_from_outside(repo, way):
    repo.write("../shared/always.md", "SECRET")
    repo.write("../shared/part.md", "Its neighbour.")
    repo.write("../shared/scoped.md", "---\npaths: '*.ts'\n---\n@part.md")
    way(repo, "pkg/.claude/rules", "../../../shared")
    include(repo, "pkg/AGENTS.md", ".claude/rules/always.md")
    text = text_for(repo, "pkg/a.ts")
    assert "Its neighbour." in text and "SECRET" not in text


@pytest.mark.parametrize(
    ("path", "target"),
    [(".cursor", "tools"), (".cursor/rules", "../tools/rules"), (".cursor/rules/team", "..\\..\\tools\\rules")],
)
def test_a_link_to_a_folder_that_git_checked_out_as_text_is_followed(repo, path, target):
    repo.write("tools/rules/a.mdc", "---\nglobs: src/**\n---\nText.")
    repo.write(path, target)
    assert governing(repo, "src/a.ts") == ["tools/rules/a.mdc"]


def test_a_link_as_text_follows_its_target_and_is_never_sent_itself(repo):
    repo.write(".claude/rules/a.md", "../../docs/a.md")
    time.sleep(0.05)
    assert "a file that is not there" in problems_at(repo, "src/a.ts")[0]
    repo.rule("a", "src/**", folder="docs")
    assert text_for(repo, "src/a.ts") == "RULE-a."


def test_a_file_stops_being_included_once_git_ignores_it(repo):
    repo.write("notes.md", "PRIVATE")
    repo.rule("a", "src/**", "Start. @notes.md")
    time.sleep(0.05)
    assert "PRIVATE" in text_for(repo, "src/a.ts")
    repo.write(".gitignore", "notes.md\n")
    assert "PRIVATE" not in text_for(repo, "src/a.ts")


@pytest.mark.parametrize("body", ["- Read:\n\n    @docs.md", "Read\n    @docs.md", "1. One\n\n    - @docs.md"])
def test_an_indented_line_of_a_list_or_a_paragraph_is_no_code(repo, body):
    repo.write("docs.md", "INCLUDED")
    assert "INCLUDED" in with_body(repo, body)


@pytest.mark.parametrize("name", ["docs/style", "STYLE", "docs/style.md"])
def test_a_directive_in_an_included_file_counts_before_the_rule_first_matches(repo, codex, name):
    repo.write(name, "<!-- rulecue: commands: git commit -->\nSign each commit.")
    repo.git("add", name)
    repo.rule("a", "src/**", f"@{name}", folder=".claude/rules")
    assert "Sign each commit." in codex.shell("git commit -m x").text


@pytest.mark.parametrize("claude_md", ["@AGENTS.md", "@AGENTS.md\n\nUse plan mode."])
def test_an_include_follows_a_link_that_was_checked_out_as_text(repo, codex, claude_md):
    repo.write("docs/notes.md", "Keep it short.")
    repo.write("pkg/AGENTS.md", "../docs/notes.md")
    repo.write("pkg/CLAUDE.md", claude_md)
    text = codex.write("pkg/a.ts").text
    assert text.count("Keep it short.") == 1 and "../docs/notes.md" not in text


@pytest.mark.parametrize("name", ["CLAUDE.local.md", "link.md"])
def test_a_person_s_ignored_notes_are_not_included(repo, name):
    repo.write(".gitignore", "CLAUDE.local.md\n")
    repo.write("CLAUDE.local.md", "PRIVATE")
    repo.write("link.md", "CLAUDE.local.md")
    assert with_body(repo, f"See @{name}") == f"See @{name}"
