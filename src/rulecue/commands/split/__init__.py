"""`rulecue split` moves the sections of a large root file to files that an agent gets only when it needs them."""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rulecue import hosts
from rulecue.commands.shared.root_files import root_file_chars
from rulecue.commands.shared.terminal import Json, say, say_heading, say_json, say_table, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.commands.split import moving, search_setting, trial
from rulecue.commands.split.choosing import Chooser
from rulecue.commands.split.document import RootDocument, RootSection
from rulecue.core import HOST_NAMES
from rulecue.core.problems import UserError
from rulecue.core.text import count, utf16_length
from rulecue.hosts.host import Host
from rulecue.hosts.setup import registered_hosts
from rulecue.install.changes import Plan
from rulecue.rules import formats
from rulecue.rules.parse.includes import neighbour_named_by

# A smaller saving does not pay for having the instructions in several files.
_LEAST_SAVING = 0.2
_MOST_SHOWN = 8


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: the largest file that a host always loads")
    parser.add_argument("--write", action="store_true", help="move the sections")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    """Show what a split would move and save and, with --write, carry it out if it saves enough."""
    workspace, plan = Workspace(store=False), Plan()
    registered = registered_hosts(workspace.root)
    host_of = _hosts_by_root_file(workspace, registered)
    file = _root_file(workspace, list(host_of), arguments.file)
    document = RootDocument(_text_of(file))
    chooser = Chooser(workspace, document, file)
    moves = {}
    if chosen := chooser.moves():
        places = moving.destinations(workspace, registered)
        moves = moving.name_files(workspace, chosen, places)
        moving.plan_files(plan, workspace, file, document, moves, places)
        if not all(move.patterns for move in chosen):
            search_setting.add(plan, workspace.root, workspace.settings.search, f"{places.reference_folder}/")

    played, are_commits = trial.conversations(workspace)
    with tempfile.TemporaryDirectory(prefix="rulecue-split-") as scratch:
        copy = trial.Trial(workspace, scratch, played, list(host_of))
        before = after = copy.cost(host_of[file])
        if moves:
            copy.apply(plan, list(moves))
            after = copy.cost(host_of[file])
    saved = 1 - after["chars"] / before["chars"] if before["chars"] else 0
    moved = {part for move in chosen for part in move.section.with_subsections()}
    report = {
        "file": workspace.shown(file),
        "host": host_of[file].name,
        "commits": len(played) if are_commits else 0,
        "before": before,
        "after": after,
        "saved": round(saved, 3),
        "worthwhile": saved >= _LEAST_SAVING,
        "written": saved >= _LEAST_SAVING and arguments.write,
        "moves": [
            _section_as_json(document, move.section) | {"to": path, "paths": move.patterns}
            for path, move in moves.items()
        ],
        "stays": [
            _section_as_json(document, section) | {"reason": reason}
            for section, reason in chooser.reasons.items()
            if section not in moved and section.parent not in chooser.reasons
        ],
        "updates": [workspace.shown(change.path) for change in plan.changes() if change.before is not None],
    }
    if report["written"]:
        _carry_out(plan, workspace.root)
    if arguments.json:
        say_json(report)
    else:
        _print_report(report, host_of[file])
        if report["worthwhile"] and not registered:
            say(("No host runs rulecue here yet. `rulecue init` has it deliver the moved sections.", "yellow"))
    return 0


def _hosts_by_root_file(workspace: Workspace, registered: list[Host]) -> dict[str, Host]:
    """Map the real path of each file that a host loads at its start to that host. A registered one is preferred."""
    host_of: dict[str, Host] = {}
    for host in (*registered, *map(hosts.get, HOST_NAMES)):
        for path in root_file_chars(host, workspace.root):
            host_of.setdefault(os.path.realpath(workspace.absolute(path)), host)
    return host_of


def _root_file(workspace: Workspace, loaded: list[str], written: str | None) -> str:
    """Return the real path of the file to split. It is the team's, since what moves out of it will be committed."""
    shared = [
        file
        for file in loaded
        if Path(file).is_relative_to(workspace.root)
        and file.lower().endswith(formats.RULE_ENDINGS)
        and not (file.endswith(".local.md") or moving.is_ignored(workspace, workspace.shown(file)))
    ]
    if written:
        file = os.path.realpath(workspace.resolve(written))
        if not os.path.isfile(file):
            raise UserError(f"{written}: there is no such file; name a root file such as AGENTS.md")
        if neighbour := neighbour_named_by(_text_of(file)):
            file = os.path.realpath(os.path.join(os.path.dirname(file), neighbour))
        if file not in shared:
            cause = "it is not a file of the team's that a host loads at every start"
            raise UserError(f"{written}: {cause}; name a root file such as AGENTS.md, which git does not ignore")
        return file
    if not shared:
        raise UserError("the project has no AGENTS.md, CLAUDE.md or the like in UTF-8 that git does not ignore")
    # An always-on rule is split only if the user names it, or there is nothing else.
    outside_rule_folders = [file for file in shared if not workspace.shown(file).startswith(formats.RULE_FOLDERS)]
    # A second run must come back to the file that was split, even though another may now be larger.
    already_split = [file for file in outside_rule_folders if RootDocument(_text_of(file)).pointers]
    return max(already_split or outside_rule_folders or shared, key=os.path.getsize)


def _text_of(file: str) -> str:
    return Plan().read_text(file) or ""


def _carry_out(plan: Plan, root: str) -> None:
    """Make the changes, unless someone saved one of the files during the seconds that the trial took."""
    for change in plan.changes():
        if Plan().read(change.path) != change.before:
            raise UserError(f"{change.path}: it was saved just now, so nothing was changed; run this again")
    plan.apply(root)


def _section_as_json(document: RootDocument, section: RootSection) -> Json:
    lines = {"first_line": section.start + 1, "last_line": section.end}
    return {"title": section.title, **lines, "chars": utf16_length(document.text(section))}


def _print_report(report: Json, host: Host) -> None:
    played = count(report["commits"], "commit") if report["commits"] else "edits of one file"
    say((f"Characters in a conversation with {host.title}", "bold"), f", as the mean of {played}")
    costs = [(when, *report[when].values()) for when in ("before", "after")]
    say_table(("", "root files", "other rules", "total"), costs)
    if report["moves"]:
        say_heading(f"{count(len(report['moves']), 'section')} to move out of {report['file']}")
    for move in report["moves"]:
        say(f"  {move['title']}", (f" (line {move['first_line']}, {count(move['chars'], 'character')})", "dim"))
        say("    ", (move["to"], "green"), f", for {some(move['paths'])}" if move["paths"] else ", searched")
    if stays := sorted(report["stays"], key=lambda section: -section["chars"])[:_MOST_SHOWN]:
        say_heading("The longest sections that stay")
        say_table(("characters", "section"), [(each["chars"], f"{each['title']}: {each['reason']}") for each in stays])
    say()
    saving = f"{max(report['saved'], 0):.1%}"
    if not report["moves"]:
        say((f"No section of {report['file']} is worth moving, so don't bother.", "bold"), " Nothing was changed.")
    elif not report["worthwhile"]:
        say((f"This would save {saving}, which is under a fifth, so don't bother.", "bold"), " Nothing was changed.")
    elif report["written"]:
        say((f"Moved, which saves {saving}.", "bold"), f" Updated {some(report['updates'], _MOST_SHOWN)}.")
        say("Read the new files' patterns, and commit them together with these changes.")
    else:
        say((f"This would save {saving}.", "bold"), " Nothing was changed. `rulecue split --write` moves them.")
