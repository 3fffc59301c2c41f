"""Rule files of every format, as people write and save them."""

import json
import time
from pathlib import Path

import pytest

from rulecue.rules.library import Library
from tests.support.agents import Agent

CASES = json.loads((Path(__file__).parent / "data/rule-files.json").read_text())
PROSE = "Keep handlers thin and move every decision into the domain layer, where tests can reach it without a server. "


def governing(repo, path):
    return [match.rule.path for match in Library([str(repo.root)]).match([str(repo.root / path)])]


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
    assert answer.held and not answer.notice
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
        (".claude/rules/a.md", "---\nglobs: src/**\n---\n", "did you mean `paths`?"),
        (".cursor/rules/a.md", "---\nglobs: src/**\n---\n", "rename it to *.mdc"),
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


def test_an_agents_file_that_only_seems_to_have_frontmatter_is_delivered_whole(repo):
    repo.write("a/AGENTS.md", "Paths: keep them short.\n")
    assert "Paths: keep them short." in Agent(repo, "codex").write("a/b.ts").context


def test_outside_trellis_a_folder_without_a_slash_means_its_files(repo):
    repo.rule("exact", "src/api")
    repo.write(".cursor/rules/a.mdc", "---\nglobs: src/api\n---\nText.\n")
    assert governing(repo, "src/api/first.ts") == [".cursor/rules/a.mdc"]
    assert governing(repo, "src/apis/first.ts") == []


def test_a_folder_named_in_sources_counts_as_soon_as_it_is_made(repo):
    repo.config(sources=["rules"])
    time.sleep(0.05)
    assert "`rules` is neither" in repo.run("match", "src/a").stderr
    repo.rule("api", "src/**", folder="rules")
    assert repo.matches("src/a") == ["rules/api.md"]


def test_a_file_is_read_again_when_sources_give_it_another_format(repo):
    repo.rule("api", "*.ts")
    time.sleep(0.05)
    assert repo.matches("src/a.ts") == []
    repo.config(sources=["claude", ".trellis/spec/"])
    assert repo.matches("src/a.ts") == [".trellis/spec/api.md"]


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        (["claude"], "claude"),
        (["docs/rules/"], "claude trellis extra"),
        (["trellis", "./docs/rules"], "trellis extra"),
        ([], ""),
    ],
)
def test_sources_narrow_the_formats_or_add_folders(repo, sources, names):
    for name, folder in (("trellis", ".trellis/spec"), ("claude", ".claude/rules"), ("extra", "docs/rules")):
        repo.rule(name, "src/**", folder=folder)
    governing(repo, "src/a")
    repo.config(sources=sources)
    assert [Path(path).stem for path in governing(repo, "src/a")] == names.split()


def test_copies_are_delivered_once_and_namesakes_are_not_copies(repo):
    repo.rule("api", "src/**", PROSE * 3 + "See .claude/rules/db.md.", folder=".claude/rules")
    repo.write(".cursor/rules/api.mdc", f"---\nglobs: src/**,lib/**\n---\n{PROSE * 3}See .cursor/rules/db.mdc too.")
    repo.write(
        ".kiro/steering/other.md",
        f"---\ninclusion: fileMatch\nfileMatchPattern: '**'\n---\n{PROSE * 3}\nSee .claude/rules/db.md.",
    )
    repo.rule("api", "src/**", "Version every route.", folder=".clinerules")
    repo.rule("linked", "src/**", folder=".agents/rules")
    (repo.root / ".claude/rules/shared").symlink_to("../../.agents/rules")
    assert governing(repo, "src/a") == [".agents/rules/linked.md", ".claude/rules/api.md", ".clinerules/api.md"]
    agent = Agent(repo, "codex")
    assert agent.write("lib/a").held
    assert "Keep handlers" not in agent.write("src/a").text


def test_near_copies_in_one_format_are_two_rules(repo):
    for folder, last in (("backend", "Use tabs."), ("frontend", "Use spaces.")):
        repo.rule(f"{folder}/index", "src/**", PROSE * 3 + last)
    repo.write(".cursor/rules/index.mdc", f"---\nglobs: src/**\n---\n{PROSE * 3}Use either.")
    assert governing(repo, "src/a") == [".trellis/spec/backend/index.md", ".trellis/spec/frontend/index.md"]


def test_claude_code_is_left_to_load_only_what_it_is_known_to(repo):
    repo.config(hold=True)
    for name, pattern in (("plain", "src/*"), ("dotted", "./src/*")):
        repo.rule(name, pattern, folder=".claude/rules")

    def sent(answer):
        return [name for name in ("plain", "dotted") if f"RULE-{name}" in answer.text]

    reader = Agent(repo, session="read")
    assert sent(reader.read("src/a.ts")) == ["dotted"]
    assert not reader.write("src/a.ts").held
    assert sent(Agent(repo, session="cat").shell("cat src/a.ts")) == ["dotted"]
    assert sent(Agent(repo, session="pipe").shell("cat src/a.ts | wc")) == ["plain", "dotted"]
    assert sent(Agent(repo, session="write").write("src/a.ts")) == ["plain", "dotted"]
    assert sent(Agent(repo, "pi").read("src/a.ts")) == ["plain", "dotted"]
