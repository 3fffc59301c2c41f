"""`drift`, the notes, and `ignore`."""

import pytest

from tests.support.samples import LONG

LINES = [f"- Rule {word} of the pool holds in case {number}." for number, word in enumerate("abcdefghij")]
TEXT = "\n".join(["# Pool", *LINES])
REWRITTEN = "# Pool\nBorrow one connection at a time and give it back."


def cursor_rule(repo, body, globs="src/**"):
    repo.write(".cursor/rules/pool.mdc", f"---\nglobs: {globs}\n---\n{body}\n")


@pytest.mark.parametrize(
    ("copy", "line"),
    [(TEXT.replace("case 3", "case"), 8), ("\n".join(["# Pool", *LINES[:2]]), 6), (REWRITTEN, 5)],
    ids=["near", "left behind", "written anew"],
)
def test_a_drifted_copy_is_reported_however_far_and_the_same_text_mends_it(repo, check, copy, line):
    repo.rule("pool", "src/**", TEXT, folder=".claude/rules")
    cursor_rule(repo, copy)

    (finding,) = check()

    assert (finding.code, finding.file, finding.line) == ("drift", ".cursor/rules/pool.mdc", line)
    assert ".claude/rules/pool.md" in finding.message and "link" not in finding.fix
    cursor_rule(repo, TEXT)
    assert check() == []


@pytest.mark.parametrize(
    ("other", "globs"),
    [
        (TEXT.replace(" holds", "\n  holds") + "\n\n---", "src/**"),
        ("# Swimming\nNo diving.", "src/db/**"),
        (REWRITTEN, "src/api/**"),
        (f"<!-- rulecue: ignore: drift -->\n{TEXT}\nMore.", "src/**"),
    ],
    ids=["wrapped anew", "another subject", "other files", "on purpose"],
)
def test_namesakes_that_have_not_drifted_are_left_in_peace(repo, check, other, globs):
    repo.rule("pool", "src/db/**", TEXT, folder=".claude/rules")
    cursor_rule(repo, other, globs)
    assert check() == []


def test_long_goes_once_a_section_is_marked(repo, check):
    repo.rule("long", "src/**", f"# Title\n\n## Musts\nBe brief.\n\n{LONG}")
    assert [each.code for each in check()] == ["long"]
    repo.rule("long", "src/**", f"# Title\n\n## Musts\n<!-- rulecue: first -->\nBe brief.\n\n{LONG}")
    assert check() == []


def test_no_paths_names_a_spec_that_is_never_delivered_and_goes_once_it_is_searched(repo, check):
    repo.write(".trellis/spec/backend/index.md", "# Index")
    repo.write(".trellis/spec/backend/errors.md", "Wrap them.")
    repo.write(".trellis/spec/guides/reuse.md", "Search `src/templates/a.ts` first.")

    assert [(each.code, each.file) for each in check()] == [("no-paths", ".trellis/spec/backend/errors.md")]
    repo.config(search=[".trellis/spec/"])
    assert check() == []


def test_ignore_silences_its_codes_for_its_own_rule_alone(repo, check):
    body = "See `src/db/pol.ts`."
    repo.rule("a", "mobile/**", f"<!-- rulecue: ignore: orphaned, no-match -->\n{body}")
    repo.rule("b", "mobile/**", f"<!-- rulecue: ignore: missing-path -->\n{body}")
    repo.write(".trellis/spec/c.md", "<!-- rulecue: ignore: no-paths -->\nText.")

    assert sorted((each.file[-4:], each.code) for each in check()) == [
        ("a.md", "missing-path"),
        ("b.md", "no-match"),
        ("b.md", "orphaned"),
    ]


def test_a_misspelt_code_is_reported(repo, check):
    repo.rule("a", "src/**", "# Title\n<!-- rulecue: ignore: missing-paths -->\nText.")
    assert [(each.code, each.line, each.fix) for each in check()] == [("directive", 5, "did you mean `missing-path`?")]


def test_what_looks_like_a_rule_and_is_left_out_gets_a_note_that_can_be_silenced(repo, check):
    repo.write(".cursor/rules/style.mdc", "---\nalwaysApply: true\n---\nBe brief.")
    repo.rule("pool", "src/**", folder="handbook")
    repo.rule("meant", "src/**", "<!-- rulecue: ignore: left-out -->\nText.", folder="handbook")

    assert [(each.level, each.code, each.file) for each in check()] == [
        ("note", "left-out", ".cursor/rules/style.mdc"),
        ("note", "left-out", "handbook/pool.md"),
    ]
    repo.config(always_on=True, sources=["handbook/"])
    assert check() == []


def test_a_persons_own_rules_are_not_held_against_the_project(repo, check):
    repo.rule("mine", "mobile/**", "See `src/db/pol.ts`.", folder=repo.home / ".config/rulecue/rules")
    assert check() == []


def test_a_folders_note_that_only_points_to_its_neighbour_is_sound(repo, check):
    repo.write("src/db/AGENTS.md", "Borrow one connection at a time.")
    repo.write("src/db/CLAUDE.md", "@AGENTS.md\n")
    assert check() == []
