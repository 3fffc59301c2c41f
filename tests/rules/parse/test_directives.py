import subprocess
import sys
import time

import pytest

from rulecue.core.records import Record
from rulecue.rules.formats import ANCHORED
from rulecue.rules.library import Library
from rulecue.rules.parse.directives import checked_patterns, read
from rulecue.rules.parse.glob_compiler import compile_pattern


def reading(text):
    return read(text, 5, "rule.md")


def summary(check):
    return {
        "sentence": check.sentence,
        "forbid": [each.source for each in check.forbid],
        "frozen": [each.written for each in check.frozen],
        "in": [each.written for each in check.within],
        "unless": [each.source for each in check.unless],
    }


def checks(text):
    found = reading(text)
    assert not found.problems
    return [{key: value for key, value in summary(check).items() if value} for check in found.directives.checks]


EVERYTHING = r"""<!-- rulecue:
first
when: \bsql\b
commands: git commit, pnpm   add
ignore: long, no-match
-->

# Storage

- Log through the logger.
  <!-- rulecue: forbid: \bprint\( -->
- Build indexes
  concurrently.
  <!-- rulecue:
  forbid: (?i)create index (?!concurrently)
  in: **/*.sql, !tests/**
  unless: on tmp_
  bad: CREATE INDEX i ON t (a);
  good: CREATE INDEX CONCURRENTLY i ON t (a);
  -->

## Migrations

<!-- rulecue: paths: db/** -->
<!-- rulecue: first -->

Never edit one that has shipped. <!-- rulecue: frozen: db/migrations/** -->"""


def test_every_key_is_read_and_none_stays_in_the_text():
    found = reading(EVERYTHING)
    assert found.body.split("\n") == [
        "# Storage",
        "",
        "- Log through the logger.",
        "- Build indexes",
        "  concurrently.",
        "",
        "## Migrations",
        "",
        "Never edit one that has shipped.",
    ]
    assert list(found.line_numbers) == [12, 13, 14, 16, 17, 25, 26, 27, 31]
    assert found.directives.first
    assert [each.source for each in found.directives.when] == [r"\bsql\b"]
    assert found.directives.commands == ("git commit", "pnpm add")
    assert found.directives.ignore == ("long", "no-match")
    assert [(line, mark.first, [each.written for each in mark.paths]) for line, mark in found.marks.items()] == [
        (6, True, ["db/**"])
    ]
    assert checks(EVERYTHING) == [
        {"sentence": "Log through the logger.", "forbid": [r"\bprint\("]},
        {
            "sentence": "Build indexes concurrently.",
            "forbid": ["(?i)create index (?!concurrently)"],
            "in": ["**/*.sql", "!tests/**"],
            "unless": ["on tmp_"],
        },
        {"sentence": "Never edit one that has shipped.", "frozen": ["db/migrations/**"]},
    ]
    index = found.directives.checks[1]
    assert [index.line, *((example.line, example.caught) for example in index.examples)] == [
        19,
        (22, True),
        (23, False),
    ]


def test_directives_survive_the_index(repo):
    file = repo.write(".trellis/spec/rule.md", f"---\npaths: src/**\n---\n\n{EVERYTHING}")
    time.sleep(0.05)
    Library([str(repo.root)]).rule_at(str(file))
    restored = Library([str(repo.root)]).rule_at(str(file)).directives
    directives = reading(EVERYTHING).directives
    assert [summary(check) for check in restored.checks] == [summary(check) for check in directives.checks]
    assert values_of(restored) == values_of(directives)


def values_of(value):
    if isinstance(value, Record):
        return type(value), values_of(value.as_tuple())
    return [values_of(each) for each in value] if isinstance(value, list | tuple) else value


@pytest.mark.parametrize(
    "text",
    [
        "No eval.\n<!--rulecue:forbid:eval-->",
        "No eval.\n\n<!-- RuleCue: Forbid: eval -->\n",
        "No eval.\n<!-- rulecue forbid eval -->",
        "No eval.\n<!-- rulecue： forbid： eval -->",
        "No eval.\n<!--\nrulecue:\nforbid: eval\n-->",
        "No eval.\n<!--\n  rulecue: forbid: eval\n\n-->",
        "No eval. <!-- rulecue:\n\tforbid: eval -->",
        "1. No eval.\n    <!-- rulecue: forbid: eval -->",
        "- [ ] No eval.\n- <!-- rulecue: forbid: eval -->",
        "> No eval.\n> <!-- rulecue:\n> forbid: eval\n> -->",
        "No eval.\n\n```js\neval(x)\n```\n<!-- rulecue: forbid: eval -->",
        "## No eval.\n<!-- rulecue: forbid: eval -->",
    ],
)
def test_a_check_as_people_type_it(text):
    assert checks(text) == [{"sentence": "No eval.", "forbid": ["eval"]}]
    assert "forbid" not in reading(text).body
    assert not reading(text).body.endswith("\n")


@pytest.mark.parametrize(
    "text",
    [
        "Write `<!-- rulecue: forbid: x -->` after it.",
        "Write ``a ` <!-- rulecue: first -->`` there.",
        "Like so:\n```md\n<!-- rulecue: forbid: x -->\n```",
        "- Like so:\n\n  ~~~\n  <!-- rulecue: frist -->\n  ~~~",
        "> ```\n> <!-- rulecue: forbid: x -->\n> ```",
        "Like so:\n\n    <!-- rulecue: forbid: x -->",
        "Text.\n<!-- rulecue-allow: an example -->",
        "Text.\n<!-- status: good -->\n<!-- review: in progress -->",
    ],
)
def test_examples_and_other_comments_stay_text(text):
    found = reading(text)
    assert (found.body, list(found.problems), found.directives.checks) == (text, [], ())


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("One. <!-- rulecue: forbid: a --> Two. <!-- rulecue: forbid: b -->", ["One.", "Two."]),
        ("One.\n<!-- rulecue: forbid: a -->\nTwo.\n<!-- rulecue: forbid: b -->\nThree.", ["One.", "Two."]),
        ("One.\n<!-- rulecue: forbid: a -->\n<!-- rulecue: forbid: b -->", ["One.", "One."]),
        ("Never use:\n- goto\n- eval <!-- rulecue: forbid: eval -->", ["Never use: eval"]),
        ("Intro.\n- Never use:\n  - goto\n  - eval <!-- rulecue: forbid: eval -->", ["Never use: eval"]),
        ("| Not | But |\n| - | - |\n| var | let <!-- rulecue: forbid: var --> |", ["| var | let |"]),
        ("A tick ` alone. <!-- rulecue: forbid: a -->", ["A tick ` alone."]),
        ("Words " * 100 + "end. Keep this.\n<!-- rulecue: forbid: a -->", ["Keep this."]),
    ],
)
def test_a_check_keeps_its_own_sentence(text, sentences):
    assert [check["sentence"] for check in checks(text)] == sentences


def test_options_go_with_the_checks_above_them():
    text = "Text.\n<!-- rulecue:\nforbid: a\nforbid: b\nin: !x/**\nforbid: c\n-->\n<!-- rulecue: unless: d -->"
    assert checks(text) == [
        {"sentence": "Text.", "forbid": ["a", "b"], "in": ["**", "!x/**"]},
        {"sentence": "Text.", "forbid": ["c"], "unless": ["d"]},
    ]


def test_a_list_may_run_over_lines():
    text = "# Title\n<!-- rulecue: commands:\n- git push\n- 'npm i'\n-->\nNo.\n<!-- rulecue: frozen: a/**,\n b/** -->"
    assert reading(text).directives.commands == ("git push", "npm i")
    assert checks(text) == [{"sentence": "No.", "frozen": ["a/**", "b/**"]}]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Text.\n<!-- rulecue: forbidd: x -->", 6, "did you mean `forbid`?"),
        ("Text.\n<!-- rulecue:\nforbid: x\nunles: y\n-->", 8, "did you mean `unless`?"),
        ("Text.\n<!-- rulecue:\nforbid: x\nin: src/{a\n-->", 8, "braces"),
        ("Text.\n<!-- rulcue: forbid: x -->", 6, "starts with `rulcue`"),
        ("Text.\n<!-- forbid: x -->", 6, "<!-- rulecue:"),
        ("Text.\n<!-- rulecue: forbid: -->", 6, "has no value"),
        ("Text.\n<!-- rulecue: -->", 6, "empty"),
        ("Text.\n<!-- rulecue: forbid: x in: *.py -->", 6, "a line of its own"),
        ("Text.\n<!-- rulecue: forbid: <!--.*--> -->", 6, r"--\>"),
        ("Text.\n<!-- rulecue:\nforbid: a-->b\nin: *.py\n-->", 6, r"--\>"),
        ("Text.\n<!-- rulecue: forbid: (x{1000}){1000} -->", 6, "too large"),
        ("Text.\n<!-- rulecue: bad: x -->", 6, "no check stands with it"),
        ("Text.\n<!-- rulecue: when: x -->", 6, "not at the top"),
        ("Text.\n<!-- rulecue: commands: git -->", 6, "not at the top"),
        ("Text.\n<!-- rulecue: first -->", 6, "not directly under a heading"),
        ("<!-- rulecue: paths: a/** -->\nText.", 5, "in the frontmatter"),
        ("<!-- rulecue: forbid: x -->\nText.", 5, "after the sentence"),
        ("Text.\n<!-- rulecue:\nforbid: x", 6, "never closed"),
    ],
)
def test_a_faulty_directive_is_named_by_its_line_and_is_not_sent(text, line, words):
    found = reading(text)
    assert [problem.line for problem in found.problems] == [line]
    assert words in str(found.problems[0])
    assert (found.body, found.directives.checks) == ("Text.", ())


def test_an_unclosed_directive_swallows_no_text():
    found = reading("- One.\n  <!-- rulecue: forbid: a ->\n- Two. <!-- rulecue: forbid: b -->\n\nThen A --> B.")
    assert found.body == "- One.\n- Two.\n\nThen A --> B."
    assert [check.sentence for check in found.directives.checks] == ["Two."]
    assert [problem.line for problem in found.problems] == [6]


def test_reading_compiles_no_expression():
    program = (
        "import sys; from rulecue.rules.parse.directives import read;"
        "assert read('No.\\n<!-- rulecue: forbid: a+ -->', 1, '').directives.checks; assert 'regex' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_index_is_told_of_every_file_that_a_check_may_apply_to():
    def covered(text, own=(), is_everywhere=False):
        patterns = checked_patterns(
            reading(f"No.\n<!-- rulecue:\n{text}\n-->").directives, own, is_everywhere=is_everywhere
        )
        return [pattern.written for pattern in patterns]

    own = [compile_pattern(each, 1, ANCHORED) for each in ("src/**", "!src/gen/**")]
    assert covered("forbid: a\nforbid: b\nin: *.py", own) == ["src/**"]
    assert covered("frozen: db/**, !db/seed.sql", own) == ["db/**"]
    assert covered("forbid: a\nin: *.py", is_everywhere=True) == ["*.py"]
    assert covered("forbid: a", is_everywhere=True) == ["**"]
    assert covered("forbid: a") == []
