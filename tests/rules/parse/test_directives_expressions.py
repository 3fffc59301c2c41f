"""What the index says of an expression is compared with what the `regex` package does."""

import re
import warnings

import pytest
import regex
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rulecue.rules.parse.directives_expressions import read

PIECES = [*"aabB.|()*+?^${} ", "(?:", "(?i)", "(?=", "(?!", "(?<=", "[ab]", "[^a]", "[]a]", "[[:alpha:]]", "(a|b)"]
PIECES += [r"\b", r"\.", r"\w", r"\x61", r"\1", r"\p{L}", "{2}", "{0,2}", "{,1}", "{e<=1}", "(?x)", "(?#a)", "(ab)"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_no_match_is_lost_to_the_shortcuts(source):
    try:
        compiled = regex.compile(source)
    except regex.error:
        assume(False)
    expression = read(source, 1)
    for text in ("a", "b", "B", "A", "ab", "aB", "ba", "aab", "a.b", "a b", "abab", "a{", "{}", "]", "x"):
        matches = bool(compiled.search(text))
        if matches and expression.needles:
            assert any(needle in text.casefold() for needle in expression.needles)
        if expression.safe_length:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                try:
                    assert bool(re.search(source, text)) == matches
                except re.error:
                    pass


@pytest.mark.parametrize(
    ("source", "needles"),
    [
        (r"\bprint\(", ("print(",)),
        (r"(?i)CREATE INDEX (?!concurrently)", ("create index ",)),
        (r"\b(alert|confirm)\(", ("alert", "confirm")),
        (r"colou?rs", ("colo",)),
        (r"style=\{\{|interface{}", ("style={{", "interface{}")),
        (r"\d+|x", ()),
    ],
)
def test_ordinary_expressions_have_needles_and_need_no_timeout_on_a_line(source, needles):
    assert read(source, 1).needles == needles
    assert read(source, 1).safe_length > 1000


@pytest.mark.parametrize("source", ["(a+)+$", "(a|aa)*b", "(.*a){12}b", "a?" * 40 + "a" * 40, ".*" * 12 + "x"])
def test_an_expression_that_can_run_away_is_never_called_safe(source):
    assert read(source, 1).safe_length == 0
