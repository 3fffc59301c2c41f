"""The quick readers of plain input agree with the full ones wherever they answer."""

import bracex
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from rulecue.rules import formats, keywords
from rulecue.rules.globs import best_match, expand_plain_braces
from rulecue.rules.parse import plain_yaml, reader, sketch
from rulecue.rules.parse.source import Source
from rulecue.rules.project import Site


def joined(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@settings(max_examples=500)
@given(joined(["a", "b", "{", "}", ",", "{a,b}", "{,c}", "..", "\\", "/", "$", "1"], 7))
def test_plain_braces_expand_as_bracex_expands_them(text):
    if (expanded := expand_plain_braces(text)) is not None and "{" in text:
        assert set(expanded) - {""} == set(bracex.expand(text, keep_escapes=True)) - {""}


VALUES = joined(["a", "b/*", " ", "'x'", '"y, z"', "[", "]", "[a, 'b']", ",", ":", " # c", "#", "*", "-", "{", "\\"], 4)
YAML_LINES = st.builds(
    "{}{}{}".format, joined([" "], 2), st.sampled_from(["a: ", "b:", "c: ", "- ", "-", "# "]), VALUES
)


@settings(max_examples=1000)
@given(st.lists(YAML_LINES, max_size=3))
def test_plain_yaml_reads_as_pyyaml_does(lines):
    if (entries := plain_yaml.entries(lines)) is not None:
        assert {entry.key: entry.value for entry in entries} == (yaml.load("\n".join(lines), yaml.BaseLoader) or {})


PATTERNS = joined(["src", "a", "B", "/", "/", "*", "**", ".ts", ".", "{a,ts}", "(g)", "@", "-", "!", "é"], 5)
LISTS = st.builds(
    lambda form, one, two: form.format(one, two),
    st.sampled_from([" {}", " {}, {}", ' "{},{}"', " [{}, {}]", " ['{}','{}']", '\n  - "{}"\n- {}', " {} {}"]),
    PATTERNS,
    PATTERNS,
)
OTHER_LINES = ["", "", "description: a: b\n", "alwaysApply: false\n", "alwaysApply: true\n", "inclusion: fileMatch\n"]
OTHER_LINES += ["tags: [a, b]\n", "Paths: other/**\n", "trigger: manual\n", "always_apply: true\n"]
PATHS = ["a", "src/a.ts", "src/a/B.ts", "a-B/ts", "(g)/@a/.ts", "é.ts", "aa/srca.a", "B/src"]


def test_a_line_that_is_no_key_is_left_to_the_full_reading(tmp_path):
    file = tmp_path / "rule.mdc"
    file.write_text("---\nglobs: [src]\nlib\n---\nText.\n")
    assert (
        sketch.keywords_of(Source(str(file), formats.FORMATS["cursor"], Site(str(tmp_path), "", "", "", None))) is None
    )


@settings(max_examples=600)
@given(name=st.sampled_from(["trellis", "claude", "cursor", "kiro"]), other=st.sampled_from(OTHER_LINES), value=LISTS)
def test_a_sketched_rule_has_no_fault_and_its_keywords_miss_no_file(tmp_path, name, other, value):
    format = formats.FORMATS[name]
    file = tmp_path.resolve() / f"rule{format.suffixes[0]}"
    file.write_text(f"---\n{other}{format.keys[0]}:{value}\n---\nText.\n")
    source = Source(str(file), format, Site(str(file.parent), "", "", "", None))
    rule, sketched = reader.read(source).rule, sketch.keywords_of(source)
    if sketched:
        assert rule.is_active and not rule.problems
    for path in PATHS:
        if best_match(rule.patterns, path.split("/")):
            for words in filter(None, [sketched, keywords.of_patterns(rule.patterns)]):
                assert any(set(each) <= set(keywords.of_path(path)) for each in words)
