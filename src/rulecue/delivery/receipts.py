"""Defines what the history keeps about one rule: the sections chosen from it, and what the agent has of it."""

from collections.abc import Sequence

from rulecue.core.records import Record
from rulecue.delivery.ranges import TextRange

# These say whether sections were chosen from a rule for no touch yet, for a read, or for a write too.
UNOPENED, READ_FOR, WRITTEN_FOR = range(3)


class Receipt(Record):
    """What an agent has of one version of one rule."""

    file_hash: str
    body_hash: str
    content_id: str
    # The rule's path from the project's root. The first release stored none.
    path: str
    # When the last text or ticket went out, and in which turn the last text did.
    at: float
    turn: int
    # False from when text goes out until the next boundary, where the model reads it.
    seen: bool
    # Whether the agent has all of the body. If not, `spans` has the offsets of the parts that it has.
    whole: bool
    spans: Sequence[Sequence[int]] = ()
    # How many characters we have sent, which count against the rule's limit.
    chars: int = 0
    # How many of the ranges that were chosen from the rule have gone out.
    ranges_sent: int = 0
    # The calls whose results hold the text.
    calls: Sequence[str] = ()
    # The fingerprints of what was sent, and of what was left out because another rule had brought it. Spaces part them.
    fingerprints: str = ""
    borrowed: str = ""
    # By path, what each other copy said at the time: its content id, then its fingerprints. None if that is not known.
    other_copies: dict[str, str] | None = None

    @property
    def has_text(self) -> bool:
        """Return whether the agent has any of the rule's text, and not only its name."""
        return self.whole or bool(self.spans or self.borrowed)


class Chosen(Record):
    """What a conversation has chosen from one rule. It is pending until a receipt says that it was sent."""

    # Whether the rule's general sections have competed for a read, or for a write too.
    stage: int = UNOPENED
    ranges: Sequence[TextRange] = ()
    # How many characters the general sections among the ranges take.
    general_chars: int = 0
    # The outline that goes out with the rule's first text, or with its name.
    outline: str = ""
