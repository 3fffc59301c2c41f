"""Provides the steps before and after `decide`. They return changes to the agent's history, and apply none."""

import os

from rulecue import hosts
from rulecue.core.events import AFTER, BEFORE, BOUNDARY, Answer, Event
from rulecue.core.flags import MARKS_PROMPTS, MARKS_REPLIES, MISSED_REPLY, Flags
from rulecue.core.state import short_hash
from rulecue.delivery import changes, messages
from rulecue.delivery.history import History
from rulecue.delivery.pending import PendingRules
from rulecue.delivery.request import Decision, Entry, Preface, Request
from rulecue.hook import already_loaded, rewinds
from rulecue.hook.lookup import Lookup, earlier_matches

_INDEX_ROOM = 2000


def catch_up(history: History, event: Event, rewound_to: int | None) -> Decision:
    """Return what this event shows to have happened since the last one, such as a reset or a new prompt."""
    happened: list[changes.Change] = []
    entries: list[Entry] = []
    if rewound_to is not None:
        happened.append(changes.Rewound(rewound_to))
        entries.append({"kind": "reset"})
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
    happened += [changes.Displaced(denial.call_id) for denial in event.denials if messages.SIGNATURE not in denial.text]
    if event.kind != BOUNDARY and (prompted := _new_prompt(history, event)):
        if history.agent.prompt:
            happened.append(changes.ReplyEnded())
        happened += prompted
    return Decision(happened, entries)


def _new_prompt(history: History, event: Event) -> list[changes.Change]:
    """Return the change that records a new prompt of the user's, if this event shows that there was one."""
    prompt = short_hash(event.prompt) if event.prompt else history.agent.prompt
    if event.prompted or prompt != history.agent.prompt:
        return [changes.Prompted(prompt, ends_retries=event.prompted or bool(history.agent.prompt))]
    return []


def add_waiting_files(history: History, lookup: Lookup) -> Lookup:
    """At a boundary that can carry text, add the rules that still have more for the files of the reply."""
    event = lookup.event
    if event.kind != BOUNDARY or not event.room or not history.reply.waiting:
        return lookup
    files = [*lookup.reads, *history.reply.waiting]
    return lookup.replace(matches=earlier_matches(lookup, files, history.context.receipts))


def end_reply(history: History, event: Event) -> Decision:
    """At a boundary, return the changes which record that the model's reply is over."""
    if event.kind != BOUNDARY:
        return Decision()
    return Decision([changes.ReplyEnded(), *_new_prompt(history, event)])


def request(lookup: Lookup, flags: Flags, now: float) -> Request:
    """Return the values that `decide` needs about an event and its host."""
    host, event, call = lookup.host, lookup.event, lookup.event.call
    matches = lookup.matches
    if event.kind == BEFORE and not lookup.targets:
        # The call is about to show these rules itself. If it does not, they come when it has run.
        showing = {rule.content_id for rule in lookup.read_rules}
        matches = [match for match in matches if showing.isdisjoint(copy.content_id for copy in match.copies)]
    holdable, settings_of = lookup.holdable, lookup.settings_of
    hold_budgets = [settings_of(file).hold_budget(host.hold_cap) for file in holdable]
    return Request(
        matches=[already_loaded.with_own_copy(match, lookup) for match in matches],
        writes=lookup.targets,
        holdable=holdable,
        settings=lookup.settings,
        settings_by_file={hit.file: settings_of(hit.file) for match in matches for hit in match.hits},
        now=now,
        turn=rewinds.turn(flags),
        call_id=event.call_id,
        call_key=short_hash(f"{call.kind} {call.target} {call.change}") if call else "",
        files_key=short_hash("\0".join(sorted(lookup.targets))),
        hold_budget=max(hold_budgets, default=lookup.settings.event_budget()),
        hold_gap=host.hold_gap,
        context_bytes=host.context_bytes,
        room=event.room,
        room_beside_denial=host.room_beside_denial,
        keeps_context=host.keeps_context,
        writes_take_effect=not event.failed and event.kind == (BEFORE if host.sends_context_before else AFTER),
        can_write=_can_write(lookup),
        can_notify=event.kind in host.shows_notices_at,
        in_script=event.in_script,
        verdict=lookup.verdict,
        changed=lookup.changed,
    )


def _can_write(lookup: Lookup) -> bool:
    """Return whether the agent may write. A call that does so outweighs a definition which says that it cannot."""
    event = lookup.event
    if event.agent_type and not lookup.targets and hosts.native_rules(lookup.host).only_reads(event):
        return False
    return event.can_write


def removed_rules(history: History, lookup: Lookup) -> list[str]:
    """Return the keys of the receipts whose rules no longer exist."""
    root = lookup.library.project.roots[0]
    # A rule that came from a worktree which is gone may still be in the main checkout.
    missing = {key: receipt.path for key, receipt in history.context.receipts.items() if not os.path.exists(key)}
    gone = [key for key, path in missing.items() if not (path and os.path.exists(os.path.join(root, path)))]
    in_use = {had[0] for match in lookup.matches if gone and (had := history.find_receipt(match.copies))}
    return [key for key in gone if key not in in_use]


def with_texts(history: History, lookup: Lookup, request: Request) -> Request:
    """Return the request with the texts that `decide` will need, so that `decide` opens no file."""
    rules = PendingRules(history, request).rules_to_load()
    if not rules:
        return request
    bodies = {rule.file: body for rule in rules if (body := lookup.library.body(rule))}
    budget = already_loaded.hold_budget(history, lookup, request)
    return request.replace(bodies=bodies, host_files=already_loaded.host_files(lookup), hold_budget=budget)


def _event_key(event: Event, request: Request) -> str:
    return short_hash(f"{event.kind} {event.call_id} {request.call_key}")


def is_duplicate(history: History, event: Event, request: Request) -> bool:
    """Return whether this event was answered already, as happens when the hook is registered twice."""
    return bool(event.call_id) and _event_key(event, request) in history.reply.answered


def wrap_up(history: History, event: Event, request: Request, outcome: Decision, flags: Flags) -> Decision:
    """Remember the event, and count its text as read at once where no boundary will say so."""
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
    """Return whether the host can be relied on to report the end of this reply."""
    if flags.has(MARKS_REPLIES):
        return True
    # Assume that a host which reports prompts also reports the end of each reply. Older versions do not, so stop once
    # a hold has waited for that in vain.
    return flags.has(MARKS_PROMPTS) and not (outcome.gave_up or flags.has(MISSED_REPLY))


def index_answer(lookup: Lookup) -> Answer:
    """Return an answer that only names the rules. Without a history, their text would repeat at every touch."""
    room = min(_INDEX_ROOM, lookup.settings.event_budget(), lookup.event.room)
    preface = Preface()
    if lookup.verdict:
        from rulecue.delivery import findings

        preface = findings.in_context(History(), lookup.verdict, room)
    # Searched documents concern every file, so they are named only where it matters most.
    unsent = [match for match in lookup.matches if not match.is_in_context]
    named = [match for match in unsent if lookup.targets or not match.rule.is_searched]
    return Answer(context=preface.followed_by([messages.index(named, room - preface.size)]))
