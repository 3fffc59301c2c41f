"""Plans the files of a split: one for each moved section, the shorter root file, and the documents that link to it."""

import itertools
import json
import os
import re
from dataclasses import dataclass

from rulecue.commands.shared.terminal import some
from rulecue.commands.shared.workspace import Workspace
from rulecue.commands.split import links
from rulecue.commands.split.choosing import Move
from rulecue.commands.split.document import RootDocument, RootSection
from rulecue.core import git
from rulecue.core.checkouts import git_folders
from rulecue.core.problems import UserError
from rulecue.hosts.host import Host
from rulecue.install.changes import Plan, newline_of
from rulecue.rules import formats

_LONGEST_NAME = 40
# For each host that loads rules by their patterns, the names that show a team to be using it. Its format has its name.
_SIGNS_OF_HOST = {
    "claude": ("CLAUDE.md", ".claude"),
    "cursor": (".cursor", ".cursorrules"),
    "copilot": (".github/copilot-instructions.md", ".github/instructions"),
}
_REFERENCE_FOLDERS = (".agents/reference", "docs/agent-reference")


@dataclass(frozen=True)
class Destinations:
    """Where a project's moved sections go."""

    rule_format: formats.Format
    reference_folder: str


def destinations(workspace: Workspace, registered: list[Host]) -> Destinations:
    """Return the folders for rules and for references. The team's host loads the first by itself, if any does."""
    names = [host.name for host in registered if host.name in _SIGNS_OF_HOST]
    for name, signs in _SIGNS_OF_HOST.items():
        if any(os.path.lexists(workspace.absolute(sign)) for sign in signs):
            names.append(name)
    selected = formats.selected(workspace.settings.sources)
    wanted = [*map(formats.named, names), formats.named("agents-rules"), *selected]
    by_folder = {entry.places[0]: entry for entry in wanted if entry in selected and entry.places}
    rule_folder = _first_shared(workspace, list(by_folder))
    return Destinations(by_folder[rule_folder], _first_shared(workspace, list(_REFERENCE_FOLDERS)))


def _first_shared(workspace: Workspace, folders: list[str]) -> str:
    """Return the first folder whose new files teammates will get, since it is in the project and git sees it."""
    for folder in folders:
        path = workspace.absolute(folder)
        is_blocked = os.path.realpath(path) != path or os.path.isfile(path) or os.path.isfile(os.path.dirname(path))
        if not is_blocked and not is_ignored(workspace, f"{folder}/a.md"):
            return folder
    raise UserError(f"{some(folders)}: each is ignored by git or is not a plain folder; have git track one of them")


def is_ignored(workspace: Workspace, path: str) -> bool:
    """Return whether git ignores a path."""
    return bool(git_folders(workspace.root) and git.ignored(workspace.root, [path]))


def name_files(workspace: Workspace, moves: list[Move], places: Destinations) -> dict[str, Move]:
    """Give each section a new file, by its path from the root. No name is one that is taken, in any case of letters."""
    named: dict[str, Move] = {}
    for move in moves:
        folder, suffix = places.reference_folder, ".md"
        if move.patterns:
            folder, suffix = places.rule_format.places[0], places.rule_format.suffixes[0]
        existing = os.listdir(workspace.absolute(folder)) if os.path.isdir(workspace.absolute(folder)) else []
        # A host would load a file named like an instruction file, in a file system that ignores case.
        taken = {f"{folder}/{name}".lower() for name in (*existing, *formats.INSTRUCTION_FILES)} | named.keys()
        stem = "-".join(re.findall(r"[^\W_]+", short_title(move.section).lower()))[:_LONGEST_NAME].strip("-")
        numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        choices = (f"{folder}/{stem or 'section'}{number}{suffix}" for number in numbers)
        named[next(path for path in choices if path not in taken)] = move
    return named


def short_title(section: RootSection) -> str:
    """Return a heading without its markup and its remarks in brackets."""
    title = re.sub(r"[\[\]*`@<>]", "", links.without_targets(section.title))
    return re.sub(r"\s*[(（].*", "", title) or title


def plan_files(
    plan: Plan, workspace: Workspace, file: str, document: RootDocument, moves: dict[str, Move], places: Destinations
) -> None:
    """Plan to write each section to its file, the rest to the root file, and new links into other documents."""
    newline = newline_of("".join(document.lines_with_ends))
    # The file in which each line ends up.
    homes = [file] * len(document.lines)
    contents = {file: [document.byte_order_mark]}
    pointers = {}
    for path, move in moves.items():
        section, home = move.section, workspace.absolute(path)
        homes[section.start : section.end] = [home] * (section.end - section.start)
        contents[home] = [line + newline for line in _frontmatter(move, places.rule_format)]
        pointers[section.start] = _pointer(path, move) + newline
        # Without a gap, an underlined heading that follows would become part of the pointer's list item.
        if any(later.start == section.end and "#" not in document.lines[later.start] for later in document.sections):
            pointers[section.start] += newline

    new_anchors = _new_anchors(document, homes)
    labels = links.definitions(document.lines)
    for at, (line, home) in enumerate(zip(document.lines_with_ends, homes, strict=True)):
        contents[file].append(pointers.get(at, ""))
        lost = {label: target for label, (defined_at, target) in labels.items() if homes[defined_at] != home}
        relinker = links.Relinker(file, home, file, new_anchors, lost)
        contents[home].append(line if at in document.fenced else relinker.line(line))

    # The new files are written first, so that even a killed process leaves every line somewhere.
    rest = "".join(contents.pop(file))
    for home, lines in contents.items():
        plan.write(home, "".join(lines))
    # A team may keep AGENTS.md and CLAUDE.md as equal copies, which must stay equal.
    beside = [os.path.join(os.path.dirname(file), name) for name in formats.INSTRUCTION_FILES if "/" not in name]
    copies = [other for other in (file, *beside) if plan.bytes_of(other) == plan.read(file)]
    for copy in copies:
        plan.write(copy, rest)
    for path in workspace.files:
        other = workspace.absolute(path)
        if path.lower().endswith(formats.MARKDOWN) and other not in copies and not os.path.islink(other):
            _relink(plan, links.Relinker(other, other, file, new_anchors, {}))


def _relink(plan: Plan, relinker: links.Relinker) -> None:
    """Plan to rewrite another document's links to the headings that move."""
    content = plan.bytes_of(relinker.source).decode(errors="surrogateescape")
    if ".md#" in content:
        other = RootDocument(content)
        lines = [line if at in other.fenced else relinker.line(line) for at, line in enumerate(other.lines_with_ends)]
        plan.write(relinker.source, "".join([other.byte_order_mark, *lines]).encode(errors="surrogateescape"))


def _new_anchors(document: RootDocument, homes: list[str]) -> dict[str, tuple[str, str]]:
    """Map each anchor of the root file to its file and its name after the split. `homes` has each line's file."""
    old = dict(zip(document.sections, links.anchors(section.title for section in document.sections), strict=True))
    new: dict[str, tuple[str, str]] = {}
    for at, line in enumerate(document.lines):
        new |= {name.lower(): (homes[at], name) for name in re.findall(r"""<a (?:id|name)=["']([^"']+)""", line)}
    for home in set(homes):
        sections = [section for section in document.sections if homes[section.start] == home]
        for section, anchor in zip(sections, links.anchors(section.title for section in sections), strict=True):
            new[old[section]] = (home, anchor)
    return new


def _frontmatter(move: Move, rule_format: formats.Format) -> list[str]:
    """Return the lines above a moved section. The description keeps the heading that it stood under."""
    titles = [short_title(section) for section in (move.section.parent, move.section) if section]
    lines = [f"description: {json.dumps(': '.join(titles), ensure_ascii=False)}"]
    if move.patterns and rule_format.name == "cursor":
        # Cursor reads its patterns as bare text, and not as YAML.
        lines += [f"globs: {','.join(move.patterns)}", "alwaysApply: false"]
    elif move.patterns and rule_format.name == "copilot":
        lines.append(f"applyTo: {json.dumps(','.join(move.patterns), ensure_ascii=False)}")
    elif move.patterns:
        lines += [f"{rule_format.keys[0]}:", *(f"  - {json.dumps(item, ensure_ascii=False)}" for item in move.patterns)]
    return ["---", *lines, "---"]


def _pointer(path: str, move: Move) -> str:
    """Return the line that tells an agent without rulecue where a section is, and when to read it."""
    when = "when your task is about this"
    if move.patterns:
        when = "before you change " + ", ".join(f"`{pattern.removesuffix('**')}`" for pattern in move.patterns)
    return f"- {short_title(move.section)}: read `{path}` {when}."
