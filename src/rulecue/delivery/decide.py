"""Decides what one event sends to one agent, and whether it holds the call. It changes nothing itself."""

from __future__ import annotations

from collections.abc import Set

from rulecue.core.events import Answer
from rulecue.core.text import utf16_length
from rulecue.delivery import changes, messages, recording
from rulecue.delivery.compose import Composer, Composition
from rulecue.delivery.history import RETRY, History
from rulecue.delivery.hold import Unread, files_and_rules, hold, notice, unfinished_rules
from rulecue.delivery.pending import PendingRule, PendingRules
from rulecue.delivery.request import Decision, Entry, Preface, Request
from rulecue.rules.matches import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.checks.model import Finding

# The most holds of one identical call with no boundary between them, and of one set of files whatever came between.
MAX_HOLDS_BY_CALL, MAX_HOLDS_BY_FILES = 3, 24


def decide(history: History, request: Request) -> Decision:
    """Return the answer to an event, with the changes to the history and the entries for the log."""
    decision = _hold_or_let_through(history, request)
    # Budgets count characters. Where the host counts bytes, a text that proves too heavy is composed again.
    while (size := len(decision.answer.context.encode("utf-8", "surrogatepass"))) > request.context_bytes:
        fitting = int(utf16_length(decision.answer.context) * request.context_bytes / size)
        request = request.replace(hold_budget=min(request.hold_budget, fitting), room=min(request.room, fitting))
        decision = _hold_or_let_through(history, request)
    return decision


def _hold_or_let_through(history: History, request: Request) -> Decision:
    rules = PendingRules(history, request)
    unread = _holding_rules(history, rules, request)
    holding_findings: list[Finding] = []
    if request.verdict:
        from rulecue.delivery import findings

        holding_findings = findings.that_hold(history, request.verdict, request.holdable)
    if unread or holding_findings:
        if _has_held_enough(history, request):
            return _let_through(history, rules, request, gave_up=True)
        if held := hold(history, rules, request, unread, holding_findings):
            return held
    return _let_through(history, rules, request, gave_up=False)


def _holding_rules(history: History, rules: PendingRules, request: Request) -> Unread:
    """Return the unread rules that hold this call. A rule that has held a file holds it again only for new sections."""
    files = {file for file in request.holdable if history.file_stage(file) != RETRY}
    holding = {}
    for pending, hits in _unread_rules(rules, request, files).items():
        has_new_sections = pending.rule.body_hash in request.just_chosen
        if held := [hit for hit in hits if has_new_sections or not history.has_spared(pending.match, hit.file)]:
            holding[pending] = held
    return holding


def _unread_rules(rules: PendingRules, request: Request, files: Set[str]) -> Unread:
    """Return the rules that have text for these files which is unsent, or was sent only in the present reply."""
    if not files:
        return {}
    just_sent = {pending.key: pending for pending in rules.all if pending.receipt and not pending.receipt.seen}
    unsent = [pending for pending in rules.unfinished() if pending.wants_text and not pending.is_reminder]
    unread = {}
    for pending in [*just_sent.values(), *(pending for pending in unsent if pending.key not in just_sent)]:
        hits = [hit for hit in pending.match.hits if hit.file in files]
        if hits and (pending.key in just_sent or _has_news(pending, hits, rules, request)):
            unread[pending] = hits
    return unread


def _has_news(pending: PendingRule, hits: list[Hit], rules: PendingRules, request: Request) -> bool:
    from rulecue.delivery.excerpt import Excerpt

    body = request.bodies.get(pending.rule.file)
    return not body or Excerpt(pending, body, rules.sources()).has_news(hits)


def _has_held_enough(history: History, request: Request) -> bool:
    """Return whether this call, or its set of files, was held so often that it must now run."""
    # A script can retry at once, so its retries do not show that a boundary went missing.
    if not request.in_script and history.reply.holds_by_call.get(request.call_key, 0) >= MAX_HOLDS_BY_CALL:
        return True
    return history.agent.holds_by_files.get(request.files_key, 0) >= MAX_HOLDS_BY_FILES


def _let_through(history: History, rules: PendingRules, request: Request, *, gave_up: bool) -> Decision:
    """Return the decision for a call that runs, or has run."""
    preface, composition = _context(history, rules, request)
    sent = recording.record(request, composition)
    happened: list[changes.Change] = []
    if request.holdable:
        # A file that has had its hold gets no other for the rules that it has now.
        spared = [file for file in request.holdable if gave_up or history.file_stage(file) == RETRY]
        happened += [changes.Spared(file, ids) for file, ids in unfinished_rules(rules, spared).items() if ids]
        happened.append(changes.LetThrough(request.files_key, request.writes))
    entries: list[Entry] = []
    written = set(request.writes if request.writes_take_effect or gave_up else request.changed)
    if unread := _unread_rules(rules, request, written):
        # The log calls a write early if it came before the model had read its rules.
        entries.append({"kind": "early", **files_and_rules(unread)})
        if request.changed:
            entries[0]["script"] = True
    return Decision(
        changes=[*happened, *preface.changes, *sent.changes],
        entries=[*entries, *preface.entries, *sent.entries],
        answer=Answer(context=preface.followed_by(composition.texts()), notice=notice(request, composition)),
        gave_up=gave_up,
    )


def _context(history: History, rules: PendingRules, request: Request) -> tuple[Preface, Composition]:
    """Return the text that goes with a call that is not held: our own lines and the findings, and then the rules."""
    if not request.room:
        return Preface(), Composition()
    room = min(request.room, request.settings.event_budget())
    withdrawn = _withdrawn(history, request, room / 3)
    changed_files = Preface(_changed_files(request, room / 8))
    room -= withdrawn.size + changed_files.size
    preface = Preface()
    if request.verdict:
        from rulecue.delivery import findings

        preface = findings.in_context(history, request.verdict, room)
    composition = Composer(rules, request, holding=False).compose(rules.unfinished(), room - preface.size)
    opening = changed_files.text if preface.text or composition.texts() else ""
    text = withdrawn.followed_by([opening, preface.text])
    return Preface(text, [*withdrawn.changes, *preface.changes], [*withdrawn.entries, *preface.entries]), composition


def _withdrawn(history: History, request: Request, room: float) -> Preface:
    """Return the line that withdraws the rules which the agent was given and which have since been removed."""
    receipts = [history.context.receipts[key] for key in request.removed]
    forgotten = [changes.Forgotten(key) for key in request.removed]
    paths = [receipt.path for receipt in receipts if receipt.has_text and receipt.path]
    if not paths:
        return Preface(changes=forgotten)
    text = messages.withdrawn(paths)
    if utf16_length(text) > room:
        return Preface()
    return Preface(text, forgotten, [{"kind": "withdrawn", "rules": paths, "chars": utf16_length(text)}])


def _changed_files(request: Request, room: float) -> str:
    """Return the line that names what a script changed, since the model may not know that it wrote anything."""
    if not request.changed:
        return ""
    changed = set(request.changed)
    paths = [finding.path for finding in request.verdict.findings] if request.verdict else []
    paths += [hit.path for match in request.matches for hit in match.hits if hit.file in changed]
    return f"These files changed while this command ran: {messages.listed(paths, room)}." if paths else ""
