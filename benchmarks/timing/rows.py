"""The rows of the benchmark, and what each may cost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.timing import projects, scenarios


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    project: Callable[[Path], None]
    scenario: Callable[[scenarios.Bench], scenarios.Samples]
    # In starts of Python; with `above`, on top of that row's.
    most_starts: float | None = None
    above: str = ""
    # With `above`: it may cost this many times the row `git-status` on top of that row.
    most_statuses: int = 0
    # With `above`: it may cost this many times that row.
    most_times: int = 0
    most_seconds: float | None = None
    most_megabytes: float | None = None
    # Whether the peer runs it too, and must be slower.
    has_peer: bool = False
    # A slow row takes part in only one round out of this many.
    every: int = 1


_50, _1000, _10000 = (partial(projects.specs, rules=rules) for rules in (50, 1000, 10_000))
_50_EDITED = partial(projects.specs, rules=50)
_1000_AUTO = partial(projects.specs, rules=1000, section=projects.LARGEST_SECTION)
_1MB, _10MB = (partial(projects.searched_specs, characters=size) for size in (1_000_000, 10_000_000))
_PEER_50, _PEER_1000 = (partial(projects.cursor_rules, rules=rules) for rules in (50, 1000))

ROWS = (
    Row("boundary", "Boundary with nothing owed", _50, scenarios.boundary),
    Row("ungoverned", "Ungoverned file, 50 rules", _50, scenarios.ungoverned, most_starts=2.8),
    Row("shell", "Ungoverned shell command, 50 rules", _50, scenarios.ungoverned_command),
    Row("silent", "Silent touch, 50 rules", _50, scenarios.silent_touch, most_starts=3.4),
    Row("silent-long", "Silent edit, 240 KB of rules that were cut", projects.overlapping_specs, scenarios.silent_edit),
    Row("delivery", "Delivery, 50 rules", _50, scenarios.delivery, most_starts=4.2),
    Row("conversations", "Delivery, 2,000 conversations stored", _50, scenarios.delivery_among_conversations),
    Row("files", "Delivery, 50,000 files in the project", projects.many_files, scenarios.delivery),
    Row("1000", "Delivery, 1,000 rules", _1000, scenarios.delivery, most_starts=4.5, most_megabytes=30),
    Row("10000", "Delivery, 10,000 rules", _10000, scenarios.delivery, every=2),
    Row(
        "ranked", "Ranked write, 1 MB of searched specs", _1MB, scenarios.ranked_write, most_starts=3, above="delivery"
    ),
    Row("ranked-10", "The same, with 10 MB", _10MB, scenarios.ranked_write, most_times=10, above="ranked", every=2),
    Row("patch", "500-file patch, 1,000 rules", _1000, scenarios.patch_of_500_files, most_starts=5, most_megabytes=30),
    Row("patch-auto", "The same, with max_hold_chars: auto", _1000_AUTO, scenarios.patch_of_500_files),
    Row("checks", "Edit under 20 checks", projects.checked, scenarios.checked_edit, most_starts=1, above="delivery"),
    Row("script-before", "Before a script, 50,000 files", projects.many_files, scenarios.before_a_script, every=2),
    Row("git-status", "git status alone, 50,000 files", projects.many_files, scenarios.git_status, every=2),
    Row(
        "script-after",
        "Scan after a script, 50,000 files",
        projects.many_files,
        scenarios.after_a_script,
        above="delivery",
        most_statuses=2,
        every=2,
    ),
    Row("plugin", "Delivery through a plugin's child", _50, scenarios.plugin_delivery),
    Row("resident", "Delivery in the resident mode", _50, scenarios.resident_delivery, most_starts=0.3),
    Row("resident-1000", "The same, with 1,000 rules", _1000, scenarios.resident_delivery, most_starts=0.3),
    Row("resident-ranked", "Resident ranked write, 1 MB", _1MB, scenarios.resident_ranked_write, most_starts=1),
    Row("resident-memory", "Growth from event 1,000 to 5,000", _50_EDITED, scenarios.resident_memory, most_megabytes=2),
    Row("aside", "A command hook beside the resident server", _50, scenarios.standing_aside),
    Row("cold-1000", "Cold delivery, 1,000 rules", _1000, scenarios.cold_delivery, most_megabytes=30, every=5),
    Row("cold-10000", "Cold delivery, 10,000 rules", _10000, scenarios.cold_delivery, every=15),
    Row("cold-long", "Cold hold, 2,000 rules of 20 KB", projects.long_specs, scenarios.cold_write, every=15),
    Row("cold-ranked", "Cold ranked write, 1 MB", _1MB, scenarios.cold_ranked_write, most_seconds=1, every=5),
    Row(
        "cold-ranked-10",
        "The same, with 10 MB",
        _10MB,
        scenarios.cold_ranked_write,
        most_times=10,
        above="cold-ranked",
        every=15,
    ),
    Row("cold-wide", "Cold hold, 500 packages", projects.packages, scenarios.cold_sed, most_seconds=3, every=15),
    Row("peer-warm-50", "Warm, 50 Cursor rules", _PEER_50, scenarios.delivery, has_peer=True, every=2),
    Row("peer-warm-1000", "Warm, 1,000 Cursor rules", _PEER_1000, scenarios.delivery, has_peer=True, every=2),
    Row("peer-cold-50", "Cold, 50 Cursor rules", _PEER_50, scenarios.cold_delivery, has_peer=True, every=2),
    Row("peer-cold-1000", "Cold, 1,000 Cursor rules", _PEER_1000, scenarios.cold_delivery, has_peer=True, every=2),
)
