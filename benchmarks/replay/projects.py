"""A project to replay: its rule files, the names of its other files, and its commits."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from rulecue.commands.replay.playing import FileEdit
from rulecue.install import config_section
from rulecue.rules.library import Library

_RULE_FILE = re.compile(
    r"(^|/)((AGENTS|CLAUDE|GEMINI)\.md$|\.(trellis|claude|cursor|github|windsurf|devin|kiro|cline\w*|agents)\b)"
)


@dataclass(frozen=True)
class Project:
    name: str
    # By path: the text of each rule file, and the target of each link.
    rules: dict[str, str]
    tracked: list[str]
    commits: list[list[FileEdit]]
    links: dict[str, str] = field(default_factory=dict)


def of(name: str, data: dict) -> Project:
    commits = [[FileEdit(status, path) for status, path in commit] for commit in data["commits"]]
    return Project(name, data["rules"], data["tracked"], commits, data.get("links", {}))


def load(source: str) -> Project:
    data = _from_git(source) if os.path.isdir(source) else json.loads(Path(source).read_bytes())
    return of(Path(source).resolve().stem, data)


def _from_git(folder: str, commits: int = 200) -> dict:
    def git(*arguments: str) -> str:
        return os.fsdecode(subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True).stdout)

    tracked = git("ls-files", "-z").split("\0")[:-1]
    files = {path: Path(folder, path) for path in tracked if _RULE_FILE.search(path) and not path.endswith(".yaml")}
    history = []
    for commit in git("rev-list", "--no-merges", f"-{commits}", "HEAD").split():
        fields = git("diff-tree", "--root", "--no-commit-id", "-r", "-z", "--name-status", commit).split("\0")
        history.append(list(zip(fields[::2], fields[1::2], strict=False)))
    rules = {path: file.read_text("utf-8", "replace") for path, file in files.items() if file.is_file()}
    return {"rules": rules, "tracked": tracked, "commits": history}


@contextlib.contextmanager
def unpacked(project: Project) -> Iterator[Library]:
    """Write a project's rule files to a temporary repository, and read them with the settings that `init` writes."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "project"
        for path in {*project.rules, *project.links}:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            if path in project.links:
                (root / path).symlink_to(project.links[path])
            else:
                (root / path).write_text(project.rules[path], encoding="utf-8")
        with mock.patch.dict(os.environ, {"HOME": scratch, "PATH": os.environ["PATH"]}, clear=True):
            subprocess.run(["git", "init", "-q", root], check=True)
            yield Library([str(root)], overrides=config_section.values())
