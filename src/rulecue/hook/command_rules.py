"""Finds the rules whose `commands` directive names a command that a call runs.

Holds and retries are kept for each target of a call. A target is a file's absolute path, or a command's key: the word
"command", a hash of the command's first words, and the folder of the project that has the rule.
"""

import os
from collections.abc import Iterable, Iterator

from rulecue.core.problems import Problem
from rulecue.core.state import short_hash
from rulecue.rules.library import Library
from rulecue.rules.matches import Hit
from rulecue.rules.model import Pattern, Rule
from rulecue.touches import Touches

# A command is as narrow as an exact path.
_RANK = (0, 0, 0, 0)


def hits_of_call(
    library: Library, folders: Iterable[str], touched: Touches, line: str, problems: list[Problem]
) -> list[Hit]:
    """Return a hit for each rule that names a command in a call. The commands run in `folders`, and read as `line`."""
    from rulecue.touches import command_words

    hits = {}
    for folder in folders:
        for hit in _possible_hits(library, folder):
            if command_words.starts_with(touched, hit.path) and _meets_condition(hit.rule, line, problems):
                hits[hit.rule.file, hit.file] = hit
    return list(hits.values())


def hits_of_keys(library: Library, keys: list[str]) -> list[Hit]:
    """Return the hits for the commands of earlier calls."""
    folders = dict.fromkeys(map(folder_of, keys))
    return [hit for folder in folders for hit in _possible_hits(library, folder) if hit.file in keys]


def folder_of(key: str) -> str:
    """Return the folder whose settings a command goes by."""
    return key.split(" ", 2)[2]


def _meets_condition(rule: Rule, line: str, problems: list[Problem]) -> bool:
    """In a rule with patterns, `when` is about its files. In one without, it is about the command line."""
    if rule.patterns or not (rule.directives and rule.directives.when):
        return True
    from rulecue.checks import conditions

    return conditions.is_met_by(rule, line, problems)


def _possible_hits(library: Library, folder: str) -> Iterator[Hit]:
    inside = os.path.join(folder, "_")
    settings, places = library.settings(inside), library.places(inside)
    if not (places and settings.enabled and settings.tools):
        return
    for index in library.indexes(inside):
        for rule in map(index.rule, index.commanded):
            for words in rule.directives.commands if rule.directives else ():
                pattern = Pattern(words, rule.body_line, excludes=False, portable=False, globs=[])
                key = f"command {short_hash(words)} {os.path.join(places[0].root, rule.prefix)}"
                yield Hit(rule, library.copies(rule), _RANK, pattern, key, words)
