"""`rulecue stats` sums what the rules did in a project's conversations."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from rulecue.commands.shared.conversations import (
    FIXED,
    KEPT,
    NO_CONVERSATIONS,
    OUTCOMES,
    SENT_BACK,
    WAIVED,
    Totals,
    cost_of,
    findings_in_words,
    of_project,
    say_spread,
    with_outcomes,
    worst_outcome,
)
from rulecue.commands.shared.inventory import say_unused, unused_rules
from rulecue.commands.shared.terminal import Json, clock, say, say_heading, say_json, say_table
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.text import count


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    """Print the totals of all conversations in this project."""
    report = _report(Workspace())
    if arguments.json:
        say_json(report)
    elif report["conversations"]:
        _print(report)
    else:
        say(NO_CONVERSATIONS)
        say("`rulecue replay` says what the rules would have cost over the latest commits.")
    return 0


def _report(workspace: Workspace) -> Json:
    totals = Totals(workspace)
    hosts: Counter[str] = Counter()
    starts = []
    send_backs = []
    for conversation in of_project(workspace):
        if log := conversation.events():
            totals.add(conversation.id, cost_of(log), log)
            hosts[conversation.host] += 1
            starts.append(log[0]["at"])
            send_backs += [entry for entry in with_outcomes(log) if entry["kind"] == SENT_BACK]
    present = {rule.path for rule in workspace.rules}
    rules = []
    for rule in totals.most_expensive_first():
        findings = {outcome: rule.findings[outcome] for outcome in OUTCOMES}
        rules.append(vars(rule) | {"findings": findings, "exists": rule.path in present})
    never_fired, match_nothing = unused_rules(workspace, totals.rules.keys())
    return {
        "conversations": hosts.total(),
        "hosts": dict(hosts.most_common()),
        "since": min(starts, default=None),
        **totals.spread(),
        "rules": rules,
        "sent_back": _send_backs(send_backs),
        "never_fired": never_fired,
        "match_nothing": match_nothing,
    }


def _send_backs(entries: list[Json]) -> Json:
    """Count how often the model was sent back and what came of it, in all and for each rule."""

    def counted(outcomes: list[str]) -> Json:
        return {"times": len(outcomes), **{outcome: outcomes.count(outcome) for outcome in (FIXED, WAIVED, KEPT)}}

    by_rule: dict[str, list[str]] = {}
    for entry in entries:
        for rule in {finding["rule"] for finding in entry["findings"]}:
            own = [finding for finding in entry["findings"] if finding["rule"] == rule]
            by_rule.setdefault(rule, []).append(worst_outcome(own))
    rules = [{"path": rule, **counted(outcomes)} for rule, outcomes in sorted(by_rule.items())]
    return {**counted([entry["outcome"] for entry in entries]), "rules": rules}


def _print(report: Json) -> None:
    hosts = ", ".join(f"{number:,} in {host}" for host, number in report["hosts"].items())
    say((count(report["conversations"], "conversation"), "bold"), f" since {clock(report['since'])}: {hosts}")
    say_heading("Cost of a conversation")
    say_spread(report, {})

    say_heading("Rules that fired, the most expensive first")
    rows = [
        (
            *(rule[key] for key in ("deliveries", "chars", "holds", "early_writes", "loaded_otherwise")),
            clock(rule["last_fired"]),
            rule["path"] + ("" if rule["exists"] else " (not in this checkout)"),
        )
        for rule in report["rules"]
    ]
    say_table(("deliveries", "characters", "holds", "early", "loaded otherwise", "last fired", "rule"), rows)

    if checking := [rule for rule in report["rules"] if any(rule["findings"].values())]:
        say_heading("Findings of checks")
        for rule in checking:
            say(f"  {rule['path']}: {findings_in_words(Counter(rule['findings']))}")
    if (sent_back := report["sent_back"])["times"]:
        say_heading(f"Sent back at the end of a turn: {count(sent_back['times'], 'time')}")
        columns = ("times", FIXED, WAIVED, KEPT)
        say_table((*columns, "rule"), [[rule[key] for key in (*columns, "path")] for rule in sent_back["rules"]])
    say_unused(report["never_fired"], "never fired", report["match_nothing"])
