"""Records stand in for dataclasses, and refuse the same mistakes."""

import pytest

from rulecue.core.events import Answer, Call


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Answer(deniall="x"),
        lambda: Answer().replace(deniall="x"),
        lambda: Answer("a", context="b"),
        lambda: Answer("a", "b", "c", False, "one too many"),
        lambda: Call("Read"),
        lambda: Call(target="a.ts"),
    ],
)
def test_a_wrong_or_missing_field_is_refused(mistake):
    with pytest.raises(TypeError):
        mistake()


def test_a_record_is_frozen_and_replace_gives_a_changed_copy():
    answer = Answer("text")
    with pytest.raises(AttributeError):
        answer.context = "other"
    assert (answer.replace(denial="no").as_tuple(), answer.denial) == (("text", "no", "", False), "")
