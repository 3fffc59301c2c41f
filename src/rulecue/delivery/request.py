"""Defines the values that `decide` is given, and those that it returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set

from rulecue.core.events import Answer
from rulecue.core.records import Record
from rulecue.core.settings import Settings
from rulecue.core.text import utf16_length
from rulecue.delivery.changes import Change
from rulecue.delivery.messages import GAP
from rulecue.delivery.sources import Source
from rulecue.rules.matches import Match
from rulecue.rules.text.body import Body

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rulecue.checks.model import Verdict

# One line of the log. Its keys are stored, and `rulecue log --json` shows them.
Entry = dict[str, "Any"]


class Request(Record):
    """One event, with the rules that concern it and what its host can do."""

    # The rules that govern the touched files, and then the documents that are searched for them.
    matches: list[Match]
    # The files that the call writes, and the keys of its commands that have rules. Both are held in the same way.
    writes: list[str]
    # The writes that this event may hold.
    holdable: list[str]
    # Those of the writes that were found only after a script had made them.
    changed: Sequence[str]
    # The settings that set the event's budget, and those of each file in `matches`.
    settings: Settings
    settings_by_file: Mapping[str, Settings]
    # What the checks say about the call, or None where no check applies to it.
    verdict: Verdict | None
    now: float
    # How many prompts the conversation has had.
    turn: int
    call_id: str
    # Hashes that are equal for identical calls, and for calls that write the same files.
    call_key: str
    files_key: str
    hold_budget: float
    # The text between the first line of a denial and its rules.
    hold_gap: str
    # The UTF-8 bytes of context that arrive whole, where the host counts those.
    context_bytes: float
    # How much text reaches the model without a hold, and how much beside a denial.
    room: float
    room_beside_denial: float
    # False in a host that may drop old text without a sign, where a ticket could point at nothing.
    keeps_context: bool
    # Whether the writes of this event run, or have run, with nothing more to stop them.
    writes_take_effect: bool
    can_write: bool
    can_notify: bool
    # Whether a script made the call, and so can retry it at once.
    in_script: bool
    # The keys of the receipts whose rules no longer exist.
    removed: Sequence[str] = ()
    # The matches that are sent whole. Sections are chosen from the others.
    whole: Set[Match] = frozenset()
    # The body hashes of the rules from which this event has chosen sections, the most important first.
    just_chosen: Sequence[str] = ()
    # By the rule's file, the text of the rules that may have something to send. Any that is missing is only named.
    bodies: Mapping[str, Body] = {}
    # The files that the host has put in the agent's context by itself.
    host_files: Sequence[Source] = ()


class Decision(Record):
    """What one step adds to the history, the log and the answer."""

    changes: Sequence[Change] = ()
    entries: Sequence[Entry] = ()
    answer: Answer = Answer()
    # Whether a call was let through because the boundary that should have freed it never came.
    gave_up: bool = False


class Preface(Record):
    """Text that goes before an event's rules, such as its findings, and what sending it changes."""

    text: str = ""
    changes: Sequence[Change] = ()
    entries: Sequence[Entry] = ()

    @property
    def size(self) -> int:
        """Return the length of the text with the gap after it."""
        return utf16_length(self.text + GAP) if self.text else 0

    def followed_by(self, texts: Sequence[str]) -> str:
        """Return this text followed by the others."""
        return GAP.join(text for text in (self.text, *texts) if text)
