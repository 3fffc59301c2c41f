"""Fuzzes one of our parsers. Needs `pip install atheris`.

python scripts/fuzz.py frontmatter|patterns|patch|shell|powershell|sections -max_total_time=180
"""

from __future__ import annotations

import contextlib
import importlib
import json
import pkgutil
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rulecue"]):
    from rulecue import touches
    from rulecue.core.events import PATCH, POWERSHELL, SHELL, Call
    from rulecue.rules import globs
    from rulecue.rules.parse import directives, frontmatter, glob_compiler, pattern_lists
    from rulecue.rules.text import pieces, sections
    from rulecue.touches import command_words, patch, writes
    from rulecue.touches.writes import hunks

    # The readers import most of their parts late, which would leave those unwatched.
    for module in pkgutil.walk_packages(touches.__path__, "rulecue.touches."):
        importlib.import_module(module.name)

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests/data"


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
            for _, segments in glob_compiler.compile_pattern(written, 1, dialect).globs:
                for tried in (path, written):
                    names = [name for name in globs.fold(tried).split("/") if name]
                    if names and globs.glob_matches(segments, names):
                        assert all(literal in f"/{'/'.join(names)}/" for literal in glob_compiler.literals(segments))


def read_call(kind: str, text: str, folder: str) -> None:
    # Without these a call cannot name a folder outside the scratch one, where globs would be slow.
    if re.search(r"""\.\./|~|[\s'"]/|(?i:home)""", text):
        return
    call = Call(kind, text)
    touched = touches.find(call, folder)
    assert all(path.startswith("/") and "\0" not in path for path in [*touched.reads, *touched.writes])
    for write in writes.describe(call, folder, touched):
        assert "\0" not in (write.after or "") + write.added
    command_words.starts_with(touched, "git commit")


def fuzz_patch(text: str, folder: str) -> None:
    read_call(PATCH, text, folder)
    for each in patch.split_diff(text, strip=1):
        hunks.apply_diff(text, hunks.parse(each.hunks))


def fuzz_shell(text: str, folder: str) -> None:
    read_call(SHELL, text, folder)


def fuzz_powershell(text: str, folder: str) -> None:
    read_call(POWERSHELL, text, folder)


def fuzz_sections(text: str, folder: str) -> None:
    reading = directives.read(text, 1, "rule.md")
    pieces.split(reading.body)
    sections.marks_of(reading)
    sections.contents_of(reading)


def seeds(target: str) -> list[str]:
    sys.path.insert(0, str(ROOT))
    from tests.touches import test_against_bash, test_inline_code, test_powershell, test_shell

    rules = json.loads((DATA / "rule-files.json").read_bytes())
    commands = [case["command"] for case in test_shell.CASES["cases"]]
    example = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** Add File: c\n--- a/x\n+++ b/x\n@@\n"
    return {
        "patterns": ["src/**/*.{a,b}\nsrc/x.a", "![a-c]?/(x|y)/**.go\nb1/x/z.go", "app/\\[id\\]/{1..3}\napp/[id]/2"],
        "patch": [example, test_against_bash.GIT_DIFF],
        "shell": [
            *commands,
            f"cat <<E | apply_patch\n{example}E\nprintf '%s' a | xargs -I{{}} cp -rt b {{}}",
            'f() { mv "$@" ${1%.a}; }; case $x in a|b) f {c,d};; esac; if [[ a ]]; then cd `pwd`; else eval $((1)); fi',
            "while read a; do pushd b; git -C c apply -p1 <(echo $'d'); popd; done",
            *test_against_bash.SPELT_OUT,
            *test_against_bash.SCRIPTS,
            *test_shell.WRITES,
            *(f"python3 - <<'END'\n{code}\nEND" for code in test_inline_code.PYTHON),
            *(f"node <<'END'\n{code}\nEND" for code in test_inline_code.JAVASCRIPT),
        ],
        "powershell": [*test_powershell.WRITES, *test_powershell.SCRIPTS],
        "sections": ["# A\n<!-- rulecue: paths: a/** -->\nB\n---\n- c\n  - d\n\n|e|\n|-|\n|f|\n```\n# g\n```\n"],
    }.get(target) or [case["text"] for case in rules]


if __name__ == "__main__":
    target = sys.argv[1]
    function = globals()[f"fuzz_{target}"]
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as scratch:
        for number, seed in enumerate(seeds(target)):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        Path(scratch, "src").mkdir()
        Path(scratch, "src/a.py").write_text("old src/a.py\n", encoding="utf-8")
        arguments = [sys.argv[0], corpus, "-timeout=5", "-max_len=1500", *sys.argv[2:]]
        atheris.Setup(arguments, lambda data: function(data.decode(errors="replace"), scratch))
        atheris.Fuzz()
