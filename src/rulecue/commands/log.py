"""`rulecue log` shows what the agents of one conversation really got."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from rulecue.commands.shared.conversations import (
    FIXED,
    KEPT,
    NO_CONVERSATIONS,
    SENDING_KINDS,
    SENT_BACK,
    WAIVED,
    StoredConversation,
    cost_of,
    describe_finding,
    findings_in_words,
    of_project,
    with_outcomes,
)
from rulecue.commands.shared.inventory import delivered_rules
from rulecue.commands.shared.terminal import Json, clock, say, say_heading, say_json, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import HOST_NAMES
from rulecue.core.problems import UserError
from rulecue.core.text import count

_STYLES = {
    "hold": "yellow",
    "early": "bold red",
    "reset": "magenta",
    "dropped": "magenta",
    "finding": "yellow",
    SENT_BACK: "yellow",
    **dict.fromkeys((*SENDING_KINDS, FIXED), "green"),
    WAIVED: "yellow",
    KEPT: "red",
}
# For the kinds of entry whose fields are shown as they are.
_SENTENCES = {
    "scope": "{rule}, whose text the agent had, was said to govern {file} too",
    "native": "{rule} was loaded by the host itself",
    "read": "{rule} was read by the agent itself",
    "reset": "the context was cleared, compacted or rewound",
    FIXED: "{file} no longer breaks {rule}:{rule_line}",
    WAIVED: "{file} waives {rule}:{rule_line} with a `rulecue-allow` comment",
    KEPT: "{file} still breaks {rule}:{rule_line}",
}


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("conversation", nargs="?", metavar="ID", help="a conversation's id, or its start")
    parser.add_argument("--list", action="store_true", help="list the project's conversations")
    parser.add_argument("--host", choices=HOST_NAMES, help="only this host's conversations")


def run(arguments: Namespace) -> int:
    """Print one conversation's log, or the list of conversations."""
    workspace = Workspace()
    start = arguments.conversation or ""
    of_host = (stored for stored in of_project(workspace) if arguments.host in (None, stored.host))
    found = (stored for stored in of_host if stored.id.startswith(start))
    if arguments.list:
        _list(list(found), as_json=arguments.json)
        return 0

    conversation = _the_one(list(found), start) if start else next(found, None)
    report = _report(workspace, conversation)
    if arguments.json:
        say_json(report)
    elif conversation:
        _print(report)
    else:
        say(NO_CONVERSATIONS)
    return 0


def _list(conversations: list[StoredConversation], *, as_json: bool) -> None:
    if as_json:
        say_json([{"id": stored.id, "host": stored.host, "updated": stored.updated} for stored in conversations])
        return
    for stored in conversations:
        say(f"{clock(stored.updated)}  {stored.host:<8}  {stored.id}")


def _the_one(found: list[StoredConversation], start: str) -> StoredConversation:
    # A whole id wins, or one that is the start of another could never be asked for.
    fitting = [stored for stored in found if stored.id == start] or found
    if not fitting:
        raise UserError(f"this project has no conversation {start}; `rulecue log --list` names those it has")
    if len(fitting) > 1:
        names = some([f"{stored.id} ({stored.host})" for stored in fitting])
        fix = "add --host" if fitting[0].id == start else "give more of the id"
        raise UserError(f"{start} fits {len(fitting):,} conversations: {names}; {fix}")
    return fitting[0]


def _report(workspace: Workspace, conversation: StoredConversation | None) -> Json:
    events = with_outcomes(conversation.events()) if conversation else []
    all_rules = sum(copies[0].size for copies in delivered_rules(workspace))
    # Loading everything would be paid again by each agent, and after each reset.
    contexts = len({event["agent"] for event in events}) + sum(event["kind"] == "reset" for event in events)
    return {
        "id": conversation and conversation.id,
        "host": conversation and conversation.host,
        "events": events,
        "chars": cost_of(events)["chars"],
        "chars_if_all_loaded": all_rules * contexts,
    }


def _describe(event: Json) -> str:
    kind = event["kind"]
    if kind in _SENTENCES:
        return _SENTENCES[kind].format_map(event)
    match kind:
        case "body" | "page" | "ticket":
            return f"{event['rule']} for {event['file']} ({count(event['chars'], 'character')})"
        case "hold":
            return f"{some(event['files'])}, for {some(event['rules'])}"
        case "early":
            how = "changed while a command ran," if event.get("script") else "was written"
            return f"{some(event['files'])} {how} before the model had {some(event['rules'])}"
        case "index":
            return f"named: {some(event['rules'])}"
        case "choice":
            return f"{count(len(event['sections']), 'section')} of {event['rule']} chosen for {event['file']}"
        case "withdrawn":
            return f"the model was told of the removal of {some(event['rules'])}"
        case "dropped":
            return f"the host dropped {count(event['count'], 'rule')} from the context"
        case "finding":
            return f"{describe_finding(event)} ({event['outcome'].replace('_', ' ')})"
        case "sent_back":
            findings = [describe_finding(finding) for finding in event["findings"]]
            return f"at the end of the turn, {some(findings)} ({event['outcome']})"
    # A later release may log kinds that this one does not know.
    return str(event.get("rule", ""))


def _print(report: Json) -> None:
    events = report["events"]
    day = clock(events[0]["at"], ", %Y-%m-%d") if events else ""
    say((f"{report['host']} conversation {report['id']}", "bold"), day)
    for agent in dict.fromkeys(event["agent"] for event in events):
        say_heading(f"agent {agent}" if agent else "main agent")
        for event in (event for event in events if event["agent"] == agent):
            kind = (f"{event['kind']:<7} ", _STYLES.get(event["kind"], ""))
            say((clock(event["at"], "  %H:%M:%S  "), "dim"), kind, _describe(event))
    cost = cost_of(events)
    say()
    say(f"{report['chars']:,} characters sent; loading every rule would take {report['chars_if_all_loaded']:,}.")
    early = f"{count(cost['early_writes'], 'governed write')} ran before the model had the rules."
    say(f"{count(cost['holds'], 'hold')}. ", (early, "bold red" if cost["early_writes"] else ""))
    if outcomes := Counter(event["outcome"] for event in events if event["kind"] == "finding"):
        say(f"{findings_in_words(outcomes)}.")
    if outcomes := Counter(event["outcome"] for event in events if event["kind"] == SENT_BACK):
        say(f"Sent back {findings_in_words(outcomes, 'time')}.")
