"""The parsed rules of one project or sub-project, as they are kept between events."""

from __future__ import annotations

import marshal

from rulecue.core.problems import Problem
from rulecue.core.records import Record
from rulecue.rules.model import Pattern, Rule
from rulecue.system import cache, state
from rulecue.system.stamps import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeAlias

    # Called with the files done and their total before each one is read. False stops the build.
    Pace: TypeAlias = Callable[[int, int], bool]


class Index(Record):
    """Flat lists, because loading them is most of what a big project adds to an event."""

    root: str
    prefix: str
    # The `sources` of the project around this one.
    inherited_sources: Sequence[str] | None
    # The rule files, then the other paths that the index depends on; and a stamp for each.
    watched: list[str]
    stamps: list[int]
    # A packed Rule for each rule file, unpacked only when it may match.
    entries: list[bytes]
    # Rule `owners[n]` can match only a path that holds `needles[n]`, or another of its needles.
    needles: list[str]
    owners: list[int]
    # The same for the files that rules check.
    check_needles: list[str]
    check_owners: list[int]
    # The numbers of the rules that name commands.
    commanded: list[int]
    # For the file of each rule that shares its name with rules of other formats, the numbers of them all.
    namesakes: dict[str, list[int]]
    # None without a section of its own.
    settings: dict[str, Any] | None
    packed_problems: list[tuple[Any, ...]]
    # How many rule files the deadline left unread.
    unread: int

    @property
    def has_checks(self) -> bool:
        return bool(self.check_needles)

    def is_current(self, inherited_sources: Sequence[str] | None) -> bool:
        if self.inherited_sources != inherited_sources or self.unread:
            return False
        return list(map(stamp, self.watched)) == self.stamps

    def files(self) -> list[str]:
        return self.watched[: len(self.entries)]

    def rule(self, number: int) -> Rule:
        fields = marshal.loads(self.entries[number])
        fields["patterns"] = [Pattern(*packed) for packed in fields["patterns"]]
        fields["problems"] = [Problem(*packed) for packed in fields["problems"]]
        if fields.get("directives"):
            from rulecue.rules import directives

            fields["directives"] = directives.unpack(fields["directives"])
            fields["checked"] = [Pattern(*packed) for packed in fields["checked"]]
        return Rule(**fields)

    def rules(self) -> list[Rule]:
        return [self.rule(number) for number in range(len(self.entries))]

    def rule_at(self, file: str) -> Rule | None:
        files = self.files()
        return self.rule(files.index(file)) if file in files else None

    def problems(self) -> list[Problem]:
        return [Problem(*packed) for packed in self.packed_problems]

    def candidates(self, paths: list[str], *, of_checks: bool = False) -> dict[int, set[int]]:
        """For each rule that may match, the paths that it may match. One search of one text serves all the paths."""
        text = "".join([f"/{path}/\0" for path in paths])
        needles, owners = (self.check_needles, self.check_owners) if of_checks else (self.needles, self.owners)
        present = [at for at, needle in enumerate(needles) if needle in text]
        path_ending_at, end = {}, -1
        for number, path in enumerate(paths):
            end += len(path) + 3
            path_ending_at[end] = number
        candidates: dict[int, set[int]] = {}
        for at in present:
            needle, holders = needles[at], candidates.setdefault(owners[at], set())
            found = text.find(needle)
            while found >= 0:
                end = text.find("\0", found)
                holders.add(path_ending_at[end])
                found = text.find(needle, end)
        return candidates


def pack(rule: Rule) -> bytes:
    """marshal takes no records, so those in a rule become tuples."""
    plain = rule.replace(
        patterns=[pattern.as_tuple() for pattern in rule.patterns],
        problems=[problem.as_tuple() for problem in rule.problems],
    )
    if rule.directives:
        from rulecue.rules import directives

        checked = [pattern.as_tuple() for pattern in rule.checked]
        plain = plain.replace(directives=directives.pack(rule.directives), checked=checked)
    return marshal.dumps(vars(plain))


def _path(root: str, prefix: str) -> str:
    return state.folder(state.INDEXES, state.short_hash(f"{root}\0{prefix}"))


def load(root: str, prefix: str) -> Index | None:
    stored = cache.load(_path(root, prefix))
    index = Index(*stored) if stored else None
    return index if index and (index.root, index.prefix) == (root, prefix) else None


def save(index: Index) -> None:
    cache.save(_path(index.root, index.prefix), index.as_tuple())
