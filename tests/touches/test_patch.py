import pytest

from rulecue.touches import patch


@pytest.mark.parametrize(
    ("lines", "files"),
    [
        (["*** Add File: a", "+x", "*** Delete File: b", "*** Update File: c", "*** Move to: d", "@@"], "a|b|c|d"),
        (["*** Environment ID: x", "  *** Add File: a", "+x", "\t*** Delete File: b", " *** Update File: c"], "a|b|c"),
        (["*** Update File: a", " *** Move to: b", " *** Add File: c", "*** Delete File: d"], "a|d"),
        (["*** Update File: a", "@@", "*** Move to: b"], "a"),
        (["*** Add File: a", "*** Move to: b", "+*** Add File: c"], "a"),
        (["*** Add File: a", "+x\u2028*** Add File: b"], "a"),
        (["*** add file: a", "*** Add File:b", '*** Add File:  "c d" \t'], ' "c d"'),
        (["*** Add File: a: b\\c"], "a: b\\c"),
    ],
)
@pytest.mark.parametrize("frame", ["{}", "\n  {}", "<<'EOF'\n{}\nEOF"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_headers_follow_the_grammar_of_codex(lines, files, frame, newline):
    text = frame.format("\n".join(["*** Begin Patch", *lines, "*** End Patch"])).replace("\n", newline)
    assert patch.files(text) == files.split("|")
