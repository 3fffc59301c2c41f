"""Brings an index up to date, reading only the files that changed."""

from __future__ import annotations

import marshal
import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from rulecue import state
from rulecue.config import CONFIG_PATH
from rulecue.problems import ERROR
from rulecue.rules import bodies, discovery, formats, mirrors, reader
from rulecue.rules.index import Index
from rulecue.rules.patterns import literals
from rulecue.rules.rule import Rule
from rulecue.rules.stamps import UNSETTLED, settled_stamp

if TYPE_CHECKING:
    from rulecue.rules.index import Pace


def rebuild(old: Index, inherited_sources: Sequence[str] | None, pace: Pace, *, store: bool) -> Index:
    new = Index(old.root, old.prefix, inherited_sources)
    watched = _read_settings(new)
    sources = inherited_sources if new.settings is None else cast("list[str] | None", new.settings.get("sources"))
    listing = discovery.discover(new.root, new.prefix, formats.selected(sources))
    new.problems += [tuple(vars(problem).values()) for problem in listing.problems]

    known = {file: number for number, file in enumerate(old.watched[: len(old.entries)])}
    rules = []
    for done, source in enumerate(listing.sources):
        stamp, number = settled_stamp(source.file), known.get(source.file)
        unchanged = number is not None and UNSETTLED != stamp == old.stamps[number]
        # A change of `sources` can give a file another format.
        if number is not None and unchanged and (rule := old.rule(number)).format == source.format.name:
            entry = old.entries[number]
        elif pace(done, len(listing.sources)):
            rule = _read(source, store=store)
            entry = marshal.dumps(vars(rule))
        else:
            new.unread += 1
            continue
        rules.append(rule)
        new.watched.append(source.file)
        new.stamps.append(stamp)
        new.entries.append(entry)
        new.problems += rule.problems

    watched |= listing.watched
    new.watched += watched
    new.stamps += watched.values()
    new.families, new.compared, uncompared = mirrors.find_families(rules, old.compared, pace)
    new.unread += uncompared
    _choose_needles(new, rules)
    return new


def _read_settings(index: Index) -> dict[str, int]:
    base = os.path.normpath(os.path.join(index.root, index.prefix))
    path = os.path.normpath(os.path.join(base, CONFIG_PATH))
    listing = discovery.Listing()
    listing.watch(path)
    if os.path.lexists(path) and not discovery.ignored_paths(index.root, index.prefix, [path], listing):
        from rulecue import config_file

        base_stamp = settled_stamp(base)
        index.settings, problems = config_file.read(base, index.prefix)
        if problems:
            # A name in `sources` stops being a fault once a folder of that name is made.
            listing.watched[base] = base_stamp
        index.problems += [tuple(vars(problem).values()) for problem in problems]
    return listing.watched


def _read(source: reader.Source, *, store: bool) -> Rule:
    try:
        rule, body = reader.read(source)
        if store and rule.patterns:
            bodies.store(rule, body)
    except Exception as error:
        # A bug that one file provokes must not take the other rules with it.
        state.log_error(error)
        rule = Rule(source.file, os.path.relpath(source.file, source.root), source.format.name)
        rule.unscoped = reader.BROKEN
        message = f"rulecue failed on this file ({type(error).__name__})"
        rule.problems = [(ERROR, "unreadable", rule.path, 1, message, "please report it")]
    return rule


def _choose_needles(index: Index, rules: list[Rule]) -> None:
    """Take each pattern's rarest literal, so that a path leads to few rules that then fail to match."""
    choices = [
        (number, literals(segments))
        for number, rule in enumerate(rules)
        for _, _, excludes, _, globs in rule.patterns
        if not excludes
        for _, segments in globs
    ]
    uses = Counter(literal for _, options in choices for literal in options)
    chosen = dict.fromkeys(
        (number, min(options, key=lambda one: (uses[one], -len(one)))) for number, options in choices
    )
    index.owners = [number for number, _ in chosen]
    index.needles = [needle for _, needle in chosen]
