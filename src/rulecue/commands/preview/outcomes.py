"""Reads from the log of a simulated conversation how much of each rule was sent, and which sections were chosen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rulecue.rules.model import Rule

# NOT_SENT is for a rule that the agent has already, that is empty, or that waits for its `when`.
WHOLE, CUT, NAMED, BY_HOST, NOT_SENT = "whole", "cut", "named", "by_host", "not_sent"


@dataclass(frozen=True)
class RuleOutcome:
    rule: Rule
    outcome: str
    # The characters that were sent of the rule, with its tags.
    sent: int
    # Each has `title`, `path`, `first_line`, `last_line`, `chars` and `why`.
    sections: list[dict[str, Any]]


def outcome_of(rule: Rule, copies: Sequence[Rule], log: Sequence[dict[str, Any]]) -> RuleOutcome:
    """Return what became of a rule, which may have been sent as one of its copies."""
    paths = {each.path for each in (rule, *copies)}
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
    return RuleOutcome(rule, outcome, sum(page["chars"] for page in pages), chosen_sections(own))


def chosen_sections(log: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the sections that a conversation chose, in the order of their files.

    A write may choose a whole topic of which a read has chosen parts. The topic then stands for those parts.
    """
    chosen: list[dict[str, Any]] = []
    for entry in log:
        for section in entry["sections"] if entry["kind"] == "choice" else ():
            chosen = [earlier for earlier in chosen if not _is_inside(earlier, section)]
            chosen.append(section)
    return sorted(chosen, key=lambda section: (section["path"], section["first_line"]))


def _is_inside(inner: dict[str, Any], outer: dict[str, Any]) -> bool:
    is_in_its_lines = outer["first_line"] <= inner["first_line"] and inner["last_line"] <= outer["last_line"]
    return bool(inner["path"] == outer["path"] and is_in_its_lines and inner["chars"] <= outer["chars"])
