"""Lists the rule files of one project or sub-project."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from rulecue.core.problems import ERROR, Problem
from rulecue.rules.formats import Format
from rulecue.rules.parse.scope import Source
from rulecue.system.checkouts import git_folders
from rulecue.system.stamps import UNSETTLED, settled_stamp

MAX_FOLDERS = 5000
# Files that only look like rules are read too, so that their authors can be told.
_SUFFIXES = (".md", ".mdc")


@dataclass
class Listing:
    sources: list[Source] = field(default_factory=list)
    # The paths whose change would change this listing, each stamped before it was read.
    watched: dict[str, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def watch(self, path: str) -> None:
        self.watched[path] = settled_stamp(path)


def discover(root: str, prefix: str, formats: list[Format]) -> Listing:
    listing = Listing()
    places = []
    for format in formats:
        for place in format.places:
            path = os.path.normpath(os.path.join(root, prefix, place))
            listing.watch(path)
            if os.path.lexists(path):
                places.append((path, format))
    ignored = ignored_paths(root, prefix, [path for path, _ in places], listing)
    found: dict[str, Source] = {}
    for path, format in places:
        if path not in ignored:
            files = _walk(path, format, root, listing) if os.path.isdir(path) and format.keys else [path]
            for file in files:
                found.setdefault(file, Source(file, format, root, prefix))
    listing.sources = list(found.values())
    return listing


def ignored_paths(root: str, prefix: str, paths: list[str], listing: Listing) -> set[str]:
    """Those of a sub-project's paths that are, or are in, a folder that git ignores."""
    if not prefix or not paths:
        return set()
    base = os.path.normpath(os.path.join(root, prefix))
    if "node_modules" in prefix.split("/"):
        return set(paths)
    checkout, ignore_files = base, []
    while True:
        ignore_files.append(os.path.join(checkout, ".gitignore"))
        listing.watch(ignore_files[-1])
        if (folders := git_folders(checkout)) or checkout == root:
            break
        checkout = os.path.dirname(checkout)
    if not folders or checkout == base:
        return set()
    listing.watch(os.path.join(folders.shared, "info", "exclude"))

    from rulecue.system import git

    def folder_to_ask(path: str) -> str:
        # git refuses a path that leads through a link.
        while path != base and (os.path.realpath(path) != path or not os.path.isdir(path)):
            path = os.path.dirname(path)
        return os.path.relpath(path, checkout).replace(os.sep, "/")

    asked = {path: folder_to_ask(path) for path in paths}
    try:
        ignored = git.ignored(checkout, sorted(set(asked.values())))
    except git.GitError as error:
        if not any(map(os.path.exists, ignore_files)):
            return set()
        message = f"its rules are not used, because git cannot say whether it is ignored ({error})"
        listing.problems.append(Problem(ERROR, "unreadable", prefix, 1, message, "make `git status` work here"))
        # No stamp equals this one, so the next event asks again.
        listing.watched[base] = UNSETTLED
        return set(paths)
    return {path for path, folder in asked.items() if folder in ignored}


def _walk(top: str, format: Format, root: str, listing: Listing) -> list[str]:
    def report(folder: str, message: str, fix: str) -> None:
        shown = os.path.relpath(folder, root).replace(os.sep, "/")
        listing.problems.append(Problem(ERROR, "unreadable", shown, 1, message, fix))

    files: list[str] = []
    visited = set()
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        real = os.path.realpath(folder)
        # A link to a folder above would bring in the whole project, or the whole disk.
        if real in visited or os.path.join(root, "").startswith(os.path.join(real, "")):
            continue
        visited.add(real)
        if len(visited) > MAX_FOLDERS:
            report(top, f"it has over {MAX_FOLDERS:,} folders, and the rest are not read", "remove links to big trees")
            break
        listing.watch(folder)
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            report(folder, f"the folder cannot be read: {error.strerror}", "mend its permissions")
            continue
        for name in names:
            path = os.path.join(folder, name)
            if os.path.isdir(path):
                # Real folders are taken first, so that a rule keeps its own path when a link leads to it too.
                waiting.insert(0 if os.path.islink(path) else len(waiting), path)
            # Editors and macOS leave lock and resource files beside the real one.
            elif name.lower().endswith(format.suffixes + _SUFFIXES) and not name.startswith((".#", "._", "~$")):
                files.append(path)
            elif not os.path.exists(path):
                listing.watch(path)
    return sorted(files)
