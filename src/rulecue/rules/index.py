"""The parsed rules of one project or sub-project, checked against the disk at every event."""

from __future__ import annotations

import marshal

from rulecue import state
from rulecue.rules import cache
from rulecue.rules.rule import Rule
from rulecue.rules.stamps import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeAlias

    # Called with the files done and their total before each one is read. False stops the build.
    Pace: TypeAlias = Callable[[int, int], bool]


class Index:
    """Flat lists, because loading them is most of what a big project adds to an event."""

    def __init__(self, root: str, prefix: str, inherited_sources: Sequence[str] | None) -> None:
        self.root = root
        self.prefix = prefix
        self.inherited_sources = inherited_sources
        # The rule files, then the other paths that the index depends on; and a stamp for each.
        self.watched: list[str] = []
        self.stamps: list[int] = []
        # A marshalled Rule for each rule file, unpacked only when it may match.
        self.entries: list[bytes] = []
        # Rule `owners[n]` can match only a path that holds `needles[n]`, or another of its needles.
        self.needles: list[str] = []
        self.owners: list[int] = []
        self.families: dict[str, list[str]] = {}
        # Whether two bodies are near copies, by their digests, so that an edit compares only the edited rule.
        self.compared: dict[str, bool] = {}
        self.settings: dict[str, object] | None = None
        self.problems: list[tuple[str, str, str, int, str, str]] = []
        # How many rule files the deadline left unread.
        self.unread = 0

    def rule(self, number: int) -> Rule:
        rule = Rule.__new__(Rule)
        rule.__dict__ = marshal.loads(self.entries[number])
        rule.family = self.families.get(rule.gist) or (rule.gist,)
        return rule

    def rules(self) -> list[Rule]:
        return [self.rule(number) for number in range(len(self.entries))]

    def rule_at(self, file: str) -> Rule | None:
        files = self.watched[: len(self.entries)]
        return self.rule(files.index(file)) if file in files else None


def load(root: str, prefix: str, inherited_sources: Sequence[str] | None, pace: Pace, *, store: bool) -> Index:
    path = state.folder(state.INDEXES, state.short_hash(f"{root}\0{prefix}"))
    index = Index(root, prefix, inherited_sources)
    stored = cache.load(path)
    if stored and (stored["root"], stored["prefix"]) == (root, prefix):
        index.__dict__ = stored
        same_question = index.inherited_sources == inherited_sources
        if same_question and not index.unread and list(map(stamp, index.watched)) == index.stamps:
            return index

    from rulecue.rules.indexing import rebuild

    index = rebuild(index, inherited_sources, pace, store=store)
    if store:
        cache.save(path, vars(index))
    return index
