"""Turns recorded tasks and real commits into cases: what an agent does, and which lines of the specs it needs."""

from __future__ import annotations

import itertools
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.replay import reading

SPECS = ".trellis/spec/"
TASKS, COMMITS = "tasks", "commits"
_SOURCE_FILE = re.compile(r"[^.].*\.(py|pyi|ts|tsx|js|jsx|mjs|vue|svelte|go|rs|java|kt|swift|c|cpp|h|cs|rb|php|sql)")
_MOST_FILES, _MOST_TOPICS, _LONGEST_TOPIC = 8, 3, 20_000


@dataclass(frozen=True)
class Case:
    """One conversation, and the text that should reach the model during it."""

    name: str
    measure: str
    repository: str
    # The commit that is checked out.
    commit: str
    # Each step has a key `read`, `shell` or `write`. A write has `new`, and its text as `words` or `hunks`.
    steps: list[dict[str, Any]]
    # The lines of each needed rule or topic, by a label that says where it is.
    needed: dict[str, list[str]]


def git(folder: Path, *arguments: str, check: bool = True) -> str:
    """Run git in a folder and return its output."""
    command = ["git", "-C", str(folder), "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, check=check, capture_output=True, encoding="utf-8", errors="replace").stdout


def from_task(task: dict[str, Any], repository: str, clone: Path) -> Iterator[Case]:
    """Yield a case for each recorded solution of a task."""
    needed = {}
    for rule in task["rules"]:
        lines = git(clone, "show", f"{task['commit']}:{rule['spec']}").split("\n")
        needed[f"{rule['spec']}:{rule['line']}"] = [lines[rule["line"] - 1].strip()]
    for number, steps in enumerate(task["conversations"], 1):
        yield Case(f"{task['id']}-{number}", TASKS, repository, task["commit"], steps, needed)


def from_history(repository: str, clone: Path, revision: str) -> Iterator[Case]:
    """Yield a case for each commit that changes a few source files and amends a few topics, the newest first."""
    for commit in git(clone, "rev-list", "--no-merges", "--min-parents=1", revision, "--", SPECS).split():
        fields = git(clone, "diff-tree", "-r", "-z", "--name-status", f"{commit}^", commit).split("\0")
        statuses = dict(zip(fields[1::2], fields[::2], strict=False))
        sources = [path for path, status in statuses.items() if status != "D" and _SOURCE_FILE.fullmatch(path)]
        if not 1 <= len(sources) <= _MOST_FILES:
            continue
        specs = [path for path, status in statuses.items() if status == "M" and _has_topics(path)]
        needed = dict(topic for spec in specs for topic in _amended_topics(clone, commit, spec))
        if 1 <= len(needed) <= _MOST_TOPICS:
            steps = [step for path in sources for step in _steps(clone, commit, path, is_new=statuses[path] == "A")]
            parent = git(clone, "rev-parse", f"{commit}^").strip()
            yield Case(f"{repository}-{commit[:8]}", COMMITS, repository, parent, steps, needed)


def _has_topics(path: str) -> bool:
    return path.startswith(SPECS) and path.endswith(".md") and "/guides/" not in path and not path.endswith("/index.md")


def _amended_topics(clone: Path, commit: str, spec: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the label and the earlier lines of each topic that a commit kept under its title, but changed."""
    before = git(clone, "show", f"{commit}^:{spec}")
    after = dict(_sections(git(clone, "show", f"{commit}:{spec}")))
    sections = dict(_sections(before))
    for titles, text in sections.items():
        is_in_long_section = len(sections[titles[:1]]) > _LONGEST_TOPIC
        is_topic = is_in_long_section == (len(titles) == 2)
        is_amended = titles in after and reading.lines(after[titles]) != reading.lines(text)
        if is_topic and is_amended and (lines := reading.lines_outside_code(text)):
            yield f"{spec}: {' > '.join(titles)}", sorted(lines)


def _sections(spec: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield the text of each second-level and third-level section, with the titles that lead to it."""
    parent = None
    for section in reading.sections(spec):
        if section.level == 2:
            parent = section.title
            yield (parent,), section.text
        elif section.level == 3 and parent is not None:
            yield (parent, section.title), section.text


def _steps(clone: Path, commit: str, path: str, *, is_new: bool) -> Iterator[dict[str, Any]]:
    """Yield a read of a file that exists, and then one write with all the commit's hunks for that file."""
    patch = git(clone, "diff-tree", "-p", f"{commit}^", commit, "--", f":(literal){path}")
    hunks = []
    for hunk in itertools.islice(re.split(r"(?m)^@@.*\n", patch), 1, None):
        lines = hunk.split("\n")
        old = "\n".join(line[1:] for line in lines if line.startswith((" ", "-")))
        new = "\n".join(line[1:] for line in lines if line.startswith((" ", "+")))
        hunks.append([old, new])
    if not is_new:
        yield {"read": path}
    yield {"write": path, "new": is_new, "hunks": hunks}
