"""What the history keeps of one rule."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# The stages of a rule. One with no receipt is OWED.
SENT, SEEN = "sent", "seen"


class Receipt(Record):
    """One version of one rule reached the agent."""

    file_hash: str
    body_hash: str
    content_id: str
    # When the last body or ticket went out.
    at: float
    seen: bool
    # Whether the agent has all of the body. If not, the spans of it that it has, and how many pages they took.
    whole: bool
    spans: Sequence[Sequence[int]] = ()
    pages: float = 0
    # The calls whose results hold the text.
    calls: Sequence[str] = ()
    # From the project's root.
    path: str = ""
    # Of the pieces that were sent, and of those left out because another rule had brought them. Spaces part them.
    fingerprints: str = ""
    borrowed: str = ""
    # By path, what each other copy said at the time: its content id, then its fingerprints. None if that is not known.
    other_copies: dict[str, str] | None = None
    # The receipt as it was at the last boundary, while the model has yet to read a further page.
    as_seen: Receipt | None = None

    @property
    def stage(self) -> str:
        return SEEN if self.seen and not self.as_seen else SENT

    def after(self, earlier: Receipt | None) -> Receipt:
        """This receipt, as one that adds to an earlier."""
        if not earlier or not earlier.seen:
            return self
        return self.replace(seen=True, as_seen=earlier.as_seen or earlier)
