"""The findings of checks, as the log has them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rulecue.core.text import count

Entry = dict[str, Any]
# What came of a finding. One whose write was held and never made again left nothing in the file.
OUTCOMES = FIXED, WAIVED, KEPT, NOT_RETRIED = "fixed", "waived", "kept", "not_retried"


def with_outcomes(log: Sequence[Entry]) -> list[Entry]:
    """Return the log with an `outcome` in each finding, taken from the last entry about it before it recurs."""
    entries = [dict(entry) for entry in log]
    latest: dict[tuple[str | None, str], Entry] = {}
    for entry in entries:
        key = (entry.get("agent"), entry.get("id", ""))
        if entry["kind"] == "finding":
            entry["outcome"] = NOT_RETRIED if entry["held"] else KEPT
            latest[key] = entry
        elif entry["kind"] in (FIXED, WAIVED, KEPT) and key in latest:
            latest[key]["outcome"] = entry["kind"]
    return entries


def findings_in_words(outcomes: Counter[str]) -> str:
    parts = (f"{outcomes[each]:,} {each.replace('_', ' ')}" for each in OUTCOMES if outcomes[each])
    return f"{count(outcomes.total(), 'finding')}: {', '.join(parts)}"


def finding_as_json(entry: Entry) -> Entry:
    return {key: entry[key] for key in ("file", "line", "rule", "rule_line", "check")}


def describe_finding(finding: Entry) -> str:
    place = f"{finding['file']}:{finding['line']}" if finding["line"] else finding["file"]
    return f"{place} breaks {finding['rule']}:{finding['rule_line']}"
