import pytest

from rulecue.rules.parse import config_file


def read(repo, content):
    repo.write(".trellis/config.yaml", content)
    values, problems = config_file.read(str(repo.root))
    return values, [str(problem) for problem in problems]


@pytest.mark.parametrize(
    ("lines", "values"),
    [
        ("  enabled: OFF # for now", {"enabled": False}),
        ('  enabled: "Yes"', {"enabled": True}),
        ("\tEnabled: 0\n\tmax-pages:\u00a02  ", {"enabled": False, "max_pages": 2}),
        ("  max_total_chars: 9_000\n# note\n  max_spec_chars:", {"max_total_chars": 9000}),
        ("  exclude: [**/old/**, *.{md,mdc}, !a.md]", {"exclude": ["**/old/**", "*.{md,mdc}", "!a.md"]}),
        ("  exclude:\n    - **/a.md # b\n  checkouts: *", {"exclude": ["**/a.md"], "checkouts": ["*"]}),
        ("  tools: []", {"tools": []}),
        ("  tools: read, NotebookEdit", {"tools": ["Read", "Edit"]}),
        ("  hold:\n  - Codex\n  - pi", {"hold": ["codex", "pi"]}),
        ("  sources: [Cursor, docs\\rules]", {"sources": ["cursor", "docs/rules/"]}),
    ],
)
def test_values_as_people_type_them_beside_sections_that_are_not_yaml(repo, lines, values):
    assert read(repo, f"theirs: [unclosed\nspec_injection:\n{lines}\nmore: *alias\n") == (values, [])


@pytest.mark.parametrize(
    "line",
    [
        "enabled: maybe",
        "max_total_chars: -1",
        "max_spec_chars: 9,400",
        "max_pages: 0",
        "tools: [Reed]",
        "hold: [vim]",
        "refresh_window_seconds: [1]",
        "sources: [../elsewhere]",
        "sources: [/etc]",
        "sources: [curser]",
        "tools: {a: b}",
    ],
)
def test_a_bad_value_falls_back_with_a_warning_and_the_rest_still_count(repo, line):
    values, (problem,) = read(repo, f"spec_injection:\n  max_hold_chars: 5\n  {line}\n")
    assert values == {"max_hold_chars": 5}
    assert problem.startswith(f".trellis/config.yaml:3: `{line.partition(':')[0]}` has a bad value")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("spec_injection:\n  max_page: 2\n", "did you mean `max_pages`?"),
        ("spec_injections:\n  hold: true\n", "did you mean `spec_injection`?"),
        ("spec_injection:\nhold: true\n", ":2: `hold` is outside"),
        ("spec_injection: false\n", "holds no settings"),
        ("spec_injection:\n  hold:true\n", "holds no settings"),
        ("spec_injection:\n  tools: [Read\n", "not valid YAML"),
        ("spec_injection:\n  hold: true # é\n".encode("latin-1"), "its encoding"),
    ],
)
def test_what_is_not_read_is_reported(repo, content, message):
    values, (problem,) = read(repo, content)
    assert not values
    assert message in problem


def test_a_section_that_is_commented_out_or_nested_is_not_ours(repo):
    assert read(repo, "# spec_injection:\n#   hold: true\nother:\n  spec_injection:\n    hold: true\n") == (None, [])


@pytest.mark.parametrize(
    "content",
    [
        "{spec_injection: {hold: true, tools: [Edit]}}",
        '{\n  "other": 1,\n  "spec_injection": {"hold": true, "tools": ["Edit"]}\n}\n',
        "---\n{\nspec_injection: {hold: true,\n  tools: [Edit]},\nother: 1\n}\n",
        "spec_injection: {hold: yes, tools: Edit}\ntheirs: [unclosed\n",
        "spec_injection: {\nhold: true,\ntools: [Edit]\n}\n",
        "ours: &tools [Edit]\ntheirs: [unclosed\nspec_injection:\n  hold: true\n  tools: *tools\n",
        "a: &a {hold: false, tools: [Edit]}\nspec_injection:\n  hold: true\n  <<: *a\n",
        "shared:\n  inner: &all\n    hold: !!bool true\n    tools: [Edit]\n    max_pages: null\nspec_injection: *all\n",
    ],
)
def test_any_valid_yaml_is_read(repo, content):
    assert read(repo, content) == ({"hold": True, "tools": ["Edit"]}, [])


@pytest.mark.parametrize(
    ("key", "items", "kept"),
    [
        ("tools", "Edit, Bash", ["Edit"]),
        ("hold", "codex, vim", ["codex"]),
        ("sources", "curser, claude", ["claude"]),
        ("exclude", "../x, old/", ["old/"]),
    ],
)
def test_one_bad_item_is_told_of_and_the_others_are_kept(repo, key, items, kept):
    values, (problem,) = read(repo, f"spec_injection:\n  {key}: [{items}]\n")
    assert values == {key: kept}
    assert problem.startswith(".trellis/config.yaml:2: ") and "is not used, and the rest are" in problem
