"""The parts that a rule's text may be cut into."""

from __future__ import annotations

import marshal
from collections import namedtuple

from rulecue.core.records import Record
from rulecue.rules.model import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple
else:
    NamedTuple = object

# Kinds of piece.
HEADING, PARAGRAPH, ITEM, ROW, CODE, DIVIDER = "heading", "paragraph", "item", "row", "code", "divider"
# Weights: how surely a piece states rules.
PLAIN, INSISTENT, RULE_LIKE, RULES, FIRST = range(5)


class Piece(NamedTuple):
    """The least that is sent or left out: a heading, a paragraph, an item, a row, or some lines of code."""

    kind: str
    # Offsets in the body, and the length in UTF-16 units.
    start: int
    end: int
    size: int
    # In the rule's file.
    first_line: int
    last_line: int
    weight: int
    # Empty for a piece that says nothing by itself, such as a heading with text under it.
    fingerprint: str
    # The piece without which this one could mislead: its parent item, its lead-in or its heading.
    leans_on: int | None
    # Whether it announces the next piece, as "for example:" does.
    announces: bool
    # The first piece of its passage: its paragraph, list, table or code block.
    passage: int
    # The pieces that are best sent together with it, as the first and the one after the last.
    group: tuple[int, int]
    # What must stand before and after a part of its passage: a code fence, or a table's header.
    opener: str
    closer: str
    # Whether the next piece is more of the same code block or table.
    goes_on: bool


if not TYPE_CHECKING:
    # What typing.NamedTuple does, without its import.
    # An event may unpack thousands, and a Record takes five times as long.
    Piece = namedtuple("Piece", Piece.__annotations__)


class Section(Record):
    """A heading and all that is under it."""

    title: str
    # From 1, whatever the number of # signs.
    depth: int
    # Its first piece, and the one after its last.
    start: int
    end: int
    # The patterns that its author limited it to.
    only: list[Pattern]
    # Whether its headings say that it is about one thing, as "Scenario: refunds" does.
    is_labelled: bool


class Topic(Record):
    """Sections that are about one thing."""

    start: int
    end: int
    size: int
    # As for its section.
    is_labelled: bool = False


class Layout(Record):
    # All three are in document order.
    pieces: list[Piece]
    sections: list[Section]
    topics: list[Topic]
    # The pieces that hold each identifier that few parts of the rule use.
    rare_identifiers: dict[str, list[int]]


def pack(layout: Layout) -> bytes:
    """marshal takes no records, so they become tuples."""
    sections = [section.replace(only=[each.as_tuple() for each in section.only]) for section in layout.sections]
    return marshal.dumps(
        [
            [tuple(piece) for piece in layout.pieces],
            [section.as_tuple() for section in sections],
            [topic.as_tuple() for topic in layout.topics],
            layout.rare_identifiers,
        ]
    )


def unpack(packed: bytes) -> Layout:
    pieces, sections, topics, rare_identifiers = marshal.loads(packed)
    return Layout(
        list(map(Piece._make, pieces)),
        [
            Section(title, depth, start, end, [Pattern(*each) for each in only], is_labelled)
            for title, depth, start, end, only, is_labelled in sections
        ],
        [Topic(*fields) for fields in topics],
        rare_identifiers,
    )
