"""Answers which rules and settings apply to a file. The hook and every command ask here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from rulecue.core.problems import NOTE, WARNING, Problem
from rulecue.core.records import Record
from rulecue.core.settings import Settings, has_trellis
from rulecue.core.text import count
from rulecue.rules import personal
from rulecue.rules.formats import RULE_ENDINGS
from rulecue.rules.globs import best_match, fold
from rulecue.rules.index import Index, Inherited, candidates
from rulecue.rules.matches import Hit, Match, merge
from rulecue.rules.model import Rule
from rulecue.rules.project import Place, Project, Site, has_start_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rulecue.rules.ignores import Ignored, Ignores
    from rulecue.rules.text.body import Body

# The settings that decide which files an index has.
_SELECTING_KEYS = ("sources", "exclude", "checkouts", "always_on", "search")


class _Layers(Record):
    """The indexes and settings that apply in one folder."""

    # Those of the project, of the user, and of each sub-project down to the folder.
    indexes: list[Index]
    settings: Settings
    # What a sub-project further down inherits.
    inherited: Inherited
    # The settings of the nearest folder that has any, and whether any of the folders has Trellis.
    nearest: Mapping[str, Any]
    in_trellis: bool = False


class Library:
    """The rules of the project that a host was started in, as of one event or one command. Files are absolute."""

    def __init__(
        self,
        started_in: Sequence[str],
        keep_going: Callable[[int, int], bool] = lambda done, total: True,
        *,
        store: bool = True,
        overrides: Mapping[str, object] | None = None,
    ) -> None:
        """Open the library. Without `store` it writes nothing, and `overrides` are settings that win over all others.

        While rules are being read, `keep_going` is called now and then with the number done and their total. If it
        returns False, the rest are left for the next event.
        """
        self.project = Project(started_in, self._is_named_checkout)
        self.personal = personal.load(store=store)
        self._forced = {**self.personal.settings, **(overrides or {})}
        self.defaults = Settings.of(self._forced)
        # How many rule files were left for the next event.
        self.unread = 0
        self._keep_going = keep_going
        self.stores = store
        self._has_saved = False
        selecting = {key: value for key, value in self._forced.items() if key in _SELECTING_KEYS}
        self._outside = _Layers([], self.defaults, Inherited(None, [], selecting, self.personal.formats), {})
        self._layers: dict[tuple[str, tuple[str, ...]], _Layers] = {}
        self._loaded: list[Index] = []
        self._locate = cache(self.project.locate)
        self._bodies: dict[str, Body | None] = {}
        self._copies_among = cache(self._find_copies)
        self._ignores_of = cache(_ignores_of)
        self._not_made: set[Place] = set()

    def places(self, file: str) -> list[Place]:
        """Return where a file lies in the project: as it was named and, behind a link, as it really is."""
        return self._locate(file)

    def indexes(self, file: str) -> list[Index]:
        """Return the indexes whose rules may govern a file, the outermost first."""
        return [index for place in self.places(file) for index in self._layers_at(place).indexes]

    def has_checks(self, file: str) -> bool:
        """Return whether any rule of the projects that a file is in has a check."""
        return any(index.has_checks for index in self.indexes(file))

    def settings(self, file: str) -> Settings:
        """Return the settings nearest above a file."""
        places = self.places(file)
        return self._layers_at(places[0]).settings if places else self.defaults

    def searched(self, file: str) -> list[Rule]:
        """Return the documents that the `search` setting nearest above a file names, in the order of their paths."""
        places = self.places(file)
        if not places:
            return []
        indexes = self._layers_at(places[0]).indexes
        nearest = next((index for index in reversed(indexes) if index.settings is not None), indexes[0])
        return sorted(map(nearest.rule, nearest.stored.searched), key=lambda rule: rule.path)

    def match(self, files: Iterable[str]) -> list[Match]:
        """Return the rules that govern any of the files, in the order in which they are sent."""
        return merge(self.hits(files))

    def hits(self, files: Iterable[str]) -> list[Hit]:
        """Return a hit for each rule and each file that it governs."""
        return self.drop_ignored(self.possible_hits(files))

    def possible_hits(self, files: Iterable[str]) -> list[Hit]:
        """Return the hits as if git ignored none of the files. With a warm index, this starts no git."""
        hits: list[Hit] = []
        for index, files_here in self._by_index(files).items():
            hits += self._with_copies(index, list(_hits_in(index, files_here, of_checks=False)))
        return hits

    def drop_ignored(self, hits: Sequence[Hit], *, of_checks: bool = False) -> list[Hit]:
        """Drop the hits on ignored files, unless a pattern spells out the ignored name. git is asked once for all."""
        # A hit on a command has no place, since its path is the command's words.
        places = {hit: place for hit in hits for place in self.places(hit.file) if place.path == hit.path}
        by_checkout: dict[str, set[str]] = {}
        for place in set(places.values()):
            by_checkout.setdefault(place.checkout_folder, set()).add(place.path_in_checkout)
        for checkout, paths in by_checkout.items():
            self._ignores_of(checkout).ask(paths)
        reasons = {place: self._why_ignored(place) for place in set(places.values())}

        kept, dropped = [], set()
        for hit in hits:
            ignored = reasons[places[hit]] if hit in places else None
            # A rule that lives in the ignored folder is about that folder.
            if not ignored or len(ignored.top) < len(hit.rule.prefix):
                kept.append(hit)
                continue
            patterns = ignored.spelled_out(hit.rule.checked if of_checks else hit.rule.patterns)
            if found := best_match(patterns, fold(hit.path).split("/")[hit.rule.prefix.count("/") :]):
                kept.append(hit.replace(rank=found[0], pattern=found[1]))
            else:
                dropped.add((hit.file, hit.rule))
        for position, hit in enumerate(kept):
            copies = [rule for rule in hit.copies if (hit.file, rule) not in dropped]
            if len(copies) < len(hit.copies):
                kept[position] = hit.replace(copies=copies)
        return kept

    def check_hits(self, files: Iterable[str]) -> list[Hit]:
        """Return a hit for each rule that may have a check for one of the files, whether or not it governs the file."""
        asked = self._by_index(files).items()
        hits = [hit for index, files_here in asked for hit in _hits_in(index, files_here, of_checks=True)]
        return self.drop_ignored(hits, of_checks=True)

    def ignored(self, file: str) -> Ignored | None:
        """Return why git ignores a file, or None."""
        places = self.places(file)
        return self._why_ignored(places[0]) if places else None

    def note_not_made(self, files: Iterable[str]) -> None:
        """Note paths that a call only reads or removes. A missing one may be a folder, as after `rm -rf dist`."""
        self._not_made.update([place for file in files for place in self.places(file)])

    def body(self, rule: Rule) -> Body | None:
        """Return a rule's text, or None if its file changed after it was indexed. The next event has the new text."""
        key = rule.file + rule.body_hash
        if key not in self._bodies:
            from rulecue.rules.text import bodies

            self._bodies[key] = bodies.load(rule, store=self.stores)
        return self._bodies[key]

    def fingerprints_of(self, file: str) -> list[str]:
        """Return the fingerprints of the passages in a file that the host has loaded."""
        from rulecue.rules.text import bodies

        return bodies.fingerprints_of_file(file, store=self.stores)

    def copies(self, rule: Rule) -> Sequence[Rule]:
        """Return a rule and its copies in other formats, the fullest first. For one file, use `Hit.copies`."""
        for index in self._loaded:
            if namesakes := index.namesakes_of(rule):
                return self._copies_among(rule, tuple(namesakes))
        return (rule,)

    def rule_at(self, file: str) -> Rule | None:
        """Return the rule or the searched document that a file is, or None."""
        if not file.lower().endswith(RULE_ENDINGS):
            return None
        for place in self.places(file):
            for index in self._layers_at(place).indexes:
                if rule := index.rule_at(os.path.normpath(os.path.join(place.root, place.path))):
                    return rule
        # The user's rules, and those of the main checkout, lie outside the project.
        return next((rule for index in self._loaded if (rule := index.rule_at(file))), None)

    def problems(self) -> list[Problem]:
        """Return the errors and warnings in the rules and settings that have been loaded so far."""
        problems = list(self.personal.problems)
        for index in self._loaded:
            problems += [problem for problem in index.problems() if problem.level != NOTE]
        if self.unread:
            message = f"{count(self.unread, 'rule file')} had to wait for the next events to be indexed"
            problems.append(Problem(WARNING, "unread", ".", 1, message, "nothing needs doing"))
        return problems

    def _layers_at(self, place: Place, depth: int | None = None) -> _Layers:
        """Return what applies at a place or, with `depth`, in that many of the rule-holding folders above it."""
        prefixes = place.scopes[:depth]
        if not prefixes:
            return self._outside
        if (place.root, prefixes) not in self._layers:
            outer = self._layers_at(place, len(prefixes) - 1)
            self._layers[place.root, prefixes] = self._add_layer(place, prefixes[-1], outer)
        return self._layers[place.root, prefixes]

    def _add_layer(self, place: Place, prefix: str, outer: _Layers) -> _Layers:
        """Load the project or sub-project at `prefix`, and add its rules and settings to those around it."""
        site = Site(
            place.root,
            prefix,
            checkout=place.checkout_of(prefix),
            main=self.project.main_checkout(place.root),
            ignores=self._ignores_of,
            personal_folders=[os.path.join(place.root, folder) for folder in self.personal.folders],
            started_in=self.project.started_in,
        )
        index = self._load(site, outer.inherited, place.path)
        if not index:
            return outer
        indexes, nearest, inherited = [*outer.indexes, index], outer.nearest, outer.inherited
        if (own := index.settings) is not None:
            nearest = own
            excluded = [(prefix, written) for written in own.get("exclude", ())]
            inherited = inherited.replace(sources=own.get("sources"), exclude=[*inherited.exclude, *excluded])
        # A linked worktree borrows the main checkout's `.trellis` if git ignores that.
        folders = [os.path.join(root, prefix) for root in (site.root, site.main) if root]
        in_trellis = outer.in_trellis or any(map(has_trellis, folders))
        settings = Settings.of({**nearest, **self._forced}, in_trellis=in_trellis)
        if site.personal_folders and not prefix:
            of_person = inherited.replace(exclude=[], forced=inherited.forced | {"always_on": settings.always_on})
            indexes += filter(None, [self._load(site.replace(is_personal=True), of_person, place.path)])
        return _Layers(indexes, settings, inherited, nearest, in_trellis)

    def _load(self, site: Site, inherited: Inherited, touched: str) -> Index | None:
        """Return a site's index, up to date, or None for a sub-project that there is no time left to read."""
        index = Index.load(site, inherited)
        if not (index and index.is_current()):
            # Putting work off helps only if this event has saved some, so that the next one gets further.
            if site.prefix and self._has_saved and not self._keep_going(0, 1):
                self.unread += 1
                return None

            from rulecue.rules.indexing import build

            index = build(site, inherited, index, self._keep_going, touched)
            if self.stores and index.save():
                self._has_saved = True
                self.unread += index.stored.unread
        self._loaded.append(index)
        return index

    def _is_named_checkout(self, above: Place, path: str) -> bool:
        """Return whether the `checkouts` setting of the folder `above` names the checkout at a path."""
        answers = (index.names_checkout(path) for index in self._layers_at(above).indexes)
        return next((answer for answer in answers if answer is not None), False)

    def _by_index(self, files: Iterable[str]) -> dict[Index, list[tuple[str, Place]]]:
        """Map each index to those of the files that it may govern, with their places."""
        found: dict[Index, list[tuple[str, Place]]] = {}
        for file in files:
            for place in self.places(file):
                for index in self._layers_at(place).indexes:
                    found.setdefault(index, []).append((file, place))
        return found

    def _with_copies(self, index: Index, hits: list[Hit]) -> Iterator[Hit]:
        """Yield the hits with their `copies` filled in. Rules are copies only for a file that they all govern."""
        governing = {(hit.file, hit.rule) for hit in hits}
        for hit in hits:
            namesakes = tuple(rule for rule in index.namesakes_of(hit.rule) if (hit.file, rule) in governing)
            yield hit.replace(copies=self._copies_among(hit.rule, namesakes)) if len(namesakes) > 1 else hit

    def _find_copies(self, rule: Rule, namesakes: tuple[Rule, ...]) -> list[Rule]:
        from rulecue.rules.copies import copies_of

        return copies_of(rule, namesakes, store=self.stores)

    def _why_ignored(self, place: Place) -> Ignored | None:
        """Return why git ignores a place, with `top` from the project's root, or None."""
        ignores = self._ignores_of(place.checkout_folder)
        ignored = ignores.why(place.path_in_checkout, folder_if_missing=place in self._not_made)
        if not ignored:
            return None
        top = place.checkout_of(place.path) + ignored.top
        # Someone who starts the host in an ignored folder is working there, so it is not build output.
        if has_start_in(self.project.started_in, place.root, top):
            return None
        return ignored.replace(top=top)


def any_file_in(folder: str) -> str:
    """Return a made-up file in a folder, with which to ask the library about the folder."""
    return os.path.join(folder, "_")


def _ignores_of(checkout: str) -> Ignores:
    from rulecue.rules.ignores import Ignores

    return Ignores(checkout)


def _hits_in(index: Index, files: list[tuple[str, Place]], *, of_checks: bool) -> Iterator[Hit]:
    """Yield the hits of one index's rules, or of their checks, on some files."""
    paths = [fold(place.path) for _, place in files]
    names = [path.split("/")[index.prefix.count("/") :] for path in paths]
    table = index.stored.check_table if of_checks else index.stored.table
    for number, positions in candidates(table, paths).items():
        rule = index.rule(number)
        patterns = rule.checked if of_checks else rule.patterns
        for position in positions:
            file, place = files[position]
            if (found := best_match(patterns, names[position])) and not _is_own_file(rule, place):
                rank, pattern = found
                yield Hit(rule, (rule,), rank, pattern, file, place.path)


def _is_own_file(rule: Rule, place: Place) -> bool:
    if not place.path.lower().endswith(RULE_ENDINGS):
        return False
    return fold(os.path.realpath(place.real)) in (fold(os.path.realpath(rule.file)), fold(rule.target))
