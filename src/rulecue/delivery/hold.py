"""Composes a hold: one denial that carries a call's findings and the rules that its files still lack."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rulecue.core.events import Answer
from rulecue.core.text import utf16_length
from rulecue.delivery import changes, messages, recording
from rulecue.delivery.compose import Composer, Composition
from rulecue.delivery.history import History
from rulecue.delivery.messages import GAP
from rulecue.delivery.pending import TICKET, PendingRule, PendingRules
from rulecue.delivery.receipts import Receipt
from rulecue.delivery.request import Decision, Preface, Request
from rulecue.rules.matches import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.checks.model import Finding

# The rules that have text which the model has not read, each with the written files that need it.
Unread = dict[PendingRule, list[Hit]]


def hold(
    history: History, rules: PendingRules, request: Request, unread: Unread, holding_findings: Sequence[Finding]
) -> Decision | None:
    """Return the hold for these rules and findings, or None if there is no room for any of them."""
    preface, first_line = Preface(), ""
    if request.verdict:
        from rulecue.delivery import findings

        room = request.hold_budget - utf16_length(request.hold_gap)
        part = findings.in_hold(history, request.verdict, holding_findings, room)
        preface, holding_findings, first_line = part.preface, part.findings, part.line
    held_for = {pending.key for pending in unread}
    paths = [pending.rule.path for pending in unread]
    first_line = first_line or messages.held(paths, request.hold_budget)
    unsent = sorted(rules.unfinished(), key=lambda pending: pending.key not in held_for)
    room = request.hold_budget - utf16_length(first_line + request.hold_gap) - preface.size
    composition = Composer(rules, request, holding=True).compose(unsent, room)
    shows_a_rule = any(block.pending.key in held_for and block.kind != TICKET for block in composition.blocks)
    if not (holding_findings or shows_a_rule):
        if all(not pending.receipt or pending.receipt.seen for pending in unread):
            # A hold that could only name the rules would cost a retry and teach the model nothing.
            return None
        # The rules came with an earlier call of this reply, so the denial only points to that.
        composition, first_line = Composition(), messages.held_again(paths, request.hold_budget)
    without_rules = first_line + request.hold_gap + preface.text if preface.text else first_line
    if utf16_length(without_rules) > request.hold_budget:
        return None

    beside, within, replaced = _share_out(preface, composition, request.room_beside_denial)
    sent = recording.record(request, composition)
    happened = [*preface.changes, *sent.changes]
    if request.call_id and request.room_beside_denial and replaced:
        # If another hook's denial displaces ours, the boundary sends these rules again.
        happened += [changes.SentInDenial(request.call_id, replaced), changes.MoreToSend(request.writes)]
    happened.append(changes.Held(request.call_key, request.files_key, unfinished_rules(rules, request.writes)))
    entry = {"kind": "hold", **files_and_rules(unread, holding_findings), "chars": utf16_length(first_line)}
    denial = first_line + request.hold_gap + GAP.join(within) if within else first_line
    answer = Answer(context=GAP.join(beside), denial=denial, notice=notice(request, composition))
    return Decision(happened, [entry, *preface.entries, *sent.entries], answer)


def _share_out(
    preface: Preface, composition: Composition, room: float
) -> tuple[list[str], list[str], dict[str, Receipt | None]]:
    """Return the texts that go beside the denial, those that go in it, and the receipts that the latter replace.

    The user's screen shows the denial, so as much as the host allows goes beside it.
    """
    beside, within = [], []
    replaced = {}
    room += len(GAP)
    blocks = [(block.text, block.pending) for block in composition.blocks]
    for text, pending in [(preface.text, None), *blocks, (composition.index, None)]:
        if not text:
            continue
        if utf16_length(text + GAP) <= room:
            room -= utf16_length(text + GAP)
            beside.append(text)
        else:
            within.append(text)
            if pending:
                replaced[pending.key] = pending.receipt
    return beside, within, replaced


def unfinished_rules(rules: PendingRules, files: Iterable[str]) -> dict[str, list[str]]:
    """Return, for each of these files, the content ids of the rules that could still hold it."""
    by_file: dict[str, list[str]] = {file: [] for file in files}
    unfinished = {pending.key for pending in rules.unfinished()} if by_file else set()
    for pending in rules.all:
        if pending.key in unfinished or (pending.receipt and not pending.receipt.seen):
            for file in by_file.keys() & pending.match.files():
                by_file[file] += [copy.content_id for copy in pending.match.copies]
    return by_file


def notice(request: Request, composition: Composition) -> str:
    """Return the line that tells the user which rules the agent was given."""
    given = [block.pending for block in composition.blocks if block.kind != TICKET and block.pending.settings.notify]
    return messages.given([pending.rule.path for pending in given]) if given and request.can_notify else ""


def files_and_rules(unread: Unread, findings: Sequence[Finding] = ()) -> dict[str, list[str]]:
    """Return the `files` and the `rules` of a log entry about a hold or an early write."""
    files = [hit.path for hits in unread.values() for hit in hits] + [finding.path for finding in findings]
    rules = [pending.rule.path for pending in unread] + [finding.ban.rule.path for finding in findings]
    return {"files": list(dict.fromkeys(files)), "rules": list(dict.fromkeys(rules))}
