"""The rules of one project or sub-project, or the person's own, as they are kept between events."""

from __future__ import annotations

import marshal
import os

from rulecue.core.problems import Problem
from rulecue.core.records import Record
from rulecue.rules import formats, keywords
from rulecue.rules.model import Pattern, Rule
from rulecue.system import cache, state
from rulecue.system.stamps import are_current, settled_stamp, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeAlias

    from rulecue.rules.parse.source import Source
    from rulecue.rules.project import Site

    # Called now and then with the files done and their total. False stops the build.
    Pace: TypeAlias = Callable[[int, int], bool]

# Above so many rule files, an event stats only the folders and the rules that it uses. See `rechecks`.
MANY_RULES = 2000
# So many files are read between two questions about the time, and so at least so many in each event.
STRIDE = 50


class Given(Record):
    """What an index takes from outside its own folder. It is built again when this changes."""

    # The `sources` of the project around this one.
    sources: Sequence[str] | None
    # The patterns of `exclude` in the projects around this one, each with the prefix that it starts at.
    exclude: Sequence[tuple[str, str]]
    # The settings that win over the project's, and the formats that the person's `sources` add.
    forced: dict[str, Any]
    added_formats: Sequence[str]
    # Whether the host was started in the ignored folder that this one is in.
    is_exempt: bool = False
    # The person's folders, for the index of those alone.
    personal_folders: Sequence[str] = ()


class Stored(Record):
    """Flat lists and texts, because loading them is most of what a big project adds to an event."""

    key: str
    given: tuple[Any, ...]
    # The rule files, then the other paths that the index depends on; and a stamp for each.
    watched: list[str]
    stamps: list[int]
    # For each rule file, a packed Rule. Empty until a path first leads to one that was only sketched.
    entries: list[bytes]
    # For each rule file, the position in `kinds` of its format and of how it was found.
    kind_numbers: list[int]
    kinds: list[tuple[str, str, bool, bool, bool]]
    # The tables of `keywords`, for the files that rules govern and for those that they check.
    table: str
    check_table: str
    # The numbers of the rules that name commands.
    commanded: list[int]
    # The numbers of the documents that are searched.
    searched: list[int]
    # For the file of each rule that shares its name with rules of other formats, the numbers of them all.
    namesakes: dict[str, list[int]]
    # None without a section of its own.
    settings: dict[str, Any] | None
    always_on: bool
    # Packed patterns of the `checkouts` that start here.
    checkouts: list[tuple[Any, ...]]
    # Packed problems, by the number of their rule. Those of the settings and the folders are under -1.
    problems: dict[int, list[tuple[Any, ...]]]
    # What the next build needs to know of each rule. Nothing else unpacks it.
    outlines: bytes
    # How many rule files the deadline left unread.
    unread: int


class Index:
    def __init__(self, site: Site, stored: Stored) -> None:
        self.root, self.prefix = site.root, site.prefix
        self.site = site.replace(always_on=stored.always_on)
        self.stored = stored
        self.settings, self.stamps, self.unread = stored.settings, stored.stamps, stored.unread
        self.commanded, self.namesakes = stored.commanded, stored.namesakes
        self.has_checks = bool(stored.check_table)
        # Whether a rule was read since the index was stored.
        self.has_news = False
        self._is_checked_whole = True
        self._rules: dict[int, Rule] = {}

    def is_current(self, given: Given, *, hurried: bool) -> bool:
        stored = self.stored
        if stored.given != given.as_tuple() or stored.unread:
            return False
        if hurried and len(stored.entries) > MANY_RULES:
            from rulecue.rules.store import rechecks

            self._is_checked_whole = rechecks.take_turn(self.file)
        skipped = 0 if self._is_checked_whole else len(stored.entries)
        return are_current(stored.watched[skipped:], stored.stamps[skipped:])

    @property
    def file(self) -> str:
        return path_of(self.stored.key)

    def files(self) -> list[str]:
        return self.stored.watched[: len(self.stored.entries)]

    def source(self, number: int) -> Source:
        from rulecue.rules.parse.source import Source

        format, origin, is_note, through_text, in_search = self.stored.kinds[self.stored.kind_numbers[number]]
        file = self.stored.watched[number]
        return Source(file, formats.named(format), self.site, origin, is_note, through_text, in_search=in_search)

    def rule(self, number: int) -> Rule:
        if number not in self._rules:
            self._rules[number] = self._unpack(number) or self._read(number)
        return self._rules[number]

    def is_read(self, number: int) -> bool:
        """False for a rule that was only sketched, which takes fifty times as long to get."""
        return bool(self.stored.entries[number])

    def _unpack(self, number: int) -> Rule | None:
        """None if the rule must be read first, or again."""
        stored = self.stored
        if not stored.entries[number]:
            return None
        if not self._is_checked_whole and stamp(stored.watched[number]) != stored.stamps[number]:
            from rulecue.rules.store import rechecks

            rechecks.hasten()
            return None
        fields, depends_on = marshal.loads(stored.entries[number])
        if depends_on and not are_current(list(depends_on), list(depends_on.values())):
            return None
        fields["patterns"] = [Pattern(*packed) for packed in fields["patterns"]]
        if number in stored.problems:
            fields["problems"] = [Problem(*packed) for packed in stored.problems[number]]
        if "directives" in fields:
            from rulecue.rules import directives

            fields["directives"] = directives.unpack(fields["directives"])
            fields["checked"] = [Pattern(*packed) for packed in fields["checked"]]
        return Rule(**fields)

    def _read(self, number: int) -> Rule:
        from rulecue.rules.parse import reader

        read = reader.read(self.source(number))
        self.stored.entries[number] = pack(read.rule, stamps_of(read.depends_on))
        self.stored.problems.pop(number, None)
        if read.rule.problems:
            self.stored.problems[number] = [problem.as_tuple() for problem in read.rule.problems]
        self.has_news = True
        return read.rule

    def rules(self) -> list[Rule]:
        return [self.rule(number) for number in range(len(self.stored.entries))]

    def rule_at(self, file: str) -> Rule | None:
        files = self.files()
        return self.rule(files.index(file)) if file in files else None

    def problems(self) -> list[Problem]:
        """Reads every rule first."""
        self.rules()
        return self.known_problems()

    def known_problems(self) -> list[Problem]:
        """A rule that was only sketched can have none but in its includes."""
        return [Problem(*packed) for _, problems in sorted(self.stored.problems.items()) for packed in problems]

    def checkouts(self) -> list[Pattern]:
        return [Pattern(*packed) for packed in self.stored.checkouts]

    def candidates(self, paths: list[str], *, of_checks: bool = False) -> dict[int, list[int]]:
        """For each rule that may match, the paths that it may match. They are folded, and start at the root."""
        return keywords.candidates(self.stored.check_table if of_checks else self.stored.table, paths)

    def save(self) -> bool:
        self.has_news = False
        return cache.save(self.file, self.stored.as_tuple())


def stamps_of(paths: Sequence[str]) -> dict[str, int]:
    return {path: settled_stamp(path) for path in paths}


def pack(rule: Rule, depends_on: dict[str, int]) -> bytes:
    """marshal takes no records, so those in a rule become tuples. Its problems are stored apart."""
    # An empty field is left to its default, which makes a rule quicker to load.
    fields = {name: value for name, value in vars(rule).items() if value and name != "problems"}
    fields["patterns"] = [pattern.as_tuple() for pattern in rule.patterns]
    if rule.directives:
        from rulecue.rules import directives

        fields["directives"] = directives.pack(rule.directives)
        fields["checked"] = [pattern.as_tuple() for pattern in rule.checked]
    return marshal.dumps((fields, depends_on))


def key_of(site: Site, given: Given) -> str:
    return os.path.join(site.root, "\0personal" if given.personal_folders else f"\0/{site.prefix}")


def path_of(key: str) -> str:
    return state.folder(state.INDEXES, state.short_hash(key))


def load(site: Site, given: Given) -> Index | None:
    key = key_of(site, given)
    packed = cache.load(path_of(key))
    stored = Stored(*packed) if packed else None
    return Index(site, stored) if stored and stored.key == key else None
