"""Leaves out the problems that an earlier revision had too, by checking a temporary copy of that revision."""

import os
import re
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from rulecue.commands.check.problems import find
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import git, text
from rulecue.core.checkouts import is_checkout
from rulecue.core.problems import Problem, UserError
from rulecue.rules.model import MAX_RULE_BYTES

_Key = tuple[str, ...]


class Baseline:
    """The problems that a project had at one revision."""

    def __init__(self, root: str, revision: str) -> None:
        self._root = root
        with tempfile.TemporaryDirectory(prefix="rulecue-", ignore_cleanup_errors=True) as copy:
            try:
                _check_out(root, _commit_of(root, revision), copy)
            except git.GitError as error:
                raise UserError(f"--since {revision}: {error}") from error
            self._keys = list(_keys(find(Workspace(folder=copy, store=False)), copy).values())

    def new_among(self, problems: list[Problem]) -> list[Problem]:
        """Return the problems that the revision did not have. Each old problem accounts for only one of today's."""
        old, new = self._keys, _keys(problems, self._root)
        # All problems are paired by their strictest key first, and only the rest by the next one.
        for kind in range(3):
            unmatched = Counter(keys[kind] for keys in old)
            for problem, keys in list(new.items()):
                if unmatched[keys[kind]]:
                    unmatched[keys[kind]] -= 1
                    del new[problem]
            left = {keys[kind]: keys for keys in old}
            old = [left[key] for key in unmatched.elements()]
        return list(new)


def _keys(problems: list[Problem], root: str) -> dict[Problem, tuple[_Key, _Key, _Key]]:
    """Return three keys for each problem: to know it again unchanged, in an edited line, and in another file."""

    @cache
    def lines_of(path: str) -> dict[int, str]:
        try:
            content = text.decode(text.read_bytes(os.path.join(root, path), MAX_RULE_BYTES))
        except text.Unreadable:
            return {}
        return dict(enumerate(content.split("\n"), 1))

    keys: dict[Problem, tuple[_Key, _Key, _Key]] = {}
    for problem in problems:
        # Outside backticks, a number or a quoted heading tells a size or a place, which any edit may change.
        fault = (problem.level, problem.code, re.sub(r'(`[^`]*`)|\d[\d,]*|".*"', r"\1", problem.message))
        line = lines_of(problem.file).get(problem.line, "").strip()
        keys[problem] = ((*fault, problem.file, line), (*fault, problem.file), (*fault, line))
    return keys


def _commit_of(root: str, revision: str) -> str:
    if not is_checkout(root):
        raise UserError(f"{root} has no .git, so --since has nothing to compare; run it in a git checkout")
    if git.run(root, "rev-parse", "--is-shallow-repository").strip() == b"true":
        fix = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
        raise UserError(f"--since needs the history, and this is a shallow clone; {fix}")
    options = ("--verify", "--quiet", "--end-of-options")
    commit = git.run(root, "rev-parse", *options, f"{revision}^{{commit}}", ok=(0, 1, 128)).decode().strip()
    # For a range, git prints more than one commit's id.
    if commit.isalnum():
        return commit
    raise UserError(f"--since: git knows no revision `{revision}`; name one commit, branch or tag, or fetch it first")


def _check_out(root: str, commit: str, copy: str) -> None:
    """Make a clone at a commit. Unlike a worktree, it leaves no trace in the project's own repository."""
    git.run(copy, "clone", "--quiet", "--shared", "--no-checkout", "--template=", root, ".")
    # A filter such as Git LFS would start a program and download files.
    attributes = Path(copy, ".git", "info", "attributes")
    attributes.parent.mkdir(exist_ok=True)
    attributes.write_text("* -filter\n", encoding="utf-8")
    git.run(copy, "update-ref", "--no-deref", "HEAD", commit)
    git.run(copy, "read-tree", "HEAD")
    # A partial clone may lack some large files, and the rest are enough.
    git.run(copy, "checkout-index", "--all", "--force", ok=(0, 1, 128))
