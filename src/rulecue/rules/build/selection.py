"""What the keys `sources`, `exclude` and `checkouts` come to for one project or sub-project."""

from __future__ import annotations

import os

from rulecue.core import text
from rulecue.rules import formats
from rulecue.rules.globs import best_match, fold
from rulecue.system.checkouts import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from rulecue.rules.formats import Format
    from rulecue.rules.model import Pattern
    from rulecue.rules.parse.source import Source
    from rulecue.rules.project import Site
    from rulecue.rules.store.index import Given

# More than any file holds that only points to another.
_MAX_POINTER_BYTES = 4096


def chosen_formats(site: Site, given: Given, own: Mapping[str, Any] | None) -> list[Format]:
    sources = given.forced.get("sources", given.sources if own is None else own.get("sources"))
    if site.folder == home():
        # There the other tools' folders are the person's, for every project, and count only through their `sources`.
        return [format for format in formats.selected(sources) if format.name == "trellis"]
    return formats.selected(sources, given.added_formats)


def exclusions(site: Site, given: Given, own: Mapping[str, Any] | None) -> list[tuple[str, str]]:
    """Each pattern of `exclude` with its prefix. A sub-project adds to those around it. The person's replace all."""
    if "exclude" in given.forced:
        return [("", written) for written in given.forced["exclude"]]
    return [*given.exclude, *((site.prefix, written) for written in (own or {}).get("exclude", ()))]


def without_excluded(sources: list[Source], excluded: Sequence[tuple[str, str]]) -> list[Source]:
    if not excluded:
        return sources

    from rulecue.rules.parse.config_values import exclusion

    by_prefix: dict[str, list[Pattern]] = {}
    for prefix, written in excluded:
        by_prefix.setdefault(prefix, []).append(exclusion(written))

    def is_excluded(source: Source) -> bool:
        path = source.path_in_its_checkout
        return any(best_match(each, fold(path[len(prefix) :]).split("/")) for prefix, each in by_prefix.items())

    left_out = {source.file: source for source in sources if is_excluded(source)}
    notes = [file for file, source in left_out.items() if source.is_note]
    kept = [source for source in sources if source.file not in left_out]
    return [source for source in kept if not (notes and source.is_note and _only_points_to(source.file, notes))]


def _only_points_to(file: str, neighbours: list[str]) -> bool:
    """A CLAUDE.md that only imports an excluded AGENTS.md is that file, and so is excluded with it."""
    from rulecue.rules.parse.pointers import neighbour_named_by

    if os.path.realpath(file) in neighbours:
        return True
    try:
        name = neighbour_named_by(text.decode(text.read_bytes(file, _MAX_POINTER_BYTES), whole=False))
    except text.Unreadable:
        return False
    return os.path.join(os.path.dirname(file), name) in neighbours


def checkouts(site: Site, given: Given, own: Mapping[str, Any] | None) -> list[Pattern]:
    written = (own or {}).get("checkouts", ())
    if "checkouts" in given.forced:
        written = () if site.prefix else given.forced["checkouts"]
    if not written:
        return []

    from rulecue.rules.parse.config_values import checkout_pattern

    return [checkout_pattern(each) for each in written]
