"""Takes one event from a host through touches, rules and delivery.

Most events have nothing to do with any rule, so each step is imported only once the one before it found work.
"""

from __future__ import annotations

import os

from rulecue import state
from rulecue.events import BEFORE, BOUNDARY, RESET, START, Reply
from rulecue.notes import MARKS_PROMPTS, MARKS_REPLIES, Notes, pending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.events import Event
    from rulecue.hosts.base import Host


def handle(host: Host, event: Event, send: Callable[[Reply], None]) -> None:
    """Call `send` at most once. It raises if the host cannot have got the reply."""
    notes = Notes(host.name, event.conversation)
    if event.kind == START:
        if cause := state.why_unwritable():
            reply = Reply()
            reply.notice = f"rulecue: {state.folder()} cannot be written ({cause}), so rules are named and not sent."
            send(reply)
        return
    if event.kind == RESET:
        if event.conversation and os.path.isdir(notes.folder):
            from rulecue.exchange import reset

            reset(host, event, notes)
        return

    has_history = False
    if event.kind == BOUNDARY and event.conversation:
        flag = MARKS_PROMPTS if event.prompted else MARKS_REPLIES
        if not notes.has(flag):
            notes.start(flag)
        has_history = bool(event.dropped) or notes.has(pending(event.agent))
    if not event.call and not has_history:
        return

    from rulecue import touches

    touched = touches.find(event.call, event.cwd) if event.call else touches.Touches()
    if not has_history and not touched.writes and not (touched.reads and event.room != 0):
        return

    from rulecue.lookup import Lookup

    lookup = Lookup(host, event, touched)
    idle = event.kind == BEFORE and event.room == 0 and not lookup.may_hold
    if has_history or (not idle and (lookup.matches or lookup.read_rules)):
        from rulecue.exchange import exchange

        exchange(host, event, lookup, notes, send)
    else:
        lookup.send_with_problems(Reply(), notes, send)
