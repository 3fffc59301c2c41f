"""`rulecue preview` shows the text that a new agent would get for a file, and why each section was chosen."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from rulecue import hosts
from rulecue.commands.shared.conversations import SENDING_KINDS, describe_finding, finding_as_json
from rulecue.commands.shared.terminal import Json, say, say_heading, say_json, say_table, say_text
from rulecue.commands.shared.workspace import Workspace, warn_if_turned_off
from rulecue.core import HOST_NAMES
from rulecue.core.events import Answer
from rulecue.core.problems import UserError
from rulecue.core.text import Unreadable, count, decode, utf16_length
from rulecue.hook.cut_files import rules_of
from rulecue.hook.simulation import ANY_HOST, SimulatedAgent
from rulecue.hosts.host import Host
from rulecue.hosts.setup import named_or_usual
from rulecue.rules.model import Rule
from rulecue.touches.writes.drafts import Drafts

# NOT_SENT is for a rule that the agent has already, that is empty, or that waits for its `when`.
WHOLE, CUT, NAMED, BY_HOST, NOT_SENT = "whole", "cut", "named", "by_host", "not_sent"
_OUTCOMES = {WHOLE: "whole", CUT: "cut", NAMED: "only named", BY_HOST: "by the host", NOT_SENT: "not sent"}


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--host", choices=HOST_NAMES, help="show a write in this host, in place of a read")
    edit = parser.add_mutually_exclusive_group()
    edit.add_argument("--text", help="show a write that adds this text to the file")
    edit.add_argument("--edit", metavar="FILE", help="the same, with the text from this file, or from stdin for -")


def run(arguments: Namespace) -> int:
    """Simulate a read or a write of the file, and print what the agent gets."""
    # A preview is wanted even where the hook is turned off.
    workspace = Workspace(store=False, overrides={"enabled": True})
    file = workspace.resolve(arguments.file)
    if os.path.isdir(file):
        raise UserError(f"{arguments.file} is a folder; name a file in it, or ask `rulecue explain` about the folder")
    text = arguments.text if arguments.edit is None else _read_edit(arguments.edit)
    is_write = arguments.host or text is not None
    host = named_or_usual(arguments.host, workspace.root) if is_write else None
    report = _report(workspace, file, host, text)
    if arguments.json:
        say_json(report)
    elif report["pages"]:
        _print_summary(report, host)
        _print_pages(report["pages"])
    else:
        say(f"An agent gets nothing for {report['file']}. `rulecue explain` says why.")
    warn_if_turned_off(file)
    return 0


def _read_edit(name: str) -> str:
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    try:
        return decode(data)
    except Unreadable as error:
        cause, fix = error.args
        raise UserError(f"--edit {name}: {cause}; {fix}") from error


def _report(workspace: Workspace, file: str, host: Host | None, text: str | None) -> Json:
    agent = SimulatedAgent(workspace.library, host or ANY_HOST)
    answers = touch_until_silent(agent, file, text, is_write=host is not None)
    pages: list[Json] = []
    for answer in answers:
        chars = utf16_length(answer.denial + answer.context)
        pages.append({"held": bool(answer.denial), "chars": chars, "denial": answer.denial, "context": answer.context})
    outcomes = [outcome_of(match.rule, match.copies, agent.log) for match in workspace.library.match([file])]
    # Searched documents and files that the host cuts have no patterns, so they are listed only if something was sent.
    cuts = hosts.cut_files(host, agent.steps[0].event) if host else []
    others = {rule.path: rule for rule in (*workspace.library.searched(file), *rules_of(workspace.library, cuts))}
    listed = {outcome["path"] for outcome in outcomes}
    unlisted = [outcome_of(rule, (), agent.log) for path, rule in others.items() if path not in listed]
    outcomes += [outcome for outcome in unlisted if outcome["outcome"] != NOT_SENT]
    findings = {entry["id"]: entry for entry in agent.log if entry["kind"] == "finding"}
    return {
        "file": workspace.shown(file),
        "host": host and host.name,
        "chars": sum(page["chars"] for page in pages),
        "held": any(answer.denial for answer in answers),
        "rules": outcomes,
        "findings": [finding_as_json(entry) for entry in findings.values()],
        "pages": pages,
    }


def _with_text_added(file: str, text: str) -> str:
    """Return a file's contents with this text added at the end."""
    present = Drafts().on_disk(file) or ""
    if present and not present.endswith("\n"):
        present += "\n"
    return f"{present}{text}\n"


def touch_until_silent(agent: SimulatedAgent, file: str, text: str | None = None, *, is_write: bool) -> list[Answer]:
    """Read or write a file again and again until nothing more comes, and return the answers. A write adds `text`."""
    content = None if text is None else _with_text_added(file, text)

    def touch() -> list[Answer]:
        if is_write:
            return agent.write(file, text or "", content)
        return agent.read(file)

    answers: list[Answer] = []
    seen = set()
    while latest := touch() + agent.boundary():
        texts = tuple((answer.denial, answer.context) for answer in latest)
        # An index that nothing ever makes room for would repeat without end.
        if texts in seen:
            break
        seen.add(texts)
        answers += latest
    return answers


def _print_summary(report: Json, host: Host | None) -> None:
    action = f"written in {host.title}" if host else "read"
    sizes = f"{count(report['chars'], 'character')} in {count(len(report['pages']), 'page')}"
    held = ""
    if host:
        held = ", held once" if report["held"] else ", not held"
    say((report["file"], "bold"), f", {action}: {count(len(report['rules']), 'rule')}, {sizes}{held}")
    if rows := [(_OUTCOMES[rule["outcome"]], rule["sent"], rule["chars"], rule["path"]) for rule in report["rules"]]:
        say_table(("arrives", "sent", "length", "rule"), rows)
    for rule in report["rules"]:
        _print_sections(rule)
    for finding in report["findings"]:
        say((f"  {describe_finding(finding)}", "yellow"))
    say()


def _print_sections(rule: Json) -> None:
    if rule["sections"]:
        say_heading(f"Chosen from {rule['path']}" + (", which is searched" if rule["searched"] else ""))
    for section in rule["sections"]:
        lines = f"lines {section['first_line']}-{section['last_line']}"
        if section["path"] != rule["path"]:
            lines += f" of {section['path']}"
        say(f"  {section['title']}", (f" ({lines}, {count(section['chars'], 'character')}): {section['why']}", "dim"))


def _print_pages(pages: list[Json]) -> None:
    for number, page in enumerate(pages, 1):
        held = ", the write is held" if page["held"] else ""
        say((f"── page {number} of {len(pages)}: {count(page['chars'], 'character')}{held} ──", "bold cyan"))
        say_text("\n\n".join(filter(None, (page["denial"], page["context"]))))


def outcome_of(rule: Rule, copies: Sequence[Rule], log: Sequence[Json]) -> Json:
    """Say from a conversation's log how much was sent of a rule, or of one of its copies in its place."""
    paths = {copy.path for copy in (rule, *copies)}
    entries = [entry for entry in log if entry.get("rule") in paths]
    pages = [entry for entry in entries if entry["kind"] in SENDING_KINDS]
    if pages:
        outcome = WHOLE if pages[-1]["whole"] else CUT
    elif any(entry["kind"] == "native" for entry in entries):
        outcome = BY_HOST
    elif any(entry["kind"] == "index" and paths.intersection(entry["rules"]) for entry in log):
        outcome = NAMED
    else:
        outcome = NOT_SENT
    return {
        "path": rule.path,
        "outcome": outcome,
        "chars": rule.size,
        "sent": sum(page["chars"] for page in pages),
        "searched": rule.is_searched,
        "sections": chosen_sections(entries),
    }


def chosen_sections(log: Sequence[Json]) -> list[Json]:
    """Return the sections that a conversation chose, in the order of their files.

    A write may choose a whole topic of which a read has chosen parts. The topic then stands for those parts.
    """
    chosen: list[Json] = []
    for entry in log:
        if entry["kind"] != "choice":
            continue
        for section in entry["sections"]:
            chosen = [earlier for earlier in chosen if not _is_inside(earlier, section)]
            chosen.append(section)
    return sorted(chosen, key=lambda section: (section["path"], section["first_line"]))


def _is_inside(inner: Json, outer: Json) -> bool:
    is_in_its_lines = outer["first_line"] <= inner["first_line"] and inner["last_line"] <= outer["last_line"]
    return bool(inner["path"] == outer["path"] and is_in_its_lines and inner["chars"] <= outer["chars"])
