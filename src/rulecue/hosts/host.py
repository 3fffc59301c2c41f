"""Describes what rulecue needs to know of a host to answer its events."""

from collections.abc import Callable

from rulecue.core.events import AFTER, BEFORE, BOUNDARY, START, Answer, Event
from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, "Any"]


class ResidentMode(Record):
    """How a host's events reach our MCP server."""

    # The server gets only the fields that the registration names, for every event and for each one.
    shared_fields: tuple[str, ...]
    fields: dict[str, tuple[str, ...]]
    # Turns the arguments and the metadata of a call into the payload that a command hook would get.
    to_payload: Callable[[Json, object], Json]
    # How many UTF-8 bytes of context arrive whole from a server.
    context_bytes: float = float("inf")


class Host(Record):
    """A coding agent: how to read its payloads, how to answer it, and what it can carry."""

    name: str
    title: str
    # `read` returns None for a payload that is of no concern to us.
    read: Callable[[Json], Event | None]
    write: Callable[[Json, Answer], Json]
    # Names the host that really sent a payload, where other hosts run this one's hooks too.
    sender: Callable[[Json], str] | None = None
    # Makes the JSON for a notice, in a host that takes one on a line of its own before the answer.
    notice_line: Callable[[str], Json] | None = None
    resident: ResidentMode | None = None
    holds_by_default: bool = True
    # Whether text reaches the model from before a call that is not held, and from a boundary.
    sends_context_before: bool = False
    sends_context_at_boundary: bool = False
    # Whether it reports the end of a turn, and lets us send the model back.
    reports_stop: bool = True
    # Whether even a new file comes as a patch, which is an Edit.
    writes_by_patch: bool = False
    # How much of a hold's text can go beside the denial, where the user does not have to see it.
    room_beside_denial: float = 0
    # What goes between a denial's first line and its rules, to keep them out of the part that the screen shows.
    hold_gap: str = "\n\n"
    # False if the host may drop old text from the context without telling us.
    keeps_context: bool = True
    # How many UTF-16 units are sure to arrive whole, as context and in a hold.
    context_cap: float = float("inf")
    hold_cap: float = float("inf")
    # How many UTF-8 bytes of context arrive whole, in a host that counts bytes.
    context_bytes: float = float("inf")
    # The kinds of event whose answer can show the user a notice.
    shows_notices_at: tuple[str, ...] = (BEFORE, AFTER, BOUNDARY, START)
    # What to print when there is nothing to say.
    empty_output: str = ""
