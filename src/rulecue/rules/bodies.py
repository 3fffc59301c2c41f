"""Rule bodies and their sections, stored apart from the index so that an event loads only those it sends."""

from __future__ import annotations

from rulecue import state
from rulecue.rules import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from rulecue.rules.globs import Pattern
    from rulecue.rules.rule import Rule

    # Its heading as written, its title, its parent (-1 for none), its first and last line in the body (from 0), and
    # the patterns that its author limited it to.
    Section: TypeAlias = tuple[str, str, int, int, int, list[Pattern]]
    # Its start and end in the body, its size, its section and its weight.
    Piece: TypeAlias = tuple[int, int, int, int, int]
    # A span of the body, and the lines that open and close any part of it: a code fence, a table's header.
    Frame: TypeAlias = tuple[int, int, str, str]
    # The first three in document order, then the pieces that hold each rare identifier.
    Layout: TypeAlias = tuple[list[Section], list[Piece], list[Frame], dict[str, list[int]]]

# Weights: how surely a piece states rules.
PLAIN, INSISTENT, RULE_LIKE, RULES, FIRST = range(5)
# A shorter rule goes whole under the usual budgets. It is split when a smaller budget asks for that.
_SPLIT_FROM = 4000


class Body:
    def __init__(self, text: str, layout: Layout | None = None) -> None:
        self.text = text
        self._layout = layout

    def layout(self) -> Layout:
        if self._layout is None:
            from rulecue.rules.sections import split

            self._layout = split(self.text)
        return self._layout


def store(rule: Rule, text: str) -> Body:
    body = Body(text)
    cache.save(state.folder(state.TEXTS, rule.digest), (text, body.layout() if rule.size > _SPLIT_FROM else None))
    return body


def load(rule: Rule, *, keep: bool = True) -> Body | None:
    """None if the rule's file has changed since the index was read. The next event will have the new one."""
    if stored := cache.load(state.folder(state.TEXTS, rule.digest)):
        return Body(*stored)

    from rulecue import tags, text
    from rulecue.rules import frontmatter, reader

    try:
        body = tags.as_text(reader.read_document(rule)[1].body)
    except (text.Unreadable, frontmatter.BadFrontmatter):
        return None
    if reader.digest_of(body) != rule.digest:
        return None
    return store(rule, body) if keep else Body(body)
