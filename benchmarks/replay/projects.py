"""A project to replay: its rule files, the names of its other files, and its commits."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest import mock

import yaml

from rulecue.commands.replay.playing import FileEdit
from rulecue.install.config_section import SETTINGS
from rulecue.rules.library import Library

_RULE_FILE = re.compile(
    r"(^|/)((AGENTS|CLAUDE|GEMINI)\.md$|\.(trellis|claude|cursor|github|windsurf|devin|kiro|cline\w*|agents)\b)"
)
_SPECS = ".trellis/spec/"


@dataclass(frozen=True)
class Project:
    name: str
    # By path: the text of each rule file, and the target of each link.
    rules: dict[str, str]
    tracked: list[str]
    commits: list[list[FileEdit]]
    links: dict[str, str] = field(default_factory=dict)

    def unscoped_specs(self) -> list[str]:
        """Its Trellis specs that have no frontmatter, the longest first."""
        specs = [path for path, text in self.rules.items() if path.startswith(_SPECS) and not text.startswith("---")]
        return sorted(specs, key=lambda path: -len(self.rules[path]))

    def with_only(self, specs: list[str]) -> Project:
        """With these specs as its only rules, each for every file."""
        return replace(self, rules={path: f'---\npaths: ["**"]\n---\n{self.rules[path]}' for path in specs}, links={})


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
    """Its rule files in a temporary repository, with a temporary home and the settings that `init` writes."""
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
            yield Library([str(root)], overrides=yaml.safe_load(SETTINGS))
