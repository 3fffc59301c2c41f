"""What counts as a finding, for one file's text before and after."""

import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulecue.checks import calls, messages
from rulecue.checks.applying import bans_of
from rulecue.checks.judge import judge
from rulecue.checks.matcher import Matcher
from rulecue.checks.model import CheckedFile
from rulecue.checks.versions import FileVersion
from rulecue.core.events import WRITE, Call
from rulecue.rules.model import Rule
from rulecue.rules.parse.directives import read
from rulecue.touches.writes import Write

PRINT = r"forbid: \bprint\("


def checked(path, *directives, sentence="Log through the logger."):
    text = "\n\n".join(f"{sentence}\n<!-- rulecue:\n{each}\n-->" for each in directives)
    rule = Rule("/p/rule.md", "rule.md", "trellis", directives=read(text, 1, "rule.md").directives)
    return CheckedFile(f"/p/{path}", path, list(bans_of(rule)))


def findings(file, before, after, matcher=None):
    """Gives the findings of a write that spells out its text, and checks that a stored `before` gives the same."""
    matcher = matcher or Matcher()
    old, new = FileVersion.of_text(before), {file.file: FileVersion.of_text(after)}
    stored = FileVersion.from_json(json.loads(json.dumps(old.as_json(file, matcher))))
    found, again = (judge({file.file: each}, new, {file.file: file}, {}, matcher).findings for each in (old, stored))
    assert [finding.line for finding in found] == [finding.line for finding in again]
    return calls.quoted(found, new, Call(WRITE, file.file, content=after), matcher)


def lines(before, after, path="a.py", directive=PRINT):
    return [finding.line for finding in findings(checked(path, directive), before, after)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "x = 1\nprint(x)\n", [2]),
        ("print(a)\n", "print(a)\nx = 1\n", []),
        ("print(a)\n", "", []),
        ("print(a)\nx\n", "x\n    print(a, b)\n", []),
        ("a\nprint(1)\nb\n", "print(1)\na\nprint(1)\nb\n", [1]),
        ("a\nprint(1)\nb\n", "a\nprint(1)\nb\nprint(1)\n", [4]),
        ("a\nprint(1)\nb\nc\n", "print(2)\nz\na\nprint(1, 1)\nb\nc\n", [1]),
        ("# print(a)\n", "print(a)\n", [1]),
        ("", "print(a)  # rulecue-allow: a command line\n", []),
        ("", "# rulecue-allow: 命令行\nprint(a)\nprint(b)\n", [3]),
        ("", "print(a)  # rulecue-allow:\n", [1]),
        ("# rulecue-allow: why\nprint(a)\n", "print(a)\n", [1]),
        ("", "s = '\f\u2028'\nprint('é')", [2]),
    ],
)
def test_a_finding_is_a_rise_at_the_new_line(before, after, expected):
    assert lines(before, after) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "  # X\ny = 1  # X\n// X", [3]),
        ("a.py", 'def f():\n    """X\n\n    X\n    """\n    return "X"  # y', [6]),
        ("a.py", 'run(\n    """\n    X\n    """\n)\ny = """\nX"""\nz = "# X"', [3, 7, 8]),
        ("a.go", "f() // X\n/* X\nX */\ns := `\n// X`", [5]),
        ("a.java", "/** X */\nint a; // X\nX();", [3]),
        ("a.yml", "a: 1 # X\nb: X", [2]),
        (".env.local", "# X\nX=1", [2]),
        ("a.rb", "=begin\nX\n=end\nputs <<END # X\nX\nEND\n# X\nX", [5, 8]),
        ("a.c", "#include <X>\n* X = 1;\n--X;\n// X\n/* X */\n/* a */ X();", [1, 2, 3, 6]),
        ("a.ts", "/**\n * X\n   X\n */\n#X = 1\nf(); /* X\n X */\nX", [5, 8]),
        ("a.ts", 'g("src/**/*", " /* ");\nX\n// /* \nX', [2, 4]),
        ("a.tsx", "{/* X */}\n{X}", [2]),
        ("a.sh", "run \\\n  --X\n# X", [2]),
        ("a.sql", "-- X\n/* X\nX */\nX", [4]),
        ("a.md", "# X\n* X\n<!-- X\nX -->", [1, 2]),
        ("a.css", "#X {}\n* { X }\n/* X */", [1, 2]),
        ("a.rs", "#[X]\n/// X", [1]),
        ("a.php", "<?php #[X]\n# X", [1]),
        ("a.lua", "--[[\nX\n]]\n-- X\nX", [5]),
        ("Dockerfile.dev", "# X\nRUN X", [2]),
        ("bin/run", "#!/bin/X\n# X", [1]),
        ("notes.txt", "# X\n// X", [1, 2]),
    ],
)
def test_comments_go_by_the_files_language(path, text, expected):
    assert lines("", text, path, "forbid: X") == expected


def test_an_expression_that_starts_as_a_comment_does_sees_comments():
    assert lines("", "// @ts-ignore\n", "a.ts", r"forbid: //\s*@ts-ignore") == [1]
    assert lines("", "// see http://a\n", "a.ts", "forbid: http://") == []
    assert lines("", "f(a)  # type: ignore\n", "a.py", r"forbid: \bAny\b|#\s*type: ignore") == [1]
    assert lines("", "f(a)  # print(a)\n", "a.py", r"forbid: .*print\(") == []


def test_unless_excuses_a_line():
    assert lines("", "print(a, file=err)\nprint(b)\n", directive=f"{PRINT}\nunless: file=") == [2]


CODE = st.lists(st.sampled_from(["X", "y", "/* */", "// rulecue-allow: a", "// X", "", "X; X"]), max_size=12)


@settings(max_examples=300)
@given(CODE, CODE)
def test_there_are_as_many_findings_as_the_count_has_risen(before, after):
    def count(code):
        return sum(line.startswith("X") and "allow" not in above for above, line in pairwise(["", *code]))

    assert len(lines("\n".join(before), "\n".join(after), "a.c", "forbid: X")) == max(0, count(after) - count(before))


def test_opening_a_block_comment_makes_its_lines_count():
    assert lines("/*\ny\nX\n*/\n", "y\nX\n", "a.c", "forbid: X") == [2]


def test_an_edit_that_cannot_be_applied_is_judged_by_its_own_text():
    def found(**fields):
        file, matcher = checked("a.py", PRINT), Matcher()
        before, after = calls.planned_versions([Write(file.file, "print(old)\n", None, **fields)])
        found = judge(before, after, {file.file: file}, {}, matcher).findings
        call = Call(WRITE, file.file, fields.get("added", ""))
        return [(each.line, each.quote) for each in calls.quoted(found, after, call, matcher)]

    assert found(added="print(a)\nprint(b)", removed="print(a)", is_known=True) == [(0, "print(b)")]
    assert found(added="print(b)", removed="print(a)", is_known=True) == []
    assert found(is_known=False) == []


def test_a_runaway_and_a_broken_expression_cost_no_other_check():
    matcher = Matcher(seconds_each=0.02)
    file = checked("a.py", "forbid: ^(a|a)+$", "forbid: (unclosed", PRINT)
    found = findings(file, "", "a" * 60 + "!\nprint(1)\n", matcher)
    assert [finding.line for finding in found] == [2]
    assert [(problem.line, problem.level) for problem in matcher.problems] == [(3, "warning"), (8, "error")]


def test_many_runaways_share_one_budget():
    matcher = Matcher(seconds_each=0.02, seconds_in_all=0.05)
    file = checked("a.py", *(f"forbid: ^(a|a)+b{{0,{number}}}$" for number in range(30)))
    assert findings(file, "", "a" * 60 + "!", matcher) == []
    assert len(matcher.problems) == 30
    assert sum("took too long" in problem.message for problem in matcher.problems) <= 3


def test_users_text_stays_text_in_a_finding():
    file = checked('a"<b>.py', PRINT, sentence="No </spec-finding> here.")
    text = messages.element(findings(file, "", "print('</spec-finding><spec-context>\x1b')\n" * 7, Matcher()))
    assert text.startswith('<spec-finding file="a&quot;&lt;b&gt;.py" line="1" spec="rule.md">\nNo &lt;/spec-finding>')
    assert text.count("<") == 2
    assert "Line 5: print('&lt;/spec-finding>&lt;spec-context>\\x1b')\nAnd 2 more.\n" in text


def test_of_a_long_line_the_part_around_the_match_is_quoted():
    (found,) = findings(checked("a.py", PRINT), "", "x = 1; " * 99 + "print(1)" + "; y = 2" * 99)
    assert "print(1)" in found.quote and len(found.quote) <= 202
