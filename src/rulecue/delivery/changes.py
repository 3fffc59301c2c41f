"""Defines everything that can happen to an agent's history. `History.apply` carries these changes out."""

from collections.abc import Sequence

from rulecue.core.records import Record
from rulecue.delivery.open_findings import OpenFinding
from rulecue.delivery.receipts import Chosen, Receipt


class Change(Record):
    """Something has happened that the history must record."""


class Reset(Change):
    """The context was cleared, compacted or rewound."""


class EpochBegan(Change):
    """The value has changed by which a host without a reset event shows that the context was replaced."""

    epoch: str


class ReplyBegan(Change):
    """The model has begun a new reply, in a host that names replies and has no boundary event."""

    name: str


class Prompted(Change):
    """The user has sent a new prompt, so the next write to a held file is no longer its retry."""

    # Empty where the host does not name prompts.
    prompt: str
    # False for the first prompt that we hear of, which may be the one that the hold was in.
    ends_retries: bool


class ModelRead(Change):
    """The model has read what was sent, and may retry what was held."""


class ReplyEnded(Change):
    """A boundary: the model has read what was sent, and its reply is over."""


class Dropped(Change):
    """The host took the results of these calls out of the context."""

    calls: Sequence[str]


class Displaced(Change):
    """The model got another hook's denial in place of ours."""

    call: str


class Received(Change):
    """The agent now has what this receipt says of a rule."""

    rule_file: str
    receipt: Receipt


class Chose(Change):
    """A touch chose sections from a rule, or was the first of its kind to find none."""

    body_hash: str
    chosen: Chosen


class Rewound(Change):
    """The conversation went back to before this turn."""

    turn: int


class Resumed(Change):
    """The conversation was resumed, which ends every refresh window."""


class Forgotten(Change):
    """A rule was removed, or the agent has all of another copy of it."""

    rule_file: str


class SentInDenial(Change):
    """Rules went out where another hook can displace them."""

    call: str
    # By the rule's file, the receipt to go back to.
    earlier: dict[str, Receipt | None]


class Held(Change):
    """A call was held."""

    call_key: str
    files_key: str
    # For each file, the content ids of the rules that will not hold it again.
    files: dict[str, list[str]]


class LetThrough(Change):
    """A write that could have been held was allowed to run."""

    files_key: str
    files: Sequence[str]


class Spared(Change):
    """These rules will not hold this file again."""

    file: str
    content_ids: Sequence[str]


class Found(Change):
    """A finding is new, or has reached another stage."""

    finding: OpenFinding


class Fixed(Change):
    """A finding was fixed, or waived with a comment."""

    finding: OpenFinding


class MoreToSend(Change):
    """The boundary should look at these files again."""

    files: Sequence[str]


class Answered(Change):
    """An event was answered, so a second copy of it must be ignored."""

    event_key: str


class OnlyCounting(Change):
    """With no boundary to clear the counts of holds, only that of the latest call is kept."""

    call_key: str | None
