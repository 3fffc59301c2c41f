"""Rule files of every format, as people write and save them."""

import json
from pathlib import Path

import pytest

from rulecue.rules.library import Library
from tests.support.agents import Agent
from tests.support.library import governing

CASES = json.loads((Path(__file__).parents[2] / "data/rule-files.json").read_text())


def problems(repo):
    library = Library([str(repo.root)])
    library.match([str(repo.root / "any")])
    return [str(problem) for problem in library.problems()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_labelled_rule_files(repo, case):
    repo.write(case["rule"], case["text"])
    assert [path for path in case["matches"] + case["misses"] if governing(repo, path)] == case["matches"]


SPELLINGS = [
    "paths:\n- src/*.ts\n- lib/**",
    "Paths :\n\t- 'src/*.ts'   \n\n\t-\t\"lib/**\" # why",
    "name: x\n paths:\n   - src/*.ts\n   - lib/**\n description: y",
    "paths:\u00a0“src/*.ts”, ‘lib/**’",
    "paths：src/*.ts，lib/**",
    "paths: src/*.ts;lib/**;!lib/x",
    "paths: [\n  src/*.ts, # one\n  'lib/**',\n]",
    "paths:\n  [src/*.ts,\n   lib/**]",
    "paths: >-\n  src/*.ts,\n  lib/**",
    "paths: |\n  src/*.ts\n  lib/**",
    'paths:\n  - "src/*.ts, lib/**"',
    "paths:\n  * `src/*.ts`\n  * `lib/**`",
    "paths:\n  - !lib/x\n  - src/*.ts\n  - lib/**",
    """paths: '["src/*.ts", "lib/**"]'""",
    '"paths": ["src\\/*.ts", "\\u006cib/**"]',
    "description: Old\n---\n\n---\npaths: src/*.ts, lib/**",
    "paths: src/*.ts\npaths: lib/**",
]


@pytest.mark.parametrize("frontmatter", SPELLINGS)
def test_other_spellings_of_one_list(repo, frontmatter):
    repo.write(".trellis/spec/a.md", f"---\n{frontmatter}\n---\nText.\n")
    assert [path for path in ("src/a.ts", "lib/a/b", "src/a.js", "why", "one") if governing(repo, path)] == [
        "src/a.ts",
        "lib/a/b",
    ]
    assert problems(repo) == []


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "blank lines first": lambda text: ("\n  \n" + text).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_rule_and_a_configuration_read_the_same_however_they_are_saved(repo, save):
    repo.write(".trellis/spec/a.md", save("---\ndescription: Café\npaths: src/**\n---\n规则 one\n\ntwo\n"))
    repo.write(".trellis/config.yaml", save("# é\nspec_injection:\n  hold: true\n"))
    answer = Agent(repo).write("src/a.ts")
    assert answer.held and "rulecue:" not in answer.notice
    assert '">\n规则 one\n\ntwo\n</spec-context>' in answer.context


def test_a_comment_may_come_before_the_frontmatter(repo):
    repo.write(".claude/rules/A.MD", "<!--\n  Licence\n-->\n\n--- \npaths: src/**\n---  \nText.\n")
    assert governing(repo, "src/a") == [".claude/rules/A.MD"]


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (".trellis/spec/a.md", "---\npaths: src/**\nText.", ":1: the frontmatter never ends"),
        (
            ".trellis/spec/a.md",
            "# Title\n\n---\npaths: src/**\n---\n",
            ":4: these patterns are outside the frontmatter",
        ),
        (".trellis/spec/a.md", "---\nmeta:\n  paths: src/**\n---\n", ":3: these patterns are not a top-level key"),
        (".trellis/spec/a.md", '---\npaths:\n  - "src/**\n---\n', ":3: a quote is never closed"),
        (".trellis/spec/a.md", "---\npaths:\n  - glob: src/**\n---\n", ":3: `paths` holds keys"),
        (
            ".trellis/spec/a.md",
            "---\npaths: src/*.ts lib/*.ts\n---\n",
            ":2: `src/*.ts lib/*.ts` is read as one pattern",
        ),
        (".trellis/spec/a.md", "---\npaths: src/**|lib/**\n---\n", ":2: `src/**|lib/**` is read as one pattern"),
        (".trellis/spec/a.md", "---\npaths: '!src/**'\n---\n", ":2: every pattern is an exclusion"),
        (".trellis/spec/a.md", "---\npath: src/**\n---\n", "did you mean `paths`?"),
        (".trellis/spec/a.md", "---\npaths: src/**\n---\n规则".encode("gbk"), ":1: its encoding is neither"),
        (".trellis/spec/a.md", "---\npaths: src/**\n---\n".encode("utf-16-le"), ":1: it holds NUL bytes"),
        pytest.param(".trellis/spec/a.md", f"---\npaths: [{'src/**, ' * 99_999}]\n---\n", "over 64 KiB", id="huge"),
        (".trellis/spec/a.md", "---\nglobs: src/**\n---\n", "did you mean `paths`?"),
        (".trellis/spec/a.mdc", "---\npaths: src/**\n---\n", "rename it to *.md"),
        (".cursor/rules/a.mdc", "---\nglob: src/**\n---\n", "did you mean `globs`?"),
        (".cursor/rules/a.mdc", "---\nglobs: src/**\nalwaysApply: maybe\n---\n", ":3: `alwaysApply: maybe`"),
        (".windsurf/rules/a.md", "---\ntrigger: globs\nglobs: src/**\n---\n", "did you mean `glob`?"),
        (".windsurf/rules/a.md", "---\ntrigger: glob\n---\n", "has no patterns"),
        (".kiro/steering/a.md", "---\nfileMatchPattern: src/**\n---\n", "add `inclusion: fileMatch`"),
    ],
)
def test_no_rule_is_dropped_silently(repo, path, content, message):
    repo.write(path, content)
    (problem,) = problems(repo)
    assert problem.startswith(path) and message in problem
    assert governing(repo, "src/a.ts") == []


def test_one_bad_pattern_leaves_the_others_working(repo):
    repo.rule("a", ["{a,b}" * 11, "src/**"])
    assert governing(repo, "src/a") == [".trellis/spec/a.md"]
    assert "over 1,000 patterns" in problems(repo)[0]


def test_an_agents_file_that_only_seems_to_have_frontmatter_is_delivered_whole(repo):
    repo.write("a/AGENTS.md", "Paths: keep them short.\n")
    assert "Paths: keep them short." in Agent(repo, "codex").write("a/b.ts").context
