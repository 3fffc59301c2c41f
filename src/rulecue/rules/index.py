"""Stores the parsed rules of one project, of one sub-project or of the user between events."""

from __future__ import annotations

import marshal
from collections.abc import Sequence

from rulecue.core import cache, state
from rulecue.core.problems import Problem
from rulecue.core.records import Record
from rulecue.rules.globs import best_match, fold, rank_of
from rulecue.rules.model import Check, Directives, Example, Expression, Pattern, Rule
from rulecue.rules.project import Site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The keyword of a glob that has no whole word. Every path is taken to have it.
_ANY = "*"
# Words lie between these marks. A star is not among them, so that a word which a wildcard may lengthen can be told.
_BREAKS = str.maketrans(dict.fromkeys("!\"#$%&'()+,-./:;<=>?@[\\]^_`{|}~", " "))
_RECORDS = {record.__name__: record for record in (Rule, Pattern, Problem, Directives, Check, Expression, Example)}


class Inherited(Record):
    """The settings that an index takes from outside its own folder. The index is built again when they change."""

    # The `sources` of the project around this one.
    sources: Sequence[str] | None
    # The `exclude` patterns of the projects around this one, each after the folder that it starts at.
    exclude: Sequence[tuple[str, str]]
    # The user's settings, which win over the project's.
    forced: dict[str, Any]
    # The formats that the user's `sources` add.
    added_formats: Sequence[str]


class StoredIndex(Record):
    """An index in plain values, which marshal loads quickly. A rule is known by its position in `rules`."""

    # What the index was built for: see `inputs_of`.
    inputs: tuple[Any, ...]
    # The rule files in order, then the other paths that the index depends on, and a stat hash for each.
    watched: list[str]
    stat_hashes: list[int]
    # Each rule is packed apart, so that an event unpacks only those that it needs.
    rules: list[bytes]
    # For each rule, packed, how it was found and the stat hashes of its files. Only the next build reads them.
    histories: list[bytes]
    # Each glob is filed under one keyword that a matching path must have, so that a path leads to few rules. One
    # table is for the files that rules govern, and one for the files that they check.
    table: dict[str, list[int]]
    check_table: dict[str, list[int]]
    # The rules that name commands, and the documents that are searched.
    commanded: list[int]
    searched: list[int]
    # For the file of each rule that shares its name with one in another format, the numbers of them all.
    namesakes: dict[str, list[int]]
    # None if the folder has no settings of its own.
    settings: dict[str, Any] | None
    problems: list[tuple[Any, ...]]
    # The ignored folder that is or holds this sub-project, if any, and whether its rules were left out for that.
    ignored_folder: str
    is_ignored: bool
    # How many rule files there was no time to read.
    unread: int


class Index:
    """Gives access to a stored index, and unpacks each rule when it is first needed."""

    def __init__(
        self, site: Site, inherited: Inherited, stored: StoredIndex, unpacked: dict[int, Rule] | None = None
    ) -> None:
        self.site, self.inherited, self.stored = site, inherited, stored
        self.root, self.prefix = site.root, site.prefix
        self.settings, self.stat_hashes, self.commanded = stored.settings, stored.stat_hashes, stored.commanded
        self.has_checks = bool(stored.check_table)
        self._rules = {} if unpacked is None else unpacked

    @classmethod
    def load(cls, site: Site, inherited: Inherited) -> Index | None:
        """Return the index that was last saved for a site, which may be out of date, or None."""
        stored = cache.load_remembered(_cache_file(site), _unpack_index)
        return cls(site, inherited, *stored) if stored else None

    def save(self) -> bool:
        """Write the index to the state folder, and return whether that worked."""
        return cache.save(_cache_file(self.site), self.stored.as_tuple())

    def is_current(self) -> bool:
        """Return whether the index is complete, and nothing that it depends on has changed."""
        stored = self.stored
        if stored.unread or stored.inputs != inputs_of(self.site, self.inherited):
            return False
        if stored.ignored_folder and stored.is_ignored == self.site.has_start_in(stored.ignored_folder):
            return False
        return cache.are_current(stored.watched, stored.stat_hashes)

    def files(self) -> list[str]:
        """Return the rules' files, in the order of their numbers."""
        return self.stored.watched[: len(self.stored.rules)]

    def rule(self, number: int) -> Rule:
        """Return the rule with this number."""
        if number not in self._rules:
            self._rules[number] = _from_plain(marshal.loads(self.stored.rules[number]))
        return self._rules[number]

    def rules(self) -> list[Rule]:
        """Return all the rules."""
        return [self.rule(number) for number in range(len(self.stored.rules))]

    def rule_at(self, file: str) -> Rule | None:
        """Return the rule that was read from this file, or None."""
        files = self.files()
        return self.rule(files.index(file)) if file in files else None

    def namesakes_of(self, rule: Rule) -> list[Rule]:
        """Return the rules that have a rule's name, itself among them, if they are in more than one format."""
        return [self.rule(number) for number in self.stored.namesakes.get(rule.file, ())]

    def problems(self) -> list[Problem]:
        """Return what is wrong with the settings, the rule folders and the rules, notes included."""
        return [Problem(*packed) for packed in self.stored.problems]

    def names_checkout(self, path: str) -> bool | None:
        """Return whether this folder's `checkouts` setting names the checkout at a path, or None if it is silent."""
        written = (self.settings or {}).get("checkouts", ())
        if "checkouts" in self.inherited.forced:
            # The user's patterns start at the root.
            written = () if self.prefix else self.inherited.forced["checkouts"]
        if not written:
            return None

        from rulecue.rules.parse.glob_compiler import checkout_pattern

        patterns = [checkout_pattern(text) for text in written]
        names = fold(path[len(self.prefix) : -1]).split("/")
        if any(pattern.excludes and rank_of(pattern, names) for pattern in patterns):
            return False
        # `orders/` and `orders/**` name what is in the checkout, and so the checkout too.
        if best_match(patterns, names) or best_match(patterns, [*names, ".git"]):
            return True
        return None


def path_keywords(path: str) -> set[str]:
    """Return the keywords under which the globs that match a path may be filed."""
    return {_ANY, *path.translate(_BREAKS).split()}


def glob_keywords(glob: str) -> list[str]:
    """Return the keywords that every path matching a glob has. The glob's only wildcard is `*`."""
    return [word for word in glob.translate(_BREAKS).split() if "*" not in word] or [_ANY]


def candidates(table: dict[str, list[int]], paths: Sequence[str]) -> dict[int, list[int]]:
    """Map the number of each rule that may match, in order, to the positions of the paths that it may match."""
    found: dict[int, list[int]] = {}
    for position, path in enumerate(paths):
        for number in {number for word in path_keywords(path) for number in table.get(word, ())}:
            found.setdefault(number, []).append(position)
    return dict(sorted(found.items()))


def inputs_of(site: Site, inherited: Inherited) -> tuple[Any, ...]:
    """Return everything, apart from files, that decides what an index holds."""
    return site.root, site.prefix, site.checkout, site.main, site.personal_folders, inherited.as_tuple()


def _unpack_index(packed: tuple[Any, ...]) -> tuple[StoredIndex, dict[int, Rule]]:
    """Return an index with a place for its unpacked rules, which later events of this process then share."""
    return StoredIndex(*packed), {}


def _cache_file(site: Site) -> str:
    return state.folder(state.INDEXES, state.short_hash(f"{site.root}\0{site.prefix}\0{site.is_personal}"))


def pack(rule: Rule) -> bytes:
    """Serialise a rule, with all the records inside it."""
    return marshal.dumps(_to_plain(rule))


def _to_plain(value: Any) -> Any:
    """Turn a record into its class's name, its values and the positions of the nested records, for marshal."""
    if not isinstance(value, Record):
        return [_to_plain(record) for record in value]
    values = list(value.as_tuple())
    nested = [position for position, field in enumerate(values) if _holds_records(field)]
    for position in nested:
        values[position] = _to_plain(values[position])
    return type(value).__name__, values, nested


def _holds_records(value: object) -> bool:
    if isinstance(value, list | tuple) and value:
        value = value[0]
    return isinstance(value, Record)


def _from_plain(plain: Any) -> Any:
    if isinstance(plain, list):
        return tuple([_from_plain(record) for record in plain])
    name, values, nested = plain
    for position in nested:
        values[position] = _from_plain(values[position])
    return _RECORDS[name](*values)
