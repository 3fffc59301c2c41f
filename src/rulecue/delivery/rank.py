"""Scores the sections of a file's rules by the words that they share with a change."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set

from rulecue.core.records import Record
from rulecue.rules.matches import Hit
from rulecue.rules.text import words
from rulecue.rules.text.body import Contents, Section

# What the best match with the text written, with the file's contents and with its path each add to a score. These and
# the constants below were tuned against `benchmarks/choosing`.
_WRITTEN_WEIGHT, _CONTENTS_WEIGHT, _PATH_WEIGHT = 1.0, 0.75, 0.5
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
            (set(map(words.number_of, change.written)), _WRITTEN_WEIGHT),
            (set(map(words.number_of, change.contents)), _CONTENTS_WEIGHT),
            (set(map(words.number_of, path_words)), _PATH_WEIGHT),
        ]
        self._contents = contents
        self._postings = {hit: words.look_up(contents[hit].words, self._spelling) for hit in contents}
        total = sum(len(contents[hit].sections) for hit in contents)
        self._rarity = _rarities(self._postings.values(), total)

        # For each rule, one row of matches for each query, with a number for each of the rule's sections.
        matches = {hit: [self._matches(hit, query) for query, _ in self._queries] for hit in contents}
        # A match counts as a share of the best, unless even the best is worth less than one rare word.
        least = _rarity(1, total) * words.ONCE
        scales = [
            weight / max([least, *(max(rows[place], default=0) for rows in matches.values())])
            for place, (_, weight) in enumerate(self._queries)
        ]
        ranked = [candidate for hit, rows in matches.items() for candidate in self._scored(hit, rows, scales)]
        self.sections = sorted(ranked, key=lambda candidate: -candidate.score)

    def _matches(self, hit: Hit, query: Set[int]) -> list[float]:
        """Return BM25's sum for each section of a rule."""
        sums = [0.0] * len(self._contents[hit].sections)
        postings = self._postings[hit]
        for word in postings.keys() & query:
            if rarity := self._rarity.get(word):
                for number, weight in zip(*postings[word], strict=True):
                    sums[number] += rarity * weight
        return sums

    def _scored(self, hit: Hit, matches: list[list[float]], scales: list[float]) -> Iterator[RankedSection]:
        """Yield a rule's sections with their scores, raised by the rule's best section and by a narrow pattern."""
        written_scale, contents_scale, path_scale = scales
        scores = [
            written * written_scale + contents * contents_scale + path * path_scale
            for written, contents, path in zip(*matches, strict=True)
        ]
        for number, bonus in self._naming_bonuses(hit).items():
            scores[number] += bonus
        rule_bonus = _SAME_RULE * max(scores, default=0)
        narrowness = 1 + _NARROWER * min(hit.literal_segments, 3)
        for section, score, written in zip(self._contents[hit].sections, scores, matches[0], strict=True):
            # The bonus at most doubles a score, so that it cannot carry a section that shares next to nothing.
            yield RankedSection(hit, section, (score + min(score, rule_bonus)) * narrowness, written * written_scale)

    def _naming_bonuses(self, hit: Hit) -> dict[int, float]:
        """Return a bonus for each section of a rule that names the file. The longest name counts."""
        bonuses: dict[int, float] = {}
        for name in reversed(self._names):
            if name in self._rarity and name in self._postings[hit]:
                numbers, _ = self._postings[hit][name]
                bonuses |= dict.fromkeys(numbers, _NAMES_FILE if name == self._names[-1] else _NAMES_PATH)
        return bonuses

    def best_words(self, candidate: RankedSection) -> list[str]:
        """Return the words that added most to a section's score, for a person who asks why it was chosen."""
        number = self._contents[candidate.hit].sections.index(candidate.section)
        worth = {}
        for word, (numbers, weights) in self._postings[candidate.hit].items():
            if word in self._rarity and number in numbers:
                query_weight = sum(weight for query, weight in self._queries if word in query)
                worth[word] = query_weight * self._rarity[word] * weights[numbers.index(number)]
        names = [name for name in self._names if name in worth]
        best = dict.fromkeys([*names[:1], *sorted(worth, key=lambda word: (-worth[word], word))])
        return [self._spelling[word] for word in best][:_WORDS_SHOWN]


def _rarities(postings: Iterable[words.Postings], sections: int) -> dict[int, float]:
    """Return how rare each word is among the sections, for the words that are not too common to count."""
    sections_with: Counter[int] = Counter()
    for of_rule in postings:
        for word, (numbers, _) in of_rule.items():
            sections_with[word] += len(numbers)
    # A word that every section has tells none from another, unless there are hardly any to tell apart.
    too_common = min(max(_COMMON_WORD, sections / 2), max(sections, 3))
    return {word: _rarity(count, sections) for word, count in sections_with.items() if count < too_common}


def _rarity(sections_with: int, sections: int) -> float:
    """Return BM25's inverse document frequency of a word, given how many of the sections have it."""
    return math.log(1 + (sections - sections_with + 0.5) / (sections_with + 0.5)) if sections else 1
