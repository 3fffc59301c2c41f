"""Gathers the pieces of a rule into sections and topics, and weighs them."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator

from rulecue.core.text import units
from rulecue.rules.identifiers import identifiers
from rulecue.rules.layout import CODE, FIRST, HEADING, ITEM, PARAGRAPH, PLAIN, RULES, Layout, Piece, Section, Topic
from rulecue.rules.parse import pieces, weights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.parse.directives import Reading
    from rulecue.rules.parse.pieces import Part

# A section, or an item with all that is nested in it, stays together up to this length.
_GROUP = 900
# A longer section is about several things, unless its heading says otherwise.
_TOPIC = 21_000
# A section with this many subsections that name a topic only collects them.
_COLLECTED_TOPICS = 3
# A lead-in up to this long, such as "**Forbidden:**", counts like a heading.
_LABEL = 40
# So many pieces may stand between a heading and the first heading inside it.
_INTRODUCTION = 4
_RARE_IN = 2


def split(reading: Reading) -> Layout:
    lines = reading.body.split("\n")
    offsets = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    parts = pieces.find(lines)
    outline = _Outline(parts, reading)
    part_weights, groups = outline.weights(), outline.groups()
    found = [
        Piece(
            part.kind,
            start=offsets[part.start],
            end=offsets[part.end] - 1,
            size=units(part.text),
            first_line=reading.line_numbers[part.start],
            last_line=reading.line_numbers[part.end - 1],
            weight=weight,
            fingerprint=part.fingerprint,
            leans_on=part.leans_on,
            announces=part.announces,
            passage=part.passage,
            group=group,
            opener=part.opener,
            closer=part.closer,
            goes_on=part.goes_on,
        )
        for part, weight, group in zip(parts, part_weights, groups, strict=True)
    ]
    topics = list(outline.topics())
    return Layout(found, list(outline.sections.values()), topics, _rare_identifiers(parts, topics))


class _Outline:
    def __init__(self, parts: list[Part], reading: Reading) -> None:
        self._parts = parts
        self._marks = reading.marks
        self._lengths = [0, *itertools.accumulate(len(part.text) + 1 for part in parts)]
        # For each piece, the one after the last that leans on it, directly or not.
        self._ends = list(range(1, len(parts) + 1))
        for number in reversed(range(len(parts))):
            if (support := parts[number].leans_on) is not None:
                self._ends[support] = max(self._ends[support], self._ends[number])
        # Both go by the number of the heading's piece. None stands for the whole text.
        self.sections: dict[int, Section] = {}
        self._children: dict[int | None, list[Section]] = defaultdict(list)
        for number, part in enumerate(parts):
            if part.kind == HEADING:
                self._add_section(number, part)
        top = self._children[None]
        self._title = top[0] if len(top) == 1 and len(self.sections) > 1 else None

    def _add_section(self, number: int, heading: Part) -> None:
        parent = None if heading.leans_on is None else self.sections[heading.leans_on]
        mark = self._marks.get(heading.start)
        inside = self._parts[number + 1 : min(number + _INTRODUCTION, self._ends[number])]
        first_inside = next((_title(part) for part in inside if part.kind == HEADING), "")
        self.sections[number] = Section(
            title=_title(heading),
            depth=parent.depth + 1 if parent else 1,
            start=number,
            end=self._ends[number],
            only=list(mark.paths) if mark else [],
            is_labelled=weights.names_a_topic(_title(heading)) or bool(parent and weights.states_a_scope(first_inside)),
        )
        self._children[heading.leans_on].append(self.sections[number])

    def _length(self, start: int, end: int) -> int:
        return self._lengths[end] - self._lengths[start]

    def weights(self) -> list[int]:
        # What each piece passes on to those that lean on it.
        passed: list[int] = []
        for number, part in enumerate(self._parts):
            inherited = PLAIN if part.leans_on is None else passed[part.leans_on]
            if part.kind == HEADING:
                passed.append(self._heading_weight(self.sections[number], inherited))
            elif part.kind == PARAGRAPH and part.announces and len(part.text) <= _LABEL:
                passed.append(max(inherited, weights.of_heading(part.text)))
            else:
                passed.append(inherited)
        return [
            weight if weight or part.kind in (CODE, HEADING) else weights.of_passage(part.text)
            for part, weight in zip(self._parts, passed, strict=True)
        ]

    def _heading_weight(self, section: Section, inherited: int) -> int:
        mark = self._marks.get(self._parts[section.start].start)
        if inherited == FIRST or (mark and mark.first):
            return FIRST
        # A title such as "Mandatory API rules" says nothing about which of its sections state them.
        if section is self._title:
            return PLAIN
        # A scenario under "Required patterns" is still for the files that it is about.
        if weights.names_a_topic(section.title) and self._children[section.start]:
            return PLAIN
        if weights.only_says_rules(section.title):
            return RULES
        return max(inherited, weights.of_heading(section.title))

    def groups(self) -> list[tuple[int, int]]:
        groups: list[tuple[int, int]] = []
        while (start := len(groups)) < len(self._parts):
            end = self._ends[start]
            if self._parts[start].kind == HEADING and self._length(start, end) > _GROUP and self._children[start]:
                end = self._children[start][0].start
            if self._parts[start].kind not in (HEADING, ITEM, PARAGRAPH) or self._length(start, end) > _GROUP:
                end = start + 1
            groups += [(start, end)] * (end - start)
        return groups

    def topics(self) -> Iterator[Topic]:
        return self._topics_in(0, len(self._parts), self._children[None])

    def _topics_in(self, start: int, end: int, sections: list[Section]) -> Iterator[Topic]:
        preamble_end = sections[0].start if sections else end
        if 0 < self._length(start, preamble_end) <= _TOPIC:
            yield Topic(start, preamble_end, self._length(start, preamble_end))
        for section in sections:
            if self._is_one_topic(section):
                size = self._length(section.start, section.end)
                yield Topic(section.start, section.end, size, section.is_labelled)
            else:
                yield from self._topics_in(section.start, section.end, self._children[section.start])

    def _is_one_topic(self, section: Section) -> bool:
        if section is self._title:
            return False
        named_topics = sum(child.is_labelled for child in self._children[section.start])
        if named_topics >= _COLLECTED_TOPICS:
            return False
        return self._length(section.start, section.end) <= _TOPIC or section.is_labelled


def _title(heading: Part) -> str:
    return heading.text.partition("\n")[0].strip().strip("#").strip()


def _rare_identifiers(parts: list[Part], topics: list[Topic]) -> dict[str, list[int]]:
    topic_of = {number: topic.start for topic in topics for number in range(topic.start, topic.end)}
    holders = defaultdict(list)
    for number, part in enumerate(parts):
        for name in identifiers(part.text):
            holders[name].append(number)
    return {
        name: numbers
        for name, numbers in holders.items()
        if len({topic_of.get(number, number) for number in numbers}) <= _RARE_IN
    }
