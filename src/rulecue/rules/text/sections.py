"""Divides a rule into the sections that compete in the ranking, and counts their words."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from rulecue.core.records import Record
from rulecue.rules.parse import markdown
from rulecue.rules.parse.directives import Reading
from rulecue.rules.text import headings, pieces, words
from rulecue.rules.text.body import (
    FEATURE,
    HEADING,
    PLAIN,
    SHORT_SECTION,
    STATES_RULES,
    Contents,
    Heading,
    MarkedSection,
    Section,
)

# A longer section is about several things, so its subsections are the topics.
_LONGEST_TOPIC = 20_000


class _Node(Record):
    """A heading and the lines under it. Lines count from 0, and `end` is the line after the last."""

    title: str
    start: int
    end: int
    children: list[_Node]


def contents_of(reading: Reading) -> Contents:
    """Return a rule's sections with their words, its marked sections, and its outline."""
    document = _Document(reading.body)
    top = document.top_sections()
    sections = [section for node in top for section in document.sections_in(node)]
    # A rule that has only one section is outlined by the headings inside it.
    entries = [node for node in top if node.title and node.start]
    if len(entries) == 1:
        entries += entries[0].children
    outline = [Heading(node.title, node.start + 1, document.last_line(node)) for node in entries]
    word_index = words.index(reading.body[section.start : section.end] for section in sections)
    return Contents(sections, document.marks(reading), outline, word_index)


def marks_of(reading: Reading) -> list[MarkedSection]:
    """Return the sections of a rule that have a `first` or a `paths` directive, in order."""
    return _Document(reading.body).marks(reading) if reading.marks else []


class _Document:
    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = text.split("\n")
        self._offsets = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self._blocks = markdown.scan(self._lines)
        self._nodes: dict[int, _Node] = {}
        self._root = _Node("", 0, len(self._lines), self._heading_tree())
        self._prose_before = self._count_prose()

    def _heading_tree(self) -> list[_Node]:
        """Return the outermost headings, each with those inside it."""
        # The headings are taken from the last, so that a node's end and its children are known when it is made.
        later: list[tuple[int, _Node]] = []
        for block in reversed(self._blocks):
            if block.kind != markdown.HEADING or pieces.kind_of(block, self._slice(block.start, block.end)) != HEADING:
                continue
            children = []
            while later and later[-1][0] > block.depth:
                children.append(later.pop()[1])
            end = later[-1][1].start if later else len(self._lines)
            node = _Node(self._lines[block.start].strip().strip("#").strip(), block.start, end, children)
            self._nodes[block.start] = node
            later.append((block.depth, node))
        return [node for _, node in reversed(later)]

    def _count_prose(self) -> list[int]:
        """Return the characters before each line, less the code blocks that no sentence announces."""
        sizes = [len(line) + 1 for line in self._lines]
        for previous, block in itertools.pairwise(self._blocks):
            if block.kind == markdown.CODE and not pieces.announces(self._slice(previous.start, previous.end)):
                sizes[block.start : block.end] = [0] * (block.end - block.start)
        return [0, *itertools.accumulate(sizes)]

    def _slice(self, start: int, end: int) -> str:
        return self._text[self._offsets[start] : self._offsets[end] - 1]

    def _size(self, node: _Node) -> int:
        return self._offsets[node.end] - self._offsets[node.start]

    def _prose_size(self, node: _Node) -> int:
        return self._prose_before[node.end] - self._prose_before[node.start]

    def last_line(self, node: _Node) -> int:
        """Return the last line of a node that is not blank, counted from 1."""
        return node.start + self._slice(node.start, node.end).rstrip().count("\n") + 1

    def marks(self, reading: Reading) -> list[MarkedSection]:
        marks = []
        for line, mark in sorted(reading.marks.items()):
            if node := self._nodes.get(line):
                start, end = self._offsets[node.start], self._offsets[node.end]
                last_line = self.last_line(node)
                marks.append(MarkedSection(node.title, start, end, line + 1, last_line, mark.first, mark.paths))
        return marks

    def top_sections(self) -> list[_Node]:
        """Return the text before the first heading, and the outermost sections. A lone title is not a section."""
        nodes = _parts(self._root)
        if len(self._root.children) == 1:
            return [*nodes[:-1], *_parts(nodes[-1])]
        return nodes

    def sections_in(self, node: _Node) -> Iterator[Section]:
        """Yield a node as one topic if it is short enough, and else its parts."""
        if self._size(node) <= _LONGEST_TOPIC:
            yield from self._topic(node)
        elif node.children:
            for part in _parts(node):
                yield from self.sections_in(part)
        else:
            for chunk in self._chunks(node):
                yield from self._section(chunk, can_be_topic=True)

    def _topic(self, node: _Node, *, can_be_topic: bool = True) -> Iterator[Section]:
        """Yield a node, and also its parts where a convention among them could not be chosen otherwise."""
        yield from self._section(node, can_be_topic=can_be_topic)
        if headings.kind_of(node.title) == FEATURE:
            return
        is_long = self._prose_size(node) > SHORT_SECTION
        if is_long and not node.children:
            for chunk in self._chunks(node):
                yield from self._section(chunk, can_be_topic=False)
        elif is_long or any(headings.kind_of(child.title) == STATES_RULES for child in node.children):
            for part in _parts(node):
                yield from self._topic(part, can_be_topic=False)

    def _chunks(self, node: _Node) -> Iterator[_Node]:
        """Cut a long section that has no subsections into short ones, between lines."""
        start = node.start
        for line in range(node.start + 1, node.end):
            if self._offsets[line + 1] - self._offsets[start] > SHORT_SECTION:
                yield node.replace(start=start, end=line)
                start = line
        yield node.replace(start=start)

    def _section(self, node: _Node, *, can_be_topic: bool) -> Iterator[Section]:
        """Yield a node as a section, unless it has no words beside its heading."""
        text = self._slice(node.start, node.end)
        under_heading = text.partition("\n")[2] if node.start in self._nodes else text
        if any(character.isalnum() for character in under_heading):
            yield Section(
                title=node.title,
                start=self._offsets[node.start],
                end=self._offsets[node.end],
                first_line=node.start + 1,
                last_line=self.last_line(node),
                prose_size=self._prose_size(node),
                kind=headings.kind_of(node.title) if node.title else PLAIN,
                can_be_topic=can_be_topic,
            )


def _parts(node: _Node) -> list[_Node]:
    """Return a node's own lines, if it has any before its first subsection, and then its subsections."""
    end = node.children[0].start if node.children else node.end
    introduction = [node.replace(end=end, children=[])] if end > node.start else []
    return [*introduction, *node.children]
