"""What rulecue needs to know of a host to answer its events."""

from __future__ import annotations

from rulecue.core.events import AFTER, BEFORE, BOUNDARY, START
from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from rulecue.core.events import Answer, Event

    Json: TypeAlias = dict[str, Any]


class Host(Record):
    name: str
    title: str
    # None for a payload that is of no concern.
    read: Callable[[Json], Event | None]
    write: Callable[[Json, Answer], Json]
    # Names the host that really sent a payload, where other hosts run this one's hooks too.
    sender: Callable[[Json], str] | None = None
    # For a host that takes a notice on a line of its own, ahead of the answer: that line's JSON.
    notice_line: Callable[[str], Json] | None = None
    # Whether `hosts.native` has a module for it.
    has_native_rules: bool = False
    holds_by_default: bool = True
    # Whether text reaches the model from before a call that is not held, and from a boundary.
    speaks_before: bool = False
    speaks_at_boundary: bool = False
    # Whether even a new file comes as a patch, which is an Edit.
    writes_by_patch: bool = False
    # How much of a hold's text can go beside the denial, where the user does not have to see it.
    room_beside_denial: float = 0
    # What goes between a denial's first line and its rules, to keep them out of the part that the screen shows.
    hold_gap: str = "\n\n"
    # False if old text may vanish with no sign.
    keeps_context: bool = True
    # The UTF-16 units that surely arrive whole, as context and in a hold.
    context_cap: float = float("inf")
    hold_cap: float = float("inf")
    # The UTF-8 bytes of context that arrive whole, where a host counts those.
    context_bytes: float = float("inf")
    # The kinds of event whose answer can show the user a notice.
    tells_user_at: tuple[str, ...] = (BEFORE, AFTER, BOUNDARY, START)
    # What to print when there is nothing to say.
    silence: str = ""
