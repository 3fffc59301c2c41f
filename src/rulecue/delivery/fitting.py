"""Finds the longest start of what a rule has to say that fits in an event and in the rule's own limits."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from rulecue.core.text import units
from rulecue.delivery import messages
from rulecue.delivery.excerpt import Excerpt
from rulecue.delivery.layout import Shown
from rulecue.delivery.pending import USEFUL_CHARS, RuleBlock


def fit(excerpt: Excerpt, room: float, *, holding: bool, must_send: bool = False) -> RuleBlock | None:
    """Return as much of an excerpt as fits, or None if nothing does.

    `must_send` says that no later event will have more room, so that even a line may be cut.
    """
    if line := excerpt.scope_line():
        return line if units(line.text) <= room else None
    settings = excerpt.pending.settings
    limit = excerpt.pending.chars_left()
    # A hold is the last event before the write, so it carries all the pages, unless the user has capped a rule.
    if not holding or "max_spec_chars" in settings.written:
        limit = min(limit, settings.rule_budget())
    return _Fitter(excerpt, room, limit).longest(must_send=must_send)


class _Fitter:
    """Tries an excerpt's steps against `room`, which is for the block, and `limit`, which is for what its tags hold."""

    def __init__(self, excerpt: Excerpt, room: float, limit: float) -> None:
        self._excerpt = excerpt
        self._text = excerpt.body.text
        self._limit = limit
        # A tiny limit is all for the rule's own text, and our notes come on top of it.
        tags = units(messages.body(excerpt.pending.match, ""))
        self._room = room if limit < USEFUL_CHARS else min(room, limit + tags)
        self._most = min(self._room, limit)

    def longest(self, *, must_send: bool) -> RuleBlock | None:
        """Return the steps that fit, and the start of the next one if it is too large to wait for another event."""
        steps = self._first_steps()
        if block := self._try(steps):
            return block
        count = bisect_left(range(1, len(steps)), True, key=lambda count: not self._try(steps[:count]))
        taken, step = steps[:count], steps[count]
        block = self._try(taken) if taken else None
        start, end = step[max(step)]
        if block and end - start < self._most / 2:
            return block
        first_line = self._text[start:end].lstrip("\n").partition("\n")[0]
        block = self._with_part(taken, step, may_cut_line=must_send and len(first_line) > self._most / 2) or block
        if block or not must_send:
            return block
        # Without its headings a text can mislead, so they go only where the limit leaves no other way.
        return self._with_part([], {max(step): (start, end)}, may_cut_line=True)

    def _first_steps(self) -> list[Shown]:
        """Return the excerpt's steps, up to the first one that surely does not fit."""
        steps = []
        sizes: dict[int, int] = {}
        total = 0
        for step in self._excerpt.steps():
            steps.append(step)
            for number, (start, end) in step.items():
                total += 0 if number in sizes else sizes.setdefault(number, end - start)
            if total > self._most:
                break
        return steps

    def _with_part(self, taken: list[Shown], step: Shown, *, may_cut_line: bool) -> RuleBlock | None:
        """Return the block with as many lines of a step's last piece as fit, or else as many characters."""
        number = max(step)
        piece = self._excerpt.body.pieces[number]
        start, end = step[number]
        # A fence or a table's header is of no use by itself.
        first = start + 1 + (len(piece.opener) + 1 if piece.opener and start == piece.start else 0)
        last = int(min(end, start + self._room))
        line_ends = [offset for offset in range(first, last + 1) if self._text[offset : offset + 1] in "\n"]

        def up_to(stop: int) -> RuleBlock | None:
            return self._try([*taken, step | {number: (start, stop)}])

        for stops in (line_ends, range(first + 1, last + 1) if may_cut_line else ()):
            if count := bisect_left(stops, True, key=lambda stop: not up_to(stop)):
                return up_to(stops[count - 1])
        return None

    def _try(self, steps: Sequence[Shown]) -> RuleBlock | None:
        """Return the block that shows these steps, if it fits."""
        shown: Shown = {}
        for step in steps:
            for number, span in step.items():
                # A lead-in that is wanted for its own sake is shown from its start.
                shown[number] = min(span, shown.get(number, span))
        if self._limit < USEFUL_CHARS and sum(end - start + 1 for start, end in shown.values()) > self._limit + 1:
            return None
        block = self._excerpt.write(shown, self._most)
        return block if units(block.text) <= self._room else None
