"""Sorts the pieces of a rule by the reason for sending each, for the files and the edit at hand.

The essentials are the marked sections, those that plainly state rules, and the topics that concern a file. They do not
depend on what the agent has, so once they are sent, the same write asks for nothing more.
"""

from __future__ import annotations

from bisect import bisect_right

from rulecue.core.records import Record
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
_FEW_TOPICS, _TOPIC_CHARACTERS = 2, 22_000
# Of the other topics it gets only the lines that name it, up to these characters.
_NAMING_CHARACTERS = 2000
# Of a topic that is longer than this, the start and the lines that name the file are enough.
_LONGEST_TOPIC = 24_000


class Choices(Record):
    """Lists of pieces, the best first. A piece may be in several."""

    # The essentials.
    marked: list[int]
    rules: list[int]
    topics: list[int]
    # The pieces that name a file where their topic is not among those. They come before a write, but hold none.
    naming: list[int]
    # What fills a first page. It ends with every piece that the agent may get for these files.
    filling: list[int]


def choose(body: Body, hits: Sequence[Hit], change: str) -> Choices:
    layout = body.layout()
    hits = list({hit.path: hit for hit in hits}.values())[:_MAX_FILES]
    limited = _limited(layout, hits)
    by_weight: dict[int, list[int]] = {FIRST: [], RULES: [], RULE_LIKE: [], INSISTENT: []}
    for number, piece in enumerate(layout.pieces):
        if piece.weight in by_weight:
            by_weight[piece.weight].append(number)

    topics: list[int] = []
    naming: list[int] = []
    hinted: list[int] = []
    for hit in hits:
        worths = relevance.mentions(body, hit.path)
        ranked = sorted(worths, key=lambda number: -worths[number] / (layout.pieces[number].size + 100))
        sure = [number for number in ranked if worths[number] >= relevance.NAME]
        chosen = _naming_topics(layout, {number: worths[number] for number in sure})
        of_topics = [number for topic in chosen for number in _pieces_of(layout, topic, sure)]
        topics += of_topics
        covered = set(of_topics)
        others = _under_headings(layout, [number for number in sure if number not in covered])
        naming += _up_to(layout, others, _NAMING_CHARACTERS)
        hinted += _under_headings(layout, ranked)
    holders = relevance.shared_identifiers(body, change)
    sharing = [number for numbers in sorted(holders, key=len) for number in numbers]
    topics += [number for topic in _sharing_topics(layout, holders) for number in _pieces_of(layout, topic, sharing)]

    def allowed(numbers: Iterable[int]) -> list[int]:
        return [number for number in numbers if limited.get(number, True) and layout.pieces[number].fingerprint]

    # Scraps of scenarios that are about other files would mislead, so what holds in general comes before them.
    special = {number for topic in layout.topics if topic.is_labelled for number in range(topic.start, topic.end)}
    everything = range(len(layout.pieces))
    general = [
        number for number in (*by_weight[RULE_LIKE], *by_weight[INSISTENT], *everything) if number not in special
    ]
    return Choices(
        marked=allowed([*by_weight[FIRST], *limited]),
        rules=allowed(by_weight[RULES]),
        topics=allowed(topics),
        naming=allowed(naming),
        filling=allowed([*_up_to(layout, sharing, _NAMING_CHARACTERS), *hinted, *general, *everything]),
    )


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
