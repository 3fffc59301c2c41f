"""Chooses what goes on each page of a rule that is too long for one event."""

from __future__ import annotations

from rulecue.core.text import units
from rulecue.delivery import relevance
from rulecue.delivery.page import Page
from rulecue.rules.body import FIRST, INSISTENT, RULE_LIKE, RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.delivery.history import Receipt
    from rulecue.rules.body import Body
    from rulecue.rules.matches import Match

_OUTLINE_SHARE = 0.1
# Sections that only look like rules are sent until the agent has about this many pages of the rule.
_GUESSED_PAGES = 1.4


class Choices:
    """A rule's pieces that the agent may get for these files, by the reason for sending each."""

    def __init__(self, body: Body, match: Match, change: str) -> None:
        pieces = body.layout()[1]
        limited = relevance.limited_sections(body, match.hits)
        self.all = [number for number, piece in enumerate(pieces) if limited.get(piece[3], True)]
        allowed = set(self.all)
        self.first, self.rules, rule_like, insistent = (
            [number for number in self.all if pieces[number][4] == weight]
            for weight in (FIRST, RULES, RULE_LIKE, INSISTENT)
        )
        self.guessed = rule_like + insistent
        named, maybe_named = relevance.naming(body, match.hits)
        self.meant = [number for number in self.all if pieces[number][3] in limited]
        self.named, self.maybe_named, self.shared = (
            [number for number in ranked if number in allowed]
            for ranked in (named, maybe_named, relevance.sharing(body, change))
        )


def first_page(body: Body, match: Match, change: str, room: int, full: float) -> tuple[str, Page]:
    """The outline and the page, together within `room`. `full` is the most that any page could hold."""
    short = match.rule.size <= 2 * full
    outline = _outline(body, match.rule.body_line, room * _OUTLINE_SHARE / (2 if short else 1))
    page = Page(body, [], room - units(outline), full - units(outline))
    choices = Choices(body, match, change)
    half = page.room / 2
    page.take_all(choices.first)
    page.take_all(choices.meant)
    page.take_all(choices.rules + choices.guessed, min(half, page.room))
    _take_what_concerns(page, choices)
    page.take_all(choices.rules + choices.maybe_named + choices.guessed + choices.all)
    if not page.taken:
        # Every line is longer than this page, and waiting for a larger one might never end.
        page.full = page.room
        page.take_all(choices.all)
    return outline, page


def later_page(body: Body, match: Match, change: str, receipt: Receipt, room: int, full: float, left: float) -> Page:
    """What the agent still lacks and should have, which may be nothing. `left` is the pages that it may still get."""
    page = Page(body, receipt.spans, room, full)
    choices = Choices(body, match, change)
    page.take_all(choices.first + choices.meant)
    # No page comes after the last, so there the rules leave some room for what concerns the file.
    page.take_all(choices.rules, page.room * 0.8)
    _take_what_concerns(page, choices)
    page.take_all(choices.rules)
    if match.rule.size <= 2 * full:
        page.take_all(choices.guessed + choices.all)
    # Weaker reasons ride along, but spend no page that a later file may need more.
    elif page.taken or (left > 1.5 and not choices.rules):
        overflowed = page.overflowed
        sent = sum(end - start for start, end in receipt.spans) + room - page.room
        page.take_all(choices.maybe_named, room / 8)
        page.take_all(choices.guessed, max(0, _GUESSED_PAGES * full - sent))
        page.overflowed = overflowed
    return page


def _take_what_concerns(page: Page, choices: Choices) -> None:
    page.take_all(choices.shared, page.room / 4)
    page.take_all(choices.named)
    page.take_all(choices.shared, page.room / 2)


def _outline(body: Body, first_line: int, room: float) -> str:
    """The headings with their lines in the file, as deep as there is room for."""
    sections = body.layout()[0]
    depths = [0] * len(sections)
    for number, section in enumerate(sections[1:], 1):
        depths[number] = depths[section[2]] + 1 if section[2] > 0 else 1
    # A lone title spans everything, and says nothing about where to look.
    top = 2 if depths.count(1) == 1 else 1
    for deepest in range(max(depths), top - 1, -1):
        entries = [
            f"{' ' * (depth - top)}{section[3] + first_line}-{section[4] + first_line} {section[1][:60]}\n"
            for depth, section in zip(depths, sections, strict=True)
            if top <= depth <= deepest
        ]
        outline = "Outline (lines):\n" + "".join(entries) + "\n"
        if units(outline) <= room:
            return outline
    if top > max(depths):
        return ""
    # Too many even at the top: name evenly spaced ones, which still lead to every part.
    for step in range(len(outline) // max(int(room), 1) + 1, len(entries)):
        outline = "Outline (lines, abridged):\n" + "".join(entries[::-step][::-1]) + "\n"
        if units(outline) <= room:
            return outline
        if room < 100:
            break
    return ""
