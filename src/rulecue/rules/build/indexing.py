"""Brings an index up to date, looking only at the files that changed."""

from __future__ import annotations

import marshal

from rulecue.core.records import Record
from rulecue.core.settings import CONFIG_PATH
from rulecue.rules import keywords
from rulecue.rules.build import namesakes, selection
from rulecue.rules.build.discovery import Listing
from rulecue.rules.parse import sketch
from rulecue.rules.store.index import STRIDE, Index, Stored, key_of, pack, stamps_of
from rulecue.system.stamps import UNSETTLED, are_current, settled_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from rulecue.rules.parse.source import Source
    from rulecue.rules.project import Site
    from rulecue.rules.store.index import Given, Pace


class _Outline(Record):
    """What the index as a whole takes from one rule."""

    words: Sequence[Sequence[str]]
    check_words: Sequence[Sequence[str]] = ()
    has_commands: bool = False
    is_searched: bool = False
    may_have_copies: bool = True
    # The other paths that its scope may depend on, with their stamps.
    depends_on: dict[str, int] | None = None


class _Entry(Record):
    source: Source
    stamp: int
    outline: _Outline
    packed: bytes = b""
    problems: Sequence[tuple[Any, ...]] = ()


def build(site: Site, given: Given, old: Index | None, pace: Pace) -> Index:
    listing = Listing(site)
    is_ignored = not given.is_exempt and listing.is_ignored()
    settings = None if is_ignored or given.personal_folders else _read_settings(listing)
    in_force = {**(settings or {}), **given.forced}
    # In a sub-project an always-on rule governs its folder anyway.
    listing.site = site = site.replace(always_on=bool(in_force.get("always_on")) and not site.prefix)
    if given.personal_folders:
        listing.add_personal()
    elif not is_ignored:
        listing.add_project(selection.chosen_formats(site, given, settings))
        if settings is not None or not site.prefix:
            listing.add_searched(in_force.get("search", ()))
    sources = selection.without_excluded(listing.sources(), selection.exclusions(site, given, settings))
    notes = [source.file for source in sources if source.is_note]
    sources = [source.replace(beside=notes) if source.is_note else source for source in sources]

    is_reusable = old is not None and old.site.always_on == site.always_on
    entries = _look_at(sources, old if is_reusable else None, pace)
    others = listing.watched
    for entry in entries:
        others |= entry.outline.depends_on or {}
    kinds = {kind: number for number, kind in enumerate(dict.fromkeys([_kind(entry.source) for entry in entries]))}
    problems = {number: list(entry.problems) for number, entry in enumerate(entries) if entry.problems}
    stored = Stored(
        key=key_of(site, given),
        given=given.as_tuple(),
        watched=[entry.source.file for entry in entries] + list(others),
        stamps=[entry.stamp for entry in entries] + list(others.values()),
        entries=[entry.packed for entry in entries],
        kind_numbers=[kinds[_kind(entry.source)] for entry in entries],
        kinds=list(kinds),
        table=keywords.table([entry.outline.words for entry in entries]),
        check_table=keywords.table([entry.outline.check_words for entry in entries]),
        commanded=[number for number, entry in enumerate(entries) if entry.outline.has_commands],
        searched=[number for number, entry in enumerate(entries) if entry.outline.is_searched],
        namesakes=namesakes.find({at: each.source for at, each in enumerate(entries) if each.outline.may_have_copies}),
        settings=settings,
        always_on=site.always_on,
        checkouts=[pattern.as_tuple() for pattern in selection.checkouts(site, given, settings)],
        problems={-1: [problem.as_tuple() for problem in listing.problems], **problems},
        outlines=marshal.dumps([entry.outline.as_tuple() for entry in entries]),
        unread=len(sources) - len(entries),
    )
    return Index(site, stored)


def _kind(source: Source) -> tuple[str, str, bool, bool, bool]:
    return source.format.name, source.origin, source.is_note, source.through_text, source.in_search


def _read_settings(listing: Listing) -> dict[str, Any] | None:
    file, _ = listing.locate(CONFIG_PATH)
    if not file:
        return None

    from rulecue.rules.parse import config_file
    from rulecue.rules.parse.source import shown

    folder = listing.site.folder
    folder_stamp = settled_stamp(folder)
    settings, problems = config_file.read_file(file, shown(file, listing.site.root), folder)
    if problems:
        # A name in `sources` stops being a fault once a folder of that name is made.
        listing.watched[folder] = folder_stamp
    listing.problems += problems
    return settings


def _look_at(sources: list[Source], old: Index | None, pace: Pace) -> list[_Entry]:
    """Leaves out the changed files that there was no time for."""
    known = _entries_of(old, sources) if old else {}
    entries = []
    looked_at, has_time = 0, True
    for done, source in enumerate(sources):
        stamp, entry = settled_stamp(source.file), known.get(source.file)
        if entry and UNSETTLED != stamp == entry.stamp:
            entries.append(entry)
        elif has_time:
            words = sketch.keywords_of(source)
            entries.append(_Entry(source, stamp, _Outline(words)) if words else _read(source, stamp))
            looked_at += 1
            has_time = bool(looked_at % STRIDE) or pace(done + 1, len(sources))
    return entries


def _entries_of(old: Index, sources: list[Source]) -> dict[str, _Entry]:
    """Those that still hold, if their own files have not changed."""
    stored = old.stored
    numbers = {file: number for number, file in enumerate(old.files())}
    outlines = marshal.loads(stored.outlines)
    entries = {}
    for source in sources:
        number = numbers.get(source.file)
        # A change of `sources` can give a file another format.
        if number is None or stored.kinds[stored.kind_numbers[number]] != _kind(source):
            continue
        # A note's text depends on which others are beside it, and there are few.
        if source.is_note:
            continue
        outline = _Outline(*outlines[number])
        if not outline.depends_on or are_current(list(outline.depends_on), list(outline.depends_on.values())):
            problems = stored.problems.get(number, ())
            entries[source.file] = _Entry(source, stored.stamps[number], outline, stored.entries[number], problems)
    return entries


def _read(source: Source, stamp: int) -> _Entry:
    from rulecue.rules.parse import reader

    read = reader.read(source)
    rule = read.rule
    outline = _Outline(
        keywords.of_patterns(rule.patterns),
        keywords.of_patterns(rule.checked),
        has_commands=bool(rule.directives and rule.directives.commands),
        is_searched=rule.is_searched,
        may_have_copies=rule.is_active and bool(rule.size),
        depends_on=stamps_of(read.depends_on),
    )
    # The index watches what this rule depends on, so its entry need not.
    return _Entry(source, stamp, outline, pack(rule, {}), [problem.as_tuple() for problem in rule.problems])
