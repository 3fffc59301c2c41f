"""Plans the replacements of `check --fix`, which leave every other byte of a rule's file as it is."""

import codecs
import difflib
import io
import os
import re
from collections import defaultdict
from dataclasses import dataclass

from rulecue.core import text
from rulecue.core.problems import Problem
from rulecue.install.changes import FileChange, Plan


@dataclass(frozen=True)
class PathReplacement:
    """A piece of one line, and the text to put in its place."""

    # The file that has the line, with links followed. Only one that is outside the project has an absolute path.
    path: str
    # The line or a part of it, and the column in that at which `old` starts.
    context: str
    column: int
    old: str
    new: str


class Fixable(Problem):
    """A problem that was caused by a move, and that `--fix` can correct because git is sure of the new place."""

    # The move in words, which is the same for all the problems that it caused.
    move: str
    # All are in the problem's own line.
    replacements: list[PathReplacement]

    @classmethod
    def of(cls, problem: Problem, move: str, replacement: PathReplacement) -> Problem:
        """Return the problem with its replacement, unless its file is outside the project and so not ours to change."""
        if os.path.isabs(replacement.path):
            return problem
        return cls(**vars(problem), move=move, replacements=[replacement])


def plan(problems: list[Problem], root: str) -> tuple[Plan, list[Problem]]:
    """Return the changes that fix those of the problems that can be fixed, and those problems."""
    by_line = defaultdict(list)
    for problem in problems:
        if isinstance(problem, Fixable):
            by_line[os.path.join(root, problem.replacements[0].path), problem.line].append(problem)
    changes = Plan()
    fixed: list[Problem] = []
    for (file, number), fixable in by_line.items():
        data = changes.bytes_of(file)
        # These codecs keep a byte-order mark as a character, so it is written back as it was.
        encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2], "utf-8")
        lines = io.StringIO(data.decode(encoding), newline="").readlines()
        line = lines[number - 1]
        starts = {start: each for problem in fixable for each in problem.replacements for start in _starts(each, line)}
        # Going from the right keeps the columns of the other replacements true.
        for start in sorted(starts, reverse=True):
            replacement = starts[start]
            line = line[:start] + replacement.new + line[start + len(replacement.old) :]
        lines[number - 1] = line
        changes.write(file, "".join(lines).encode(encoding))
        fixed += [problem for problem in fixable if problem.replacements[0] in starts.values()]
    return changes, fixed


def as_diff(change: FileChange, path: str) -> str:
    """Return the lines that a fix changes as a unified diff, whatever the file's encoding."""
    old, new = (text.decode(data or b"").removesuffix("\n").split("\n") for data in (change.before, change.after))
    return "\n".join(difflib.unified_diff(old, new, path, path, n=0, lineterm=""))


def _starts(replacement: PathReplacement, line: str) -> list[int]:
    """Return where in a line the old text is. A pattern that is only a part of a longer one does not count."""
    found = re.finditer(rf"(?<![\w/*.-]){re.escape(replacement.context)}(?![\w/*.-])", line)
    return [context.start() + replacement.column for context in found]
