"""One event's turn with the ledger: recall, decide, record, answer, confirm."""

from __future__ import annotations

import time

from rulecue import state
from rulecue.delivery import ledger, wording
from rulecue.delivery.decide import NATIVE, READ_ITSELF, Situation, decide
from rulecue.delivery.ledger import Ledger, Unusable
from rulecue.events import AFTER, BEFORE, BOUNDARY, READ, Reply
from rulecue.notes import MARKS_PROMPTS, MARKS_REPLIES, MISSED_REPLY, pending
from rulecue.rules import bodies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from rulecue.delivery.memory import Memory
    from rulecue.events import Event
    from rulecue.hosts.base import Host
    from rulecue.lookup import Lookup
    from rulecue.notes import Notes
    from rulecue.rules.rule import Rule

_REMEMBERED_EVENTS = 100
_POINTER_ROOM = 2000
# No host cuts a shell's output below this, or a read below this and 2,000 lines.
_UNCUT_CHARACTERS = 30_000


def exchange(host: Host, event: Event, lookup: Lookup, notes: Notes, send: Callable[[Reply], None]) -> None:
    if not event.conversation:
        send(_pointer(event, lookup))
        return
    book = None
    try:
        book = Ledger(notes, host.name, event.conversation, lookup.library.project.roots[0], event.agent)
        now = time.time()
        reply, entries = _take_turn(book.memory, host, event, lookup, notes, now)
        if book.healed:
            reply.notice = f"rulecue: {book.path} was damaged and has been started afresh, so rules may repeat."
        # Set before the answer, since the boundary may follow it at once.
        if book.memory.awaits_boundary() and not notes.has(pending(event.agent)):
            notes.mark(pending(event.agent))
        book.prepare(entries, now)
    except Exception as error:
        state.log_error(error.__cause__ or error)
        if book:
            book.close()
        if not isinstance(error, Unusable):
            # A memory that makes us fail would do so at every event.
            ledger.discard(notes.folder)
        lookup.send_with_problems(_pointer(event, lookup), notes, send)
        return
    try:
        lookup.send_with_problems(reply, notes, send)
        book.confirm()
        if event.kind == BOUNDARY:
            notes.drop(pending(event.agent))
    finally:
        book.close()
    if book.is_new:
        notes.start("has a ledger")


def reset(host: Host, event: Event, notes: Notes) -> None:
    if not ledger.exists(notes.folder):
        return
    try:
        book = Ledger(notes, host.name, event.conversation, event.cwd, event.agent)
        try:
            had_rules = bool(book.memory.receipts)
            if event.dropped:
                entries = _drop(book.memory, event)
            else:
                book.memory.reset()
                entries = [{"kind": "reset"}] * had_rules
                if not event.agent:
                    book.reset_others()
            book.prepare(entries, time.time())
            book.confirm()
        finally:
            book.close()
    except Unusable as error:
        if not isinstance(error.__cause__, ledger.FromLaterRelease):
            # A reset that went unrecorded would lose every rule.
            ledger.discard(notes.folder)


def _drop(memory: Memory, event: Event) -> list[dict[str, Any]]:
    return [{"kind": "dropped", "count": len(lost)}] if (lost := memory.drop(event.dropped)) else []


def _pointer(event: Event, lookup: Lookup) -> Reply:
    """Without a history, a body would be repeated at every touch and a hold would never end."""
    room = min(
        _POINTER_ROOM, lookup.config.event_budget(holding=False), _POINTER_ROOM if event.room is None else event.room
    )
    return Reply(wording.index(lookup.matches, room))


def _take_turn(
    memory: Memory, host: Host, event: Event, lookup: Lookup, notes: Notes, now: float
) -> tuple[Reply, list[dict[str, Any]]]:
    entries = _catch_up(memory, event)
    if event.kind == BOUNDARY:
        for call, denial in event.denials.items():
            if wording.SIGNATURE not in denial:
                memory.take_back(call)
        if memory.waiting and event.room != 0:
            lookup.match([*lookup.reads, *memory.waiting])
        memory.close_reply()

    situation = _situation(memory, host, event, lookup, now)
    answered = state.short_hash(f"{event.kind} {event.call_id} {situation.fingerprint}")
    if event.call_id and answered in memory.answered:
        return Reply(), entries
    decision = decide(memory, situation)
    if event.call_id and decision.entries:
        memory.answered = [*memory.answered[-_REMEMBERED_EVENTS:], answered]
    if decision.gave_up:
        notes.mark(MISSED_REPLY)

    if event.kind == BOUNDARY:
        memory.close_reply()
    elif not (event.reply or memory.reply or _has_boundaries(notes)):
        memory.see_all()
        # Only the last call's count matters here, and there is no boundary to clear the rest.
        memory.strikes = dict(list(memory.strikes.items())[-1:]) if decision.reply.denial else {}
    return decision.reply, entries + decision.entries


def _has_boundaries(notes: Notes) -> bool:
    # A boundary with the first prompt promises more, until an older host breaks the promise.
    return notes.has(MARKS_REPLIES) or (notes.has(MARKS_PROMPTS) and not notes.has(MISSED_REPLY))


def _catch_up(memory: Memory, event: Event) -> list[dict[str, Any]]:
    """Apply what this event shows to have happened since the last."""
    entries = _drop(memory, event)
    if event.epoch and (epoch := state.short_hash(event.epoch)) != memory.epoch:
        if memory.epoch:
            entries += [{"kind": "reset"}] * bool(memory.receipts)
            memory.reset()
        memory.epoch = epoch
    if event.reply and event.reply != memory.reply:
        memory.close_reply()
        memory.reply = event.reply
    return entries


def _situation(memory: Memory, host: Host, event: Event, lookup: Lookup, now: float) -> Situation:
    matches = lookup.matches
    if event.kind == BEFORE and not lookup.writes:
        # The call is about to show these rules itself. If it does not, they come when it has run.
        showing = {rule.gist for rule in lookup.read_rules}
        matches = [match for match in matches if showing.isdisjoint(match.rule.family)]
    situation = Situation(matches, lookup.writes, lookup.config, bodies.load, now)
    if event.call:
        situation.change = event.call.change
        situation.fingerprint = state.short_hash(f"{event.call.kind} {event.call.target} {event.call.change}")
    situation.call_id = event.call_id
    situation.files_key = state.short_hash("\0".join(sorted(lookup.writes)))
    situation.may_hold = lookup.may_hold
    if event.room is not None:
        situation.room = event.room
    situation.room_beside_denial = host.room_beside_denial
    situation.tickets = host.keeps_context
    situation.writes_land = not event.failed and event.kind == (BEFORE if host.speaks_before else AFTER)
    if event.kind != BEFORE:
        situation.given = [(rule, READ_ITSELF) for rule in lookup.read_rules if _was_shown(rule, event)]
        for match in matches:
            for hit in match.hits:
                if host.loads(hit, event, memory.resets) or (host.appends(hit) and _is_in(hit.rule, event.output)):
                    situation.given.append((hit.rule, NATIVE))
                    break
    return situation


def _was_shown(rule: Rule, event: Event) -> bool:
    """Whether a call that read the rule's own file showed the model all of it."""
    if event.failed or not event.call or event.kind != AFTER:
        return False
    is_read = event.call.kind == READ
    if event.output is None:
        body = bodies.load(rule) if is_read and not event.call.ranged and rule.size < _UNCUT_CHARACTERS else None
        return body is not None and rule.body_line + body.text.count("\n") <= 2000
    return (is_read or len(event.output) <= _UNCUT_CHARACTERS) and _is_in(rule, event.output)


def _is_in(rule: Rule, output: str | None) -> bool:
    """Line by line, since tools number the lines that they show."""
    body = bodies.load(rule) if output and rule.size else None
    if not body or not output:
        return False
    at = 0
    for line in body.text.split("\n"):
        at = output.find(line.strip(), at)
        if at < 0:
            return False
        at += len(line.strip())
    return True
