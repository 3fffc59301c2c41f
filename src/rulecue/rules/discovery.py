"""Finds the settings and the rule files of one project, of one sub-project or of the user."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rulecue.core import text
from rulecue.core.cache import storable_stat_hash
from rulecue.core.checkouts import home, is_checkout
from rulecue.core.problems import ERROR, Problem
from rulecue.core.settings import CONFIG_PATHS
from rulecue.rules import formats, globs
from rulecue.rules.formats import Format
from rulecue.rules.ignores import Ignores
from rulecue.rules.index import Inherited
from rulecue.rules.model import MAIN_CHECKOUT, PERSONAL, PROJECT, Pattern
from rulecue.rules.parse.glob_compiler import exclusion
from rulecue.rules.parse.includes import neighbour_named_by
from rulecue.rules.parse.trust import declares_patterns, text_link
from rulecue.rules.project import RuleSource, Site, below, is_inside, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_FOLDERS = 5000
# Editors and macOS leave lock and resource files beside the real one.
_EDITOR_FILE_PREFIXES = (".#", "._", "~$")
# A file that only points to another is shorter than this.
_MAX_POINTER_BYTES = 4096


def discover(site: Site, inherited: Inherited) -> Listing:
    """Read a site's settings, and list the rule files and searched documents that they select."""
    listing = Listing(site)
    listing.check_if_ignored()
    if listing.is_ignored:
        return listing
    if not site.is_personal:
        for place in CONFIG_PATHS:
            listing.read_settings(place)
    own = listing.settings
    in_force = {**(own or {}), **inherited.forced}
    # In a sub-project, an always-on rule governs its folder whatever the setting says.
    listing.site = site.replace(always_on=bool(in_force.get("always_on")) and not site.prefix)
    if site.is_personal:
        listing.add_personal()
    else:
        listing.add_formats(chosen_formats(site, inherited, own))
        if own is not None or not site.prefix:
            listing.add_searched(in_force.get("search", ()))

    # A sub-project's `exclude` adds to those of the projects around it, and the user's replaces them all.
    excluded = [*inherited.exclude, *((site.prefix, written) for written in (own or {}).get("exclude", ()))]
    if "exclude" in inherited.forced:
        excluded = [("", written) for written in inherited.forced["exclude"]]
    listing.remove_excluded(excluded)

    instruction_files = [source.file for source in listing.sources.values() if source.is_instruction_file]
    for file in instruction_files:
        listing.sources[file] = listing.sources[file].replace(beside=instruction_files)
    return listing


def chosen_formats(site: Site, inherited: Inherited, own: Mapping[str, Any] | None) -> list[Format]:
    """Return the formats that the `sources` setting selects. `own` are the site's own settings, if it has any."""
    sources = inherited.forced.get("sources", inherited.sources if own is None else own.get("sources"))
    if site.folder == home():
        # Other tools' folders in the home are the user's, and count only through the user's own `sources`.
        return [format for format in formats.selected(sources) if format.name == "trellis"]
    return formats.selected(sources, inherited.added_formats)


class Listing:
    """Collects the rule files of a site, and the paths whose change would change that collection."""

    def __init__(self, site: Site) -> None:
        self.site = site
        # By file, in the order in which they were found.
        self.sources: dict[str, RuleSource] = {}
        self.settings: dict[str, Any] | None = None
        self.problems: list[Problem] = []
        # Each path is hashed before it is read, so that a change in between is noticed by the next event.
        self.watched: dict[str, int] = {}
        self.ignored_folder = ""
        self.is_ignored = False
        self._walked: set[str] = set()

    def check_if_ignored(self) -> None:
        """Find out whether git ignores the sub-project's own folder, so that its rules do not count."""
        site = self.site
        folder = site.prefix[len(site.checkout) :]
        before, found, _ = f"/{folder}".partition("/node_modules/")
        if found:
            self.ignored_folder = site.checkout + f"{before}/node_modules"[1:]
        elif folder:
            ignores = site.ignores(site.checkout_folder)
            names = [name for name in formats.MARKERS if os.path.exists(below(site.folder, name))] or ["any"]
            if top := ignores.ignored_folder(folder, names):
                self.ignored_folder = site.checkout + top
            self._watch_ignore_files(ignores, folder + names[0])
        self.is_ignored = bool(self.ignored_folder) and not site.has_start_in(self.ignored_folder)

    def read_settings(self, place: str) -> None:
        """Read one of the site's configuration files, if it exists. Its settings win over those read before."""
        file, _ = self.locate(place)
        if not file:
            return

        from rulecue.rules.parse import config_file

        folder = self.site.folder
        folder_hash = storable_stat_hash(folder)
        settings, problems = config_file.read_file(file, shown(file, self.site.root), folder)
        if settings is not None:
            self.settings = (self.settings or {}) | settings
        if problems:
            # An unknown name in `sources` stops being a mistake once a folder of that name is made.
            self.watched[folder] = folder_hash
        self.problems += problems

    def locate(self, place: str) -> tuple[str, str]:
        """Return the absolute path and the origin of a place such as `.claude/rules`. The path is "" if it is missing.

        A worktree that lacks an ignored place uses the main checkout's. A tracked one was removed on this branch.
        """
        site = self.site
        if path := self._follow(site.folder, place):
            return path, PROJECT
        if site.main and not site.checkout and (path := self._follow(site.replace(root=site.main).folder, place)):
            ignores = site.ignores(site.main)
            self._watch_ignore_files(ignores, site.prefix + place)
            if ignores.why(site.prefix + place):
                return path, MAIN_CHECKOUT
        return "", PROJECT

    def add_formats(self, chosen: Iterable[Format]) -> None:
        """Add the rule files of some formats. One that is reached twice keeps the format that needs no link for it."""
        site = self.site
        found = [source for format in chosen for source in self._places_of(format)]
        for source in sorted(found, key=lambda source: source.through_text):
            self._add(source)
            is_plain_rule = not (source.through_text or source.is_instruction_file)
            if site.main and not site.checkout and source.origin == PROJECT and is_plain_rule:
                self._borrow_ignored_files(source)

    def add_personal(self) -> None:
        """Add the rules in the user's own folders. Another tool's folder is read in that tool's format."""
        for folder in filter(self._watch, self.site.personal_folders):
            path = folder.replace(os.sep, "/")
            fitting = (format for format in formats.FORMATS.values() if path.endswith(format.places))
            self._add(RuleSource(folder, next(fitting, formats.FOLDER), self.site, PERSONAL))

    def add_searched(self, places: Iterable[str]) -> None:
        """Mark the rule files that `search` names, and add the other Markdown files there that git does not ignore."""
        for place in places:
            path, origin = self.locate(place.rstrip("/"))
            if not path:
                continue
            path = os.path.normpath(path)
            if origin == PROJECT:
                for file in self._documents(path):
                    self.sources[file] = RuleSource(file, formats.DOCUMENT, self.site)
            files = [file for file in self.sources if file == path or is_inside(file, path)]
            # A file that git ignores is private, unless the team keeps its whole rule folder out of git. A project can
            # name any folder in `sources`, so that exception does not hold for those.
            checkout = self.site.checkout_folder
            may_be_private = files
            if origin != PROJECT or self._ignored_among([os.path.join(path, "any.md")], checkout):
                may_be_private = [file for file in files if self.sources[file].format.name == formats.FOLDER.name]
            ignored = set(self._ignored_among(may_be_private, checkout))
            for file in files:
                if file.lower().endswith(formats.MARKDOWN) and file not in ignored:
                    self.sources[file] = self.sources[file].replace(in_search=True)

    def remove_excluded(self, excluded: Sequence[tuple[str, str]]) -> None:
        """Remove the files that `exclude` names. Each pattern comes after the folder that it starts at."""
        by_prefix: dict[str, list[Pattern]] = {}
        for prefix, written in excluded:
            by_prefix.setdefault(prefix, []).append(exclusion(written))
        removed = []
        for prefix, patterns in by_prefix.items():
            for source in list(self.sources.values()):
                if globs.best_match(patterns, globs.fold(source.path_in_its_checkout[len(prefix) :]).split("/")):
                    del self.sources[source.file]
                    if source.is_instruction_file:
                        removed.append(source.file)
        # A CLAUDE.md that only imports an excluded AGENTS.md would bring that file back.
        for source in list(self.sources.values()):
            if source.is_instruction_file and removed and _only_points_to(source.file, removed):
                del self.sources[source.file]

    def _watch(self, path: str) -> bool:
        """Make the index depend on a path, and return whether the path exists."""
        if path not in self.watched:
            self.watched[path] = storable_stat_hash(path)
        return bool(self.watched[path]) or os.path.islink(path)

    def _watch_ignore_files(self, ignores: Ignores, path: str) -> None:
        for file in ignores.depends_on(path):
            self._watch(file)

    def _follow(self, folder: str, place: str) -> str:
        """Return the path of a place below a folder, or "". Follow links on the way that git checked out as text."""
        path = folder
        names = place.split("/")
        for depth, name in enumerate(names, 1):
            path = below(path, name)
            # A folder on the way changes for other reasons, so it is watched only until it exists.
            if depth < len(names) and path not in self.watched and os.path.isdir(path):
                continue
            if not self._watch(path):
                return ""
            may_be_folder = depth < len(names) or place not in (*formats.INSTRUCTION_FILES, *CONFIG_PATHS)
            if may_be_folder and os.path.isfile(path) and (target := self._linked_folder(path)):
                path = target
        return path

    def _linked_folder(self, file: str) -> str:
        """Return the folder that a file names, if it is a link that git checked out as text, or else ""."""
        target = text_link(file)
        return target if target and self._watch(target) and os.path.isdir(target) else ""

    def _places_of(self, format: Format) -> Iterator[RuleSource]:
        """Yield those of a format's folders and single files that exist."""
        site = self.site
        instruction_files = format.instruction_files
        # `.claude/CLAUDE.md` and its like are about the folder above.
        if site.prefix and os.path.basename(site.folder) in (".claude", ".gemini", ".codex"):
            instruction_files = ()
        for place in (*format.places, *instruction_files):
            path, origin = self.locate(place)
            # Where names have no case, a page such as docs/gemini.md would pass for GEMINI.md.
            if not path or (globs.IGNORE_CASE and place in instruction_files and not _has_exact_case(path)):
                continue
            is_linked = path != below(site.main if origin == MAIN_CHECKOUT else site.root, site.prefix + place)
            yield RuleSource(
                path, format, site, origin, is_instruction_file=place in instruction_files, through_text=is_linked
            )

    def _add(self, top: RuleSource) -> None:
        """Add a single rule file, or all those below a folder."""
        found = {top.file: top.through_text}
        if top.format is formats.SKILL or (os.path.isdir(top.file) and not top.is_instruction_file):
            found = self._walk(top)
        for file in sorted(found):
            self.sources.setdefault(file, top.replace(file=file, through_text=found[file]))

    def _skills_with_paths(self, folder: str) -> list[str]:
        """Return the SKILL.md of each skill in a folder that has `paths`. The other skills are not rules."""
        skills = self._entries(folder) if os.path.isdir(folder) else []
        files = [os.path.join(skill.path, "SKILL.md") for skill in skills]
        return [file for file in files if self._watch(file) and declares_patterns(file, *formats.SKILL.keys)]

    def _borrow_ignored_files(self, own: RuleSource) -> None:
        """Add the main checkout's ignored files in a tracked rule folder, such as those in `.claude/rules/local/`."""
        site = self.site
        place = shown(own.file, site.root)
        folder = below(site.main, place)
        if not (self._watch(folder) and os.path.isdir(folder)) or os.path.islink(folder):
            return
        theirs = own.replace(file=folder, origin=MAIN_CHECKOUT)
        files = [file for file, through_text in sorted(self._walk(theirs).items()) if not through_text]
        missing = [file for file in files if not os.path.lexists(below(site.root, shown(file, site.main)))]
        # A worktree that has its own copy of an ignored folder was given it on purpose.
        if missing and not site.ignores(site.main).why(place):
            for file in self._ignored_among(missing, site.main):
                self.sources.setdefault(file, theirs.replace(file=file))

    def _ignored_among(self, files: list[str], checkout: str) -> list[str]:
        """Return those of some absolute paths that git ignores, and watch what the answer depends on."""
        ignores = self.site.ignores(checkout)
        paths = {file: shown(file, checkout) for file in files if is_inside(file, checkout)}
        ignores.ask(paths.values())
        for path in paths.values():
            self._watch_ignore_files(ignores, path)
        return [file for file, path in paths.items() if ignores.why(path)]

    def _walk(self, top: RuleSource) -> dict[str, bool]:
        """Map each rule file below a folder to whether it was reached through a link that git checked out as text."""
        if top.format is formats.SKILL:
            return dict.fromkeys(self._skills_with_paths(top.file), top.through_text)
        # Markdown with the wrong suffix is read too, so that its author can be told.
        suffixes = top.format.suffixes + formats.MARKDOWN
        files: dict[str, bool] = {}
        visited = set()
        waiting = [(top.file, top.through_text)]
        while waiting:
            folder, through_text = waiting.pop()
            real = os.path.realpath(folder)
            # A link to a folder above the project would bring in the whole project, or the whole disk.
            is_above = is_inside(os.path.join(self.site.root, ""), real)
            if real in visited or is_above or folder.replace(os.sep, "/").endswith(formats.NOT_RULE_FOLDERS):
                continue
            visited.add(real)
            self._walked.add(folder)
            if self._is_too_many(len(visited), top.file):
                break
            for entry in self._entries(folder):
                if os.path.isdir(entry):
                    # Real folders are taken first, so that a rule keeps its own path when a link leads to it too.
                    waiting.insert(0 if entry.is_symlink() else len(waiting), (entry.path, through_text))
                elif entry.name.lower().endswith(suffixes):
                    files[entry.path] = through_text
                elif entry.is_symlink():
                    self._watch(entry.path)
                elif "." not in entry.name and self._watch(entry.path) and (target := self._linked_folder(entry.path)):
                    waiting.insert(0, (target, True))
        return files

    def _documents(self, top: str) -> Iterator[str]:
        """Yield the Markdown files at or below a path that are not listed yet and not ignored.

        The walk goes level by level, so that git is asked once for each level and no ignored folder is entered.
        """
        level, folders = [top], 0
        while level := [path for path in level if path not in self.sources and path not in self._walked]:
            ignored = set(self._ignored_among(level, self.site.checkout_folder))
            kept, level = [path for path in level if path not in ignored], []
            for path in kept:
                if os.path.isdir(path) and (path == top or not (os.path.islink(path) or is_checkout(path))):
                    folders += 1
                    level += [entry.path for entry in self._entries(path) if _may_hold_markdown(entry)]
                elif path.lower().endswith(formats.MARKDOWN):
                    yield path
            if self._is_too_many(folders, top):
                return

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        """Return a folder's entries by name, without `.git` and what editors leave behind."""
        self._watch(folder)
        try:
            with os.scandir(folder) as entries:
                outside_git = [entry for entry in entries if entry.name != ".git"]
                kept = [entry for entry in outside_git if not entry.name.startswith(_EDITOR_FILE_PREFIXES)]
        except OSError as error:
            self._report(folder, f"the folder cannot be read: {error.strerror}", "fix its permissions")
            return []
        return sorted(kept, key=lambda entry: entry.name)

    def _is_too_many(self, folders: int, top: str) -> bool:
        """Return whether a walk has seen too many folders, and report it if so."""
        if folders > MAX_FOLDERS:
            message = f"it has over {MAX_FOLDERS:,} folders, and the rest are not read"
            self._report(top, message, "remove links to big trees")
        return folders > MAX_FOLDERS

    def _report(self, folder: str, message: str, fix: str) -> None:
        self.problems.append(Problem(ERROR, "unreadable", shown(folder, self.site.root), 1, message, fix))


def _may_hold_markdown(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir(follow_symlinks=False):
        return entry.name != "node_modules"
    return entry.name.lower().endswith(formats.MARKDOWN)


def _has_exact_case(path: str) -> bool:
    folder, name = os.path.split(path)
    try:
        return name in os.listdir(folder)
    except OSError:
        return True


def _only_points_to(file: str, neighbours: list[str]) -> bool:
    """Return whether a file is a link to one of the files beside it, or says nothing but its name."""
    if os.path.realpath(file) in neighbours:
        return True
    try:
        name = neighbour_named_by(text.decode(text.read_bytes(file, _MAX_POINTER_BYTES), whole=False))
    except text.Unreadable:
        return False
    return os.path.join(os.path.dirname(file), name) in neighbours
