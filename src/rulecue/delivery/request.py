"""What `decide` is asked, and what it answers."""

from __future__ import annotations

from rulecue.core.events import Answer
from rulecue.core.records import Record
from rulecue.core.text import units
from rulecue.delivery.wording import GAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeAlias

    from rulecue.checks.model import Verdict
    from rulecue.core.settings import Settings
    from rulecue.delivery.changes import Change
    from rulecue.delivery.sources import Source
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
    # The writes that this event may hold.
    holdable: list[str]
    # Those that set the budget of the event, and those that each file goes by.
    settings: Settings
    settings_of: Callable[[str], Settings]
    load: Load
    # The files that the host has put in the context. Finding them takes time, so it waits until a rule is sent.
    host_sources: Callable[[], Sequence[Source]]
    now: float
    # The text that the call takes out and puts in.
    change: str
    call_id: str
    # Tell identical calls, and calls that write the same files, from others.
    call_key: str
    files_key: str
    hold_budget: float
    # What goes between the first line of a denial and its rules.
    hold_gap: str
    # The UTF-8 bytes of context that arrive whole, where the host counts those.
    context_bytes: float
    # How much text reaches the model without a hold, and beside a denial.
    room: float
    room_beside_denial: float
    # False in a host that may drop old text unannounced, where a ticket could point at nothing.
    tickets: bool
    # Whether the writes of this event run, or have run, with nothing more to stop them.
    writes_land: bool
    can_write: bool
    can_notify: bool
    in_script: bool
    # What the checks say of the call. None where no check applies to it.
    verdict: Verdict | None
    # Those of the writes that were found only after a script had made them.
    changed: Sequence[str]


class Decision(Record):
    changes: Sequence[Change] = ()
    entries: Sequence[Entry] = ()
    answer: Answer = Answer()
    # Whether a call was let through because the boundary that should have freed it never came.
    gave_up: bool = False


class Told(Record):
    """The findings of one event, which go before its rules, and what sending them changes."""

    text: str = ""
    changes: Sequence[Change] = ()
    entries: Sequence[Entry] = ()

    @property
    def size(self) -> int:
        """With the gap after it."""
        return units(self.text + GAP) if self.text else 0

    def before(self, texts: Sequence[str]) -> str:
        return GAP.join(text for text in (self.text, *texts) if text)
