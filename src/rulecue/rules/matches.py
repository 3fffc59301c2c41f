"""Describes which rules govern which files, and puts them in the order in which they are sent."""

from collections.abc import Iterable, Sequence

from rulecue.core.records import Record
from rulecue.rules.model import Pattern, Rank, Rule


class Hit(Record):
    """One rule file that governs one file."""

    rule: Rule
    # The rule and those of its copies in other formats that govern this file too, the fullest first.
    copies: Sequence[Rule]
    rank: Rank
    pattern: Pattern
    # The file as it was asked about, and its path from the root.
    file: str
    path: str

    @property
    def literal_segments(self) -> int:
        """Return how many segments of the pattern that matched have no wildcard."""
        return -self.rank[1]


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
    # If `rule` is an instruction file that the host cuts short, the text that the host does load.
    kept_by_host: str | None = None

    @property
    def size(self) -> int:
        """Return the rule's length, less the start of it that the host loads."""
        return max(self.rule.size - len((self.kept_by_host or "").replace("\r", "")), 0)

    def files(self) -> list[str]:
        """Return the files that the rule governs, each once."""
        return list(dict.fromkeys([hit.file for hit in self.hits]))


def merge(hits: Iterable[Hit]) -> list[Match]:
    """Merge the hits of each rule and its copies into one match. `first` rules lead, then narrow before broad."""
    by_rule: dict[str, list[Hit]] = {}
    for hit in hits:
        by_rule.setdefault(hit.copies[0].file, []).append(hit)
    matches = [_match(own) for own in _join_identical(by_rule.values())]
    return sorted(matches, key=lambda match: (not _is_first(match), match.best.rank, match.rule.path))


def _is_first(match: Match) -> bool:
    return any(rule.directives and rule.directives.first for rule in match.copies)


def _join_identical(groups: Iterable[list[Hit]]) -> list[list[Hit]]:
    """Join the hits of rules that have the same text under different names, unless the later governs further files."""
    joined: list[list[Hit]] = []
    by_text: dict[str, list[Hit]] = {}
    for group in groups:
        texts = [copy.content_id for copy in group[0].copies]
        identical = next((by_text[text] for text in texts if text in by_text), None)
        if identical and {hit.file for hit in group} <= {hit.file for hit in identical}:
            identical += group
        else:
            joined.append(group)
            for text in texts:
                by_text.setdefault(text, group)
    return joined


def _match(hits: list[Hit]) -> Match:
    copies = max((hit.copies for hit in hits if hit.copies[0] is hits[0].copies[0]), key=len)
    return Match(copies[0], copies, hits, best=min(hits, key=lambda hit: hit.rank))
