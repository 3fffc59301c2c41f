import random
import unicodedata

import pathspec
import pytest
from wcmatch import glob

from rulecue.rules import globs
from rulecue.rules.formats import ANCHORED, COMMON, GITIGNORE
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern, literals


def matches(written, path, dialect=COMMON):
    patterns = [compile_pattern(each, 1, dialect) for each in written.split(" + ")]
    found = globs.best_match(patterns, globs.fold(path).split("/"))
    if found:
        # The index looks a rule up by one of these, so a match without them would be lost.
        assert any(all(text in f"/{globs.fold(path)}/" for text in literals(glob[1])) for glob in found[1].globs)
    return bool(found)


def random_cases(seed, atoms):
    chance = random.Random(seed)

    def segment():
        return (
            "**" if chance.random() < 0.2 else "".join(chance.choices(atoms, k=chance.randint(1, 3))).replace("**", "*")
        )

    def name():
        return chance.choice(["", "", "."]) + "".join(chance.choices("abc", k=chance.randint(1, 2)))

    for _ in range(150):
        pattern = "/".join(segment() for _ in range(chance.randint(1, 3)))
        if "***" not in pattern and not any(
            "**" in part != "**" or part in (".", "..", "...") for part in pattern.split("/")
        ):
            yield pattern, ["/".join(name() for _ in range(chance.randint(1, 4))) for _ in range(40)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("dialect", [ANCHORED, COMMON])
def test_agrees_with_wcmatch(dialect, seed):
    atoms = ["a", "b", "*", "?", "{a,bc}", "."] + ["[ab]", "[!a]", "[a-c]"] * (dialect == COMMON)
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.MATCHBASE * (dialect == COMMON)
    for pattern, paths in random_cases(seed, atoms):
        # Outside Trellis, a pattern with no wildcard may name a folder.
        may_be_folder = dialect == COMMON and not set(pattern) & set("*?")
        meant = [pattern] + [f"{'**/' * ('/' not in pattern)}{pattern}/**"] * may_be_folder
        expected = glob.globfilter(paths, meant, flags=flags)
        assert [path for path in paths if matches(pattern, path, dialect)] == expected, pattern


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_pathspec_on_gitignore_patterns(seed):
    for number, (pattern, paths) in enumerate(random_cases(seed, ["a", "b", "*", "?", "[ab]"])):
        pattern = "/" * (number % 3 == 0) + pattern + "/" * (number % 4 == 0 and not pattern.endswith("**"))
        if pattern.endswith("/*"):
            # pathspec stops at one level here. git and Claude Code take in the subfolders.
            assert matches("src/*", "src/a/b", GITIGNORE)
            continue
        spec = pathspec.PathSpec.from_lines("gitignore", [pattern])
        assert [path for path in paths if matches(pattern, path, GITIGNORE)] == list(spec.match_files(paths)), pattern


@pytest.mark.parametrize(
    ("pattern", "hits", "misses"),
    [
        ("**.go", "a.go x/y/a.go", "a.got"),
        ("src/**.go", "src/a.go src/x/a.go", "a.go"),
        ("src/gen**", "src/gen1 src/gen/x/y", "src/x/gen"),
        ("*.(ts|tsx)", "a.ts x/a.tsx", "a.js"),
        ("src/*.{ts, tsx}", "src/a.tsx", "src/a.js"),
        ("app/[id]/*.[jt]s", "app/[id]/a.js app/i/a.ts", "app/[id]/a.cs app/id/a.js"),
        (r"app/\[id\]/**", "app/[id]/a", "app/i/a"),
        (r"app/\\[id\\]/**", "app/[id]/a", "app/i/a"),
        ("app/[[...slug]]/**", "app/[[...slug]]/a", "app/slug/a"),
        ("{{name}}/**", "{{name}}/a", "name/a"),
        ("__init__.py", "__init__.py a/__init__.py", "a/init.py"),
        ("src/** + !src/gen/** + src/gen/keep.ts", "src/a src/gen/keep.ts", "src/gen/a"),
        ("[z-a]x + [!z-a]y", "[z-a]x by", "bx"),
    ],
)
def test_what_authors_plainly_meant(pattern, hits, misses):
    assert [path for path in f"{hits} {misses}".split() if matches(pattern, path)] == hits.split()


def test_paths_compare_in_nfc_and_without_case_where_the_system_does(monkeypatch):
    assert matches("café/*", unicodedata.normalize("NFD", "café/a"))
    assert matches(unicodedata.normalize("NFD", "caf?/é"), "café/é")
    for ignore in (True, False):
        monkeypatch.setattr(globs, "IGNORE_CASE", ignore)
        assert matches("Src/*.TS", "sRC/a.ts") == ignore


@pytest.mark.parametrize(
    "pattern", ["**/" * 40 + "b", "**/a/" * 20 + "b", "*a" * 40 + "b", "*a?" * 40 + "b", "*[a]" * 40 + "b"]
)
def test_matching_is_never_exponential(pattern):
    assert not matches(pattern, "/".join(["a"] * 60 + ["a" * 250]))


@pytest.mark.parametrize(
    "pattern",
    [
        "{a,b}" * 10,
        "{1..99999999999}",
        "a**b/" * 30,
        r"src\api\*.ts",
        r"src\**",
        "!(a)/x",
        "../x",
        "{a,b",
        "x" * 5000,
        "!",
    ],
)
def test_what_is_unsafe_to_guess_is_refused(pattern):
    with pytest.raises(BadPattern):
        compile_pattern(pattern, 1, COMMON)


def test_a_thousand_expansions_are_allowed():
    assert matches("{0..9}{0..9}{0..9}.ts", "999.ts")
