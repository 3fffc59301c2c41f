"""Sorts the pieces of a rule by the reason for sending each, for the files and the edit at hand.

The essentials are the marked sections, those that plainly state rules, and the topics that concern a file. They do not
depend on what the agent has, so once they are sent, the same write asks for nothing more.
"""

from __future__ import annotations

from bisect import bisect_right

from rulecue.delivery import relevance
from rulecue.rules.globs import best_match, fold
from rulecue.rules.layout import FIRST, HEADING, INSISTENT, RULE_LIKE, RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from rulecue.rules.body import Body
    from rulecue.rules.layout import Layout, Topic
    from rulecue.rules.matches import Hit

_MAX_FILES = 40
# A file that more topics name is the rule's subject. It gets the best, and labelled ones up to these characters.
_FEW_TOPICS, _TOPIC_CHARACTERS = 2, 30_000
# Of the other topics it gets only the lines that name it, up to these characters.
_NAMING_CHARACTERS = 2000
# Of a topic that is longer than this, the start and the lines that name the file are enough.
_LONGEST_TOPIC = 24_000


class Choices:
    """Lists of pieces, the best first. A piece may be in several."""

    def __init__(self, body: Body, hits: Sequence[Hit], change: str) -> None:
        self._layout = layout = body.layout()
        hits = list({hit.path: hit for hit in hits}.values())[:_MAX_FILES]
        self._limited = _limited(layout, hits)
        self._mentions = [relevance.mentions(body, hit.path) for hit in hits]
        self._holders = relevance.shared_identifiers(body, change)
        self._sharing = [number for numbers in sorted(self._holders, key=len) for number in numbers]

    def marked(self) -> list[int]:
        return self._allowed([*self._weighing(FIRST), *self._limited])

    def rule_sections(self) -> list[int]:
        return self._allowed(self._weighing(RULES))

    def topics(self) -> list[int]:
        layout = self._layout
        numbers = []
        for worths in self._mentions:
            sure = self._densest_first(worths, relevance.NAME)
            for topic in _naming_topics(layout, {number: worths[number] for number in sure}):
                numbers += _pieces_of(layout, topic, sure)
        for topic in _sharing_topics(layout, self._holders):
            numbers += _pieces_of(layout, topic, self._sharing)
        return self._allowed(numbers)

    def naming(self) -> list[int]:
        """The pieces that name a file outside its chosen topics. They come before a write, but hold none."""
        in_topics = set(self.topics())
        numbers = []
        for worths in self._mentions:
            others = [number for number in self._densest_first(worths, relevance.NAME) if number not in in_topics]
            numbers += _up_to(self._layout, _under_headings(self._layout, others), _NAMING_CHARACTERS)
        return self._allowed(numbers)

    def filling(self) -> list[int]:
        """What fills a first page. It ends with every piece that the agent may get for these files."""
        layout = self._layout
        hinted = [number for worths in self._mentions for number in self._densest_first(worths, 0)]
        everything = range(len(layout.pieces))
        # Scraps of scenarios that are about other files would mislead, so what holds in general comes before them.
        labelled = [section for section in layout.sections if section.is_labelled]
        special = {number for section in labelled for number in range(section.start, section.end)}
        guessed = [*self._weighing(RULE_LIKE), *self._weighing(INSISTENT), *everything]
        general = [number for number in guessed if number not in special]
        sharing = _up_to(layout, self._sharing, _NAMING_CHARACTERS)
        return self._allowed([*sharing, *_under_headings(layout, hinted), *general, *everything])

    def _weighing(self, weight: int) -> list[int]:
        return [number for number, piece in enumerate(self._layout.pieces) if piece.weight == weight]

    def _densest_first(self, worths: dict[int, float], least: float) -> list[int]:
        numbers = [number for number, worth in worths.items() if worth >= least]
        return sorted(numbers, key=lambda number: -worths[number] / (self._layout.pieces[number].size + 100))

    def _allowed(self, numbers: Iterable[int]) -> list[int]:
        return [number for number in numbers if self._limited.get(number, True)]


def _limited(layout: Layout, hits: list[Hit]) -> dict[int, bool]:
    """For each piece that its author limited to some paths, whether one of the files is among them."""
    files = [fold(hit.path[len(hit.rule.prefix) :]).split("/") for hit in hits]
    limited: dict[int, bool] = {}
    for section in layout.sections:
        if section.only:
            is_meant = any(best_match(section.only, names) for names in files)
            limited |= dict.fromkeys(range(section.start, section.end), is_meant)
    return limited


def _topic_of(layout: Layout, number: int) -> Topic | None:
    at = bisect_right(layout.topics, number, key=lambda topic: topic.start) - 1
    return layout.topics[at] if at >= 0 and number < layout.topics[at].end else None


def _naming_topics(layout: Layout, worths: dict[int, float]) -> list[Topic]:
    mentions: dict[Topic, list[float]] = {}
    for number, worth in worths.items():
        if topic := _topic_of(layout, number):
            mentions.setdefault(topic, []).append(worth)
    chosen: list[Topic] = []
    characters = 0
    for topic in sorted(mentions, key=lambda topic: (-max(mentions[topic]), -len(mentions[topic]), topic.size)):
        has_room = topic.is_labelled and characters + topic.size <= _TOPIC_CHARACTERS
        if not chosen or len(mentions) <= _FEW_TOPICS or has_room:
            chosen.append(topic)
            characters += topic.size
    return chosen


def _sharing_topics(layout: Layout, holders: list[list[int]]) -> list[Topic]:
    scores: dict[Topic, float] = {}
    for numbers in holders:
        topics = [topic for topic in dict.fromkeys(_topic_of(layout, number) for number in numbers) if topic]
        for topic in topics:
            scores[topic] = scores.get(topic, 0) + 1 / len(topics)
    ranked = sorted(scores, key=lambda topic: (-scores[topic], topic.start))[:_FEW_TOPICS]
    # One shared name can be chance, and a hold is dear, so only the best topic gets by on one.
    return [topic for topic in ranked if scores[topic] >= (1 if topic is ranked[0] else 2)]


def _pieces_of(layout: Layout, topic: Topic, reasons: list[int]) -> list[int]:
    """Those for which it was chosen come first, in case there is no room for all."""
    own = [number for number in reasons if topic.start <= number < topic.end]
    return own + _up_to(layout, range(topic.start, topic.end), _LONGEST_TOPIC)


def _under_headings(layout: Layout, numbers: list[int]) -> list[int]:
    """A heading that names the file stands for the first pieces under it."""
    ends = {section.start: section.end for section in layout.sections}
    found: list[int] = []
    for number in numbers:
        if layout.pieces[number].kind == HEADING:
            found += _up_to(layout, range(number, ends[number]), _NAMING_CHARACTERS)
        else:
            found.append(number)
    return found


def _up_to(layout: Layout, numbers: Iterable[int], characters: int) -> list[int]:
    taken = []
    for number in numbers:
        if characters <= 0:
            break
        taken.append(number)
        characters -= layout.pieces[number].size
    return taken
