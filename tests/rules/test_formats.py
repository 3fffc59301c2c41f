"""Where each format's rules are found, and what they govern."""

import time

import pytest

from rulecue.rules.library import Library
from tests.support.library import governing, problems_at, text_for


@pytest.mark.parametrize("path", [".clinerules", ".clinerules/a.txt", ".cline/rules/a.md", ".agents/rules/a.mdc"])
def test_every_place_is_read_in_a_sub_project_too(repo, path):
    repo.write(f"pkg/{path}", "---\npaths: src/*.ts\n---\nText.\n")
    assert governing(repo, "pkg/src/a.ts") == [f"pkg/{path}"]
    assert governing(repo, "src/a.ts") == []


def test_the_nearest_agents_file_comes_first_and_a_match_all_last(repo):
    repo.write(".cursor/rules/all.mdc", "---\nglobs: *\n---\nAll.\n")
    repo.write(".cursor/rules/ts.mdc", "---\nglobs: *.ts\n---\nTypeScript.\n")
    for folder in ("a", "a/b"):
        repo.write(f"{folder}/AGENTS.md", f"In {folder}.")
    assert governing(repo, "a/b/c.ts") == [
        "a/b/AGENTS.md",
        "a/AGENTS.md",
        ".cursor/rules/ts.mdc",
        ".cursor/rules/all.mdc",
    ]


def test_outside_trellis_a_folder_without_a_slash_means_its_files(repo):
    repo.rule("exact", "src/api")
    repo.write(".cursor/rules/a.mdc", "---\nglobs: src/api\n---\nText.\n")
    assert governing(repo, "src/api/first.ts") == [".cursor/rules/a.mdc"]
    assert governing(repo, "src/apis/first.ts") == []


@pytest.mark.parametrize(
    ("path", "frontmatter"),
    [
        (".agent/rules/a.md", "trigger: glob\nglobs: *.ts"),
        (".continue/rules/a.md", "name: A\nglobs: ['**/*.ts']\nalwaysApply: false"),
        (".augment/rules/a.md", "type: anything\nglobs: src/**"),
        (".trae/rules/a.md", "alwaysApply: false\nglobs: *.js,*.ts"),
        (".opencode/rules/a.mdc", "globs:\n  - src/**"),
        (".aiassistant/rules/a.md", "apply: By File Patterns\npatterns: *.kt; *.ts"),
        (".cursor/rules/a/RULE.md", "globs: src/**\nalwaysApply: false"),
        (".cursor/rules/a.md", "globs: src/**"),
        (".cursor/rules/a.mdc", "globs:\npaths: [src/**]"),
        (".claude/rules/a.mdc", "globs: src/**\nalwaysApply: false"),
        (".claude/rules/a.md", "apply: by file patterns\npatterns: *.ts"),
        (".kiro/steering/a.md", "applyTo: src/**"),
        (".github/instructions/a.md", "applyTo: src/**\nexcludeAgent: [code-review]"),
        (".windsurf/rules/a.md", "trigger: glob\npaths: src/**"),
    ],
)
def test_a_rule_governs_by_its_patterns_under_any_tool_s_key(repo, path, frontmatter):
    repo.write(path, f"---\n{frontmatter}\n---\nText.\n")
    assert governing(repo, "src/a.ts") == [path]
    assert governing(repo, "lib/a.py") == []


@pytest.mark.parametrize(
    ("path", "frontmatter"),
    [
        (".agent/rules/a.md", "trigger: model_decision\nglobs: **"),
        (".aiassistant/rules/a.md", "apply: manually\npatterns: *.ts"),
        (".augment/rules/a.md", "type: agent_requested\ndescription: d"),
        (".continue/rules/a.md", "alwaysApply: false"),
        (".opencode/rules/a.md", "keywords: [testing]"),
        (".cursor/rules/a.mdc", "description: When asked"),
        (".cursor/rules/a/notes.md", "title: Beside a rule"),
        (".clinerules/a.md", "paths: []"),
        (".claude/rules/a.md", "trigger: manual\nglobs: **"),
        (".trellis/spec/a.md", "description: No paths"),
        (".github/instructions/a.instructions.md", "applyTo: '**'\nexcludeAgent:\n  - code-review\n  - coding-agent"),
    ],
)
def test_a_rule_that_is_off_or_on_request_is_never_delivered(repo, path, frontmatter):
    repo.config(always_on=True)
    for folder in ("", "pkg/"):
        repo.write(folder + path, f"---\n{frontmatter}\n---\nText.\n")
    assert governing(repo, "pkg/a.ts") == problems_at(repo, "pkg/a.ts") == []


@pytest.mark.parametrize(
    ("path", "frontmatter"),
    [
        (".claude/rules/a.md", ""),
        (".claude/rules/a.md", "patterns: [singleton]"),
        (".cursor/rules/a.mdc", "globs: docs/**\nalwaysApply: true"),
        (".windsurf/rules/a.md", "trigger: always_on"),
        (".kiro/steering/a.md", ""),
        (".clinerules", ""),
        (".aiassistant/rules/a.md", "apply: always"),
        (".augment/rules/a.md", "type: always_apply"),
        (".trae/rules/project_rules.md", ""),
        (".github/copilot-instructions.md", ""),
        (".cursorrules", ""),
        (".claude/CLAUDE.md", ""),
        ("CLAUDE.md", ""),
        ("GEMINI.md", ""),
    ],
)
def test_an_always_on_rule_governs_its_folder_and_the_root_s_only_if_asked(repo, path, frontmatter):
    for folder in ("", "pkg/"):
        repo.write(folder + path, f"---\n{frontmatter}\n---\nIn {folder}.\n" if frontmatter else f"In {folder}.")
    assert governing(repo, "pkg/src/a.ts") == [f"pkg/{path}"]
    assert governing(repo, "a.ts") == governing(repo, ".claude/settings.json") == []
    repo.config(always_on=True)
    assert governing(repo, "pkg/src/a.ts") == [f"pkg/{path}", path]


POINTERS = ["@AGENTS.md\n", "@./AGENTS.md", "AGENTS.md", "# CLAUDE.md\n\n<!-- Generated -->\nSee @AGENTS.md.", None]
POINTERS += ["Read [AGENTS.md](./AGENTS.md) for the instructions."]


@pytest.mark.parametrize("pointer", POINTERS)
def test_a_file_that_only_points_to_its_neighbour_is_that_neighbour(repo, pointer):
    repo.write("pkg/AGENTS.md", "Keep it short.\n")
    for name in ("CLAUDE.md", "GEMINI.md"):
        if pointer:
            repo.write(f"pkg/{name}", pointer)
        else:
            (repo.root / "pkg" / name).symlink_to("AGENTS.md")
    assert governing(repo, "pkg/a.ts") == ["pkg/AGENTS.md"]


@pytest.mark.parametrize(
    "globs",
    [
        "pages/**,!pages/old/**",
        "apps/site/pages/**,!apps/site/pages/old/**",
        "/apps/site/pages/*.ts",
        "site/pages/*.ts",
        "apps/*/pages/*.ts",
        "**/site/pages/*.ts",
        "apps/{site,shop}/pages/*.ts",
    ],
)
def test_a_sub_project_s_patterns_may_start_above_it(repo, globs):
    repo.write("apps/site/.cursor/rules/a.mdc", f"---\nglobs: {globs}\n---\nText.\n")
    assert governing(repo, "apps/site/pages/a.ts") == ["apps/site/.cursor/rules/a.mdc"]
    assert governing(repo, "apps/site/pages/old/a.ts") == governing(repo, "apps/site/a.ts") == []


def test_a_pattern_that_names_a_folder_inside_the_sub_project_means_that_one(repo):
    repo.rule("a", "api/**", folder="api/.claude/rules")
    time.sleep(0.05)
    assert governing(repo, "api/tests/a.py") == ["api/.claude/rules/a.md"]
    repo.write("api/api/a.py")
    assert governing(repo, "api/tests/a.py") == []
    assert governing(repo, "api/api/a.py") == ["api/.claude/rules/a.md"]


def test_a_rule_with_a_description_and_no_body_sends_the_description(repo):
    repo.write(".trellis/spec/a.md", "---\ndescription: Never log a token\npaths: src/**\n---\n")
    assert text_for(repo, "src/a.ts") == "Never log a token"


def test_an_empty_file_governs_no_folder(repo):
    repo.write("pkg/CLAUDE.md", "\n")
    assert governing(repo, "pkg/a.ts") == problems_at(repo, "pkg/a.ts") == []


def test_a_file_that_adds_to_its_neighbour_does_not_repeat_it(repo):
    repo.write("pkg/AGENTS.md", "Keep it short.\n")
    repo.write("pkg/CLAUDE.md", "@AGENTS.md\n\nUse plan mode.\n")
    time.sleep(0.05)
    for sources in (["agents", "claude-md"], ["claude-md"]):
        repo.config(sources=sources)
        text = text_for(repo, "pkg/a.ts")
        assert text.count("Keep it short.") == text.count("Use plan mode.") == 1


def test_a_sub_project_may_name_itself_and_write_its_checks_from_the_root(repo):
    body = "Never edit a shipped one.\n<!-- rulecue: frozen: api/migrations/** -->"
    repo.rule("a", "api/", body, folder="api/.claude/rules")
    assert governing(repo, "api/a.py") == ["api/.claude/rules/a.md"]
    files = [str(repo.root / "api/migrations/1.sql"), str(repo.root / "api/a.py")]
    assert [hit.path for hit in Library([str(repo.root)]).check_hits(files)] == ["api/migrations/1.sql"]


@pytest.mark.parametrize(
    ("folder", "pattern", "path", "governed"),
    [
        ("apps/site", "apps/**/*.py", "apps/site/pages/a.py", True),
        ("apps/site", "libs/**/*.py", "apps/site/pages/a.py", False),
        ("api", "api/tests/**", "api/tests/a.py", True),
        ("api", "api/models/**", "api/models/a.py", False),
        ("api", "api/**", "api/tests/a.py", False),
    ],
)
def test_a_sub_project_s_pattern_may_start_above_it(repo, folder, pattern, path, governed):
    for file in ("api/api/models/a.py", "api/models/a.py", "api/tests/a.py"):
        repo.write(file)
    repo.rule("a", pattern, folder=f"{folder}/.claude/rules")
    assert bool(governing(repo, path)) == governed


@pytest.mark.parametrize(
    ("file", "line", "governs"),
    [
        (".agent/rules/a.md", "alwaysApply: true", True),
        (".cursor/rules/a.mdc", "trigger: always_on", True),
        (".cursor/rules/a.mdc", "trigger: on a release", False),
        (".agent/rules/a.md", "trigger: manual\nalwaysApply: true", False),
        (".trellis/spec/a.md", "alwaysApply: true", False),
    ],
)
def test_always_on_is_understood_in_another_tool_s_words(repo, file, line, governs):
    repo.write(f"pkg/{file}", f"---\n{line}\n---\nText.")
    assert bool(governing(repo, "pkg/a.ts")) == governs
    assert problems_at(repo, "pkg/a.ts") == []


def test_a_file_that_only_imports_an_excluded_neighbour_is_excluded_with_it(repo):
    repo.config(exclude=["AGENTS.md"])
    repo.write("pkg/AGENTS.md", "Text.")
    repo.write("pkg/CLAUDE.md", "@AGENTS.md\n")
    (repo.root / "pkg/GEMINI.md").symlink_to("AGENTS.md")
    assert governing(repo, "pkg/a.ts") == []
    repo.write("pkg/CLAUDE.md", "Use plan mode.")
    assert governing(repo, "pkg/a.ts") == ["pkg/CLAUDE.md"]
