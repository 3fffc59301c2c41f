"""The shortcuts in matching agree with the long way."""

from hypothesis import given, settings
from hypothesis import strategies as st

from rulecue.rules import formats, index, indexing
from rulecue.rules.globs import best_match, may_overlap
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern


def joined(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


PATTERNS = joined(["src", "a", "B", "/", "/", "*", "**", ".ts", ".", "{a,ts}", "(g)", "@", "-", "?", "é"], 5)
PATHS = ["a", "src/a.ts", "src/a/B.ts", "a-B/ts", "(g)/@a/.ts", "é.ts", "aa/srca.a", "B/src"]


@settings(max_examples=600)
@given(dialect=st.sampled_from([formats.ANCHORED, formats.COMMON, formats.GITIGNORE]), one=PATTERNS, other=PATTERNS)
def test_keywords_miss_no_file_and_patterns_that_share_one_may_overlap(dialect, one, other):
    try:
        ours, theirs = [compile_pattern(one, 1, dialect)], [compile_pattern(other, 1, dialect)]
    except BadPattern:
        return
    for path in PATHS:
        if best_match(ours, path.split("/")):
            assert index.candidates(indexing.keyword_table([ours]), [path]) == {0: [0]}
            assert may_overlap(ours, theirs) or not best_match(theirs, path.split("/"))
