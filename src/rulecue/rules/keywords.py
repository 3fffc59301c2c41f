"""Finds the few rules that may match a path, by a word that each of their patterns needs the path to have."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from rulecue.rules.model import Pattern, Segment

# The keyword of a glob that has no whole word, which every path is taken to have.
ANY = "*"
# Past so many words, a dictionary is quicker than a search of the table for each.
_SEARCHED = 40
# A word is what lies between these. A star is not one of them, so a word that a wildcard may lengthen can be told.
_BREAKS = str.maketrans(dict.fromkeys("!\"#$%&'()+,-./:;<=>?@[\\]^_`{|}~", " "))


def of_path(path: str) -> list[str]:
    return [ANY, *path.translate(_BREAKS).split()]


def of_glob(glob: str) -> list[str]:
    """The whole words of a glob whose only wildcard is `*`. Any one of them will do as its keyword."""
    return [word for word in glob.translate(_BREAKS).split() if "*" not in word] or [ANY]


def of_patterns(patterns: Iterable[Pattern]) -> list[list[str]]:
    globs = [segments for pattern in patterns if not pattern.excludes for _, segments in pattern.globs]
    return [of_glob("/".join(map(_with_stars, segments))) for segments in globs]


def _with_stars(segment: Segment) -> str:
    if isinstance(segment, str):
        return segment
    return "*".join(segment) if isinstance(segment, tuple) else "*"


def table(choices: Sequence[Sequence[Sequence[str]]]) -> str:
    """Takes the words of each glob of each rule. Each glob goes under its rarest, so that a path leads to few rules.

    The table is one text, a keyword and its rules' numbers to a line, because a dictionary takes far longer to load.
    """
    uses: dict[str, int] = {}
    for globs in choices:
        for words in globs:
            for word in words:
                uses[word] = uses.get(word, 0) + 1
    owners: dict[str, list[str]] = {}
    for number, globs in enumerate(choices):
        for keyword in {min(words, key=uses.__getitem__) for words in globs}:
            owners.setdefault(keyword, []).append(str(number))
    return "".join([f"\n{keyword}\t{' '.join(numbers)}" for keyword, numbers in owners.items()])


def candidates(table: str, paths: Sequence[str]) -> dict[int, list[int]]:
    """For each rule that may match, in their order, the positions of the paths that it may match."""
    words = [of_path(path) for path in paths]
    asked = {word for each in words for word in each}
    if len(asked) > _SEARCHED:
        cells = table.replace("\n", "\t").split("\t")
        owners = dict(zip(cells[1::2], cells[2::2], strict=True))
    else:
        owners = {word: row for word in asked if (row := _row(table, word))}
    found: dict[int, list[int]] = {}
    for at, each in enumerate(words):
        for number in {number for word in each if word in owners for number in owners[word].split()}:
            found.setdefault(int(number), []).append(at)
    return dict(sorted(found.items()))


def _row(table: str, word: str) -> str:
    start = table.find(f"\n{word}\t")
    if start < 0:
        return ""
    end = table.find("\n", start + 1)
    return table[start + len(word) + 2 : end if end > 0 else None]
