"""Brings an index up to date, reading only the files that changed."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rulecue.core.settings import CONFIG_PATH
from rulecue.rules import formats
from rulecue.rules.build import discovery, namesakes
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.parse import reader
from rulecue.rules.parse.glob_compiler import literals
from rulecue.rules.parse.scope import Source
from rulecue.rules.store.index import Index, pack
from rulecue.system import error_log
from rulecue.system.stamps import UNSETTLED, settled_stamp

if TYPE_CHECKING:
    from rulecue.rules.store.index import Pace


@dataclass(frozen=True)
class _Entry:
    rule: Rule
    packed: bytes
    stamp: int


def build(root: str, prefix: str, inherited_sources: Sequence[str] | None, old: Index | None, pace: Pace) -> Index:
    settings, config = _read_settings(root, prefix)
    sources = inherited_sources if settings is None else settings.get("sources")
    listing = discovery.discover(root, prefix, formats.selected(sources))
    entries = _read_rules(listing.sources, old, pace)
    rules = [entry.rule for entry in entries]
    needles = _choose_needles([rule.patterns for rule in rules])
    check_needles = _choose_needles([rule.checked for rule in rules])
    others = config.watched | listing.watched
    problems = [*config.problems, *listing.problems, *(problem for rule in rules for problem in rule.problems)]
    return Index(
        root=root,
        prefix=prefix,
        inherited_sources=inherited_sources,
        watched=[rule.file for rule in rules] + list(others),
        stamps=[entry.stamp for entry in entries] + list(others.values()),
        entries=[entry.packed for entry in entries],
        needles=[needle for _, needle in needles],
        owners=[number for number, _ in needles],
        check_needles=[needle for _, needle in check_needles],
        check_owners=[number for number, _ in check_needles],
        commanded=[number for number, rule in enumerate(rules) if rule.directives and rule.directives.commands],
        namesakes=namesakes.find(rules),
        settings=settings,
        packed_problems=[problem.as_tuple() for problem in problems],
        unread=len(listing.sources) - len(entries),
    )


def _read_settings(root: str, prefix: str) -> tuple[dict[str, Any] | None, discovery.Listing]:
    base = os.path.normpath(os.path.join(root, prefix))
    path = os.path.normpath(os.path.join(base, CONFIG_PATH))
    listing = discovery.Listing()
    listing.watch(path)
    is_used = os.path.lexists(path) and not discovery.ignored_paths(root, prefix, [path], listing)
    # Listing the rules reports again whatever went wrong in asking git.
    listing.problems.clear()
    if not is_used:
        return None, listing

    from rulecue.rules.parse import config_file

    base_stamp = settled_stamp(base)
    settings, problems = config_file.read(base, prefix)
    if problems:
        # A name in `sources` stops being a fault once a folder of that name is made.
        listing.watched[base] = base_stamp
    listing.problems += problems
    return settings, listing


def _read_rules(sources: list[Source], old: Index | None, pace: Pace) -> list[_Entry]:
    """Leaves out the changed files that there was no time for."""
    numbers = {file: number for number, file in enumerate(old.files())} if old else {}
    entries = []
    for done, source in enumerate(sources):
        stamp, number = settled_stamp(source.file), numbers.get(source.file)
        if old and number is not None and UNSETTLED != stamp == old.stamps[number]:
            rule = old.rule(number)
            # A change of `sources` can give a file another format.
            if rule.format == source.format.name:
                entries.append(_Entry(rule, old.entries[number], stamp))
                continue
        if pace(done, len(sources)):
            rule = _read(source)
            entries.append(_Entry(rule, pack(rule), stamp))
    return entries


def _read(source: Source) -> Rule:
    try:
        return reader.read(source)
    except Exception as error:
        # A bug that one file provokes must not take the other rules with it.
        error_log.add(error)
        message = f"rulecue failed on this file ({type(error).__name__})"
        return reader.broken(source, "unreadable", 1, message, "please report it")


def _choose_needles(patterns_by_rule: list[Sequence[Pattern]]) -> list[tuple[int, str]]:
    """Each glob's rarest literal with its rule's number, so that a path leads to few rules that then fail to match."""
    choices = []
    for number, patterns in enumerate(patterns_by_rule):
        for pattern in patterns:
            if not pattern.excludes:
                choices += [(number, literals(segments)) for _, segments in pattern.globs]
    uses = Counter(literal for _, options in choices for literal in options)

    def rarest(options: list[str]) -> str:
        return min(options, key=lambda literal: (uses[literal], -len(literal)))

    return list(dict.fromkeys((number, rarest(options)) for number, options in choices))
