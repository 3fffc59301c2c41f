"""`rulecue preview`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator

from rulecue import hosts
from rulecue.delivery.decide import Situation, decide
from rulecue.delivery.memory import Memory
from rulecue.events import Reply
from rulecue.hosts.base import Host
from rulecue.reports.terminal import say, say_json, say_text
from rulecue.reports.workspace import Workspace
from rulecue.text import count, units


def run(arguments: Namespace) -> int:
    workspace = Workspace(store=False)
    file = workspace.resolve(arguments.file)
    replies = list(_replies(workspace, file, hosts.get(arguments.host) if arguments.host else None))
    if arguments.json:
        pages = [
            {"held": bool(reply.denial), "chars": units(reply.denial + reply.context)}
            | {"denial": reply.denial, "context": reply.context}
            for reply in replies
        ]
        say_json({"file": workspace.shown(file), "host": arguments.host, "pages": pages})
        return 0
    for number, reply in enumerate(replies, 1):
        size = count(units(reply.denial + reply.context), "character")
        say((f"── page {number} of {len(replies)}: {size}{', the write is held' * bool(reply.denial)} ──", "bold cyan"))
        say_text("\n\n".join(filter(None, (reply.denial, reply.context))))
    if not replies:
        say(f"An agent gets nothing for {workspace.shown(file)}. `rulecue explain` says why.")
    if not workspace.library.config(file).enabled:
        print("rulecue: `enabled` is false, so the hook sends none of this", file=sys.stderr)
    return 0


def _replies(workspace: Workspace, file: str, host: Host | None) -> Iterator[Reply]:
    """A new agent touches the file until nothing more comes, with a memory that is then thrown away."""
    config = workspace.library.config(file)
    situation = Situation(workspace.library.match([file]), [file] if host else [], config, workspace.body, now=0)
    if host:
        situation.may_hold = config.holds(host.name, host.holds_by_default)
        situation.room_beside_denial = host.room_beside_denial
    memory = Memory()
    last = None
    while True:
        reply = decide(memory, situation).reply
        # An index that nothing ever makes room for would repeat without end.
        if not (reply.context or reply.denial) or vars(reply) == last:
            return
        yield reply
        last = vars(reply)
        memory.close_reply()
