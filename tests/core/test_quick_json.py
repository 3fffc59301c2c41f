"""The json package is the oracle."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecue.core import quick_json

TEXT = st.text(st.characters(exclude_categories=()))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(TEXT, inner),
    max_leaves=8,
)


@given(VALUES)
def test_it_writes_and_reads_what_json_does(value):
    assert quick_json.dumps(value) == json.dumps(value)
    text = f" \r\n{json.dumps(value, ensure_ascii=False, indent=1)}\t\n"
    assert repr(quick_json.loads(text)) == repr(json.loads(text))


@pytest.mark.parametrize("text", ["", " ", "{", '{"a": 1} x', "[1,]", '"\n"', "'a'", "\x0c1", "tru"])
def test_what_is_not_json_gets_the_usual_error(text):
    with pytest.raises(json.JSONDecodeError):
        quick_json.loads(text)


def test_a_value_that_json_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="set"):
        quick_json.dumps({"a": {1}})
