"""Writes the block for one rule: all of it where it can, or else a page, or the line that it applies here too."""

from __future__ import annotations

from rulecue.core.text import units
from rulecue.delivery import wording
from rulecue.delivery.draft import BODY, PAGE, SCOPE, Block, Draft


def write(draft: Draft, room: float) -> Block | None:
    """None if the rule has nothing to say. A block with no text if none of it fits."""
    debt = draft.debt
    if debt.receipt or not draft.overlap.is_all:
        is_all_new = not (debt.receipt or draft.overlap.known)
        if is_all_new and not draft.is_long and draft.tags + debt.rule.size <= room:
            return Block(BODY, debt, wording.body(debt.match, draft.body.text), draft.body.fingerprints)
        if is_all_new and room <= draft.tags:
            return Block(PAGE, debt, "")
        from rulecue.delivery import paging

        if (block := paging.write(draft, room)) or debt.receipt:
            return block
    if draft.overlap.is_known_to_govern(debt.hits):
        return None
    text = wording.body(debt.match, wording.applies_here(draft.overlap.paths()))
    if units(text) > room:
        return Block(SCOPE, debt, "")
    return Block(SCOPE, debt, text, borrowed=sorted(draft.overlap.borrowed), whole=draft.overlap.is_all)
