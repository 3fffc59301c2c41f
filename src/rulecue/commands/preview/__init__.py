"""`rulecue preview` shows the text that a new agent would get for a file, and why each section was chosen."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from rulecue.commands.preview.outcomes import BY_HOST, CUT, NAMED, NOT_SENT, WHOLE, outcome_of
from rulecue.commands.shared.logged_findings import describe_finding, finding_as_json
from rulecue.commands.shared.terminal import say, say_heading, say_json, say_table, say_text
from rulecue.commands.shared.workspace import Workspace, warn_if_turned_off
from rulecue.core import HOST_NAMES
from rulecue.core.errors import UserError
from rulecue.core.events import Answer
from rulecue.core.text import Unreadable, count, decode, units
from rulecue.hook.rehearsal import ANY_HOST, Rehearsal
from rulecue.hosts.host import Host
from rulecue.hosts.registered import named_or_usual
from rulecue.touches.writes.drafts import Drafts

_OUTCOMES = {WHOLE: "whole", CUT: "cut", NAMED: "only named", BY_HOST: "by the host", NOT_SENT: "not sent"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--host", choices=HOST_NAMES, help="show a write in this host, in place of a read")
    edit = parser.add_mutually_exclusive_group()
    edit.add_argument("--text", help="show a write that adds this text to the file")
    edit.add_argument("--edit", metavar="FILE", help="the same, with the text from this file, or from stdin for -")


def run(arguments: Namespace) -> int:
    # Like pull mode, it works where the hook is turned off.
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


def _report(workspace: Workspace, file: str, host: Host | None, text: str | None) -> dict[str, Any]:
    agent = Rehearsal(workspace.library, host or ANY_HOST)
    answers = touch_until_silent(agent, file, text, is_write=host is not None)
    pages = [
        {"held": bool(each.denial), "chars": units(each.denial + each.context)}
        | {"denial": each.denial, "context": each.context}
        for each in answers
    ]
    outcomes = [outcome_of(match.rule, match.copies, agent.log) for match in workspace.library.match([file])]
    searched = [outcome_of(rule, (), agent.log) for rule in workspace.library.searched(file)]
    outcomes += [each for each in searched if each.outcome != NOT_SENT]
    findings = {entry["id"]: entry for entry in agent.log if entry["kind"] == "finding"}
    return {
        "file": workspace.shown(file),
        "host": host and host.name,
        "chars": sum(units(each.denial + each.context) for each in answers),
        "held": any(each.denial for each in answers),
        "rules": [
            {
                "path": each.rule.path,
                "outcome": each.outcome,
                "chars": each.rule.size,
                "sent": each.sent,
                "searched": each.rule.is_searched,
                "sections": each.sections,
            }
            for each in outcomes
        ],
        "findings": [finding_as_json(entry) for entry in findings.values()],
        "pages": pages,
    }


def _with_lines(file: str, text: str) -> str:
    """Return a file's contents with this text added at the end."""
    present = Drafts().on_disk(file) or ""
    if present and not present.endswith("\n"):
        present += "\n"
    return f"{present}{text}\n"


def touch_until_silent(agent: Rehearsal, file: str, text: str | None = None, *, is_write: bool) -> list[Answer]:
    """Read or write a file again and again until nothing more comes, and return the answers. A write adds `text`."""
    content = None if text is None else _with_lines(file, text)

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


def _print_summary(report: dict[str, Any], host: Host | None) -> None:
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


def _print_sections(rule: dict[str, Any]) -> None:
    if rule["sections"]:
        say_heading(f"Chosen from {rule['path']}" + (", which is searched" if rule["searched"] else ""))
    for section in rule["sections"]:
        lines = f"lines {section['first_line']}-{section['last_line']}"
        if section["path"] != rule["path"]:
            lines += f" of {section['path']}"
        say(f"  {section['title']}", (f" ({lines}, {count(section['chars'], 'character')}): {section['why']}", "dim"))


def _print_pages(pages: list[dict[str, Any]]) -> None:
    for number, page in enumerate(pages, 1):
        held = ", the write is held" if page["held"] else ""
        say((f"── page {number} of {len(pages)}: {count(page['chars'], 'character')}{held} ──", "bold cyan"))
        say_text("\n\n".join(filter(None, (page["denial"], page["context"]))))
