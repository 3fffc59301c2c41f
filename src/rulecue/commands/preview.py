"""`rulecue preview`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from rulecue import hosts
from rulecue.core import HOST_NAMES
from rulecue.core.events import Answer
from rulecue.core.text import count, units
from rulecue.hook.rehearsal import ANY_HOST, Rehearsal
from rulecue.reports.terminal import say, say_json, say_text
from rulecue.reports.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--host", choices=HOST_NAMES, help="show a write in this host, in place of a read")


def run(arguments: Namespace) -> int:
    # Like pull mode, it works where the hook is turned off.
    workspace = Workspace(store=False, overrides={"enabled": True})
    file = workspace.resolve(arguments.file)
    answers = list(_answers(workspace, file, arguments.host))
    if arguments.json:
        pages = [
            {"held": bool(answer.denial), "chars": units(answer.denial + answer.context)}
            | {"denial": answer.denial, "context": answer.context}
            for answer in answers
        ]
        say_json({"file": workspace.shown(file), "host": arguments.host, "pages": pages})
        return 0
    for number, answer in enumerate(answers, 1):
        size = count(units(answer.denial + answer.context), "character")
        held = ", the write is held" if answer.denial else ""
        say((f"── page {number} of {len(answers)}: {size}{held} ──", "bold cyan"))
        say_text("\n\n".join(filter(None, (answer.denial, answer.context))))
    if not answers:
        say(f"An agent gets nothing for {workspace.shown(file)}. `rulecue explain` says why.")
    if not Workspace(store=False).library.settings(file).enabled:
        print("rulecue: `enabled` is false, so the hook sends none of this", file=sys.stderr)
    return 0


def _answers(workspace: Workspace, file: str, host_name: str | None) -> Iterator[Answer]:
    """A new agent touches the file until nothing more comes."""
    agent = Rehearsal(workspace.library, hosts.get(host_name) if host_name else ANY_HOST)
    touch = agent.write if host_name else agent.read
    last = None
    while answers := touch(file) + agent.boundary():
        texts = [(answer.denial, answer.context) for answer in answers]
        # An index that nothing ever makes room for would repeat without end.
        if texts == last:
            return
        yield from answers
        last = texts
