"""What `decide` is asked, and what it answers."""

from __future__ import annotations

from rulecue.core.events import Answer
from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeAlias

    from rulecue.core.settings import Settings
    from rulecue.delivery.changes import Change
    from rulecue.rules.body import Body
    from rulecue.rules.matches import Match
    from rulecue.rules.model import Rule

    Load: TypeAlias = Callable[[Rule], Body | None]
    # One line of the log. Its keys are stored, and `rulecue log --json` shows them.
    Entry: TypeAlias = dict[str, Any]


class Request(Record):
    """One event, with nothing of its host left but what the host can do."""

    matches: list[Match]
    writes: list[str]
    settings: Settings
    load: Load
    now: float
    # The text that the call takes out and puts in.
    change: str
    call_id: str
    # Tell identical calls, and calls that write the same files, from others.
    call_key: str
    files_key: str
    may_hold: bool
    hold_budget: float
    # How much text reaches the model without a hold, and beside a denial.
    room: float
    room_beside_denial: float
    # False in a host that may drop old text unannounced, where a ticket could point at nothing.
    tickets: bool
    # Whether the writes of this event run, or have run, with nothing more to stop them.
    writes_land: bool


class Decision(Record):
    changes: Sequence[Change] = ()
    entries: Sequence[Entry] = ()
    answer: Answer = Answer()
    # Whether a call was let through because the boundary that should have freed it never came.
    gave_up: bool = False
