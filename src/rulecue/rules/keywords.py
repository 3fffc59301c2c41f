"""Finds the few rules that may match a path, by filing each glob under one word that the path must have."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from rulecue.rules.model import Pattern, Segment

# The keyword of a glob that has no whole word. Every path is taken to have it.
ANY = "*"
# Words lie between these marks. A star is not among them, so that a word which a wildcard may lengthen can be told.
_BREAKS = str.maketrans(dict.fromkeys("!\"#$%&'()+,-./:;<=>?@[\\]^_`{|}~", " "))


def of_path(path: str) -> set[str]:
    return {ANY, *path.translate(_BREAKS).split()}


def of_glob(glob: str) -> list[str]:
    """Return the words that every path matching a glob has. The glob's only wildcard is `*`."""
    return [word for word in glob.translate(_BREAKS).split() if "*" not in word] or [ANY]


def of_patterns(patterns: Iterable[Pattern]) -> list[list[str]]:
    """Return the words of each glob that can make a rule match."""
    globs = [segments for pattern in patterns if not pattern.excludes for _, segments in pattern.globs]
    return [of_glob("/".join(map(_with_stars, segments))) for segments in globs]


def _with_stars(segment: Segment) -> str:
    if isinstance(segment, str):
        return segment
    return "*".join(segment) if isinstance(segment, tuple) else "*"


def make_table(patterns_of_rules: Iterable[Iterable[Pattern]]) -> dict[str, list[int]]:
    """Map keywords to the numbers of rules. Each glob goes under its rarest word, so that a path leads to few rules."""
    from collections import Counter

    rules = [of_patterns(patterns) for patterns in patterns_of_rules]
    uses = Counter(word for globs in rules for words in globs for word in words)
    table: dict[str, list[int]] = {}
    for number, globs in enumerate(rules):
        for keyword in {min(words, key=uses.__getitem__) for words in globs}:
            table.setdefault(keyword, []).append(number)
    return table


def candidates(table: dict[str, list[int]], paths: Sequence[str]) -> dict[int, list[int]]:
    """Map the number of each rule that may match, in order, to the positions of the paths that it may match."""
    found: dict[int, list[int]] = {}
    for position, path in enumerate(paths):
        for number in {number for word in of_path(path) for number in table.get(word, ())}:
            found.setdefault(number, []).append(position)
    return dict(sorted(found.items()))
