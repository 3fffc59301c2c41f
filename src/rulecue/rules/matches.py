"""Which rules govern which files, and in what order they go."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rulecue.rules.model import Pattern, Rank, Rule


class Hit(Record):
    """One rule file matches one file."""

    rule: Rule
    rank: Rank
    pattern: Pattern
    # The file as it was asked about, and its path from the root.
    file: str
    path: str


class Match(Record):
    """A rule that governs some of the files, with the hits of all its copies."""

    rule: Rule
    hits: list[Hit]
    # The hit with the narrowest pattern.
    best: Hit


def merge(hits: Iterable[Hit]) -> list[Match]:
    """One match for a rule and its copies, narrow before broad."""
    families: dict[str, list[Hit]] = {}
    for hit in hits:
        families.setdefault(hit.rule.family[0], []).append(hit)
    matches = [Match(own[0].rule, own, min(own, key=lambda hit: hit.rank)) for own in families.values()]
    return sorted(matches, key=lambda match: (match.best.rank, match.rule.path))
