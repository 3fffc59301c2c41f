"""Answers which rules govern a set of files. The hook and every command ask here, and nothing else builds an index."""

from __future__ import annotations

import os

from rulecue.core.problems import WARNING, Problem
from rulecue.core.records import Record
from rulecue.core.settings import Settings
from rulecue.core.text import count
from rulecue.rules.formats import RULE_ENDINGS
from rulecue.rules.globs import best_match, fold
from rulecue.rules.matches import Hit, merge
from rulecue.rules.project import Project
from rulecue.rules.store import index as indexes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from rulecue.rules.body import Body
    from rulecue.rules.matches import Match
    from rulecue.rules.model import Rule
    from rulecue.rules.project import Place
    from rulecue.rules.store.index import Index, Pace


class _Scope(Record):
    """What applies in one folder."""

    # Those of the project and of each sub-project down to it.
    indexes: list[Index]
    settings: Settings


class Library:
    def __init__(
        self,
        started_in: Sequence[str],
        pace: Pace = lambda done, total: True,
        *,
        store: bool = True,
        overrides: Mapping[str, object] | None = None,
    ) -> None:
        """Without `store` nothing is written. `overrides` are settings that win over the project's."""
        self.project = Project(started_in)
        self._pace = pace
        self._store = store
        self._overrides = dict(overrides or {})
        self.defaults = Settings.of(self._overrides)
        self._outside = _Scope([], self.defaults)
        self._scopes: dict[tuple[str, tuple[str, ...]], _Scope] = {}
        self._places: dict[str, list[Place]] = {}
        self._bodies: dict[str, Body | None] = {}
        self._copies: dict[str, Sequence[Rule]] = {}

    def places(self, file: str) -> list[Place]:
        if file not in self._places:
            self._places[file] = self.project.locate(file)
        return self._places[file]

    def _scope(self, root: str, prefixes: tuple[str, ...]) -> _Scope:
        if not prefixes:
            return self._outside
        if (root, prefixes) not in self._scopes:
            outer = self._scope(root, prefixes[:-1])
            index = self._index(root, prefixes[-1], outer.settings.sources)
            settings = outer.settings if index.settings is None else Settings.of(index.settings | self._overrides)
            self._scopes[root, prefixes] = _Scope([*outer.indexes, index], settings)
        return self._scopes[root, prefixes]

    def _index(self, root: str, prefix: str, inherited_sources: Sequence[str] | None) -> Index:
        stored = indexes.load(root, prefix)
        if stored and stored.is_current(inherited_sources):
            return stored

        from rulecue.rules.build.indexing import build

        index = build(root, prefix, inherited_sources, stored, self._pace)
        if self._store:
            indexes.save(index)
        return index

    def indexes(self, file: str) -> list[Index]:
        return [index for place in self.places(file) for index in self._scope(place.root, place.scopes).indexes]

    def settings(self, file: str) -> Settings:
        places = self.places(file)
        return (self._scope(places[0].root, places[0].scopes) if places else self._outside).settings

    def body(self, rule: Rule) -> Body | None:
        """None if the rule's file has changed since the index was read. The next event will have the new one."""
        if rule.file not in self._bodies:
            from rulecue.rules.store import bodies

            self._bodies[rule.file] = bodies.load(rule, keep=self._store)
        return self._bodies[rule.file]

    def copies(self, rule: Rule) -> Sequence[Rule]:
        """The rule and its copies in other formats, the fullest first."""
        holders = [scope.indexes[-1] for scope in self._scopes.values() if rule.file in scope.indexes[-1].namesakes]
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
            for index in self._scope(place.root, place.scopes).indexes:
                if rule := index.rule_at(os.path.normpath(os.path.join(place.root, place.path))):
                    return rule
        return None

    def problems(self) -> list[Problem]:
        """What is wrong in the rules and settings that have been looked at."""
        problems = []
        for scope in self._scopes.values():
            index = scope.indexes[-1]
            problems += index.problems()
            if index.unread:
                message = f"{count(index.unread, 'rule file')} had to wait for the next events to be indexed"
                problems.append(Problem(WARNING, "unread", index.prefix or ".", 1, message, "nothing needs doing"))
        return problems

    def match(self, files: Iterable[str]) -> list[Match]:
        return merge(self.hits(files))

    def hits(self, files: Iterable[str]) -> list[Hit]:
        return [hit for index, places in self._by_index(files).items() for hit in self._hits(index, places)]

    def check_hits(self, files: Iterable[str]) -> list[Hit]:
        """The rules that may have a check for these files, whether or not they govern them."""
        asked = [(index, places) for index, places in self._by_index(files).items() if index.has_checks]
        return [hit for index, places in asked for hit in self._hits(index, places, of_checks=True)]

    def _by_index(self, files: Iterable[str]) -> dict[Index, list[tuple[str, Place]]]:
        asked: dict[Index, list[tuple[str, Place]]] = {}
        for file in files:
            for place in self.places(file):
                for index in self._scope(place.root, place.scopes).indexes:
                    asked.setdefault(index, []).append((file, place))
        return asked

    def _hits(self, index: Index, places: list[tuple[str, Place]], *, of_checks: bool = False) -> Iterator[Hit]:
        paths = [fold(place.path[len(index.prefix) :]) for _, place in places]
        names = [path.split("/") for path in paths]
        may_be_rules = {at for at, (_, place) in enumerate(places) if place.path.lower().endswith(RULE_ENDINGS)}
        for number, candidates in index.candidates(paths, of_checks=of_checks).items():
            rule = index.rule(number)
            for at in sorted(candidates):
                found = best_match(rule.checked if of_checks else rule.patterns, names[at])
                file, place = places[at]
                if found and not (at in may_be_rules and _is_own_file(rule, place)):
                    rank, pattern = found
                    copies = (rule,) if of_checks else self._copies_in(index, rule)
                    yield Hit(rule, copies, rank, pattern, file, place.path)


def _is_own_file(rule: Rule, place: Place) -> bool:
    return fold(os.path.realpath(place.real)) == fold(os.path.realpath(rule.file))
