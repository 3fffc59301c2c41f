"""Finds the rules that name a command which a call runs.

Holds and retries are kept by file, so such a command goes through the pipeline as a write of a file that stands for it.
"""

from __future__ import annotations

import os

from rulecue.core.state import short_hash
from rulecue.rules.matches import Hit
from rulecue.rules.model import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from rulecue.core.problems import Problem
    from rulecue.rules.library import Library
    from rulecue.rules.model import Rule
    from rulecue.touches import Touches

# Starts the name of the file that stands for a command.
_MARK = "<command> "
# As narrow as an exact path.
_RANK = (0, 0, 0, 0)


def hits_of_call(
    library: Library, folders: Iterable[str], touched: Touches, line: str, problems: list[Problem]
) -> list[Hit]:
    """`folders` are where the call's commands run, and `line` is its text."""
    from rulecue.touches import command_words

    hits = {}
    for folder in folders:
        for hit in _possible_hits(library, folder):
            if command_words.starts_with(touched, hit.path) and _is_wanted(hit.rule, line, problems):
                hits[hit.rule.file, hit.file] = hit
    return list(hits.values())


def _is_wanted(rule: Rule, line: str, problems: list[Problem]) -> bool:
    """In a rule with patterns, `when` is about its files. In one without, it is about the command line."""
    if rule.patterns or not (rule.directives and rule.directives.when):
        return True

    from rulecue.checks import conditions

    return conditions.is_met_by(rule, line, problems)


def is_stand_in(file: str) -> bool:
    return os.path.basename(file).startswith(_MARK)


def hits_of_stand_ins(library: Library, files: list[str]) -> list[Hit]:
    """For commands that a history has kept."""
    folders = dict.fromkeys(map(os.path.dirname, files))
    return [hit for folder in folders for hit in _possible_hits(library, folder) if hit.file in files]


def _possible_hits(library: Library, folder: str) -> Iterator[Hit]:
    inside = os.path.join(folder, "_")
    settings, places = library.settings(inside), library.places(inside)
    if not (places and settings.enabled and settings.tools):
        return
    root = places[0].root
    for index in library.indexes(inside):
        for rule in map(index.rule, index.commanded):
            for words in rule.directives.commands if rule.directives else ():
                pattern = Pattern(words, rule.body_line, excludes=False, portable=False, globs=[])
                yield Hit(rule, library.copies(rule), _RANK, pattern, _stand_in(root, rule, words), words)


def _stand_in(root: str, rule: Rule, words: str) -> str:
    return os.path.normpath(os.path.join(root, rule.prefix, f"{_MARK}{short_hash(words)}"))
