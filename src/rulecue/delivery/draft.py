"""What one rule has to say to one agent, and the block of text that comes of it."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.core.text import units
from rulecue.delivery import wording
from rulecue.delivery.sources import Overlap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.delivery.debts import Debt
    from rulecue.delivery.request import Request
    from rulecue.delivery.sources import Source
    from rulecue.rules.body import Body

# Kinds of block. SCOPE says that text which the agent has governs these files too.
BODY, PAGE, SCOPE, TICKET, NAME = "body", "page", "scope", "ticket", "name"
# Sizes stay whole numbers when there is no limit.
NO_LIMIT = 1 << 40
# An agent that has this share of a page has had its first page.
FILLED = 0.75
# Under this many characters a rule's limit is all for its own text, and our notes on the cut come on top.
_TINY_RULE_BUDGET = 1000


class Block(Record):
    """One tagged text for one rule."""

    kind: str
    debt: Debt
    text: str
    # The pieces in it, and those that the agent is taken to have from other rules.
    fingerprints: Sequence[str] = ()
    borrowed: Sequence[str] = ()
    # What the agent then has of the rule: all of it, or these spans, which took this many pages.
    whole: bool = True
    spans: Sequence[Sequence[int]] = ()
    pages: float = 1.0
    # Whether more was wanted than there was room for.
    overflowed: bool = False


class Draft:
    """Sizes include the tags."""

    def __init__(
        self, debt: Debt, body: Body, sources: Sequence[Source], request: Request, *, holding: bool, fills: bool = False
    ) -> None:
        """Without `fills`, a rule of which the agent has a page sends nothing but essentials."""
        self.fills = fills or not debt.receipt
        self.debt = debt
        self.body = body
        self.change = request.change
        # A rule that has changed comes whole again, so its own old passages do not count.
        own = {debt.key, *(copy.path for copy in debt.match.copies)} if debt.baseline is None else set()
        others = [source for source in sources if source.files is None or own.isdisjoint((source.file, source.path))]
        self.overlap = Overlap(body, others)
        self.tags = units(wording.body(debt.match, ""))
        limit = int(min(debt.settings.rule_budget(), NO_LIMIT))
        notes = units(wording.cut_note(debt.rule)) + 1 + wording.MARKER_SIZE if limit < _TINY_RULE_BUDGET else 0
        budget = int(min(request.hold_budget if holding else request.settings.event_budget(), NO_LIMIT))
        # One page of this rule, and whether the whole rule is more than that.
        self.page = min(self.tags + limit + notes, budget)
        self.is_long = debt.rule.size > limit or self.tags + debt.rule.size > budget
        # A hold is the last event before the write, so it carries all the pages, unless the user has capped a rule.
        self.has_several_pages = holding and "max_spec_chars" not in debt.settings.written
