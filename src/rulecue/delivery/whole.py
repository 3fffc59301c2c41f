"""Decides which rules go whole: all of a file's while they are few, and else only the short and narrow ones."""

from collections import Counter
from collections.abc import Mapping

from rulecue.delivery.pending import rule_limit
from rulecue.delivery.request import Request
from rulecue.rules.matches import Hit, Match

# A rule up to this long is short. A pattern with more short rules than the second number is a layer, and not narrow.
_SHORT_RULE, _NARROW_CHARS = 4000, 20_000


def whole_rules(request: Request, sizes: Mapping[Match, int]) -> set[Match]:
    """Return the rules that go whole. `sizes` has each governing rule's length, less what came without us."""
    by_file: dict[str, dict[Match, Hit]] = {}
    for match in sizes:
        for hit in match.hits:
            by_file.setdefault(hit.file, {}).setdefault(match, hit)
    whole: set[Match] = set()
    for file, hits in by_file.items():
        settings = request.settings_by_file[file]
        are_few = sum(sizes[match] for match in hits) <= settings.whole_limit()
        limit = rule_limit(settings)
        whole.update(match for match in (hits if are_few else _short_and_narrow(hits)) if match.rule.size <= limit)
    return whole


def _short_and_narrow(hits: Mapping[Match, Hit]) -> list[Match]:
    """Return those of one file's many rules that are short, and are about that file or one folder among many."""
    short = {match: hit for match, hit in hits.items() if match.rule.size <= _SHORT_RULE}
    chars_by_depth: Counter[int] = Counter()
    for match, hit in short.items():
        chars_by_depth[literal_segments(hit)] += match.rule.size
    # A top folder is narrow only beside a pattern that names no folder at all.
    broad = min(1, *map(literal_segments, hits.values()))
    narrow = []
    for match, hit in short.items():
        has_wildcard, depth = hit.rank[0], literal_segments(hit)
        if not has_wildcard or (depth > broad and chars_by_depth[depth] <= _NARROW_CHARS):
            narrow.append(match)
    return narrow


def literal_segments(hit: Hit) -> int:
    """Return how many segments of the pattern that matched have no wildcard."""
    _, minus_literal_segments, _, _ = hit.rank
    return -minus_literal_segments
