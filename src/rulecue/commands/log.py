"""`rulecue log`."""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from rulecue.core.errors import UserError
from rulecue.core.text import count
from rulecue.reports.conversations import Conversation, of_project
from rulecue.reports.terminal import say, say_json
from rulecue.reports.workspace import Workspace

_STYLES = {
    "hold": "yellow",
    "early": "bold red",
    "reset": "magenta",
    "dropped": "magenta",
    "body": "green",
    "page": "green",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("conversation", nargs="?", metavar="ID", help="a conversation's id, or its start")
    parser.add_argument("--list", action="store_true", help="list the project's conversations")


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    found = (each for each in of_project(workspace) if each.id.startswith(arguments.conversation or ""))
    if arguments.list:
        listed = list(found)
        if arguments.json:
            say_json([{"id": each.id, "host": each.host, "updated": each.updated} for each in listed])
        for each in [] if arguments.json else listed:
            say(f"{_clock(each.updated, '%Y-%m-%d %H:%M')}  {each.host:<8}  {each.id}")
        return 0

    conversation = next(found, None)
    if not conversation and arguments.conversation:
        raise UserError(
            f"this project has no conversation {arguments.conversation}; `rulecue log --list` names those it has"
        )
    report = _report(workspace, conversation)
    if arguments.json:
        say_json(report)
    elif conversation:
        _print(report)
    else:
        say("No agent has touched a governed file of this project yet. If one should have, run `rulecue doctor`.")
    return 0


def _report(workspace: Workspace, conversation: Conversation | None) -> dict[str, Any]:
    events = conversation.events() if conversation else []
    sizes = {
        workspace.library.copies(rule)[0].content_id: rule.size for rule in reversed(workspace.rules) if rule.is_active
    }
    # Loading everything would be paid again by each agent, and after each reset.
    contexts = len({event["agent"] for event in events}) + sum(event["kind"] == "reset" for event in events)
    return {
        "id": conversation and conversation.id,
        "host": conversation and conversation.host,
        "events": events,
        "chars": sum(event.get("chars", 0) for event in events),
        "chars_if_all_loaded": sum(sizes.values()) * contexts,
    }


def _clock(at: float, form: str) -> str:
    return time.strftime(form, time.localtime(at))


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _describe(event: dict[str, Any]) -> str:
    kind = event["kind"]
    if kind in ("body", "page", "ticket"):
        return f"{event['rule']} for {event['file']} ({count(event['chars'], 'character')})"
    if kind == "hold":
        return f"{_some(event['files'])}, for {_some(event['rules'])}"
    if kind == "early":
        return f"{_some(event['files'])} was written before the model had {_some(event['rules'])}"
    if kind == "index":
        return f"named, and still owed: {_some(event['rules'])}"
    if kind == "dropped":
        return f"the host dropped {count(event['count'], 'rule')} from the context"
    if kind in ("native", "read"):
        return f"{event['rule']} was {'loaded by the host' if kind == 'native' else 'read by the agent'} itself"
    return "the context was cleared, compacted or rewound"


def _print(report: dict[str, Any]) -> None:
    events = report["events"]
    say(
        (f"{report['host']} conversation {report['id']}", "bold"),
        _clock(events[0]["at"], ", %Y-%m-%d") if events else "",
    )
    for agent in dict.fromkeys(event["agent"] for event in events):
        say()
        say((f"agent {agent}" if agent else "main agent", "bold"))
        for event in (event for event in events if event["agent"] == agent):
            kind = (f"{event['kind']:<8}", _STYLES.get(event["kind"], ""))
            say((_clock(event["at"], "  %H:%M:%S  "), "dim"), kind, _describe(event))
    kinds = Counter(event["kind"] for event in events)
    say()
    say(f"{report['chars']:,} characters sent; loading every rule would take {report['chars_if_all_loaded']:,}.")
    early = f"{count(kinds['early'], 'governed write')} ran before the model had the rules."
    say(f"{count(kinds['hold'], 'hold')}. ", (early, "bold red" if kinds["early"] else ""))
