"""Reads the logs of a project's conversations, and sums what each cost and what each rule did."""

import contextlib
import json
import os
import sqlite3
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rulecue.commands.shared.terminal import Json, say_table
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import state
from rulecue.core.checkouts import git_folders
from rulecue.core.flags import REPOSITORY, Flags
from rulecue.core.text import count
from rulecue.hook.ledger import WAIT_SECONDS

NO_CONVERSATIONS = "No agent has touched a governed file of this project yet. If one should have, run `rulecue doctor`."
# The kinds of log entry that give an agent a rule.
SENDING_KINDS = ("body", "page", "scope")
_MEASURES = {"chars": "characters", "holds": "holds", "early_writes": "early writes"}
# What came of a finding. One whose write was held and never made again left nothing in the file.
OUTCOMES = FIXED, WAIVED, KEPT, NOT_RETRIED = "fixed", "waived", "kept", "not_retried"
# The kind of log entry for a turn at whose end the model was sent back.
SENT_BACK = "sent_back"


@dataclass(frozen=True)
class StoredConversation:
    """A conversation that has a ledger in the state folder."""

    id: str
    host: str
    updated: float
    ledger: Path

    def events(self) -> list[Json]:
        """Return the log in order, each entry with its time and its agent."""
        rows = _query(self.ledger, "SELECT at, agent, entry FROM log ORDER BY sequence")
        try:
            return [{"at": at, "agent": agent or None, **json.loads(entry)} for at, agent, entry in rows]
        except (TypeError, ValueError):
            return []


def of_project(workspace: Workspace) -> Iterator[StoredConversation]:
    """Yield the conversations that were held in a project, the latest first."""
    pattern = f"{state.CONVERSATIONS}/*/{state.LEDGER}"
    ledgers = [path for folder in state.folders_to_read() for path in Path(folder).glob(pattern)]
    for updated, ledger in sorted(((path.stat().st_mtime, path) for path in ledgers), reverse=True):
        for host, identifier, stored_root in _query(ledger, "SELECT host, id, root FROM conversation LIMIT 1"):
            if _is_ours(workspace, os.fsdecode(stored_root), Flags(host, identifier)):
                yield StoredConversation(identifier, host, updated, ledger)


def _is_ours(workspace: Workspace, root: str, flags: Flags) -> bool:
    """Return whether a conversation began in this checkout or another of its repository, even one that is gone."""
    places = workspace.library.places(os.path.join(root, "any"))
    if places and places[0].root == root:
        return True
    if repository := flags.get(REPOSITORY):
        folders = git_folders(workspace.root)
        return folders is not None and folders.shared == repository
    # An earlier release noted no repository. Hosts make most of their worktrees inside the project.
    return bool(places) and not os.path.lexists(root)


def _query(ledger: Path, statement: str) -> list[Any]:
    """Return the rows of a query, or none if the ledger is damaged or locked."""
    try:
        with contextlib.closing(sqlite3.connect(ledger, timeout=WAIT_SECONDS)) as db:
            return db.execute(statement).fetchall()
    except sqlite3.Error:
        return []


def with_outcomes(log: Sequence[Json]) -> list[Json]:
    """Return the log with an `outcome` in each finding, taken from the last entry about it before it recurs.

    A send-back gets one too, which is the worst among its findings.
    """
    entries = [dict(entry) for entry in log]
    latest: dict[tuple[str | None, str], Json] = {}
    sent_back: dict[tuple[str | None, str], Json] = {}
    for entry in entries:
        key = (entry.get("agent"), entry.get("id", ""))
        if entry["kind"] == "finding":
            entry["outcome"] = NOT_RETRIED if entry["held"] else KEPT
            latest[key] = entry
        elif entry["kind"] == SENT_BACK:
            entry["findings"] = [finding | {"outcome": KEPT} for finding in entry["findings"]]
            sent_back |= {(entry.get("agent"), finding["id"]): finding for finding in entry["findings"]}
        elif entry["kind"] in (FIXED, WAIVED, KEPT):
            for finding in filter(None, (latest.get(key), sent_back.get(key))):
                finding["outcome"] = entry["kind"]
            if entry["kind"] != KEPT:
                sent_back.pop(key, None)
    for entry in entries:
        if entry["kind"] == SENT_BACK:
            entry["outcome"] = worst_outcome(entry["findings"])
    return entries


def worst_outcome(findings: Iterable[Json]) -> str:
    """Return KEPT if any of these findings was kept, WAIVED if any was waived, and otherwise FIXED."""
    outcomes: list[str] = [finding["outcome"] for finding in findings]
    return max(outcomes, key=OUTCOMES.index)


def findings_in_words(outcomes: Counter[str], noun: str = "finding") -> str:
    """Sum up findings or send-backs, as in "3 findings: 2 fixed, 1 kept"."""
    parts = (f"{outcomes[outcome]:,} {outcome.replace('_', ' ')}" for outcome in OUTCOMES if outcomes[outcome])
    return f"{count(outcomes.total(), noun)}: {', '.join(parts)}"


def finding_as_json(entry: Json) -> Json:
    """Return the fields of a logged finding that reports show."""
    return {key: entry[key] for key in ("file", "line", "rule", "rule_line", "check")}


def describe_finding(finding: Json) -> str:
    """Say which line breaks which line of a rule."""
    place = f"{finding['file']}:{finding['line']}" if finding["line"] else finding["file"]
    return f"{place} breaks {finding['rule']}:{finding['rule_line']}"


@dataclass
class RuleTotals:
    """What one rule did over some conversations."""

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
    last_fired: float = 0

    def add(self, entry: Json) -> None:
        """Count an entry of a log that names this rule."""
        kind = entry["kind"]
        if kind == "hold":
            self.holds += 1
        elif kind == "early":
            self.early_writes += 1
        elif kind in ("native", "read"):
            self.loaded_otherwise += 1
        elif kind == "finding":
            self.findings[entry["outcome"]] += 1
        # The characters of a hold's line or of an index belong to no one rule.
        if "rule" in entry:
            self.chars += entry.get("chars", 0)
        self.last_fired = max(self.last_fired, entry.get("at", 0))


def cost_of(log: Sequence[Json]) -> Json:
    """Return the characters, the holds and the early writes of one conversation."""
    kinds = Counter(entry["kind"] for entry in log)
    chars = sum(entry.get("chars", 0) for entry in log)
    return {"chars": chars, "holds": kinds["hold"], "early_writes": kinds["early"]}


class Totals:
    """Sums conversations, whether real or replayed. A rule's copies count as the rule, under the fullest one's path."""

    def __init__(self, workspace: Workspace) -> None:
        self._fullest = {rule.path: workspace.library.copies(rule)[0].path for rule in workspace.rules}
        self._costs: list[tuple[str, Json]] = []
        self.rules: dict[str, RuleTotals] = {}

    def add(self, name: str, cost: Json, log: Sequence[Json]) -> None:
        """Count a conversation, whose cost has the form that `cost_of` gives."""
        self._costs.append((name, cost))
        fired = set()
        for entry in with_outcomes(log):
            named = [entry["rule"]] if "rule" in entry else entry.get("rules", [])
            for path in {self._fullest.get(path, path) for path in named}:
                self.rules.setdefault(path, RuleTotals(path)).add(entry)
                fired.add(path)
        for path in fired:
            self.rules[path].conversations += 1
        for path in _deliveries(log):
            self.rules[self._fullest.get(path, path)].deliveries += 1

    def most_expensive_first(self) -> list[RuleTotals]:
        """Return the rules that fired, by their characters and then by their holds."""
        return sorted(self.rules.values(), key=lambda rule: (-rule.chars, -rule.holds, rule.path))

    def spread(self) -> Json:
        """Return, for each measure of a conversation, its median, its worst and where that was, and its total."""
        spread = {}
        for measure in _MEASURES:
            values = [cost[measure] for _, cost in self._costs] or [0]
            worst = max(values)
            spread[measure] = {
                "median": statistics.median(values),
                "worst": worst,
                "worst_in": next((name for name, cost in self._costs if cost[measure] == worst > 0), None),
                "total": sum(values),
            }
        return spread


def _deliveries(log: Sequence[Json]) -> Iterator[str]:
    """Yield a rule's path each time that an agent starts to get it. The log does not mark a rule's first page."""
    begun: dict[str | None, set[tuple[str, str | None]]] = defaultdict(set)
    for entry in log:
        kind, agent = entry["kind"], entry.get("agent")
        if kind == "reset" and not agent:
            begun.clear()
        elif kind in ("reset", "dropped"):
            begun[agent].clear()
        elif kind in SENDING_KINDS:
            version = (entry["rule"], entry.get("sha256"))
            if version not in begun[agent]:
                begun[agent].add(version)
                yield entry["rule"]


def say_spread(spread: Json, names: Mapping[str, str]) -> None:
    """Print the result of `Totals.spread`. A conversation is shown by its id, unless `names` has a better name."""
    rows = []
    for key, label in _MEASURES.items():
        measure = spread[key]
        worst_in = measure["worst_in"] or ""
        rows.append((label, measure["median"], measure["worst"], measure["total"], names.get(worst_in, worst_in)))
    say_table(("", "median", "worst", "in all", "the worst was"), rows)
