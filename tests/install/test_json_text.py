"""Edits of JSON text that can be undone."""

import json

from hypothesis import given
from hypothesis import strategies as st

from rulecue.install.json_text import JsonText

JSON = st.recursive(
    st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.text(max_size=3), JSON), JSON, st.sampled_from([None, 1, 4, "\t"]))
def test_adding_and_removing_a_member_restores_any_json(value, added, indent):
    text = json.dumps(value, indent=indent)
    document = JsonText(text, comments=True)
    document.append((), added, "added")
    assert json.loads(document.text) == value | {"added": added}
    document.remove(("added",))
    assert document.text == text
