"""Shares an event's room among the rules that are owed a first page."""

from __future__ import annotations

# Short rules may take this much of the room from a long one that ranks before them.
_SHORT_SHARE = 0.45
# Below this a page would be its tags and a scrap.
_LEAST_TEXT = 20


class Claim:
    """Sizes include the rule's tags and the gap after them."""

    def __init__(self, whole: float, page: float, overhead: int) -> None:
        # The size of the whole rule, and of the largest page of it that an event may carry.
        self.whole = whole
        self.page = page
        # What a page needs besides the rule's own text.
        self.overhead = overhead
        self.is_long = whole > page


def allot(claims: list[Claim], room: float, *, holding: bool) -> list[float]:
    """The room for each claim, in order. Zero leaves the rule owed."""
    rooms: list[float] = []
    for at, claim in enumerate(claims):
        if not claim.is_long and claim.whole <= room:
            given = claim.whole
        elif room <= claim.overhead:
            given = 0
        else:
            given = _page(claim, claims[at + 1 : at + 50], room, holding=holding, first=not any(rooms))
        rooms.append(given)
        room -= given
    return rooms


def _page(claim: Claim, later: list[Claim], room: float, *, holding: bool, first: bool) -> float:
    if not (claim.is_long or first or holding):
        # It will go whole in a later event.
        return 0
    longs = 1 + sum(other.is_long for other in later) * holding
    limit = max(room * _SHORT_SHARE, room - longs * claim.page)
    kept = 0.0
    for other in later:
        if not other.is_long and kept + other.whole <= limit:
            kept += other.whole
    # A hold is the last event before the write, so there the long rules share. Elsewhere each waits for a full page.
    least = claim.page / (4 if first else 3 if holding and claim.is_long else 2)
    given = min(claim.page, room - kept, max((room - kept) // longs, claim.page // 3 + 1))
    return given if given >= max(least, claim.overhead + _LEAST_TEXT) else 0
