"""Sums the logs of conversations, whether real or replayed: what each cost, and what each rule did."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulecue.commands.shared.logged_findings import Entry, with_outcomes
from rulecue.commands.shared.terminal import say_table
from rulecue.commands.shared.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Cost:
    """Of one conversation."""

    name: str
    chars: int
    holds: int
    early_writes: int

    @classmethod
    def of(cls, name: str, log: Sequence[Entry]) -> Cost:
        kinds = Counter(entry["kind"] for entry in log)
        return cls(name, sum(entry.get("chars", 0) for entry in log), kinds["hold"], kinds["early"])


@dataclass
class RuleTally:
    path: str
    conversations: int = 0
    # A rule's further pages, its tickets and its findings add only characters.
    deliveries: int = 0
    chars: int = 0
    holds: int = 0
    early_writes: int = 0
    # How often the agent got it without rulecue: the host loaded it, or the agent read its file.
    loaded_otherwise: int = 0
    findings: Counter[str] = field(default_factory=Counter)
    last_fired: float | None = None

    def add(self, entry: Entry, *, is_delivery: bool) -> None:
        kind = entry["kind"]
        if is_delivery:
            self.deliveries += 1
        elif kind == "hold":
            self.holds += 1
        elif kind == "early":
            self.early_writes += 1
        elif kind in ("native", "read"):
            self.loaded_otherwise += 1
        elif kind == "finding":
            self.findings[entry["outcome"]] += 1
        # The line of a hold and an index belong to no one rule.
        if "rule" in entry:
            self.chars += entry.get("chars", 0)
        if "at" in entry:
            self.last_fired = max(entry["at"], self.last_fired or entry["at"])

    def as_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "conversations": self.conversations,
            "deliveries": self.deliveries,
            "chars": self.chars,
            "holds": self.holds,
            "early_writes": self.early_writes,
            "loaded_otherwise": self.loaded_otherwise,
        }


class Tally:
    """A rule's copies count as the rule, under the path of the fullest."""

    def __init__(self, workspace: Workspace) -> None:
        self._fullest = {rule.path: workspace.library.copies(rule)[0].path for rule in workspace.rules}
        self.costs: list[Cost] = []
        self.rules: dict[str, RuleTally] = {}

    def add(self, cost: Cost, log: Sequence[Entry]) -> None:
        self.costs.append(cost)
        fired = set()
        for entry, is_delivery in zip(with_outcomes(log), _deliveries(log), strict=True):
            named = [entry["rule"]] if "rule" in entry else entry.get("rules", [])
            for path in dict.fromkeys(self._fullest.get(path, path) for path in named):
                self.rules.setdefault(path, RuleTally(path)).add(entry, is_delivery=is_delivery)
                fired.add(path)
        for path in fired:
            self.rules[path].conversations += 1

    def dearest(self) -> list[RuleTally]:
        return sorted(self.rules.values(), key=lambda rule: (-rule.chars, -rule.holds, rule.path))

    def spread(self) -> dict[str, dict[str, Any]]:
        """For each measure of a conversation: its median, its worst and where that was, and its total."""
        return {
            "chars": _spread({cost: cost.chars for cost in self.costs}),
            "holds": _spread({cost: cost.holds for cost in self.costs}),
            "early_writes": _spread({cost: cost.early_writes for cost in self.costs}),
        }


def _deliveries(log: Sequence[Entry]) -> Iterator[bool]:
    """For each entry, whether it starts to give an agent a rule. The log does not tell a first page from a later."""
    begun: dict[str | None, set[tuple[str, str | None]]] = {}
    for entry in log:
        kind, agent = entry["kind"], entry.get("agent")
        if kind == "reset" and not agent:
            begun.clear()
        elif kind in ("reset", "dropped"):
            begun.pop(agent, None)
        if kind not in ("body", "page", "scope"):
            yield False
            continue
        version = (entry["rule"], entry.get("sha256"))
        yield version not in begun.setdefault(agent, set())
        begun[agent].add(version)


def say_spread(spread: dict[str, Any], names: Mapping[str, str] | None = None) -> None:
    """`names` has a name for people for each conversation, where its id will not do."""
    labels = {"chars": "characters", "holds": "holds", "early_writes": "early writes"}
    rows = []
    for key, label in labels.items():
        measure = spread[key]
        worst_in = measure["worst_in"] or ""
        rows.append(
            (label, measure["median"], measure["worst"], measure["total"], (names or {}).get(worst_in, worst_in))
        )
    say_table(("", "median", "worst", "in all", "the worst was"), rows)


def _spread(values: dict[Cost, int]) -> dict[str, Any]:
    worst = max(values.values(), default=0)
    return {
        "median": statistics.median(values.values() or [0]),
        "worst": worst,
        "worst_in": next((cost.name for cost, value in values.items() if value == worst > 0), None),
        "total": sum(values.values()),
    }
