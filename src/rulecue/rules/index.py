"""The parsed rules of one project, of one sub-project or of the person, as they are kept between events."""

from __future__ import annotations

import marshal

from rulecue.core import cache, state
from rulecue.core.problems import Problem
from rulecue.core.records import Record
from rulecue.core.stamps import are_current
from rulecue.rules.model import Pattern, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from rulecue.rules.project import Site


class Inherited(Record):
    """The settings that an index takes from outside its own folder. The index is built again when they change."""

    # The `sources` of the project around this one.
    sources: Sequence[str] | None
    # The `exclude` patterns of the projects around this one, each after the folder that it starts at.
    exclude: Sequence[tuple[str, str]]
    # The person's settings, which win over the project's.
    forced: dict[str, Any]
    # The formats that the person's `sources` add.
    added_formats: Sequence[str]


class StoredIndex(Record):
    """An index in plain values, which marshal loads quickly. A rule is known by its position in `rules`."""

    # What the index was built for: see `inputs_of`.
    inputs: tuple[Any, ...]
    # The rule files in order, then the other paths that the index depends on, and a stamp for each.
    watched: list[str]
    stamps: list[int]
    # Each rule is packed apart, so that an event unpacks only those that it needs.
    rules: list[bytes]
    # For each rule, packed, how it was found and the stamps of its files. Only the next build reads them.
    histories: list[bytes]
    # The tables of `keywords`, for the files that rules govern and for the files that they check.
    table: dict[str, list[int]]
    check_table: dict[str, list[int]]
    # The rules that name commands, and the documents that are searched.
    commanded: list[int]
    searched: list[int]
    # For the file of each rule that shares its name with one in another format, the numbers of them all.
    namesakes: dict[str, list[int]]
    # None if the folder has no settings of its own.
    settings: dict[str, Any] | None
    checkouts: list[tuple[Any, ...]]
    problems: list[tuple[Any, ...]]
    # The ignored folder that is or holds this sub-project, if any, and whether its rules were left out for that.
    ignored_folder: str
    is_ignored: bool
    # How many rule files there was no time to read.
    unread: int


class Index:
    def __init__(self, site: Site, inherited: Inherited, stored: StoredIndex) -> None:
        self.site, self.inherited, self.stored = site, inherited, stored
        self.root, self.prefix = site.root, site.prefix
        self.settings, self.stamps, self.commanded = stored.settings, stored.stamps, stored.commanded
        self.has_checks = bool(stored.check_table)
        self._rules: dict[int, Rule] = {}

    @classmethod
    def load(cls, site: Site, inherited: Inherited) -> Index | None:
        """Return the index that was last saved for a site, which may be out of date, or None."""
        packed = cache.load(_cache_file(site))
        return cls(site, inherited, StoredIndex(*packed)) if packed else None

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
        return are_current(stored.watched, stored.stamps)

    def files(self) -> list[str]:
        return self.stored.watched[: len(self.stored.rules)]

    def rule(self, number: int) -> Rule:
        if number not in self._rules:
            self._rules[number] = _unpack(self.stored.rules[number])
        return self._rules[number]

    def rules(self) -> list[Rule]:
        return [self.rule(number) for number in range(len(self.stored.rules))]

    def rule_at(self, file: str) -> Rule | None:
        files = self.files()
        return self.rule(files.index(file)) if file in files else None

    def namesakes_of(self, rule: Rule) -> list[Rule]:
        """Return the rules that have a rule's name, itself among them, if they are in more than one format."""
        return [self.rule(number) for number in self.stored.namesakes.get(rule.file, ())]

    def problems(self) -> list[Problem]:
        """Return what is wrong with the settings, the rule folders and the rules, notes included."""
        return [Problem(*packed) for packed in self.stored.problems]

    def checkouts(self) -> list[Pattern]:
        """Return the patterns of the `checkouts` setting that start at this folder."""
        return [Pattern(*packed) for packed in self.stored.checkouts]


def inputs_of(site: Site, inherited: Inherited) -> tuple[Any, ...]:
    """Return everything, apart from files, that decides what an index holds."""
    return site.root, site.prefix, site.checkout, site.main, site.personal_folders, inherited.as_tuple()


def _cache_file(site: Site) -> str:
    return state.folder(state.INDEXES, state.short_hash(f"{site.root}\0{site.prefix}\0{site.is_personal}"))


def pack(rule: Rule) -> bytes:
    """Serialise a rule. marshal takes no records, so those inside it become tuples."""
    fields = dict(vars(rule))
    for name in ("patterns", "checked", "problems"):
        fields[name] = [record.as_tuple() for record in getattr(rule, name)]
    if rule.directives:
        from rulecue.rules import directives

        fields["directives"] = directives.pack(rule.directives)
    return marshal.dumps({name: value for name, value in fields.items() if value})


def _unpack(packed: bytes) -> Rule:
    fields = marshal.loads(packed)
    for name, record in (("patterns", Pattern), ("checked", Pattern), ("problems", Problem)):
        fields[name] = [record(*values) for values in fields.get(name, ())]
    if "directives" in fields:
        from rulecue.rules import directives

        fields["directives"] = directives.unpack(fields["directives"])
    return Rule(**fields)
