"""Writes out the receipts and the log for rules that reach the model."""

from __future__ import annotations

from rulecue.core.text import units
from rulecue.delivery import changes
from rulecue.delivery.compose import BODY, NAME, PAGE, TICKET, Item
from rulecue.delivery.history import Receipt
from rulecue.delivery.request import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.delivery.compose import Composition
    from rulecue.delivery.history import History
    from rulecue.delivery.request import Entry, Request
    from rulecue.rules.model import Rule

# How a rule reaches the model without us: the host loads it, or the agent reads its file.
NATIVE, READ_ITSELF = "native", "read"


def for_given(history: History, request: Request, rule: Rule, copies: Sequence[Rule], how: str) -> Decision:
    """A rule has reached the model without us."""
    earlier = history.receipt(rule, copies)
    # A host loads a rule once, so it may still hold the text from before an edit.
    outdated = how == NATIVE and not earlier and rule.file in history.context.receipts
    if outdated or (earlier and earlier.whole):
        return Decision()
    entry = {"kind": how, "rule": rule.path, "sha256": rule.file_hash, "chars": 0}
    return Decision([changes.Received(rule.file, _first(rule, earlier, request, whole=True))], [entry])


def for_composition(history: History, request: Request, composition: Composition) -> Decision:
    happened: list[changes.Change] = []
    entries: list[Entry] = []
    # A rule that is too large to send is done with once it has been named.
    named = [Item(NAME, match, "") for match in composition.left if match.rule.oversized and composition.index]
    for item in composition.items + named:
        rule = item.match.rule
        happened.append(_received(history, request, item))
        if item.kind in (BODY, PAGE, TICKET):
            entry = {"kind": item.kind, "rule": rule.path, "sha256": rule.file_hash, "file": item.match.best.path}
            entries.append({**entry, "chars": units(item.text)})
    if composition.index:
        rules = [match.rule.path for match in composition.left]
        entries.append({"kind": "index", "rules": rules, "chars": units(composition.index)})
    if composition.more:
        happened.append(changes.MoreToSend([hit.file for match in request.matches for hit in match.hits]))
    return Decision(happened, entries)


def _received(history: History, request: Request, item: Item) -> changes.Received:
    rule = item.match.rule
    key, earlier = history.receipt_key(rule, item.match.copies) or rule.file, history.receipt(rule, item.match.copies)
    if earlier and item.kind == TICKET:
        return changes.Received(key, earlier.replace(at=request.now))
    if earlier and item.follows:
        pages, calls = earlier.pages + item.pages, [*earlier.calls, request.call_id]
        receipt = earlier.replace(at=request.now, whole=item.whole, spans=item.spans, pages=pages, calls=calls)
        return changes.Received(key, receipt)
    receipt = _first(rule, earlier, request, whole=item.whole)
    return changes.Received(rule.file, receipt.replace(spans=item.spans, pages=item.pages))


def _first(rule: Rule, earlier: Receipt | None, request: Request, *, whole: bool) -> Receipt:
    return Receipt(
        rule.file_hash,
        rule.body_hash,
        rule.content_id,
        at=request.now,
        seen=bool(earlier and earlier.seen),
        whole=whole,
        calls=[request.call_id] if request.call_id else [],
    )
