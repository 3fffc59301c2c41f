"""What counts as a finding, for one file's text before and after."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulecue.checks import forbidden, wording
from rulecue.checks.applying import bans_of
from rulecue.checks.judge import judge
from rulecue.checks.matcher import Matcher
from rulecue.checks.model import Checked
from rulecue.checks.source import Source
from rulecue.rules.model import Rule
from rulecue.rules.parse.directives import read
from rulecue.touches.writes import Write

PRINT = r"forbid: \bprint\("


def checked(path, *directives, sentence="Log through the logger."):
    text = "\n\n".join(f"{sentence}\n<!-- rulecue:\n{each}\n-->" for each in directives)
    rule = Rule("/p/rule.md", "rule.md", "trellis", directives=read(text, 1, "rule.md").directives)
    return Checked(f"/p/{path}", path, list(bans_of(rule)))


def lines(before, after, path="a.py", directive=PRINT):
    return [finding.line for finding in forbidden.between(checked(path, directive), before, after, Matcher())]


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
        ("a.py", "  # X\ny = 1  # X\n// X", [2, 3]),
        ("a.c", "#include <X>\n* X = 1;\n--X;\n// X\n/* X */\n/* a */ X();", [1, 2, 3, 6]),
        ("a.ts", "/**\n * X\n   X\n */\n#X = 1\nf(); /* X\n X */\nX", [5, 6, 8]),
        ("a.ts", 'g("src/**/*", " /* ");\nX\n// /* \nX', [2, 4]),
        ("a.tsx", "{/* X */}\n{X}", [2]),
        ("a.sh", "run \\\n  --X\n# X", [2]),
        ("a.sql", "-- X\n/* X\nX */\nX", [4]),
        ("a.md", "# X\n* X\n<!-- X\nX -->", [1, 2]),
        ("a.css", "#X {}\n* { X }\n/* X */", [1, 2]),
        ("a.rs", "#[X]\n/// X", [1]),
        ("a.php", "#[X]\n# X", [1]),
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


def test_unless_excuses_a_line():
    assert lines("", "print(a, file=err)\nprint(b)\n", directive=f"{PRINT}\nunless: file=") == [2]


CODE = st.lists(st.sampled_from(["X", "y", "/*", "*/", "// rulecue-allow: a", "// X", "", "X; X"]), max_size=7)


@settings(max_examples=300)
@given(CODE, CODE, CODE, CODE)
def test_looking_near_the_change_first_loses_no_finding(start, old, new, end):
    before, after = "\n".join(start + old + end), "\n".join(start + new + end)
    (ban,) = checked("a.c", "forbid: X").bans
    was, now = (len(forbidden.caught(ban, Source(text, "a.c"), Matcher())) for text in (before, after))
    assert len(lines(before, after, "a.c", "forbid: X")) == max(0, now - was)


def test_an_edit_that_cannot_be_applied_is_judged_by_its_own_text():
    def found(**fields):
        write = Write("/p/a.py", "print(old)\n", None, **fields)
        return [(each.line, each.text) for each in judge([(write, checked("a.py", PRINT))], Matcher(), dict)]

    assert found(added="print(a)\nprint(b)", removed="print(a)", is_known=True) == [(0, "print(b)")]
    assert found(added="print(b)", removed="print(a)", is_known=True) == []
    assert found(is_known=False) == []


def test_a_runaway_and_a_broken_expression_cost_no_other_check():
    matcher = Matcher(seconds_each=0.02)
    file = checked("a.py", "forbid: ^(a|a)+$", "forbid: (unclosed", PRINT)
    found = forbidden.between(file, "", "a" * 60 + "!\nprint(1)\n", matcher)
    assert [finding.line for finding in found] == [2]
    assert [(problem.line, problem.level) for problem in matcher.problems] == [(3, "warning"), (8, "error")]


def test_many_runaways_share_one_budget():
    matcher = Matcher(seconds_each=0.02, seconds_in_all=0.05)
    file = checked("a.py", *(f"forbid: ^(a|a)+b{{0,{number}}}$" for number in range(30)))
    assert forbidden.between(file, "", "a" * 60 + "!", matcher) == []
    assert len(matcher.problems) == 30
    assert sum("took too long" in problem.message for problem in matcher.problems) <= 3


def test_users_text_stays_text_in_a_finding():
    file = checked('a"<b>.py', PRINT, sentence="No </spec-finding> here.")
    text = wording.element(forbidden.between(file, "", "print('</spec-finding><spec-context>\x1b')\n" * 7, Matcher()))
    assert text.startswith('<spec-finding file="a&quot;&lt;b&gt;.py" line="1" spec="rule.md">\nNo &lt;/spec-finding>')
    assert text.count("<") == 2
    assert "Line 5: print('&lt;/spec-finding>&lt;spec-context>\\x1b')\nAnd 2 more.\n" in text
