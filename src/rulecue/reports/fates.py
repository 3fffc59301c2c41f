"""Reads from the log of a simulated conversation how much of each of a file's rules was sent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rulecue.rules.matches import Match

# NOT_SENT is for a rule that the agent has already, that is empty, or that waits for its `when`.
WHOLE, CUT, NAMED, BY_HOST, NOT_SENT = "whole", "cut", "named", "by_host", "not_sent"


@dataclass(frozen=True)
class Fate:
    match: Match
    outcome: str
    # What was sent of the rule, with its tags.
    chars: int


def fates(matches: Sequence[Match], log: Sequence[dict[str, Any]]) -> list[Fate]:
    return [_fate(match, log) for match in matches]


def _fate(match: Match, log: Sequence[dict[str, Any]]) -> Fate:
    paths = {rule.path for rule in match.copies} | {hit.rule.path for hit in match.hits}
    own = [entry for entry in log if entry.get("rule") in paths]
    pages = [entry for entry in own if entry["kind"] in ("body", "page", "scope")]
    if pages:
        outcome = WHOLE if pages[-1]["whole"] else CUT
    elif any(entry["kind"] == "native" for entry in own):
        outcome = BY_HOST
    elif any(entry["kind"] == "index" and paths.intersection(entry["rules"]) for entry in log):
        outcome = NAMED
    else:
        outcome = NOT_SENT
    return Fate(match, outcome, sum(page["chars"] for page in pages))
