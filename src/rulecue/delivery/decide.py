"""Decides one event for one agent: what to send, and whether to hold. Pure: it changes only the memory it is given."""

from __future__ import annotations

from rulecue.delivery import wording
from rulecue.delivery.compose import BODY, GAP, NAME, PAGE, TICKET, Composer, Composition, Due, Item, pages_left
from rulecue.events import Reply
from rulecue.text import units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rulecue.config import Config
    from rulecue.delivery.compose import Load
    from rulecue.delivery.memory import Memory, Receipt
    from rulecue.rules.library import Match
    from rulecue.rules.rule import Rule

# Holds of one identical call with no boundary between them, and of one set of files whatever came between.
MAX_STRIKES, MAX_STREAK = 3, 24
# How a rule reaches the model without us: the host loads it, or the agent reads its file.
NATIVE, READ_ITSELF = "native", "read"


class Situation:
    """One event, with nothing of its host left but what the host can do."""

    def __init__(self, matches: list[Match], writes: list[str], config: Config, load: Load, now: float) -> None:
        self.matches = matches
        self.writes = writes
        self.config = config
        self.load = load
        self.now = now
        self.change = ""
        self.call_id = ""
        # Tell identical calls, and calls that write the same files, from others.
        self.fingerprint = ""
        self.files_key = ""
        self.may_hold = False
        # How much text reaches the model without a hold, and beside a denial.
        self.room = float("inf")
        self.room_beside_denial = 0.0
        # False in a host that may drop old text unannounced, where a ticket could point at nothing.
        self.tickets = True
        # Whether the writes of this event run, or have run, with nothing more to stop them.
        self.writes_land = False
        # Rules that reach the model without us, each with how.
        self.given: list[tuple[Rule, str]] = []


class Decision:
    def __init__(self) -> None:
        self.reply = Reply()
        # For the log.
        self.entries: list[dict[str, Any]] = []
        # Whether a call was let through because the boundary that should have freed it never came.
        self.gave_up = False


def decide(memory: Memory, situation: Situation) -> Decision:
    decision = Decision()
    unseen = _unseen_by_file(memory, situation)
    blocking = {
        file: late
        for file, matches in unseen.items()
        if file not in memory.retries
        and (late := [m for m in matches if m.rule.gist not in memory.excused.get(file, ())])
    }
    for rule, how in situation.given:
        receipt = memory.receipt(rule)
        # A host loads a rule once, so it may still hold the text from before an edit.
        outdated = how == NATIVE and not receipt and rule.file in memory.receipts
        if not outdated and not (receipt and receipt["whole"]):
            memory.receipts[rule.file] = _receipt(rule, situation, whole=True)
            memory.receipts[rule.file]["seen"] = bool(receipt and receipt["seen"])
            decision.entries.append({"kind": how, "rule": rule.path, "sha256": rule.sha, "chars": 0})
    due = _due(memory, situation)

    if blocking and situation.may_hold:
        strikes, streak = memory.strikes.get(situation.fingerprint, 0), memory.streaks.get(situation.files_key, 0)
        decision.gave_up = strikes >= MAX_STRIKES or streak >= MAX_STREAK
        if not decision.gave_up and _hold(memory, situation, due, blocking, decision):
            memory.strikes[situation.fingerprint], memory.streaks[situation.files_key] = strikes + 1, streak + 1
            return decision

    if situation.may_hold:
        memory.streaks.pop(situation.files_key, None)
        for file in unseen.keys() & set(memory.retries) if not decision.gave_up else unseen:
            memory.excuse(file, [match.rule.gist for match in unseen[file]])
        memory.retries = [file for file in memory.retries if file not in situation.writes]
    if blocking and (situation.writes_land or decision.gave_up):
        decision.entries.append({"kind": "early", **_files_and_rules(blocking)})
    if situation.room:
        composer = Composer(situation.config, situation.load, situation.change, holding=False)
        composition = composer.compose(due, situation.room)
        _record(memory, situation, composition, decision)
        decision.reply = Reply(GAP.join(_texts(composition)))
    return decision


def _unseen_by_file(memory: Memory, situation: Situation) -> dict[str, list[Match]]:
    written = set(situation.writes)
    unseen: dict[str, list[Match]] = {}
    for match in situation.matches if written else ():
        if match.rule.size and not ((receipt := memory.receipt(match.rule)) and receipt["seen"]):
            for file in dict.fromkeys(hit.file for hit in match.hits if hit.file in written):
                unseen.setdefault(file, []).append(match)
    return unseen


def _due(memory: Memory, situation: Situation) -> Due:
    due = Due()
    window = situation.config.refresh_window_seconds
    for match in situation.matches:
        if not (match.rule.size or match.rule.oversized):
            continue
        receipt = memory.receipt(match.rule)
        # After the clock has jumped back, the true age is unknown, and a ticket is the cheap side to err on.
        stale = receipt is not None and 0 < window <= abs(situation.now - receipt["at"])
        if receipt is None or (stale and (match.rule.oversized or not situation.tickets)):
            due.owed.append(match)
            continue
        if not match.rule.oversized and pages_left(match.rule, receipt, situation.config):
            due.unfinished.append((match, receipt))
        if stale:
            due.tickets.append((match, receipt))
    return due


def _hold(memory: Memory, situation: Situation, due: Due, blocking: dict[str, list[Match]], decision: Decision) -> bool:
    blockers = {match for matches in blocking.values() for match in matches}
    budget = situation.config.event_budget(holding=True)
    composition, line = Composition(), wording.HELD_AGAIN
    if blockers.intersection(due.owed):
        due.owed.sort(key=lambda match: match not in blockers)
        composer = Composer(situation.config, situation.load, situation.change, holding=True)
        composition = composer.compose(due, budget - units(wording.HELD + GAP))
        if any(item.match in blockers for item in composition.items):
            line = wording.HELD
        elif blockers.issubset(due.owed):
            # An index alone never holds.
            return False
    if units(line) > budget:
        return False

    # The user's screen shows the denial, so as much as the host allows goes beside it.
    beside, within = [], [line]
    in_denial = []
    room = situation.room_beside_denial + len(GAP)
    for text, item in zip(_texts(composition), [*composition.items, None], strict=False):
        if units(text + GAP) <= room:
            room -= units(text + GAP)
            beside.append(text)
        else:
            within.append(text)
            in_denial += [item] if item else []
    decision.reply = Reply(GAP.join(beside), GAP.join(within))
    if situation.call_id and situation.room_beside_denial and in_denial:
        keys = (memory.receipt_key(item.match.rule) for item in in_denial)
        memory.replaced[situation.call_id] = {
            key or item.match.rule.file: memory.receipts[key].copy() if key else None
            for key, item in zip(keys, in_denial, strict=True)
        }
        composition.more = True

    decision.entries.append({"kind": "hold", **_files_and_rules(blocking), "chars": units(line)})
    _record(memory, situation, composition, decision)
    for file in dict.fromkeys(hit.file for match in situation.matches for hit in match.hits):
        if file in blocking or file in situation.writes:
            memory.held[file] = [match.rule.gist for match in blocking.get(file, ())]
    return True


def _texts(composition: Composition) -> list[str]:
    return [item.text for item in composition.items] + [composition.index] * bool(composition.index)


def _files_and_rules(blocking: dict[str, list[Match]]) -> dict[str, list[str]]:
    matches = list(dict.fromkeys(match for matches in blocking.values() for match in matches))
    files = dict.fromkeys(hit.path for match in matches for hit in match.hits if hit.file in blocking)
    return {"files": list(files), "rules": [match.rule.path for match in matches]}


def _receipt(rule: Rule, situation: Situation, *, whole: bool) -> Receipt:
    return {
        "sha": rule.sha,
        "digest": rule.digest,
        "gist": rule.gist,
        "at": situation.now,
        "seen": False,
        "whole": whole,
        "spans": [],
        "pages": 0,
        "calls": [situation.call_id] * bool(situation.call_id),
    }


def _record(memory: Memory, situation: Situation, composition: Composition, decision: Decision) -> None:
    # A rule that is too large to send is done with once it has been named.
    named = [Item(NAME, match, "") for match in composition.left if match.rule.oversized and composition.index]
    for item in composition.items + named:
        rule = item.match.rule
        earlier = memory.receipt(rule)
        if earlier and item.kind == TICKET:
            earlier["at"] = situation.now
        elif earlier and item.follows:
            earlier.update({"at": situation.now, "whole": item.whole, "spans": item.spans})
            earlier.update({"pages": earlier["pages"] + item.pages, "calls": [*earlier["calls"], situation.call_id]})
        else:
            receipt = memory.receipts[rule.file] = _receipt(rule, situation, whole=item.whole)
            receipt.update({"spans": item.spans, "pages": item.pages, "seen": bool(earlier and earlier["seen"])})
        if item.kind in (BODY, PAGE, TICKET):
            entry = {"kind": item.kind, "rule": rule.path, "sha256": rule.sha, "file": item.match.best.path}
            decision.entries.append({**entry, "chars": units(item.text)})
    if composition.index:
        rules = [match.rule.path for match in composition.left]
        decision.entries.append({"kind": "index", "rules": rules, "chars": units(composition.index)})
    if composition.more:
        files = (hit.file for match in situation.matches for hit in match.hits)
        memory.waiting = list(dict.fromkeys([*memory.waiting, *files]))
