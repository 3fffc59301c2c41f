"""Shares an event's room among rules that want more than there is."""

from __future__ import annotations

from rulecue.core.records import Record

# Short rules may take this much of the room from those that rank before them and are cut anyway.
_SHORT_SHARE = 0.45
# Fewer characters of a rule's essentials would be a scrap.
_LEAST_ESSENTIALS = 1000
# How far ahead short rules are looked for.
_AHEAD = 50


class Claim(Record):
    """Sizes include the rule's tags and the gap after them."""

    # All that the rule would send, and the part of it that is essentials.
    wanted: int
    essential: int
    page: int
    # A long rule is cut in any case. Another is better sent whole, later.
    is_long: bool


def allot(claims: list[Claim], room: int, *, holding: bool) -> list[int]:
    """The room for each claim, in order. Zero leaves the rule owed."""
    rooms = [0] * len(claims)
    # A short rule that sets nothing apart as essential has no background either, so it keeps its rank.
    for at, claim in enumerate(claims):
        if claim.is_long or claim.essential or claim.wanted > room - sum(rooms):
            break
        rooms[at] = claim.wanted
    if any(claim.essential for claim in claims):
        plain = {at: claim for at, claim in enumerate(claims) if not claim.essential and not rooms[at]}
        for at in _short_ones(plain, (room - sum(rooms)) * _SHORT_SHARE):
            rooms[at] = claims[at].wanted
        for at, share in _share_essentials(claims, room - sum(rooms)).items():
            rooms[at] = share

    room -= sum(rooms)
    for at, claim in enumerate(claims):
        more = claim.wanted - rooms[at]
        if claim.is_long or more > room:
            ahead = range(at + 1, min(at + _AHEAD, len(claims)))
            later = {other: claims[other] for other in ahead if not rooms[other]}
            more = _part(claim, rooms[at], later, room, holding=holding, is_first=not any(rooms))
        rooms[at] += more
        room -= more
    return rooms


def _share_essentials(claims: list[Claim], room: int) -> dict[int, int]:
    """As many rules as can have a useful part get an equal one, and what one does not need goes to the others."""
    needs: dict[int, int] = {}
    spare = room
    for at, claim in enumerate(claims):
        least = min(claim.essential, _LEAST_ESSENTIALS, claim.page)
        if claim.essential and least <= spare:
            needs[at] = claim.essential
            spare -= least
    shares: dict[int, int] = {}
    for at in sorted(needs, key=needs.__getitem__):
        shares[at] = min(needs[at], room // (len(needs) - len(shares)))
        room -= shares[at]
    return shares


def _short_ones(claims: dict[int, Claim], room: float) -> list[int]:
    """Those that fit whole, in order."""
    fitting = []
    for at, claim in claims.items():
        if not claim.is_long and claim.wanted <= room:
            fitting.append(at)
            room -= claim.wanted
    return fitting


def _part(claim: Claim, given: int, later: dict[int, Claim], room: int, *, holding: bool, is_first: bool) -> int:
    """More room for a rule that is cut. `later` are the rules after it that have none yet."""
    if not (claim.is_long or given or is_first or holding):
        # It will go whole in a later event.
        return 0
    # A hold is the last event before the write, so there the long rules share. Elsewhere each waits for a full page.
    sharers = 1 + sum(other.is_long for other in later.values()) if holding else 1
    short_ones = _short_ones(later, max(room * _SHORT_SHARE, room - sharers * claim.wanted))
    free = room - sum(later[at].wanted for at in short_ones)
    more = min(claim.wanted - given, free, max(free // sharers, claim.page // 3 + 1))
    if given or more == claim.wanted:
        return more
    if is_first:
        least = claim.page / 4
    elif holding and claim.is_long:
        least = claim.page / 3
    else:
        least = claim.page / 2
    return more if more >= least else 0
