"""Reads a project's latest commits from git."""

from __future__ import annotations

import os
from collections.abc import Container, Sequence
from dataclasses import dataclass

from rulecue.checks.revisions import contents
from rulecue.core.errors import UserError
from rulecue.hook.rehearsal import Versions
from rulecue.reports.replay.playing import ADDED, DELETED, MOVED, Change
from rulecue.system import git
from rulecue.system.checkouts import git_folders

_SUBMODULE_MODE = "160000"
# A project's git settings must neither change what is printed nor name a program to run.
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-notes", "--no-relative")


@dataclass(frozen=True)
class FileChange:
    status: str
    # The file's name before the commit and after it, and the newest that it has had since.
    old_path: str
    new_path: str
    path: str


@dataclass(frozen=True)
class Commit:
    hash: str
    subject: str
    files: Sequence[FileChange]

    def changes(self, root: str, with_text: Container[str]) -> list[Change]:
        """The contents are fetched only for the paths in `with_text`."""
        wanted = [file for file in self.files if file.path in with_text]
        old = contents(root, f"{self.hash}^", [file.old_path for file in wanted if file.status != ADDED])
        new = contents(root, self.hash, [file.new_path for file in wanted if file.status != DELETED])
        versions = {}
        for file in wanted:
            before = old.get(file.old_path)
            # Under another name, the file was not yet the one that a rule may have frozen.
            is_committed = before is not None and file.old_path == file.path
            versions[file] = Versions(before, new.get(file.new_path), is_committed)
        return [Change(file.status, file.path, versions.get(file)) for file in self.files]


def latest(root: str, how_many: int, revision: str | None) -> list[Commit]:
    """Newest first, without merges. A file that has since moved goes by its newest name, as today's rules know it."""
    if not git_folders(root):
        raise UserError(f"{root} is not a git repository, so it has no commits to replay")
    if not revision and not git.run(root, "rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)):
        return []
    options = ("--no-merges", f"--max-count={how_many}", "--raw", "--root", "--no-abbrev", "--find-renames", "-z")
    heading = ("--encoding=UTF-8", "--format=%H %s")
    output = git.run(root, "log", *options, *heading, *_PLAIN, "--end-of-options", revision or "HEAD", "--")
    # A shallow clone's oldest commit seems to add every file.
    cut_off = _shallow_commits(root)
    return [commit for commit in _parse(output) if commit.hash not in cut_off]


def _shallow_commits(root: str) -> list[str]:
    folders = git_folders(root)
    if not folders or not os.path.isfile(listing := os.path.join(folders.shared, "shallow")):
        return []
    with open(listing, encoding="ascii") as file:
        return file.read().split()


def _parse(output: bytes) -> list[Commit]:
    commits: list[Commit] = []
    files: list[FileChange] = []
    newest_names: dict[str, str] = {}
    moves: dict[str, str] = {}
    fields = iter(git.names(output))
    for field in fields:
        if not field.startswith((":", "\n:")):
            newest_names |= moves
            moves, files = {}, []
            name, _, subject = field.partition(" ")
            commits.append(Commit(name, subject, files))
            continue
        old_mode, new_mode, _, _, status = field.lstrip("\n:").split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith(MOVED) else old_path
        if _SUBMODULE_MODE in (old_mode, new_mode):
            continue
        path = newest_names.get(new_path, new_path)
        files.append(FileChange(status[0], old_path, new_path, path))
        if new_path != old_path:
            moves[old_path] = path
            # To the hook, a move writes the old name too.
            files.append(FileChange(DELETED, old_path, old_path, old_path))
    return commits
