"""Composes a hold: one denial for a call's findings and for the rules that its files are behind on."""

from __future__ import annotations

from rulecue.core.events import Answer
from rulecue.core.text import units
from rulecue.delivery import changes, recording, wording
from rulecue.delivery.compose import Composer, Composition
from rulecue.delivery.draft import TICKET
from rulecue.delivery.receipt import SENT
from rulecue.delivery.request import Decision, Told
from rulecue.delivery.wording import GAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import TypeAlias

    from rulecue.checks.model import Finding
    from rulecue.delivery.debts import Account, Debt
    from rulecue.delivery.history import History
    from rulecue.delivery.receipt import Receipt
    from rulecue.delivery.request import Request
    from rulecue.rules.matches import Hit

    # Rules of which the model has not seen all that it will get for a write, each with the written files.
    Behind: TypeAlias = dict[Debt, list[Hit]]


def hold(
    history: History, account: Account, request: Request, blocking: Behind, stoppers: Sequence[Finding]
) -> Decision | None:
    """None if there is no room for anything that may hold."""
    told, line = Told(), ""
    if request.verdict:
        from rulecue.delivery import findings

        stop = findings.in_hold(history, request.verdict, stoppers, request.hold_budget - units(request.hold_gap))
        told, stoppers, line = stop.told, stop.findings, stop.line
    blockers = {debt.key for debt in blocking}
    paths = [debt.rule.path for debt in blocking]
    # The rules that it is held for come first.
    debts = sorted(account.open_debts(), key=lambda debt: debt.key not in blockers)
    line = line or wording.held(paths, request.hold_budget)
    room = request.hold_budget - units(line + request.hold_gap) - told.size
    composition = Composer(account, request, holding=True).compose(debts, room)
    if not (stoppers or any(block.debt.key in blockers and block.kind != TICKET for block in composition.blocks)):
        if not any(debt.receipt and debt.receipt.stage == SENT for debt in blocking):
            # An index alone never holds.
            return None
        composition, line = Composition(), wording.held_again(paths, request.hold_budget)
    if units(line) + (units(request.hold_gap + told.text) if told.text else 0) > request.hold_budget:
        return None

    beside, within, replaced = _split(told, composition, request.room_beside_denial)
    happened = [*told.changes]
    if request.call_id and request.room_beside_denial and replaced:
        happened.append(changes.SentInDenial(request.call_id, replaced))
        composition = composition.replace(more=True)
    # A file that has only checks gets its retry too.
    held: dict[str, list[str]] = {file: [] for file in request.verdict.files} if request.verdict else {}
    happened.append(changes.Held(request.call_key, request.files_key, held | unfinished_rules(account, request.writes)))
    sent = recording.for_composition(request, composition)
    entry = {"kind": "hold", **files_and_rules(blocking, stoppers), "chars": units(line)}
    denial = line + request.hold_gap + GAP.join(within) if within else line
    answer = Answer(GAP.join(beside), denial, notice(request, composition))
    return Decision([*happened, *sent.changes], [entry, *told.entries, *sent.entries], answer)


def _split(told: Told, composition: Composition, room: float) -> tuple[list[str], list[str], dict[str, Receipt | None]]:
    """The user's screen shows the denial, so as much as the host allows goes beside it.

    Gives the texts beside it, those within it, and the receipts that the rules within it replace.
    """
    beside, within = [], []
    replaced = {}
    room += len(GAP)
    texts = [(told.text, None), *((block.text, block.debt) for block in composition.blocks), (composition.index, None)]
    for text, debt in texts:
        if not text:
            continue
        if units(text + GAP) <= room:
            room -= units(text + GAP)
            beside.append(text)
        else:
            within.append(text)
            if debt:
                replaced[debt.key] = debt.receipt
    return beside, within, replaced


def unfinished_rules(account: Account, files: Iterable[str]) -> dict[str, list[str]]:
    """For each of these files that is governed, the content ids of the rules that could still hold it."""
    wanted = set(files)
    unfinished: dict[str, list[str]] = {}
    is_open = {debt.key for debt in account.open_debts()} if wanted else set()
    for debt in account.standing if wanted else ():
        for file in sorted(wanted.intersection(debt.match.files())):
            ids = unfinished.setdefault(file, [])
            if debt.key in is_open or (debt.receipt and debt.receipt.stage == SENT):
                ids += [copy.content_id for copy in debt.match.copies]
    return unfinished


def notice(request: Request, composition: Composition) -> str:
    given = [block.debt for block in composition.blocks if block.kind != TICKET and block.debt.settings.notify]
    return wording.given([debt.rule.path for debt in given]) if given and request.can_notify else ""


def files_and_rules(behind: Behind, findings: Sequence[Finding] = ()) -> dict[str, list[str]]:
    files = [hit.path for hits in behind.values() for hit in hits] + [finding.path for finding in findings]
    rules = [debt.rule.path for debt in behind] + [finding.ban.rule.path for finding in findings]
    return {"files": list(dict.fromkeys(files)), "rules": list(dict.fromkeys(rules))}
