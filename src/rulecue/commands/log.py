"""`rulecue log`."""

from __future__ import annotations

import os
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulecue import state
from rulecue.delivery import ledger
from rulecue.install.changes import Refusal
from rulecue.reports.terminal import say, say_json
from rulecue.reports.workspace import Workspace
from rulecue.text import count

_STYLES = {
    "hold": "yellow",
    "early": "bold red",
    "reset": "magenta",
    "dropped": "magenta",
    "body": "green",
    "page": "green",
}


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    found = (each for each in _conversations(workspace) if each["id"].startswith(arguments.conversation or ""))
    if arguments.list:
        listed = [{key: each[key] for key in ("id", "host", "updated")} for each in found]
        if arguments.json:
            say_json(listed)
        for each in [] if arguments.json else listed:
            say(f"{_clock(each['updated'], '%Y-%m-%d %H:%M')}  {each['host']:<8}  {each['id']}")
        return 0

    conversation = next(found, None)
    if not conversation and arguments.conversation:
        raise Refusal(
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


def _conversations(workspace: Workspace) -> Iterator[dict[str, Any]]:
    """The project's conversations, latest first."""
    ledgers = Path(state.folder(state.CONVERSATIONS)).glob(f"*/{ledger.FILE_NAME}")
    for updated, folder in sorted(((path.stat().st_mtime, str(path.parent)) for path in ledgers), reverse=True):
        if stored := ledger.read(folder, log=False):
            host, identifier, root = stored[0]
            places = workspace.library.places(os.path.join(root, "any"))
            if places and places[0].root == root:
                yield {"id": identifier, "host": host, "updated": updated, "folder": folder}


def _report(workspace: Workspace, conversation: dict[str, Any] | None) -> dict[str, Any]:
    stored = ledger.read(conversation["folder"], log=True) if conversation else None
    events = [{"at": at, "agent": agent or None, **entry} for at, agent, entry in (stored[1] if stored else ())]
    sizes = {rule.family[0]: rule.size for _, rule in reversed(workspace.rules) if rule.patterns}
    # Loading everything would be paid again by each agent, and after each reset.
    contexts = len({event["agent"] for event in events}) + sum(event["kind"] == "reset" for event in events)
    return {
        "id": conversation and conversation["id"],
        "host": conversation and conversation["host"],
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
