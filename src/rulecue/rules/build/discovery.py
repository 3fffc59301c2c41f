"""Lists the rule files of one project or sub-project, or the person's own."""

from __future__ import annotations

import os

from rulecue.core.problems import ERROR, Problem
from rulecue.core.settings import CONFIG_PATH
from rulecue.rules import formats, globs
from rulecue.rules.model import MAIN_CHECKOUT, PERSONAL, PROJECT
from rulecue.rules.parse.source import Source, is_inside, shown
from rulecue.rules.project import below
from rulecue.system.stamps import settled_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rulecue.rules.formats import Format
    from rulecue.rules.project import Site

MAX_FOLDERS = 5000
# Editors and macOS leave lock and resource files beside the real one.
_LITTER = (".#", "._", "~$")


class Listing:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.problems: list[Problem] = []
        # The paths whose change would change this listing, each stamped before it was read.
        self.watched: dict[str, int] = {}
        self._sources: dict[str, Source] = {}

    def sources(self) -> list[Source]:
        return list(self._sources.values())

    def watch(self, path: str) -> bool:
        """Whether the path is there."""
        if path not in self.watched:
            self.watched[path] = settled_stamp(path)
        return bool(self.watched[path]) or os.path.islink(path)

    def is_ignored(self) -> bool:
        """Whether the sub-project's own folder is one that git ignores. An ignored rule folder in it still counts."""
        site = self.site
        inside = site.prefix[len(site.checkout) :]
        if not inside or "node_modules" in inside.split("/"):
            return bool(inside)
        ignores = site.ignores(os.path.normpath(os.path.join(site.root, site.checkout)))
        # In a folder that is ignored as a whole, a rule still counts that a `!` line takes back.
        folder = site.folder
        held = [marker for marker in formats.MARKERS if os.access(below(folder, marker), os.F_OK)]
        held = held or ["any"]
        for file in ignores.depends_on(inside + held[0]):
            self.watch(file)
        return all(ignores.whole_folder(inside, marker) for marker in held)

    def locate(self, place: str) -> tuple[str, str]:
        """A place's path and its origin. The path is empty if neither this checkout nor the main one has it."""
        site = self.site
        if path := self._follow(site.folder, place):
            return path, PROJECT
        if site.main and not site.checkout and (path := self._follow(site.replace(root=site.main).folder, place)):
            ignores = site.ignores(site.main)
            for file in ignores.depends_on(site.prefix + place):
                self.watch(file)
            # One that is tracked there, and missing here, was removed on this branch.
            relative = site.prefix + place
            if ignores.why(relative, is_folder=os.path.isdir(path)) or ignores.why(f"{relative}/any.md"):
                return path, MAIN_CHECKOUT
        return "", PROJECT

    def _follow(self, folder: str, place: str) -> str:
        """Follows the links on the way that git checked out as text."""
        path = folder
        names = place.split("/")
        for depth, name in enumerate(names, 1):
            path = below(path, name)
            # A folder on the way changes for other reasons, so it is watched only until it is there.
            if depth < len(names) and path not in self.watched and os.path.isdir(path):
                continue
            if not self.watch(path):
                return ""
            may_be_folder = depth < len(names) or place not in (*formats.NOTES, CONFIG_PATH)
            if may_be_folder and os.path.isfile(path) and (target := self._linked_folder(path)):
                path = target
        return path

    def _linked_folder(self, file: str) -> str:
        from rulecue.rules.parse.trust import text_link

        target = text_link(file)
        return target if target and self.watch(target) and os.path.isdir(target) else ""

    def add_project(self, chosen: Iterable[Format]) -> None:
        """A file that two formats reach keeps the first, or the one that reaches it without a link."""
        site = self.site
        # `.claude/CLAUDE.md` and its like are about the folder above.
        has_notes = os.path.basename(site.folder) not in (".claude", ".gemini", ".codex") or not site.prefix
        through_text = []
        for format in chosen:
            for place in (*format.places, *format.notes) if has_notes else format.places:
                path, origin = self.locate(place)
                # Where names have no case, a page such as docs/gemini.md would pass for GEMINI.md.
                if not path or (globs.IGNORE_CASE and place in format.notes and not _is_spelt_so(path)):
                    continue
                is_linked = path != below(site.main if origin == MAIN_CHECKOUT else site.root, site.prefix + place)
                source = Source(path, format, site, origin, is_note=place in format.notes, through_text=is_linked)
                if is_linked:
                    through_text.append(source)
                else:
                    self._add(source)
                if site.main and origin == PROJECT and not (site.checkout or is_linked or source.is_note):
                    self._borrow_ignored_files(source, site.prefix + place)
        for source in through_text:
            self._add(source)

    def _borrow_ignored_files(self, own: Source, place: str) -> None:
        """A worktree has a tracked rule folder without what git ignores in it, such as `.claude/rules/local/`."""
        site = self.site
        folder = below(site.main, place)
        if not (self.watch(folder) and os.path.isdir(folder)) or os.path.islink(folder):
            return
        ignores = site.ignores(site.main)
        # A worktree that has an ignored folder was given its own on purpose.
        if ignores.why(place, is_folder=True):
            return
        theirs = own.replace(file=folder, origin=MAIN_CHECKOUT)
        for file, through_text in sorted(self._walk(theirs).items()):
            path = shown(file, site.main)
            if through_text or os.path.lexists(below(site.root, path)):
                continue
            for each in ignores.depends_on(path):
                self.watch(each)
            if ignores.why(path):
                self._sources.setdefault(file, theirs.replace(file=file))

    def add_searched(self, places: Iterable[str]) -> None:
        """Mark the rule files that `search` names, and add the other Markdown files there that git does not ignore."""
        site = self.site
        for place in places:
            path, origin = self.locate(place.rstrip("/"))
            if not path:
                continue
            top = Source(os.path.normpath(path), formats.DOCUMENT, site, origin, in_search=True)
            files = self._walk(top) if os.path.isdir(path) else {top.file: False}
            for file in sorted(files):
                if file in self._sources:
                    self._sources[file] = self._sources[file].replace(in_search=True)
                elif origin == PROJECT and not self._is_hidden(file):
                    self._sources[file] = top.replace(file=file, through_text=files[file])

    def _is_hidden(self, file: str) -> bool:
        checkout = os.path.normpath(os.path.join(self.site.root, self.site.checkout))
        ignores, path = self.site.ignores(checkout), shown(file, checkout)
        for each in ignores.depends_on(path):
            self.watch(each)
        return ignores.hides(path)

    def add_personal(self) -> None:
        for folder in self.site.personal_folders:
            if self.watch(folder):
                # Another tool's folder is read as that tool reads it.
                path = folder.replace(os.sep, "/")
                fitting = (entry for entry in formats.FORMATS.values() if path.endswith(entry.places))
                self._add(Source(folder, next(fitting, formats.FOLDER), self.site, PERSONAL))

    def _add(self, top: Source) -> None:
        found = self._walk(top) if os.path.isdir(top.file) and not top.is_note else {top.file: top.through_text}
        for file in sorted(found):
            if file not in self._sources:
                self._sources[file] = Source(file, top.format, top.site, top.origin, top.is_note, found[file])

    def _walk(self, top: Source) -> dict[str, bool]:
        """Each file, and whether it was reached through a link that git checked out as text."""
        # Files that only look like rules are read too, so that their authors can be told.
        suffixes = top.format.suffixes + formats.MARKDOWN
        files: dict[str, bool] = {}
        visited = set()
        waiting = [(top.file, top.through_text)]
        while waiting:
            folder, through_text = waiting.pop()
            real = os.path.realpath(folder)
            # A link to a folder above would bring in the whole project, or the whole disk.
            if real in visited or (is_inside(os.path.join(self.site.root, ""), real) and folder != self.site.root):
                continue
            visited.add(real)
            if len(visited) > MAX_FOLDERS:
                message = f"it has over {MAX_FOLDERS:,} folders, and the rest are not read"
                self._report(top.file, message, "remove links to big trees")
                break
            for entry in self._entries(folder):
                if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():
                    # Real folders are taken first, so that a rule keeps its own path when a link leads to it too.
                    waiting.insert(0 if entry.is_symlink() else len(waiting), (entry.path, through_text))
                elif entry.name.lower().endswith(suffixes) and not entry.name.startswith(_LITTER):
                    files[entry.path] = through_text
                elif entry.is_symlink():
                    self.watch(entry.path)
                elif "." not in entry.name and self.watch(entry.path) and (target := self._linked_folder(entry.path)):
                    waiting.insert(0, (target, True))
        return files

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        self.watch(folder)
        try:
            with os.scandir(folder) as entries:
                return sorted([entry for entry in entries if entry.name != ".git"], key=lambda entry: entry.name)
        except OSError as error:
            self._report(folder, f"the folder cannot be read: {error.strerror}", "mend its permissions")
            return []

    def _report(self, folder: str, message: str, fix: str) -> None:
        self.problems.append(Problem(ERROR, "unreadable", shown(folder, self.site.root), 1, message, fix))


def _is_spelt_so(path: str) -> bool:
    folder, name = os.path.split(path)
    try:
        return name in os.listdir(folder)
    except OSError:
        return True
