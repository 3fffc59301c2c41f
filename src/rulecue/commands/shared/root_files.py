"""Describes the instruction files that a host loads at the start of every conversation."""

import os
from collections.abc import Iterable

from rulecue import hosts
from rulecue.core.events import START, Event
from rulecue.core.problems import WARNING, Problem
from rulecue.core.text import count, utf16_length
from rulecue.hosts.host import Host
from rulecue.hosts.native import CutFile, files, is_inside
from rulecue.rules.parse import markdown
from rulecue.rules.project import shown


def root_file_chars(host: Host, root: str) -> dict[str, int]:
    """Map the path of each project file that a host loads when started at the root to the characters that it loads."""
    native, event, root = hosts.native_rules(host), _start_in(root), os.path.realpath(root)
    texts = {file: files.read(file) or "" for file in native.files_in_context(event)}
    texts |= {cut.file: cut.kept for cut in native.cut_files(event)}
    return {shown(file, root): utf16_length(text) for file, text in texts.items() if text and is_inside(file, root)}


def cut_problems(host: Host, root: str, paths: Iterable[str]) -> list[Problem]:
    """Return a warning for each instruction file that a host cuts short. `paths` are all the project's files."""
    native, root = hosts.native_rules(host), os.path.realpath(root)
    # A host that starts further down has more files to fit in its limit.
    folders = {os.path.dirname(path) for path in paths if os.path.basename(path).startswith("AGENTS.")}
    problems: dict[str, Problem] = {}
    for folder in sorted({"", *folders}):
        for cut in native.cut_files(_start_in(os.path.join(root, folder))):
            if cut.file not in problems and is_inside(cut.file, root):
                problems[cut.file] = _describe_cut(cut, host, root, folder)
    return list(problems.values())


def _describe_cut(cut: CutFile, host: Host, root: str, started_in: str) -> Problem:
    lines = (files.read(cut.file) or "").split("\n")
    headings = [block.start for block in markdown.scan(lines) if block.kind == markdown.HEADING]
    # The first section to lose text is the one that the cut falls in.
    titles = [lines[start].strip("# \r") for start in headings if start <= cut.whole_lines]
    who = f"{host.title}, when started in {started_in}/," if started_in else host.title
    lost = count(os.path.getsize(cut.file) - len(cut.kept.encode()), "byte")
    message = f"{who} loads {cut.limit:,} bytes of instruction files, and drops this one's last {lost}"
    if titles:
        message += f', starting in the section "{titles[-1]}"'
    fix = "rulecue sends the rest before a write; for those without rulecue, shorten it with `rulecue split`"
    return Problem(WARNING, "cut", shown(cut.file, root), cut.whole_lines + 1, message, fix)


def _start_in(folder: str) -> Event:
    return Event(START, "simulation", folder, (folder,))
