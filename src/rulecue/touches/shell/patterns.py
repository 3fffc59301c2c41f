"""Braces and globs: words that stand for several."""

from __future__ import annotations

import glob
import itertools
import os
import re

from rulecue.touches.model import absolute, with_drive_first
from rulecue.touches.programs import NO_MATCH, UNKNOWN
from rulecue.touches.programs.disk import Disk
from rulecue.touches.shell.scope import Scope
from rulecue.touches.shell.syntax import LITERAL, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.shell.syntax import Word

MAX_RESULTS = 1000
_MAX_PATTERN = 4096


def expand_braces(word: Word) -> list[Word]:
    import bracex

    unknown = [[Part(LITERAL, UNKNOWN, quoted=True)]]
    # bracex must not see into quoted and expanded parts, so each is replaced by its position, between two NULs.
    text = "".join(part.text if part.is_bare else f"\0{position}\0" for position, part in enumerate(word))
    if len(text) > _MAX_PATTERN:
        return unknown
    try:
        return [_with_parts_restored(each, word) for each in bracex.expand(text, limit=MAX_RESULTS)]
    except (bracex.ExpansionLimitException, ValueError, OverflowError):
        return unknown


def _with_parts_restored(text: str, original: Word) -> Word:
    word: Word = []
    for bare, position in re.findall(r"([^\0]+)|\0(\d+)\0", text):
        word.append(Part(LITERAL, bare) if bare else original[int(position)])
    return word


def expand_glob(field: Word, scope: Scope, disk: Disk) -> list[str]:
    cwd = scope.cwd
    text = "".join(part.text for part in field)
    if UNKNOWN in text or len(text) > _MAX_PATTERN:
        return [text]
    if UNKNOWN in cwd and not os.path.isabs(text):
        return [UNKNOWN]
    if os.name == "nt" and text.startswith("/"):
        # Git Bash's /c/repo means nothing to Windows.
        field = [field[0].replace(text=with_drive_first(field[0].text)), *field[1:]]
    pattern = "".join(glob.escape(part.text) if part.quoted else part.text.replace("[^", "[!") for part in field)
    found = (
        _at_any_depth(pattern, cwd, disk) if "globstar" in scope.options and "**" in text else _matches(pattern, cwd)
    )
    if found or "nullglob" in scope.options:
        return sorted(found)
    # The shell passes the pattern on. It names a file only if it has just brackets, as a route folder does.
    has_wildcard = any("*" in part.text or "?" in part.text for part in field if not part.quoted)
    return [text + NO_MATCH if has_wildcard else text]


def _matches(pattern: str, cwd: str) -> list[str]:
    try:
        found = glob.iglob(pattern, root_dir=None if UNKNOWN in cwd else cwd)
        return [name.replace(os.sep, "/") for name in itertools.islice(found, MAX_RESULTS)]
    except (ValueError, re.error):
        return []


def _at_any_depth(pattern: str, cwd: str, disk: Disk) -> list[str]:
    """Files only, and by a walk that has a limit."""
    from rulecue.touches.programs import trees

    start, rest = trees.split_pattern(pattern)
    folder = absolute(start, cwd)
    if not folder:
        return []

    def is_wanted(file: str) -> bool:
        return "/." not in f"/{file}" and trees.matches_glob(rest.split("/"), file.split("/"))

    return [file if start == "." else start + file for file in trees.files_below(folder, disk, is_wanted)]
