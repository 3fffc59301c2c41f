"""Decides one event for one agent: what to send, and whether to hold. It changes nothing."""

from __future__ import annotations

from rulecue.core.events import Answer
from rulecue.core.text import units
from rulecue.delivery import changes, drafting, recording, wording
from rulecue.delivery.compose import Composer, Composition
from rulecue.delivery.debts import Account
from rulecue.delivery.draft import NO_LIMIT, Draft
from rulecue.delivery.history import RETRY
from rulecue.delivery.hold import files_and_rules, hold, notice, unfinished_rules
from rulecue.delivery.receipt import SENT
from rulecue.delivery.request import Decision, Told

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.checks.model import Finding
    from rulecue.delivery.debts import Debt
    from rulecue.delivery.history import History
    from rulecue.delivery.hold import Behind
    from rulecue.delivery.request import Entry, Request
    from rulecue.rules.matches import Hit


# Holds of one identical call with no boundary between them, and of one set of files whatever came between.
MAX_HOLDS_BY_CALL, MAX_HOLDS_BY_FILES = 3, 24
_MANY_RULES = 12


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
    stoppers: list[Finding] = []
    if request.verdict:
        from rulecue.delivery import findings

        stoppers = findings.stopping(history, request.verdict, request.holdable)
    gave_up = bool(blocking or stoppers) and _has_held_enough(history, request)
    may_hold = (blocking or stoppers) and not gave_up
    if may_hold and (held := hold(history, account, request, blocking, stoppers)):
        return held

    told, composition = _context(history, account, request)
    landed = set(request.writes if request.writes_land or gave_up else request.changed)
    late = _behind(account, request, debts, lambda debt, file: file in landed) if landed else {}
    entries: list[Entry] = [{"kind": "early", **files_and_rules(late)}] if late else []
    if late and request.changed:
        entries[0]["script"] = True
    sent = recording.for_composition(request, composition)
    happened = [*_let_through(history, account, request, gave_up=gave_up), *told.changes, *sent.changes]
    answer = Answer(context=told.before(composition.texts()), notice=notice(request, composition))
    return Decision(happened, [*entries, *told.entries, *sent.entries], answer, gave_up)


def _context(history: History, account: Account, request: Request) -> tuple[Told, Composition]:
    """What goes with a call that is not held."""
    told = Told()
    if not request.room:
        return told, Composition()
    room = min(request.room, request.settings.event_budget())
    opening = Told(_changed_files(request, room / 8))
    if request.verdict:
        from rulecue.delivery import findings

        told = findings.in_context(history, request.verdict, room - opening.size)
    composer = Composer(account, request, holding=False)
    composition = composer.compose(account.open_debts(), room - opening.size - told.size)
    if told.text or composition.texts():
        told = told.replace(text=opening.before([told.text]))
    return told, composition


def _changed_files(request: Request, room: float) -> str:
    """After a script, the model may not know that it has written anything."""
    if not request.changed:
        return ""
    changed = set(request.changed)
    paths = [finding.path for finding in request.verdict.findings] if request.verdict else []
    paths += [hit.path for match in request.matches for hit in match.hits if hit.file in changed]
    return f"These files changed while this command ran: {wording.listed(paths, room)}." if paths else ""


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
    # Among many rules it no longer matters whether one more has anything new.
    if not receipt and (found >= _MANY_RULES or not account.sources()):
        return True
    if not (body := request.load(debt.rule)):
        return not receipt
    draft = Draft(debt.replace(hits=hits, receipt=receipt), body, account.sources(), request, holding=True)
    if not receipt and not draft.overlap.known:
        return True
    return drafting.write(draft, NO_LIMIT) is not None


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
    waivers = [changes.Waived(file, ids) for file, ids in unfinished_rules(account, spared).items() if ids]
    return [*waivers, changes.LetThrough(request.files_key, request.writes)]
