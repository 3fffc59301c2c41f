"""Answers which rules govern a set of files. The hook and every command ask here, and nothing else builds an index."""

from __future__ import annotations

import os

from rulecue.core.problems import NOTE, WARNING, Problem
from rulecue.core.records import Record
from rulecue.core.settings import Settings
from rulecue.core.text import count
from rulecue.rules import personal
from rulecue.rules.formats import RULE_ENDINGS
from rulecue.rules.globs import best_match, fold, rank_of
from rulecue.rules.matches import Hit, merge
from rulecue.rules.project import Project, Site
from rulecue.rules.store import index as indexes
from rulecue.rules.store.index import MANY_RULES, STRIDE, Given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from rulecue.rules.body import Body
    from rulecue.rules.ignored_places import IgnoredPlaces
    from rulecue.rules.ignores import Ignored, Ignores
    from rulecue.rules.matches import Match
    from rulecue.rules.model import Rule
    from rulecue.rules.project import Place
    from rulecue.rules.store.index import Index, Pace

# The settings that decide which rules an index has.
_CHOOSING = ("sources", "exclude", "checkouts", "always_on", "search")


class _Scope(Record):
    """What applies in one folder."""

    # Those of the project, of the person, and of each sub-project down to it.
    indexes: list[Index]
    settings: Settings
    # What the index of a sub-project in it is given.
    given: Given


class Library:
    def __init__(
        self,
        started_in: Sequence[str],
        pace: Pace = lambda done, total: True,
        *,
        store: bool = True,
        overrides: Mapping[str, object] | None = None,
        hurried: bool = False,
    ) -> None:
        """Without `store` nothing is written. `overrides` are settings that win over all others.

        A `hurried` library checks a very large index whole only every few seconds.
        """
        self.project = Project(started_in, self._is_named_checkout)
        self.personal = personal.load(store=store)
        self._started_in = started_in
        self._pace = pace
        self._store = store
        self._hurried = hurried
        self._forced = {**self.personal.settings, **(overrides or {})}
        self.defaults = Settings.of(self._forced)
        choosing = {key: value for key, value in self._forced.items() if key in _CHOOSING}
        self._outside = _Scope([], self.defaults, Given(None, [], choosing, self.personal.formats))
        self._scopes: dict[tuple[str, tuple[str, ...]], _Scope] = {}
        self._loaded: list[Index] = []
        # How many rule files the deadline left for the next event, which will go on from here.
        self.unread = 0
        self._has_saved = False
        self._places: dict[str, list[Place]] = {}
        self._settings: dict[str, Settings] = {}
        self._bodies: dict[str, Body | None] = {}
        self._copies: dict[str, Sequence[Rule]] = {}
        self._ignored_places: IgnoredPlaces | None = None
        self._not_made: set[Place] = set()

    def places(self, file: str) -> list[Place]:
        if file not in self._places:
            self._places[file] = self.project.locate(file)
        return self._places[file]

    def _scope(self, place: Place, depth: int | None = None) -> _Scope:
        prefixes = place.scopes[:depth]
        scope = self._scopes.get((place.root, prefixes)) if prefixes else self._outside
        if not scope:
            scope = self._enter(place, prefixes[-1], self._scope(place, len(prefixes) - 1))
            self._scopes[place.root, prefixes] = scope
        return scope

    def _enter(self, place: Place, prefix: str, outer: _Scope) -> _Scope:
        root = place.root
        folders = [os.path.join(root, folder) for folder in self.personal.folders]
        site = Site(root, prefix, place.checkout_of(prefix), self.project.main_checkout(root), self._ignores, folders)
        may_be_exempt = bool(prefix) and list(self._started_in) != [root]
        given = outer.given.replace(is_exempt=may_be_exempt and self._git().is_exempt(root, prefix))
        index = self._index(site, given)
        if not index:
            return outer
        found, settings = [index], outer.settings
        if (own := index.settings) is not None:
            settings = Settings.of(own | self._forced)
            excluded = [(prefix, written) for written in own.get("exclude", ())]
            given = given.replace(sources=own.get("sources"), exclude=[*given.exclude, *excluded])
        if folders and not prefix:
            forced = given.forced | {"always_on": settings.always_on}
            of_person = given.replace(exclude=[], forced=forced, personal_folders=folders)
            found += filter(None, [self._index(site, of_person)])
        return _Scope([*outer.indexes, *found], settings, given)

    def _index(self, site: Site, given: Given) -> Index | None:
        """None for a sub-project that there is no time left for."""
        index = indexes.load(site, given)
        if not (index and index.is_current(given, hurried=self._hurried)):
            if site.prefix and self._has_saved and not self._pace(0, 1):
                self.unread += 1
                return None

            from rulecue.rules.build.indexing import build

            index = build(site, given, index, self._pace)
            self._save(index, index.unread)
        self._loaded.append(index)
        return index

    def _save(self, index: Index, unread: int) -> None:
        if self._store and index.save():
            self._has_saved = True
            self.unread += unread

    def _is_named_checkout(self, above: Place, path: str) -> bool:
        for index in self._scope(above).indexes:
            names = fold(path[len(index.prefix) : -1]).split("/")
            patterns = index.checkouts()
            if any(pattern.excludes and rank_of(pattern, names) for pattern in patterns):
                return False
            # `orders/` and `orders/**` name what is in the checkout, and so the checkout too.
            if best_match(patterns, names) or best_match(patterns, [*names, ".git"]):
                return True
        return False

    def indexes(self, file: str) -> list[Index]:
        return [index for place in self.places(file) for index in self._scope(place).indexes]

    def settings(self, file: str) -> Settings:
        if file not in self._settings:
            places = self.places(file)
            self._settings[file] = (self._scope(places[0]) if places else self._outside).settings
        return self._settings[file]

    def searched(self, file: str) -> list[Rule]:
        """Return the documents that the `search` setting nearest above a file names, in the order of their paths."""
        places = self.places(file)
        indexes = self._scope(places[0]).indexes if places else []
        configured = [index for index in indexes if index.settings is not None] or indexes[:1]
        if not configured:
            return []
        rules = map(configured[-1].rule, configured[-1].stored.searched)
        return sorted([rule for rule in rules if rule.is_searched], key=lambda rule: rule.path)

    def body(self, rule: Rule) -> Body | None:
        """None if the rule's file has changed since the index was read. The next event will have the new one."""
        key = rule.file + rule.body_hash
        if key not in self._bodies:
            from rulecue.rules.store import bodies

            self._bodies[key] = bodies.load(rule, keep=self._store)
        return self._bodies[key]

    def fingerprints_of(self, file: str) -> list[str]:
        """Those of the passages in a file that the host has loaded."""
        from rulecue.rules.store import context_files

        return context_files.fingerprints(file, keep=self._store)

    def copies(self, rule: Rule) -> Sequence[Rule]:
        """The rule and its copies in other formats, the fullest first."""
        holders = [index for index in self._loaded if rule.file in index.namesakes]
        return self._copies_in(holders[0], rule) if holders else (rule,)

    def _copies_in(self, index: Index, rule: Rule) -> Sequence[Rule]:
        if rule.file not in index.namesakes:
            return (rule,)
        if rule.file not in self._copies:
            from rulecue.rules.store import families

            namesakes = [index.rule(number) for number in index.namesakes[rule.file]]
            for family in families.load(namesakes, keep=self._store):
                self._copies.update({each.file: family for each in family})
        return self._copies[rule.file]

    def rule_at(self, file: str) -> Rule | None:
        """The rule that this file is, if it is one."""
        if not file.lower().endswith(RULE_ENDINGS):
            return None
        for place in self.places(file):
            for index in self._scope(place).indexes:
                if rule := index.rule_at(os.path.normpath(os.path.join(place.root, place.path))):
                    return rule
        # The person's rules, and those of the main checkout, lie outside the project.
        return next((rule for index in self._loaded if (rule := index.rule_at(file))), None)

    def problems(self) -> list[Problem]:
        """What is wrong in the rules and settings that have been looked at. Notes are left to `check`."""
        problems = list(self.personal.problems)
        for index in self._loaded:
            problems += [problem for problem in index.known_problems() if problem.level != NOTE]
        if self.unread:
            message = f"{count(self.unread, 'rule file')} had to wait for the next events to be indexed"
            problems.append(Problem(WARNING, "unread", ".", 1, message, "nothing needs doing"))
        return problems

    def _git(self) -> IgnoredPlaces:
        """An event that no rule bears on never needs it."""
        if not self._ignored_places:
            from rulecue.rules.ignored_places import IgnoredPlaces

            self._ignored_places = IgnoredPlaces(self._started_in, store=self._store)
        return self._ignored_places

    def _ignores(self, checkout: str) -> Ignores:
        return self._git().of_checkout(checkout)

    def ignored(self, file: str) -> Ignored | None:
        """Why git ignores the file, if it does. Then only a pattern that spells out the ignored name governs it."""
        places = self.places(file)
        return self._why_ignored(places[0]) if places else None

    def note_not_made(self, files: Iterable[str]) -> None:
        """Paths that a call only reads or removes. A missing one may be a folder, as `dist` is after `rm -rf dist`."""
        self._not_made.update([place for file in files for place in self.places(file)])

    def _why_ignored(self, place: Place) -> Ignored | None:
        return self._git().why(place, folder_if_missing=place in self._not_made)

    def match(self, files: Iterable[str]) -> list[Match]:
        return merge(self.hits(files))

    def hits(self, files: Iterable[str], *, even_ignored: bool = False) -> list[Hit]:
        asked = self._by_index(files).items()
        return [hit for index, places in asked for hit in self._hits(index, places, even_ignored=even_ignored)]

    def check_hits(self, files: Iterable[str]) -> list[Hit]:
        """The rules that may have a check for these files, whether or not they govern them."""
        asked = [(index, places) for index, places in self._by_index(files).items() if index.has_checks]
        return [hit for index, places in asked for hit in self._hits(index, places, of_checks=True)]

    def _by_index(self, files: Iterable[str]) -> dict[Index, list[tuple[str, Place]]]:
        asked: dict[Index, list[tuple[str, Place]]] = {}
        for file in files:
            for place in self.places(file):
                for index in self._scope(place).indexes:
                    asked.setdefault(index, []).append((file, place))
        return asked

    def _hits(
        self, index: Index, places: list[tuple[str, Place]], *, of_checks: bool = False, even_ignored: bool = False
    ) -> Iterator[Hit]:
        paths = [fold(place.path) for _, place in places]
        depth = index.prefix.count("/")
        names = [path.split("/")[depth:] for path in paths]
        may_be_rules = {at for at, path in enumerate(paths) if path.lower().endswith(RULE_ENDINGS)}
        by_rule = index.candidates(paths, of_checks=of_checks)
        self._read_in_time(index, [number for number in by_rule if not index.is_read(number)], by_rule)
        for number, candidates in by_rule.items():
            rule = index.rule(number)
            patterns = rule.checked if of_checks else rule.patterns
            for at in candidates:
                found = best_match(patterns, names[at])
                file, place = places[at]
                if not found or (at in may_be_rules and _is_own_file(rule, place)):
                    continue
                # A rule that lives in the ignored folder is about that folder.
                if not even_ignored and (ignored := self._why_ignored(place)) and len(ignored.top) >= len(rule.prefix):
                    found = best_match(ignored.spelled_out(patterns), names[at])
                if found:
                    rank, pattern = found
                    copies = (rule,) if of_checks else self._copies_in(index, rule)
                    yield Hit(rule, copies, rank, pattern, file, place.path)
        if index.has_news:
            self._save(index, 0)
        if self._store and may_be_rules and len(index.stored.entries) > MANY_RULES:
            from rulecue.rules.store import rechecks

            # The call may be about to edit a rule.
            rechecks.hasten()

    def _read_in_time(self, index: Index, sketched: list[int], by_rule: dict[int, list[int]]) -> None:
        """Reads the sketched rules among the candidates, and drops those that there is no time for."""
        for done, number in enumerate(sketched):
            if done and not done % STRIDE and not self._pace(done, len(sketched)):
                self._save(index, len(sketched) - done)
                for unread in sketched[done:]:
                    del by_rule[unread]
                return
            index.rule(number)


def _is_own_file(rule: Rule, place: Place) -> bool:
    return fold(os.path.realpath(place.real)) in (fold(os.path.realpath(rule.file)), fold(rule.target))
