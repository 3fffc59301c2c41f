"""Scores the sections of a file's rules by the words that they share with a change."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from rulecue.core.records import Record
from rulecue.rules.matches import Hit
from rulecue.rules.text import words
from rulecue.rules.text.body import Contents, Section

# What the best match with the text written, with the file's contents and with its path each add to a score. These and
# the constants below were tuned against `benchmarks/choosing`.
_WRITTEN, _CONTENTS, _PATH = 1.0, 0.75, 0.5
# What a section gains by naming the file alone, and by naming it with a folder.
_NAMES_FILE, _NAMES_PATH = 0.1, 0.25
# The share of its rule's best score that each section gains, since a rule's sections tend to be about the same thing.
_SAME_RULE = 0.2
# A score grows by this share for each literal folder in the pattern of the section's rule, up to three.
_NARROWER = 0.05
# A word that this many sections have, and half of them all, says little and would take most of the time.
_COMMON_WORD = 50
_WORDS_SHOWN = 5


class ChangeWords(Record):
    """What is known about the change to one file."""

    path: str
    # The words of the text that the call writes, and those of the file as it is.
    written: Set[str]
    contents: Set[str]


class RankedSection(Record):
    """A section of one rule, with its score for a change."""

    hit: Hit
    section: Section
    score: float
    # The part of the score that comes from the text written.
    written_score: float


class Ranking:
    """The sections of some rules for one change, the best first."""

    def __init__(self, contents: Mapping[Hit, Contents], change: ChangeWords) -> None:
        names = words.names_of(change.path)
        path_words = words.words_in(change.path).union(names)
        self._spelling = {words.number_of(word): word for word in {*change.written, *change.contents, *path_words}}
        self._names = [words.number_of(name) for name in names]
        self._queries = [
            (set(map(words.number_of, query)), weight)
            for query, weight in ((change.written, _WRITTEN), (change.contents, _CONTENTS), (path_words, _PATH))
        ]
        candidates = [(hit, section) for hit, rule_contents in contents.items() for section in rule_contents.sections]
        self._rarity: dict[int, float] = {}
        # For each section, the weight in it of each word that it shares with the change.
        self._shared: dict[Section, dict[int, int]] = {section: {} for _, section in candidates}
        self._find_shared(contents.values())

        # A match counts as a share of the best, unless even the best is worth less than one rare word.
        least = _rarity(1, len(candidates)) * words.ONCE
        columns = []
        for query, weight in self._queries:
            matches = [self._match(section, query) for _, section in candidates]
            best = max([least, *matches])
            columns.append([weight * match / best for match in matches])
        ranked = [
            RankedSection(hit, section, written + contents + path + self._naming_bonus(section), written)
            for (hit, section), written, contents, path in zip(candidates, *columns, strict=True)
        ]
        self.sections = sorted(_with_rule_bonus(ranked), key=lambda candidate: -candidate.score)

    def _find_shared(self, contents: Iterable[Contents]) -> None:
        found = [
            (rule_contents.sections, list(words.look_up(rule_contents.words, self._spelling.keys())))
            for rule_contents in contents
        ]
        holders: Counter[int] = Counter()
        for _, own_words in found:
            holders.update({word: len(numbers) for word, numbers, _ in own_words})
        total = len(self._shared)
        # A word that every section has tells none from another, unless there are hardly any to tell apart.
        too_common = min(max(_COMMON_WORD, total / 2), max(total, 3))
        self._rarity = {word: _rarity(count, total) for word, count in holders.items() if count < too_common}
        for sections, own_words in found:
            shared = [self._shared[section] for section in sections]
            for word, numbers, weights in own_words:
                if word in self._rarity:
                    for number, weight in zip(numbers, weights, strict=True):
                        shared[number][word] = weight

    def _match(self, section: Section, query: Set[int]) -> float:
        rarity, weights = self._rarity, self._shared[section]
        return sum([rarity[word] * weights[word] for word in weights.keys() & query])

    def _naming_bonus(self, section: Section) -> float:
        names = [name for name in self._names if name in self._shared[section]]
        if not names:
            return 0
        return _NAMES_FILE if names[0] == self._names[-1] else _NAMES_PATH

    def best_words(self, section: Section) -> list[str]:
        """Return the words that added most to a section's score, for a person who asks why it was chosen."""
        weights = self._shared[section]
        worth = dict.fromkeys(weights, 0.0)
        for query, weight in self._queries:
            for word in weights.keys() & query:
                worth[word] += weight * self._rarity[word] * weights[word]
        names = [name for name in self._names if name in weights]
        best = dict.fromkeys([*names[:1], *sorted(worth, key=lambda word: (-worth[word], word))])
        return [self._spelling[word] for word in best][:_WORDS_SHOWN]


def _with_rule_bonus(ranked: Sequence[RankedSection]) -> Iterator[RankedSection]:
    """Raise each score by what is known of the section's rule: its best section, and how narrow its pattern is."""
    best_in_rule: dict[Hit, float] = {}
    for candidate in ranked:
        best_in_rule[candidate.hit] = max(candidate.score, best_in_rule.get(candidate.hit, 0))
    for candidate in ranked:
        # The bonus at most doubles a score, so that it cannot carry a section that shares next to nothing.
        score = candidate.score + min(candidate.score, _SAME_RULE * best_in_rule[candidate.hit])
        score *= 1 + _NARROWER * min(candidate.hit.literal_segments, 3)
        yield RankedSection(candidate.hit, candidate.section, score, candidate.written_score)


def _rarity(holders: int, sections: int) -> float:
    """Return BM25's inverse document frequency for a word that `holders` of the sections have."""
    return math.log(1 + (sections - holders + 0.5) / (holders + 0.5)) if sections else 1
