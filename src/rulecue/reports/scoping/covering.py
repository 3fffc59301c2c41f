"""Writes a set of files as a few patterns that also hold for the files to come.

The patterns have no braces, so that Trellis's own hook reads them too, and have exclusions only where these save many.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from rulecue.reports.paths import ancestors, join, parent, suffix_of

# More patterns than this are not read by the person who has to approve them.
FEW = 16
_EXCLUSION_COST = 3
_MOST_ANCHORS = 4
# What a stray file costs, against a pattern's 1. Each price is tried until the patterns are few.
_STRAY_PRICES = (1000, 1, 0.3, 0.1, 0.03, 0.01)
_MOST_STRAYS = 0.1


@dataclass(frozen=True)
class _Cover:
    patterns: tuple[str, ...] = ()
    # The unwanted files that the patterns match.
    strays: int = 0

    def __add__(self, other: _Cover) -> _Cover:
        return _Cover(self.patterns + other.patterns, self.strays + other.strays)


def escaped(path: str) -> str:
    return re.sub(r"[*?{}]|^!", r"\\\g<0>", path)


def cover(wanted: Collection[str], unwanted: Iterable[str], roots: list[str]) -> list[str]:
    """Patterns for all the wanted files, which are under the roots. Files in neither list may fall either way."""
    wanted_in, unwanted_in = _folders_by_suffix(wanted), _folders_by_suffix(unwanted)
    anchors = {suffix: _anchors(set(folders), set(roots)) for suffix, folders in wanted_in.items()}
    suffixes = sorted(wanted_in, key=lambda suffix: (-wanted_in[suffix].total(), suffix))

    def at_price(price: float) -> _Cover:
        total = _Cover()
        for suffix in suffixes:
            tree = _Tree(suffix, wanted_in[suffix], unwanted_in[suffix], price)
            for anchor in anchors[suffix]:
                total += tree.cover(anchor, is_covered=False)
        return total

    best = at_price(_STRAY_PRICES[0])
    for price in _STRAY_PRICES[1:]:
        if len(best.patterns) <= FEW:
            break
        looser = at_price(price)
        if looser.strays > _MOST_STRAYS * len(wanted):
            break
        best = looser
    return list(best.patterns)


def _folders_by_suffix(files: Iterable[str]) -> dict[str, Counter[str]]:
    folders: dict[str, Counter[str]] = defaultdict(Counter)
    for path in files:
        folders[suffix_of(path)][parent(path)] += 1
    return folders


def _anchors(folders: set[str], roots: set[str]) -> list[str]:
    """Where the patterns start: at the roots, or at the top folders of a root that is the project's own."""
    by_top: dict[str, list[str]] = defaultdict(list)
    for folder in folders:
        top = folder.partition("/")[0]
        root = next((each for each in (folder, *ancestors(folder)) if each in roots), "")
        by_top[top].append(root or top)
    if "" in by_top or len(by_top) > _MOST_ANCHORS:
        return [""]
    return sorted(posixpath.commonpath(starts) for starts in by_top.values())


class _Tree:
    """The folders that have files of one suffix. A folder with a wanted file is wanted."""

    def __init__(self, suffix: str, wanted: Counter[str], unwanted: Counter[str], stray_price: float) -> None:
        self._name = f"*.{suffix}"
        self._wanted = wanted
        self._unwanted = unwanted
        self._stray_price = stray_price
        self._children: dict[str, set[str]] = defaultdict(set)
        for folder in (*wanted, *unwanted):
            while folder and folder not in self._children[parent(folder)]:
                self._children[parent(folder)].add(folder)
                folder = parent(folder)
        self._known: dict[tuple[str, bool], _Cover] = {}

    def cover(self, folder: str, *, is_covered: bool) -> _Cover:
        """The cheapest patterns that put the folder right, given what those before them have done to it."""
        if (folder, is_covered) not in self._known:
            everything = join(escaped(folder), f"**/{self._name}")
            turn = _Cover((f"!{everything}" if is_covered else everything,))
            turned = turn + self._inside(folder, is_covered=not is_covered)
            # At an equal cost the pattern for the whole folder wins, since it takes in folders that are added later.
            self._known[folder, is_covered] = min(turned, self._inside(folder, is_covered=is_covered), key=self._cost)
        return self._known[folder, is_covered]

    def _inside(self, folder: str, *, is_covered: bool) -> _Cover:
        own_files = join(escaped(folder), self._name)
        own = _Cover()
        if folder in self._wanted:
            own = _Cover() if is_covered else _Cover((own_files,))
        elif folder in self._unwanted and is_covered:
            own = min(_Cover((f"!{own_files}",)), _Cover(strays=self._unwanted[folder]), key=self._cost)
        return sum((self.cover(child, is_covered=is_covered) for child in sorted(self._children[folder])), own)

    def _cost(self, cover: _Cover) -> float:
        for_patterns = sum(_EXCLUSION_COST if pattern.startswith("!") else 1 for pattern in cover.patterns)
        return for_patterns + cover.strays * self._stray_price
