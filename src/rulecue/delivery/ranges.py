"""Works with ranges of a rule's text, and finds those that its author meant for the touched files."""

from collections.abc import Iterable, Sequence

from rulecue.core.records import Record
from rulecue.rules.globs import best_match, fold
from rulecue.rules.matches import Hit
from rulecue.rules.text.body import MarkedSection


class TextRange(Record):
    """A part of a rule's body, by its offsets."""

    start: int
    end: int
    with_code: bool = True


def is_meant_for(hits: Iterable[Hit], mark: MarkedSection) -> bool:
    """Return whether one of the touched files matches a section's `paths`."""
    return any(best_match(mark.paths, fold(hit.path[len(hit.rule.prefix) :]).split("/")) for hit in hits)


def not_meant_for(hits: Sequence[Hit], marks: Iterable[MarkedSection]) -> list[TextRange]:
    """Return the parts of a rule that its author limited to other paths. The innermost `paths` decides."""
    ranges: list[TextRange] = []
    for mark in marks:
        if mark.paths:
            section = TextRange(mark.start, mark.end)
            ranges = [part for earlier in ranges for part in without(earlier, [section])]
            if not is_meant_for(hits, mark):
                ranges.append(section)
    return ranges


def without(whole: TextRange, holes: Iterable[TextRange]) -> list[TextRange]:
    """Return the parts of a range that lie outside all the holes."""
    parts = []
    start = whole.start
    for hole in sorted(holes, key=lambda hole: hole.start):
        if hole.start < whole.end and hole.end > start:
            if hole.start > start:
                parts.append(whole.replace(start=start, end=hole.start))
            start = hole.end
    if start < whole.end:
        parts.append(whole.replace(start=start))
    return parts
