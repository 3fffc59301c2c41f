"""Reads a project's latest commits from git, and what each did to its files."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulecue.checks.revisions import contents
from rulecue.commands.replay.playing import ADDED, DELETED, MOVED, FileEdit
from rulecue.core import git
from rulecue.core.checkouts import git_folders
from rulecue.core.events import Replacement
from rulecue.core.problems import UserError
from rulecue.hook.simulation import SimulatedWrite

_SUBMODULE_MODE = "160000"
# A project's git settings must neither change what is printed nor name a program to run.
_PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative")
_PLAIN_LOG = (*_PLAIN_DIFF, "--no-show-signature", "--no-notes", "--encoding=UTF-8")
_PLAIN_HUNKS = (*_PLAIN_DIFF, "--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers")


@dataclass(frozen=True)
class CommittedFile:
    """A file that a commit changed, with git's letter for the kind of change."""

    status: str
    # The file's name before the commit and after it, and the newest name that it has had since.
    old_path: str
    new_path: str
    path: str


@dataclass(frozen=True)
class Commit:
    """A commit to replay."""

    hash: str
    subject: str
    files: Sequence[CommittedFile]


def latest_commits(root: str, how_many: int, revision: str | None) -> list[Commit]:
    """Return the latest commits that are not merges, the newest first."""
    folders = git_folders(root)
    if not folders:
        raise UserError(f"{root} is not a git repository, so it has no commits to replay")
    if not revision and not git.run(root, "rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)):
        return []
    options = ("--no-merges", f"--max-count={how_many}", "--raw", "--root", "--find-renames", "-z", "--format=%H %s")
    output = git.run(root, "log", *options, *_PLAIN_LOG, "--end-of-options", revision or "HEAD", "--")
    # A shallow clone's oldest commit seems to add every file.
    shallow = Path(folders.shared, "shallow")
    cut_off = shallow.read_text("ascii").split() if shallow.is_file() else []
    return [commit for commit in _parse_log(output) if commit.hash not in cut_off]


def _parse_log(output: bytes) -> list[Commit]:
    """Read the output of `git log --raw -z`. A file that moved later gets its newest name, which today's rules use."""
    commits: list[Commit] = []
    files: list[CommittedFile] = []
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
        files.append(CommittedFile(status[0], old_path, new_path, path))
        if new_path != old_path:
            moves[old_path] = path
            # To the hook, a move writes the old name too.
            files.append(CommittedFile(DELETED, old_path, old_path, old_path))
    return commits


def edits_of(commit: Commit, root: str, with_text: Container[str]) -> list[FileEdit]:
    """Return what a commit did to each file. Contents and hunks are fetched only for the paths in `with_text`."""
    wanted = [file for file in commit.files if file.path in with_text]
    old = contents(root, f"{commit.hash}^", [file.old_path for file in wanted if file.status != ADDED])
    new = contents(root, commit.hash, [file.new_path for file in wanted if file.status != DELETED])
    edits = []
    for file in commit.files:
        if file.path not in with_text:
            edits.append(FileEdit(file.status, file.path))
            continue
        before, after = old.get(file.old_path), new.get(file.new_path)
        # Under another name, the file was not yet the one that a rule may have frozen.
        versions = SimulatedWrite(before, after, is_committed=before is not None and file.old_path == file.path)
        hunks = _hunks(commit, file, root) if before is not None and after is not None else ()
        edits.append(FileEdit(file.status, file.path, versions, hunks))
    return edits


def _hunks(commit: Commit, file: CommittedFile, root: str) -> tuple[Replacement, ...]:
    """Return the hunks of a changed file as an agent's edits would give them, each with three lines around it."""
    blobs = (f"{commit.hash}^:{file.old_path}", f"{commit.hash}:{file.new_path}")
    patch = git.run(root, "diff", *_PLAIN_HUNKS, *blobs, "--").decode(errors="replace")
    hunks = []
    for hunk in re.split(r"(?m)^@@.*\n", patch)[1:]:
        lines = [line for line in hunk.splitlines() if not line.startswith("\\")]
        old = "\n".join(line[1:] for line in lines if not line.startswith("+"))
        new = "\n".join(line[1:] for line in lines if not line.startswith("-"))
        hunks.append(Replacement(old, new))
    return tuple(hunks)
