"""Splits a long rule into sections at its headings, and those into the pieces that pages are made of."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rulecue.core.text import units
from rulecue.rules.body import FIRST, PLAIN
from rulecue.rules.identifiers import identifiers
from rulecue.rules.parse import blocks, weights
from rulecue.rules.parse.blocks import CODE, HEADING, ROW, TEXT, Block

if TYPE_CHECKING:
    from rulecue.rules.body import Frame, Layout, Piece
    from rulecue.rules.model import Pattern
    from rulecue.rules.parse.directives import Mark, Reading

# A section up to this long stays whole. A longer one is cut into pieces of about PIECE characters.
SHORT_SECTION, PIECE = 900, 300
# A paragraph or a code block is cut between its lines only past this length.
LONG_BLOCK = 2000
_RARE_IN_SECTIONS = 2


@dataclass
class _Section:
    heading: Block | None
    parent: int = -1
    content: list[Block] = field(default_factory=list)
    title: str = ""
    last_line: int = 0
    weight: int = PLAIN
    only: list[Pattern] = field(default_factory=list)


def split(reading: Reading) -> Layout:
    body = reading.body
    lines = body.split("\n")
    offsets = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    found = blocks.scan(lines)
    sections = _sections(lines, found, reading.marks)
    parents = {section.parent for section in sections}
    pieces: list[Piece] = []
    for number, section in enumerate(sections):
        parts = list(_parts(section.content, offsets))
        if section.heading and not parts and number not in parents:
            # A heading with nothing under it is itself what the author had to say.
            parts, number = [section.heading], section.parent
        for part in parts:
            start, end = offsets[part.start], offsets[part.end] - 1
            text = body[start:end]
            weight = section.weight or (PLAIN if part.kind == CODE else weights.of_passage(text))
            pieces.append((start, end, units(text), number, weight))
    listed = [
        (
            "\n".join(lines[each.heading.start : each.heading.end]) if each.heading else "",
            each.title,
            each.parent,
            each.heading.start if each.heading else 0,
            each.last_line,
            [pattern.as_tuple() for pattern in each.only],
        )
        for each in sections
    ]
    return listed, pieces, _frames(found, offsets), _rare_identifiers(body, pieces, sections)


def _frames(found: list[Block], offsets: list[int]) -> list[Frame]:
    frames: list[Frame] = []
    for block in found:
        start = offsets[block.start]
        if block.kind == ROW and frames and frames[-1][1:3] == (start - 1, block.opener):
            start = frames.pop()[0]
        if block.opener:
            frames.append((start, offsets[block.end] - 1, block.opener, block.closer))
    return frames


def _sections(lines: list[str], found: list[Block], marks: dict[int, Mark]) -> list[_Section]:
    sections = [_Section(None)]
    path: list[tuple[int, int]] = []
    for block in found:
        # A very long "heading" is a paragraph that happens to stand on a horizontal rule.
        if block.kind == HEADING and sum(map(len, lines[block.start : block.end])) < PIECE:
            while path and path[-1][0] >= block.depth:
                path.pop()
            title = lines[block.start].strip().strip("#").strip()
            sections.append(_Section(block, path[-1][1] if path else -1, title=title))
            path.append((block.depth, len(sections) - 1))
            if mark := marks.get(block.start):
                sections[-1].weight = FIRST if mark.first else PLAIN
                sections[-1].only = list(mark.paths)
        else:
            sections[-1].content.append(block)
        for _, number in path:
            sections[number].last_line = block.end - 1

    top = [section for section in sections[1:] if section.parent < 0]
    for section in sections[1:]:
        # A title such as "Mandatory API rules" says nothing about which of its sections state them.
        if len(top) > 1 or section is not top[0] or len(sections) == 2:
            section.weight = max(section.weight, weights.of_heading(section.title))
        if section.parent >= 0:
            section.weight = max(section.weight, sections[section.parent].weight)
            section.only = section.only or sections[section.parent].only
    return sections


def _parts(content: list[Block], offsets: list[int]) -> Iterator[Block]:
    def length(first: Block, last: Block) -> int:
        return offsets[last.end] - offsets[first.start]

    if content and length(content[0], content[-1]) <= SHORT_SECTION:
        yield Block(TEXT, content[0].start, content[-1].end)
        return
    run: Block | None = None
    for block in content:
        if run and _belongs(block, run, length(run, run), length(run, block)):
            run.end = block.end
            continue
        if run:
            yield run
        run = None
        if length(block, block) > LONG_BLOCK:
            yield from _by_lines(block, offsets)
        elif block.kind == CODE:
            yield Block(CODE, block.start, block.end)
        else:
            run = Block(block.kind, block.start, block.end, block.depth, block.opener)
    if run:
        yield run


def _belongs(block: Block, run: Block, so_far: int, joined: int) -> bool:
    if block.kind == ROW or run.kind == ROW:
        return block.opener == run.opener and joined <= PIECE
    # A nested item means little without its parent, and a short lead-in little without what it leads to.
    leans_on_run = block.depth > run.depth or so_far < 100
    return joined <= (SHORT_SECTION if leans_on_run else PIECE)


def _by_lines(block: Block, offsets: list[int]) -> Iterator[Block]:
    start = block.start
    for at in range(block.start + 2, block.end - 1):
        if offsets[at + 1] - offsets[start] > SHORT_SECTION:
            yield Block(block.kind, start, at)
            start = at
    yield Block(block.kind, start, block.end)


def _rare_identifiers(body: str, pieces: list[Piece], sections: list[_Section]) -> dict[str, list[int]]:
    holders = defaultdict(list)
    for number, (start, end, _, section, *_) in enumerate(pieces):
        for name in identifiers(f"{sections[section].title} {body[start:end]}"):
            holders[name].append(number)
    return {name: found for name, found in holders.items() if len({pieces[at][3] for at in found}) <= _RARE_IN_SECTIONS}
