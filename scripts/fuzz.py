"""Fuzzes one of our parsers. Needs `pip install atheris`.

python scripts/fuzz.py frontmatter|patterns|patch|shell|sections -max_total_time=180
"""

from __future__ import annotations

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rulecue"]):
    from rulecue.rules import globs
    from rulecue.rules.parse import frontmatter, glob_compiler, pattern_lists, sections
    from rulecue.touches import patch, shell

DATA = Path(__file__).resolve().parents[1] / "tests/data"


def fuzz_frontmatter(text: str, folder: str) -> None:
    with contextlib.suppress(frontmatter.BadFrontmatter):
        for field in frontmatter.parse(text).fields:
            field.prose()
            for _, written in pattern_lists.read(field):
                pattern_lists.looks_like_several(written)


def fuzz_patterns(text: str, folder: str) -> None:
    written, _, path = text.partition("\n")
    for dialect in ("anchored", "common", "gitignore"):
        with contextlib.suppress(glob_compiler.BadPattern):
            for _, segments in glob_compiler.compile_pattern(written, 1, dialect)[4]:
                for tried in (path, written):
                    names = [name for name in globs.fold(tried).split("/") if name]
                    if globs.glob_matches(segments, names):
                        assert all(literal in f"/{'/'.join(names)}/" for literal in glob_compiler.literals(segments))


def fuzz_patch(text: str, folder: str) -> None:
    assert all(path in text and "\n" not in path for path in patch.files(text) + patch.diff_files(text, 1))


def fuzz_shell(text: str, folder: str) -> None:
    # Without these a command cannot name a folder outside the scratch one, where globs would be slow.
    if not any(part in text for part in ("..", "~", " /", "HOME")):
        touches = shell.find(text, folder)
        assert all(path.startswith("/") and "\0" not in path for path in [*touches.reads, *touches.writes])


def fuzz_sections(text: str, folder: str) -> None:
    ends = [offset for piece in sections.split(text)[1] for offset in piece[:2]]
    assert ends == sorted(ends)


def seeds(target: str) -> list[str]:
    rules = json.loads((DATA / "rule-files.json").read_bytes())
    commands = [case["command"] for case in json.loads((DATA / "shell-commands.json").read_bytes())["cases"]]
    example = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** Add File: c\n--- a/x\n+++ b/x\n@@\n"
    return {
        "patterns": ["src/**/*.{a,b}\nsrc/x.a", "![a-c]?/(x|y)/**.go\nb1/x/z.go", "app/\\[id\\]/{1..3}\napp/[id]/2"],
        "patch": [example],
        "shell": [
            *commands,
            f"cat <<E | apply_patch\n{example}E\nprintf '%s' a | xargs -I{{}} cp -rt b {{}}",
            'f() { mv "$@" ${1%.a}; }; case $x in a|b) f {c,d};; esac; if [[ a ]]; then cd `pwd`; else eval $((1)); fi',
            "while read a; do pushd b; git -C c apply -p1 <(echo $'d'); popd; done",
        ],
        "sections": ["# A\n<!-- rulecue: paths: a/** -->\nB\n---\n- c\n  - d\n\n|e|\n|-|\n|f|\n```\n# g\n```\n"],
    }.get(target) or [case["text"] for case in rules]


if __name__ == "__main__":
    target = sys.argv[1]
    function = globals()[f"fuzz_{target}"]
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as scratch:
        for number, seed in enumerate(seeds(target)):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        arguments = [sys.argv[0], corpus, "-timeout=5", "-max_len=1500", *sys.argv[2:]]
        atheris.Setup(arguments, lambda data: function(data.decode(errors="replace"), scratch))
        atheris.Fuzz()
