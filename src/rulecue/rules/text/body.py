"""Defines the records for a rule's text: the pieces that it is cut into, and the sections that can be chosen."""

from collections.abc import Sequence
from functools import cached_property

from rulecue.core.records import Record
from rulecue.rules.model import Pattern

# The kinds of piece.
HEADING, PARAGRAPH, ITEM, ROW, CODE, DIVIDER = "heading", "paragraph", "item", "row", "code", "divider"

# What a heading says about its section: nothing, that it is about one feature, that it may or does state rules.
PLAIN, FEATURE, MAY_STATE_RULES, STATES_RULES = "plain", "feature", "may state rules", "states rules"

# A section with more prose than this is not a general convention. It is sent only as a topic.
SHORT_SECTION = 6000


class Piece(Record):
    """The smallest part of a rule that is sent or left out: a heading, a paragraph, an item, a row, or some code."""

    kind: str
    # Offsets in the body's text.
    start: int
    end: int
    # Lines of the body, counted from 1.
    first_line: int
    last_line: int
    # A hash of the words. It is empty for a piece that says nothing by itself, such as a heading with text under it.
    fingerprint: str
    # The numbers of the pieces that give this one its meaning, nearest first: parent items, a lead-in and headings.
    context: Sequence[int]
    # For each of those, a hash that stands for this piece under that one.
    context_fingerprints: Sequence[str]
    # Whether it announces the next piece, as "for example:" does.
    announces: bool
    # The number of the first piece of its passage: its paragraph, list, table or code block.
    passage: int
    # The lines that must stand before and after a part of the passage: a code fence, or a table's header.
    opener: str
    closer: str
    # Whether the next piece continues the same paragraph, code block or table.
    continues: bool


class MarkedSection(Record):
    """A section that has a `first` or a `paths` directive under its heading."""

    title: str
    start: int
    end: int
    first_line: int
    last_line: int
    first: bool
    paths: Sequence[Pattern]


class Heading(Record):
    """One entry of a rule's outline. The lines are those of the body, and cover the heading's whole section."""

    title: str
    first_line: int
    last_line: int


class Section(Record):
    """A part of a rule that competes in the ranking."""

    title: str
    # Offsets in the body's text.
    start: int
    end: int
    first_line: int
    last_line: int
    # Its length without the code examples that may be left out.
    prose_size: int
    # PLAIN, FEATURE, MAY_STATE_RULES or STATES_RULES.
    kind: str
    # False for a subsection that also competes as a part of the section around it.
    can_be_topic: bool


class WordIndex(Record):
    """Three columns of numbers, with a row for each word of each section, sorted by word.

    They are kept as bytes, which load many times faster than a table would.
    """

    numbers: bytes
    sections: bytes
    weights: bytes


class Body(Record):
    """A rule's text as it is sent, without frontmatter or directives."""

    text: str
    pieces: Sequence[Piece]
    marks: Sequence[MarkedSection]

    @cached_property
    def fingerprints(self) -> list[str]:
        """Return all that an agent has once it has the whole text: each piece, and each piece under its context."""
        return [fingerprint for piece in self.pieces if piece.fingerprint for fingerprint in fingerprints_of(piece)]

    @cached_property
    def fingerprint_set(self) -> frozenset[str]:
        return frozenset(self.fingerprints)

    @cached_property
    def with_text(self) -> list[int]:
        """Return the numbers of the pieces that have text of their own."""
        return [number for number, piece in enumerate(self.pieces) if piece.fingerprint]


class Contents(Record):
    """What is needed to choose from a rule without its text."""

    sections: Sequence[Section]
    marks: Sequence[MarkedSection]
    outline: Sequence[Heading]
    words: WordIndex


def fingerprints_of(piece: Piece) -> list[str]:
    """Return the fingerprint of a piece, and those of the piece under each heading or lead-in."""
    return [piece.fingerprint, *piece.context_fingerprints]
