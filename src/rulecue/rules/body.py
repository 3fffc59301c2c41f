"""A rule's text, and the parts that it may be cut into."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    # Its heading as written, its title, its parent (-1 for none), its first and last line in the body (from 0), and
    # the packed patterns that its author limited it to.
    Section: TypeAlias = tuple[str, str, int, int, int, list[tuple[Any, ...]]]
    # Its start and end in the body, its size, its section and its weight.
    Piece: TypeAlias = tuple[int, int, int, int, int]
    # A span of the body, and the lines that open and close any part of it: a code fence, a table's header.
    Frame: TypeAlias = tuple[int, int, str, str]
    # The first three in document order, then the pieces that hold each rare identifier.
    Layout: TypeAlias = tuple[list[Section], list[Piece], list[Frame], dict[str, list[int]]]

# Weights: how surely a piece states rules.
PLAIN, INSISTENT, RULE_LIKE, RULES, FIRST = range(5)


class Body:
    def __init__(self, text: str, layout: Layout) -> None:
        self.text = text
        self._layout = layout

    def layout(self) -> Layout:
        return self._layout
