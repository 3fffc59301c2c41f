"""Treats an instruction file that the host has cut short as a rule for its folder, of which the agent has the start."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from rulecue.hosts.native import CutFile
from rulecue.rules import formats
from rulecue.rules.globs import MATCH_ALL
from rulecue.rules.library import Library
from rulecue.rules.matches import Hit, Match
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.project import RuleSource

_EVERYTHING = Pattern("**", line=1, excludes=False, portable=True, globs=[])


def rules_of(library: Library, cuts: Sequence[CutFile]) -> Iterator[Rule]:
    """Yield the rule of each cut file, unless the settings leave the file out."""
    for cut in cuts:
        places = library.places(cut.file)
        if os.path.basename(cut.file) in formats.INSTRUCTION_FILES or not places:
            rule = library.rule_at(cut.file)
        else:
            from rulecue.rules.parse import reader

            # No index has an override, or a file under a name that only the host's settings give.
            prefix = places[0].path.removesuffix(os.path.basename(cut.file))
            site = library.indexes(cut.file)[0].site.replace(prefix=prefix)
            rule, _ = reader.read(RuleSource(cut.file, formats.FORMATS["agents"], site, is_instruction_file=True))
        if rule:
            yield rule.replace(is_searched=False)


def hits_of(library: Library, cuts: Sequence[CutFile], files: Sequence[str]) -> Iterator[Hit]:
    """Yield a hit for each cut file and each of the files in its folder."""
    for rule in rules_of(library, cuts):
        for file in files:
            for place in library.places(file)[:1]:
                if place.path.startswith(rule.prefix) and place.real not in (rule.file, rule.target):
                    yield Hit(rule, (rule,), MATCH_ALL, _EVERYTHING, file, place.path)


def marked(match: Match, cuts: Sequence[CutFile]) -> Match:
    """Return a match with the text that the host has loaded of it, if one of its rules is a cut file."""
    for cut in cuts:
        if hit := next((hit for hit in reversed(match.hits) if hit.rule.file == cut.file), None):
            copies = match.copies if any(copy.file == cut.file for copy in match.copies) else hit.copies
            return match.replace(rule=hit.rule, copies=copies, kept_by_host=cut.kept)
    return match
