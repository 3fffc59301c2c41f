"""Decides one event for one agent: what to send, and whether to hold. It changes nothing."""

from __future__ import annotations

from rulecue.core.events import Answer
from rulecue.core.text import units
from rulecue.delivery import changes, receipts, wording
from rulecue.delivery.compose import GAP, Composer, Composition, Due, pages_left
from rulecue.delivery.history import RETRY, SEEN
from rulecue.delivery.request import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from rulecue.delivery.history import History
    from rulecue.delivery.request import Request
    from rulecue.rules.matches import Match

    ByFile: TypeAlias = dict[str, list[Match]]

# Holds of one identical call with no boundary between them, and of one set of files whatever came between.
MAX_HOLDS_BY_CALL, MAX_HOLDS_BY_FILES = 3, 24


def decide(history: History, request: Request) -> Decision:
    unseen = _unseen_by_file(history, request)
    blocking = _blocking(history, unseen)
    due = _due(history, request)
    gave_up = False
    if blocking and request.may_hold:
        gave_up = _has_held_enough(history, request)
        if not gave_up and (held := _hold(history, request, due, blocking)):
            return held

    happened: list[changes.Change] = []
    if request.may_hold:
        for file, matches in unseen.items():
            if gave_up or history.file_stage(file) == RETRY:
                happened.append(changes.Waived(file, [match.rule.content_id for match in matches]))
        happened.append(changes.LetThrough(request.files_key, request.writes))
    entries = []
    if blocking and (request.writes_land or gave_up):
        entries.append({"kind": "early", **_files_and_rules(blocking)})
    composition = Composition()
    if request.room:
        composer = Composer(request, holding=False)
        composition = composer.compose(due, request.room)
    sent = receipts.for_composition(history, request, composition)
    answer = Answer(context=GAP.join(_texts(composition)))
    return Decision([*happened, *sent.changes], [*entries, *sent.entries], answer, gave_up)


def _unseen_by_file(history: History, request: Request) -> ByFile:
    written = set(request.writes)
    unseen: ByFile = {}
    for match in request.matches if written else ():
        if match.rule.size and history.rule_stage(match.rule, match.copies) != SEEN:
            for file in dict.fromkeys(hit.file for hit in match.hits if hit.file in written):
                unseen.setdefault(file, []).append(match)
    return unseen


def _blocking(history: History, unseen: ByFile) -> ByFile:
    blocking = {}
    for file, matches in unseen.items():
        late = [match for match in matches if not history.is_waived(match.rule, file)]
        if late and history.file_stage(file) != RETRY:
            blocking[file] = late
    return blocking


def _has_held_enough(history: History, request: Request) -> bool:
    if history.reply.holds_by_call.get(request.call_key, 0) >= MAX_HOLDS_BY_CALL:
        return True
    return history.agent.holds_by_files.get(request.files_key, 0) >= MAX_HOLDS_BY_FILES


def _due(history: History, request: Request) -> Due:
    due = Due()
    window = request.settings.refresh_window_seconds
    for match in request.matches:
        if not (match.rule.size or match.rule.oversized):
            continue
        receipt = history.receipt(match.rule, match.copies)
        # After the clock has jumped back, the true age is unknown, and a ticket is the cheap side to err on.
        stale = receipt is not None and 0 < window <= abs(request.now - receipt.at)
        if receipt is None or (stale and (match.rule.oversized or not request.tickets)):
            due.owed.append(match)
            continue
        if not match.rule.oversized and pages_left(match.rule, receipt, request.settings):
            due.unfinished.append((match, receipt))
        if stale:
            due.tickets.append((match, receipt))
    return due


def _hold(history: History, request: Request, due: Due, blocking: ByFile) -> Decision | None:
    blockers = {match for matches in blocking.values() for match in matches}
    budget = request.hold_budget
    composition, line = Composition(), wording.HELD_AGAIN
    if blockers.intersection(due.owed):
        due.owed.sort(key=lambda match: match not in blockers)
        composer = Composer(request, holding=True)
        composition = composer.compose(due, budget - units(wording.HELD + GAP))
        if any(item.match in blockers for item in composition.items):
            line = wording.HELD
        elif blockers.issubset(due.owed):
            # An index alone never holds.
            return None
    if units(line) > budget:
        return None

    # The user's screen shows the denial, so as much as the host allows goes beside it.
    beside, within = [], [line]
    in_denial = []
    room = request.room_beside_denial + len(GAP)
    for text, item in zip(_texts(composition), [*composition.items, None], strict=False):
        if units(text + GAP) <= room:
            room -= units(text + GAP)
            beside.append(text)
        else:
            within.append(text)
            in_denial += [item.match] if item else []
    happened: list[changes.Change] = []
    if request.call_id and request.room_beside_denial and in_denial:
        earlier = {
            history.receipt_key(m.rule, m.copies) or m.rule.file: history.receipt(m.rule, m.copies) for m in in_denial
        }
        happened.append(changes.SentInDenial(request.call_id, earlier))
        composition.more = True

    held = {}
    for file in dict.fromkeys(hit.file for match in request.matches for hit in match.hits):
        if file in request.writes:
            held[file] = [match.rule.content_id for match in blocking.get(file, ())]
    happened.append(changes.Held(request.call_key, request.files_key, held))
    sent = receipts.for_composition(history, request, composition)
    entry = {"kind": "hold", **_files_and_rules(blocking), "chars": units(line)}
    return Decision([*happened, *sent.changes], [entry, *sent.entries], Answer(GAP.join(beside), GAP.join(within)))


def _texts(composition: Composition) -> list[str]:
    texts = [item.text for item in composition.items]
    if composition.index:
        texts.append(composition.index)
    return texts


def _files_and_rules(blocking: ByFile) -> dict[str, list[str]]:
    matches = list(dict.fromkeys(match for matches in blocking.values() for match in matches))
    files = dict.fromkeys(hit.path for match in matches for hit in match.hits if hit.file in blocking)
    return {"files": list(files), "rules": [match.rule.path for match in matches]}
