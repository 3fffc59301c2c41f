"""The steps of an event that read the agent's history. Like `decide`, they say what changes, and change nothing."""

from __future__ import annotations

from rulecue import hosts
from rulecue.core.events import AFTER, BEFORE, BOUNDARY, READ, Answer
from rulecue.delivery import changes, receipts, wording
from rulecue.delivery.request import Decision, Request
from rulecue.hook.lookup import find_matches
from rulecue.system.flags import MARKS_PROMPTS, MARKS_REPLIES, MISSED_REPLY
from rulecue.system.state import short_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.delivery.history import History
    from rulecue.delivery.request import Entry
    from rulecue.hook.lookup import Lookup
    from rulecue.rules.model import Rule
    from rulecue.system.flags import Flags

_POINTER_ROOM = 2000
# No host cuts a shell's output below this many characters, or a read below these characters and lines.
_UNCUT_CHARACTERS, _UNCUT_LINES = 30_000, 2000


def catch_up(history: History, event: Event) -> Decision:
    """What this event shows to have happened since the last."""
    happened: list[changes.Change] = []
    entries: list[Entry] = []
    if lost := history.rules_carried_by(event.dropped):
        happened.append(changes.Dropped(event.dropped))
        entries.append({"kind": "dropped", "count": len(lost)})
    if event.epoch and (epoch := short_hash(event.epoch)) != history.agent.epoch:
        if history.agent.epoch:
            happened.append(changes.Reset())
            if len(history.context.receipts) > len(lost):
                entries.append({"kind": "reset"})
        happened.append(changes.EpochBegan(epoch))
    if event.reply and event.reply != history.agent.reply_name:
        happened += [changes.ReplyEnded(), changes.ReplyBegan(event.reply)]
    happened += [changes.Displaced(denial.call_id) for denial in event.denials if wording.SIGNATURE not in denial.text]
    return Decision(happened, entries)


def add_waiting_files(history: History, found: Lookup) -> Lookup:
    """A boundary that can carry text sends more for the files of the reply that it ends."""
    event = found.event
    if event.kind != BOUNDARY or not event.room or not history.reply.waiting:
        return found
    files = [*found.reads, *history.reply.waiting]
    return found.replace(matches=find_matches(found.host, event, found.library, files))


def end_reply(event: Event) -> Decision:
    return Decision([changes.ReplyEnded()] if event.kind == BOUNDARY else [])


def request(found: Lookup, now: float) -> Request:
    host, event, call = found.host, found.event, found.event.call
    matches = found.matches
    if event.kind == BEFORE and not found.writes:
        # The call is about to show these rules itself. If it does not, they come when it has run.
        showing = {rule.content_id for rule in found.read_rules}
        matches = [match for match in matches if showing.isdisjoint(copy.content_id for copy in match.copies)]
    return Request(
        matches=matches,
        writes=found.writes,
        settings=found.settings,
        load=found.library.body,
        now=now,
        change=call.change if call else "",
        call_id=event.call_id,
        call_key=short_hash(f"{call.kind} {call.target} {call.change}") if call else "",
        files_key=short_hash("\0".join(sorted(found.writes))),
        may_hold=found.may_hold,
        hold_budget=found.settings.hold_budget(host.hold_cap),
        room=event.room,
        room_beside_denial=host.room_beside_denial,
        tickets=host.keeps_context,
        writes_land=not event.failed and event.kind == (BEFORE if host.speaks_before else AFTER),
    )


def _event_key(event: Event, request: Request) -> str:
    return short_hash(f"{event.kind} {event.call_id} {request.call_key}")


def is_duplicate(history: History, event: Event, request: Request) -> bool:
    """Two registrations bring each event twice."""
    return bool(event.call_id) and _event_key(event, request) in history.reply.answered


def take_given(history: History, found: Lookup, request: Request) -> Decision:
    """Receipts for the rules that reach the model without us."""
    event = found.event
    if event.kind == BEFORE:
        return Decision()
    copies = found.library.copies
    given = {copies(rule)[0].file: (rule, receipts.READ_ITSELF) for rule in found.read_rules if _was_shown(rule, found)}
    native = hosts.native_rules(found.host)
    for match in request.matches:
        for hit in match.hits:
            is_appended = native.may_append(hit) and _is_in_output(hit.rule, found)
            if is_appended or native.loads_natively(hit, event, history.agent.resets):
                given.setdefault(hit.copies[0].file, (hit.rule, receipts.NATIVE))
                break
    taken = [receipts.for_given(history, request, rule, copies(rule), how) for rule, how in given.values()]
    return Decision(
        [change for each in taken for change in each.changes], [entry for each in taken for entry in each.entries]
    )


def _was_shown(rule: Rule, found: Lookup) -> bool:
    """Whether a call that read the rule's own file showed the model all of it."""
    event = found.event
    if event.failed or not event.call or event.kind != AFTER:
        return False
    is_read = event.call.kind == READ
    if event.output is not None:
        return (is_read or len(event.output) <= _UNCUT_CHARACTERS) and _is_in_output(rule, found)
    if not is_read or event.call.ranged or rule.size >= _UNCUT_CHARACTERS:
        return False
    body = found.library.body(rule)
    return body is not None and rule.body_line + body.text.count("\n") <= _UNCUT_LINES


def _is_in_output(rule: Rule, found: Lookup) -> bool:
    """Line by line, since tools number the lines that they show."""
    output = found.event.output
    if not output or not rule.size or not (body := found.library.body(rule)):
        return False
    at = 0
    for line in body.text.split("\n"):
        at = output.find(line.strip(), at)
        if at < 0:
            return False
        at += len(line.strip())
    return True


def wrap_up(history: History, event: Event, request: Request, outcome: Decision, flags: Flags) -> Decision:
    """Remember the event, and see to what no later boundary will."""
    happened: list[changes.Change] = []
    if event.call_id and any(entry["kind"] not in ("reset", "dropped") for entry in outcome.entries):
        happened.append(changes.Answered(_event_key(event, request)))
    if event.kind == BOUNDARY:
        # What a boundary carries is in the very next request.
        happened.append(changes.ReplyEnded())
    elif not (event.reply or history.agent.reply_name or _expects_boundary(flags, outcome)):
        happened += [changes.ModelRead(), changes.OnlyCounting(request.call_key if outcome.answer.denial else None)]
    return Decision(happened)


def _expects_boundary(flags: Flags, outcome: Decision) -> bool:
    if flags.has(MARKS_REPLIES):
        return True
    # A boundary with the first prompt promises more, until an older host breaks the promise.
    return flags.has(MARKS_PROMPTS) and not (outcome.gave_up or flags.has(MISSED_REPLY))


def pointer(found: Lookup) -> Answer:
    """Without a history, a body would be repeated at every touch and a hold would never end."""
    room = min(_POINTER_ROOM, found.settings.event_budget(), found.event.room)
    return Answer(context=wording.index(found.matches, room))
