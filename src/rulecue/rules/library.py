"""Answers which rules govern a set of files. The hook and every command ask here."""

from __future__ import annotations

import os

from rulecue.config import Config
from rulecue.problems import WARNING, Problem
from rulecue.rules import index as indexes
from rulecue.rules.formats import RULE_ENDINGS
from rulecue.rules.globs import best_match, fold
from rulecue.rules.project import Project
from rulecue.text import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from rulecue.rules.globs import Pattern, Rank
    from rulecue.rules.index import Index, Pace
    from rulecue.rules.project import Place
    from rulecue.rules.rule import Rule


class Hit:
    """One rule file matches one file."""

    def __init__(self, rule: Rule, prefix: str, rank: Rank, pattern: Pattern, file: str, path: str) -> None:
        self.rule = rule
        # The sub-project that the rule's patterns start from.
        self.prefix = prefix
        self.rank = rank
        self.pattern = pattern
        # The file as it was asked about, and its path from the root.
        self.file = file
        self.path = path


class Match:
    """A rule that governs some of the files, with the hits of all its copies."""

    def __init__(self, hits: list[Hit]) -> None:
        self.hits = hits
        self.rule = hits[0].rule
        self.best = hits[0] if len(hits) == 1 else min(hits, key=lambda hit: hit.rank)


def merge(hits: Iterable[Hit]) -> list[Match]:
    """One match for a rule and its copies, narrow before broad."""
    families: dict[str, list[Hit]] = {}
    for hit in hits:
        families.setdefault(hit.rule.family[0], []).append(hit)
    return sorted(map(Match, families.values()), key=lambda match: (match.best.rank, match.rule.path))


class Library:
    def __init__(self, started_in: list[str], pace: Pace = lambda done, total: True, *, store: bool = True) -> None:
        self.project = Project(started_in)
        self._pace = pace
        self._store = store
        self._scopes: dict[tuple[str, tuple[str, ...]], tuple[list[Index], Config]] = {}
        self._places: dict[str, list[Place]] = {}

    def places(self, file: str) -> list[Place]:
        if file not in self._places:
            self._places[file] = self.project.locate(file)
        return self._places[file]

    def _open(self, root: str, scopes: tuple[str, ...]) -> tuple[list[Index], Config]:
        """The indexes along a path, and the innermost configuration."""
        if not scopes:
            return [], Config()
        if (root, scopes) not in self._scopes:
            outer, config = self._open(root, scopes[:-1])
            index = indexes.load(root, scopes[-1], config.sources, self._pace, store=self._store)
            self._scopes[root, scopes] = [*outer, index], config if index.settings is None else Config(index.settings)
        return self._scopes[root, scopes]

    def indexes(self, file: str) -> list[Index]:
        return [index for place in self.places(file) for index in self._open(place.root, place.scopes)[0]]

    def config(self, file: str) -> Config:
        places = self.places(file)
        return self._open(places[0].root, places[0].scopes)[1] if places else Config()

    def rule_at(self, file: str) -> Rule | None:
        """The rule that this file is, if it is one."""
        if file.lower().endswith(RULE_ENDINGS):
            for place in self.places(file):
                for index in self._open(place.root, place.scopes)[0]:
                    if rule := index.rule_at(os.path.normpath(os.path.join(place.root, place.path))):
                        return rule
        return None

    def problems(self) -> list[Problem]:
        """What is wrong in the rules and settings that have been looked at."""
        problems = []
        for *_, index in (opened for opened, _ in self._scopes.values()):
            problems += [Problem(*fields) for fields in index.problems]
            if index.unread:
                message = f"{count(index.unread, 'rule file')} had to wait for the next events to be indexed"
                problems.append(Problem(WARNING, "unread", index.prefix or ".", 1, message, "nothing needs doing"))
        return problems

    def match(self, files: Iterable[str]) -> list[Match]:
        return merge(self.hits(files))

    def hits(self, files: Iterable[str]) -> list[Hit]:
        asked: dict[Index, list[tuple[str, Place]]] = {}
        for file in files:
            for place in self.places(file):
                for index in self._open(place.root, place.scopes)[0]:
                    asked.setdefault(index, []).append((file, place))
        return [hit for index, places in asked.items() for hit in _hits(index, places)]


def _hits(index: Index, places: list[tuple[str, Place]]) -> Iterator[Hit]:
    paths = [fold(place.path[len(index.prefix) :]) for _, place in places]
    names = [path.split("/") for path in paths]
    may_be_rules = {at for at, (_, place) in enumerate(places) if place.path.lower().endswith(RULE_ENDINGS)}
    for number, candidates in _candidates(index, paths).items():
        rule = index.rule(number)
        for at in sorted(candidates):
            found = best_match(rule.patterns, names[at])
            file, place = places[at]
            if found and not (at in may_be_rules and _is_own_file(rule, place)):
                yield Hit(rule, index.prefix, found[0], found[1], file, place.path)


def _is_own_file(rule: Rule, place: Place) -> bool:
    return fold(os.path.realpath(place.real)) == fold(os.path.realpath(rule.file))


def _candidates(index: Index, paths: list[str]) -> dict[int, set[int]]:
    """For each rule that may match, the paths that it may match. One search of one text serves all the paths."""
    text = "".join([f"/{path}/\0" for path in paths])
    present = [at for at, needle in enumerate(index.needles) if needle in text]
    path_ending_at, end = {}, -1
    for number, path in enumerate(paths):
        end += len(path) + 3
        path_ending_at[end] = number
    candidates: dict[int, set[int]] = {}
    for at in present:
        needle, holders = index.needles[at], candidates.setdefault(index.owners[at], set())
        found = text.find(needle)
        while found >= 0:
            end = text.find("\0", found)
            holders.add(path_ending_at[end])
            found = text.find(needle, end)
    return candidates
