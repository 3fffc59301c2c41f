"""Decides one event for one agent: what to send, and whether to hold. It changes nothing."""

from __future__ import annotations

from rulecue.core.events import Answer
from rulecue.core.text import units
from rulecue.delivery import changes, receipts, wording
from rulecue.delivery.compose import Composer, Composition
from rulecue.delivery.debts import Account
from rulecue.delivery.drafting import NO_LIMIT, TICKET, Draft
from rulecue.delivery.history import RETRY, SENT
from rulecue.delivery.request import Decision
from rulecue.delivery.wording import GAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeAlias

    from rulecue.delivery.debts import Debt
    from rulecue.delivery.history import History
    from rulecue.delivery.request import Request
    from rulecue.rules.matches import Hit

    # Rules of which the model has not seen all that it will get for a write, each with the written files.
    Behind: TypeAlias = dict[Debt, list[Hit]]

# Holds of one identical call with no boundary between them, and of one set of files whatever came between.
MAX_HOLDS_BY_CALL, MAX_HOLDS_BY_FILES = 3, 24


def decide(history: History, request: Request) -> Decision:
    decision = _decide(history, request)
    # Budgets count characters. Where the host counts bytes, a text that proves too heavy is composed again.
    while (size := len(decision.answer.context.encode("utf-8", "surrogatepass"))) > request.context_bytes:
        fitting = int(units(decision.answer.context) * request.context_bytes / size)
        request = request.replace(hold_budget=min(request.hold_budget, fitting), room=min(request.room, fitting))
        decision = _decide(history, request)
    return decision


def _decide(history: History, request: Request) -> Decision:
    account = Account(history, request)
    debts = account.open_debts()
    holdable = set(request.holdable)

    def may_block(debt: Debt, file: str) -> bool:
        return file in holdable and history.file_stage(file) != RETRY and not history.is_waived(debt.match, file)

    blocking = _behind(account, request, debts, may_block)
    gave_up = bool(blocking) and _has_held_enough(history, request)
    if blocking and not gave_up and (held := _hold(account, request, debts, blocking)):
        return held

    composition = Composition()
    if request.room:
        room = min(request.room, request.settings.event_budget())
        composition = Composer(account, request, holding=False).compose(debts, room)
    late = _behind(account, request, debts, lambda debt, file: True) if request.writes_land or gave_up else {}
    entries = [{"kind": "early", **_files_and_rules(late)}] if late else []
    sent = receipts.for_composition(request, composition)
    happened = [*_let_through(history, account, request, gave_up=gave_up), *sent.changes]
    answer = Answer(context=GAP.join(composition.texts()), notice=_notice(request, composition))
    return Decision(happened, [*entries, *sent.entries], answer, gave_up)


def _behind(account: Account, request: Request, debts: list[Debt], counts: Callable[[Debt, str], bool]) -> Behind:
    written = set(request.writes)
    # What was sent in this reply is judged as if it had not been.
    unseen = {debt.key: debt for debt in account.standing if debt.receipt and debt.receipt.stage == SENT}
    behind: Behind = {}
    for debt in [*unseen.values(), *(debt for debt in debts if debt.key not in unseen)] if written else ():
        hits = [hit for hit in debt.hits if hit.file in written and counts(debt, hit.file)]
        can_be_late = not (debt.is_only_named or debt.is_reminder)
        if hits and can_be_late and _has_unseen_text(account, request, debt, hits, len(behind)):
            behind[debt] = hits
    return behind


def _has_unseen_text(account: Account, request: Request, debt: Debt, hits: list[Hit], found: int) -> bool:
    receipt = debt.receipt
    if receipt and receipt.stage == SENT:
        if not receipt.as_seen or receipt.other_copies != receipt.as_seen.other_copies:
            return True
        receipt = receipt.as_seen
    # Among very many rules it no longer matters whether one more has anything new.
    if not receipt and found >= wording.MAX_NAMED * 10:
        return True
    if not (body := request.load(debt.rule)):
        return not receipt
    draft = Draft(debt.replace(hits=hits, receipt=receipt), body, account.sources(), request, holding=True)
    if not receipt and not draft.overlap.known:
        return True
    return draft.write(NO_LIMIT) is not None


def _has_held_enough(history: History, request: Request) -> bool:
    # A script can retry at once, so its retries do not show that a boundary went missing.
    if not request.in_script and history.reply.holds_by_call.get(request.call_key, 0) >= MAX_HOLDS_BY_CALL:
        return True
    return history.agent.holds_by_files.get(request.files_key, 0) >= MAX_HOLDS_BY_FILES


def _let_through(history: History, account: Account, request: Request, *, gave_up: bool) -> list[changes.Change]:
    """A file that has had its hold gets no other for the rules that it has now."""
    if not request.holdable:
        return []
    spared = [file for file in request.holdable if gave_up or history.file_stage(file) == RETRY]
    waivers = [changes.Waived(file, ids) for file, ids in _unfinished(account, spared).items() if ids]
    return [*waivers, changes.LetThrough(request.files_key, request.writes)]


def _unfinished(account: Account, files: Iterable[str]) -> dict[str, list[str]]:
    """For each of these files that is governed, the content ids of the rules that could still hold it."""
    wanted = set(files)
    unfinished: dict[str, list[str]] = {}
    is_open = {debt.key for debt in account.open_debts()} if wanted else set()
    for debt in account.standing if wanted else ():
        for file in wanted.intersection(debt.match.files()):
            ids = unfinished.setdefault(file, [])
            if debt.key in is_open or (debt.receipt and debt.receipt.stage == SENT):
                ids += [copy.content_id for copy in debt.match.copies]
    return unfinished


def _hold(account: Account, request: Request, debts: list[Debt], blocking: Behind) -> Decision | None:
    blockers = {debt.key for debt in blocking}
    paths = [debt.rule.path for debt in blocking]
    # The rules that it is held for come first.
    debts = sorted(debts, key=lambda debt: debt.key not in blockers)
    line = wording.held(paths, request.hold_budget / 4)
    room = request.hold_budget - units(line + request.hold_gap)
    composition = Composer(account, request, holding=True).compose(debts, room)
    if not any(block.debt.key in blockers and block.kind != TICKET for block in composition.blocks):
        if not any(debt.receipt and debt.receipt.stage == SENT for debt in blocking):
            # An index alone never holds.
            return None
        composition, line = Composition(), wording.held_again(paths, request.hold_budget / 4)
    if units(line) > request.hold_budget:
        return None

    # The user's screen shows the denial, so as much as the host allows goes beside it.
    beside, within = [], []
    replaced = {}
    room = request.room_beside_denial + len(GAP)
    for text, block in zip(composition.texts(), [*composition.blocks, None], strict=False):
        if units(text + GAP) <= room:
            room -= units(text + GAP)
            beside.append(text)
        else:
            within.append(text)
            if block:
                replaced[block.debt.key] = block.debt.receipt
    happened: list[changes.Change] = []
    if request.call_id and request.room_beside_denial and replaced:
        happened.append(changes.SentInDenial(request.call_id, replaced))
        composition = composition.replace(more=True)
    happened.append(changes.Held(request.call_key, request.files_key, _unfinished(account, request.writes)))
    sent = receipts.for_composition(request, composition)
    entry = {"kind": "hold", **_files_and_rules(blocking), "chars": units(line)}
    denial = line + request.hold_gap + GAP.join(within) if within else line
    answer = Answer(GAP.join(beside), denial, _notice(request, composition))
    return Decision([*happened, *sent.changes], [entry, *sent.entries], answer)


def _notice(request: Request, composition: Composition) -> str:
    given = [block.debt for block in composition.blocks if block.kind != TICKET and block.debt.settings.notify]
    return wording.given([debt.rule.path for debt in given]) if given and request.can_notify else ""


def _files_and_rules(behind: Behind) -> dict[str, list[str]]:
    files = dict.fromkeys(hit.path for hits in behind.values() for hit in hits)
    return {"files": list(files), "rules": list(dict.fromkeys(debt.rule.path for debt in behind))}
