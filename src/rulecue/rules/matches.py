"""Which rules govern which files, and in what order they go."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from rulecue.rules.model import Pattern, Rank, Rule


class Hit(Record):
    """One rule file matches one file."""

    rule: Rule
    # The rule and its copies in other formats, the fullest first.
    copies: Sequence[Rule]
    rank: Rank
    pattern: Pattern
    # The file as it was asked about, and its path from the root.
    file: str
    path: str


class Match(Record):
    """A rule that governs some of the files, with the hits of all its copies."""

    # The copy to send.
    rule: Rule
    copies: Sequence[Rule]
    hits: list[Hit]
    # The hit with the narrowest pattern.
    best: Hit
    # Whether the host puts `rule` in every request. Only what is added to another copy is then ever sent.
    is_in_context: bool = False

    def files(self) -> list[str]:
        return list(dict.fromkeys([hit.file for hit in self.hits]))


def merge(hits: Iterable[Hit]) -> list[Match]:
    """One match for a rule and its copies: those marked `first`, then narrow before broad."""
    by_rule: dict[str, list[Hit]] = {}
    for hit in hits:
        by_rule.setdefault(hit.copies[0].file, []).append(hit)
    matches = [_match(own) for own in _join_twins(by_rule.values())]
    return sorted(matches, key=lambda match: (not _is_first(match), match.best.rank, match.rule.path))


def _is_first(match: Match) -> bool:
    return any(rule.directives and rule.directives.first for rule in match.copies)


def _join_twins(groups: Iterable[list[Hit]]) -> list[list[Hit]]:
    """The same text under another name is the same rule, unless it governs files that the first does not."""
    joined: list[list[Hit]] = []
    by_text: dict[str, list[Hit]] = {}
    for group in groups:
        texts = [copy.content_id for copy in group[0].copies]
        twin = next((by_text[text] for text in texts if text in by_text), None)
        if twin and {hit.file for hit in group} <= {hit.file for hit in twin}:
            twin += group
        else:
            joined.append(group)
            for text in texts:
                by_text.setdefault(text, group)
    return joined


def _match(hits: list[Hit]) -> Match:
    copies = max((hit.copies for hit in hits if hit.copies[0] is hits[0].copies[0]), key=len)
    best = hits[0] if len(hits) == 1 else min(hits, key=lambda hit: hit.rank)
    return Match(copies[0], copies, hits, best)
