"""The projects that the rows run in. Each is a git repository, made when a row first needs it."""

from __future__ import annotations

import json
import os
import random
import subprocess
from pathlib import Path

# The section that release 0.1.0's `init` wrote. Every release reads it, so that two can be set side by side.
SECTION = "spec_injection:\n  hold: true\n  max_hold_chars: 28000\n  max_pages: 3\n"
LARGEST_SECTION = "spec_injection:\n  hold: true\n  max_hold_chars: auto\n  max_pages: 4\n"


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def commit(root: Path) -> None:
    environment = {"PATH": os.environ["PATH"], "HOME": str(root.parent)}
    options = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Start"]):
        subprocess.run(["git", *options, *arguments], cwd=root, env=environment, check=True)


def _patterns(number: int) -> list[str]:
    return [f"src/mod{number}/**/*.ts", f"packages/*/lib{number}/*.py", f"**/*.gen{number}.go"]


def _points(number: int, lines: range) -> str:
    return "".join(f"- Point {line} of rule {number}: keep each function short and named.\n" for line in lines)


def _spec(root: Path, number: int, body: str) -> None:
    text = f"---\npaths: {json.dumps(_patterns(number))}\n---\n{body}"
    write(root / f".trellis/spec/group{number // 100}/rule{number}.md", text)


def _empty_files(folder: Path, count: int, ending: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        os.close(os.open(f"{folder}/file{number}{ending}", os.O_CREAT | os.O_WRONLY, 0o644))


def specs(root: Path, rules: int, section: str = SECTION) -> None:
    """Rules of 3 KB with three patterns each."""
    for number in range(rules):
        _spec(root, number, _points(number, range(52)))
    for number in range(10):
        _empty_files(root / f"src/mod{number}", 50, ".ts")
    write(root / ".trellis/config.yaml", section)


def cursor_rules(root: Path, rules: int) -> None:
    """The same rules, in a format that the peer reads too."""
    for number in range(rules):
        text = f"---\nglobs: {', '.join(_patterns(number))}\nalwaysApply: false\n---\n{_points(number, range(52))}"
        write(root / f".cursor/rules/rule{number}.mdc", text)
    write(root / "src/mod7/lib/a.ts", "")
    write(root / ".trellis/config.yaml", SECTION)


def _sections(number: int, points: int) -> str:
    firsts = range(0, points, 10)
    return "".join(f"## Part {first}\n\n{_points(number, range(first, first + 10))}\n" for first in firsts)


def long_specs(root: Path) -> None:
    """2,000 rules of 20 KB."""
    for number in range(2000):
        _spec(root, number, _sections(number, 330))
    write(root / ".trellis/config.yaml", SECTION)


def overlapping_specs(root: Path) -> None:
    """Four rules of 60 KB that govern the same files."""
    for number in range(4):
        write(root / f".trellis/spec/rule{number}.md", f"---\npaths: src/**\n---\n{_sections(number, 1000)}")
    write(root / ".trellis/config.yaml", LARGEST_SECTION)


def prose(chance: random.Random, lines: int) -> str:
    """Make up list items from 20,000 words, of which a few are common and most are rare, as in real text."""
    numbers = [[int(20_000 ** chance.random()) for _ in range(12)] for _ in range(lines)]
    return "".join(f"- {' '.join(map(_word, line))}.\n" for line in numbers)


def _word(number: int) -> str:
    return "wo" + str(number).translate(str.maketrans("0123456789", "abcdefghik"))


def topic_identifier(spec: int, topic: int) -> str:
    return f"handle_{_word(100_000 + spec * 100 + topic)}_request"


def searched_specs(root: Path, characters: int) -> None:
    """Write specs of about 40,000 characters with no `paths`, in four layers, up to this many characters in all."""
    chance = random.Random(1)
    for spec in range(characters // 40_000):
        topics = (
            f"## Topic {topic} of spec {spec}\n\nCall `{topic_identifier(spec, topic)}`.\n\n{prose(chance, 30)}\n"
            for topic in range(19)
        )
        write(root / f".trellis/spec/layer{spec % 4}/spec{spec}.md", "".join(topics))
    write(root / ".trellis/config.yaml", f"{LARGEST_SECTION}  search: [.trellis/spec/]\n")


def packages(root: Path) -> None:
    """150,000 files in 500 packages, each with an AGENTS.md."""
    for number in range(500):
        package = root / f"packages/package{number}"
        write(package / "AGENTS.md", f"# Package {number}\n\n{_points(number, range(5))}")
        write(package / "package.json", '{"version": "1.0.0"}\n')
        _empty_files(package / "src", 298, ".ts")
    write(root / ".gitignore", "node_modules/\ndist/\n")
    write(root / ".trellis/config.yaml", SECTION)


def _checked_rule(root: Path, checks: int) -> None:
    items = (f"- Do not call banned_{n}.\n  <!-- rulecue: forbid: \\bbanned_{n}\\s*\\( -->\n" for n in range(checks))
    write(root / ".trellis/spec/checked.md", f"---\npaths: src/**/*.py\n---\n{''.join(items)}")


def checked(root: Path) -> None:
    """50 rules, and one more with 20 checks over a file of 300 lines."""
    specs(root, 50)
    _checked_rule(root, 20)
    write(root / "src/a.py", "".join(f"value_{line} = compute({line})\n" for line in range(300)))


def many_files(root: Path) -> None:
    """50 rules and 50,000 files, and one more rule with a check over all of them."""
    specs(root, 50)
    _checked_rule(root, 1)
    for number in range(500):
        _empty_files(root / f"src/folder{number}", 100, ".py")
