"""Which documents the `search` setting reaches, and where the lines of a body come from."""

import pytest

from rulecue.core.settings import UNLIMITED, Settings
from rulecue.rules.library import Library


def searched(repo, path="src/a.py"):
    return [rule.path for rule in Library([str(repo.root)]).searched(str(repo.root / path))]


@pytest.mark.parametrize(
    ("values", "limit"),
    [
        ({}, UNLIMITED),
        ({"max_hold_chars": "auto"}, 40_000),
        ({"max_hold_chars": "auto", "max_whole_chars": 0}, UNLIMITED),
        ({"max_whole_chars": 500}, 500),
    ],
)
def test_the_limit_for_whole_rules(values, limit):
    assert Settings.of(values).whole_limit() == limit


def test_only_filled_documents_without_paths_are_searched(repo):
    repo.config(search=[".trellis/spec", "docs/", "STYLE.md"], exclude=["docs/old.md"])
    repo.write(".gitignore", ".trellis/\ndocs/private.md\n")
    for path in (".trellis/spec/db.md", "docs/deep/api.md", "docs/old.md", "docs/private.md", "STYLE.md", "OTHER.md"):
        repo.write(path, "# Title\n\nSome advice.\n")
    repo.write(".trellis/spec/bare.md", "---\npaths:\n---\nSome advice.\n")
    repo.write(".trellis/spec/template.md", "# Errors\n\n<!-- Say how. -->\n\n(To be filled by the team)\n")
    repo.write(".trellis/spec/commit.md", "<!-- rulecue: commands: git commit -->\nSign it.\n")
    repo.write("docs/notes.txt")
    repo.rule("scoped", "src/**")
    repo.rule("nowhere", [])
    repo.rule("scoped", "src/**", folder="docs")

    assert searched(repo) == [".trellis/spec/bare.md", ".trellis/spec/db.md", "STYLE.md", "docs/deep/api.md"]
    assert repo.matches("src/a.py") == [".trellis/spec/scoped.md"]


def test_a_spec_that_is_ignored_by_itself_is_not_searched(repo):
    repo.config(search=[".trellis/spec/"])
    for path in ("db.md", "creds.local.md", "private/notes.md"):
        repo.write(f".trellis/spec/{path}", "Some advice.\n")
    assert len(searched(repo)) == 3

    repo.write(".gitignore", "*.local.md\nprivate/\n")
    assert searched(repo) == [".trellis/spec/db.md"]


def test_a_link_brings_no_private_file_into_the_search(repo, tmp_path):
    repo.config(search=["docs", "linked"])
    repo.write(".gitignore", "private.md\n")
    repo.write("docs/api.md")
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/diary.md").write_text("Dear diary.\n")
    (repo.root / "docs/diary.md").symlink_to(tmp_path / "outside/diary.md")
    (repo.root / "linked").symlink_to(tmp_path / "outside")
    (repo.root / "docs/env.md").symlink_to(repo.write(".env", "KEY=1\n"))
    (repo.root / "docs/mine.md").symlink_to(repo.write("private.md"))

    assert searched(repo) == ["docs/api.md"]


def test_naming_a_private_file_or_folder_does_not_make_it_searched(repo):
    repo.config(search=["prod.env", "private", "named"], sources=["./prod.env", "named/"])
    repo.write(".gitignore", "private/\nnamed/\n")
    for path in ("prod.env", "private/plans.md", "named/plans.md"):
        repo.write(path, "Some text.\n")

    assert searched(repo) == []


def test_the_whole_project_can_be_searched_without_dependencies_or_other_checkouts(repo):
    repo.config(search=["."])
    repo.write(".gitignore", "build/\n")
    repo.git("init", "-q", "vendor/clone")
    for path in ("README.md", "src/deep/notes.md", "build/a.md", "node_modules/x/a.md", "vendor/clone/a.md"):
        repo.write(path, "Some text.\n")

    assert searched(repo) == ["README.md", "src/deep/notes.md"]


def test_the_nearest_settings_say_what_is_searched(repo):
    repo.config(search=["docs"])
    repo.write("docs/root.md")
    repo.write("api/.trellis/config.yaml", "spec_injection:\n  search: [notes]\n")
    repo.write("api/notes/inner.md")
    repo.write("web/AGENTS.md")

    assert searched(repo, "api/a.py") == ["api/notes/inner.md"]
    assert searched(repo, "web/a.ts") == ["docs/root.md"]
    assert searched(repo, repo.home / "elsewhere.py") == []


def test_documents_come_and_go_and_a_long_one_is_whole(repo):
    repo.config(search=["docs"])
    assert searched(repo) == []
    text = "\n\n".join(f"## Topic {number}\n\n" + "Advice. " * 40 + "End." for number in range(500))
    file = repo.write("docs/long.md", text)

    library = Library([str(repo.root)])
    [rule] = library.searched(str(repo.root / "src/a.py"))
    assert library.body(rule).text == text
    assert library.rule_at(str(file)).is_searched

    repo.write("docs/long.md", "---\npaths: []\n---\nAdvice.\n")
    assert searched(repo) == []


def test_each_line_of_a_body_knows_the_file_that_has_it(repo):
    repo.rule("stub", "src/**", "Intro.\n\n@docs/guide.md\n\nOutro.")
    repo.write("docs/guide.md", "---\nname: guide\n---\n# Guide\n<!-- rulecue: first -->\n\nAdvice.\n")

    library = Library([str(repo.root)])
    [match] = library.match([str(repo.root / "src/a.py")])
    lines = enumerate(library.body(match.rule).text.split("\n"), 1)

    assert {line: match.rule.origin_of(number) for number, line in lines if line} == {
        "Intro.": (".trellis/spec/stub.md", 4),
        "# Guide": ("docs/guide.md", 4),
        "Advice.": ("docs/guide.md", 7),
        "Outro.": (".trellis/spec/stub.md", 8),
    }
