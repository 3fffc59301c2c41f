"""What the keys `sources`, `exclude` and `checkouts` come to for one project or sub-project."""

from __future__ import annotations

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

    return [source for source in sources if not is_excluded(source)]


def checkouts(site: Site, given: Given, own: Mapping[str, Any] | None) -> list[Pattern]:
    written = (own or {}).get("checkouts", ())
    if "checkouts" in given.forced:
        written = () if site.prefix else given.forced["checkouts"]
    if not written:
        return []

    from rulecue.rules.parse.config_values import checkout_pattern

    return [checkout_pattern(each) for each in written]
