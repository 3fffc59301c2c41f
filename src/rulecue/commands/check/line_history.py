"""Finds the commit in which a line of a rule was written.

`git blame` would make a line new whenever one path in it is corrected, and so hide all else that is stale in it. Here a
line keeps its age as long as its wording stays, even if it moves to another rule file.
"""

import os
import re
from functools import cached_property
from posixpath import basename

import webencodings

from rulecue.commands.check.mentions import wording
from rulecue.commands.check.repo import Repo
from rulecue.rules import formats


class LineHistory:
    """Every line that the project's rule files have had. `paths` are today's rule files."""

    def __init__(self, repo: Repo, paths: list[str]) -> None:
        self._repo = repo
        self._paths = paths

    def first_commit(self, written: str, line: str | None = None) -> str | None:
        """Return the first commit in which a rule had this path or name, in a line worded like `line` if given."""
        at_word_start = re.compile(rf"(?<![\w-]){re.escape(written)}", re.ASCII)
        words = None if line is None else wording(line)
        for old, commit in self._first_commits.items():
            if written in old and at_word_start.search(old) and (words is None or wording(old) == words):
                return commit
        return None

    @cached_property
    def _first_commits(self) -> dict[str, str]:
        """Return the first commit that had each line, the oldest first."""
        options = ("--date-order", "--reverse", "--format=%H", "--raw", "--no-abbrev", "--no-renames", "--root")
        stdin = os.fsencode("".join(f"{line}\n" for line in ("HEAD", "--", *self._pathspecs())))
        commit_of_blob: dict[str, str] = {}
        commit = ""
        log = self._repo.ask("log", *options, "--no-show-signature", "--no-follow", "--stdin", stdin=stdin)
        for entry in os.fsdecode(log).split("\n"):
            if entry.startswith(":"):
                _, _, _, blob, *_ = entry.split()
                commit_of_blob.setdefault(blob, commit)
            elif entry:
                commit = entry
        lines: dict[str, str] = {}
        for blob, data in self._repo.blobs(list(commit_of_blob)):
            for line in re.split(r"[\r\n]", webencodings.decode(data, "utf-8")[0]):
                lines.setdefault(line, commit_of_blob[blob])
        return lines

    def _pathspecs(self) -> list[str]:
        """Return today's rule files, and the places from which their text may have come."""
        names = set(map(basename, self._paths))
        earlier = [path for path in self._repo.removed_paths() if basename(path) in names or _is_rule_path(path)]
        paths = {*self._paths, *earlier, *formats.PLACES}
        return [f":(literal){path}" for path in sorted(paths) if not (os.path.isabs(path) or "\n" in path)]


def _is_rule_path(path: str) -> bool:
    return path.endswith(formats.RULE_ENDINGS) and any(f"/{place}/" in f"/{path}/" for place in formats.PLACES)
