"""Writes out the receipts and the log for rules that reach the model."""

from __future__ import annotations

from rulecue.core.text import units
from rulecue.delivery import changes
from rulecue.delivery.draft import FILLED, NAME, TICKET, Block
from rulecue.delivery.receipt import Receipt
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
    key, had = history.find_receipt([rule, *copies]) or (rule.file, rule)
    earlier = history.receipt(key, had)
    # A host loads a rule once, so it may still hold the text from before an edit.
    outdated = how == NATIVE and not earlier and rule.file in history.context.receipts
    if outdated or (earlier and earlier.whole):
        return Decision()
    receipt = _first(request, rule, copies).replace(fingerprints=_fingerprints(request, rule))
    happened: list[changes.Change] = [changes.Received(rule.file, receipt.after(earlier))]
    if key != rule.file:
        happened.append(changes.Superseded(key))
    return Decision(happened, [{"kind": how, "rule": rule.path, "sha256": rule.file_hash, "chars": 0}])


def for_always_given(history: History, request: Request, rule: Rule, copies: Sequence[Rule]) -> Decision:
    """The host puts a rule in every request. The receipt keeps what its copies say, to tell later what was added."""
    receipt = _first(request, rule, copies).replace(seen=True, calls=())
    if earlier := history.context.receipts.get(rule.file):
        receipt = receipt.replace(other_copies=earlier.other_copies)
    return Decision([changes.Received(rule.file, receipt)])


def for_composition(request: Request, composition: Composition) -> Decision:
    entries: list[Entry] = []
    for block in composition.blocks:
        rule = block.debt.rule
        entry = {"kind": block.kind, "rule": rule.path, "sha256": rule.file_hash, "file": block.debt.match.best.path}
        details = {} if block.kind == TICKET else {"whole": block.whole}
        entries.append({**entry, "chars": units(block.text), **details})
    named = []
    if composition.index:
        rules = list(dict.fromkeys(debt.rule.path for debt in composition.left))
        entries.append({"kind": "index", "rules": rules, "chars": units(composition.index)})
        # A rule that is never sent is done with once it has been named.
        named = [Block(NAME, debt, "", whole=False) for debt in composition.left if debt.is_only_named]

    receipts: dict[str, Receipt] = {}
    for debt in composition.closed:
        if debt.receipt and debt.receipt.pages < FILLED:
            receipts[debt.key] = debt.receipt.replace(pages=FILLED)
    for block in [*composition.blocks, *named]:
        debt = block.debt
        receipts[debt.key] = _with(block, receipts.get(debt.key) or debt.receipt, request)
    happened: list[changes.Change] = [changes.Received(key, receipt) for key, receipt in receipts.items()]
    if composition.more:
        happened.append(changes.MoreToSend([hit.file for match in request.matches for hit in match.hits]))
    return Decision(happened, entries)


def _with(block: Block, earlier: Receipt | None, request: Request) -> Receipt:
    debt = block.debt
    if earlier and block.kind == TICKET:
        return earlier.replace(at=request.now)
    if earlier:
        receipt = earlier.replace(at=request.now, calls=[*earlier.calls, request.call_id]).after(earlier)
    else:
        receipt = _first(request, debt.rule, () if block.kind == NAME else debt.match.copies)
        receipt = receipt.replace(seen=debt.is_reminder)
    receipt = receipt.replace(fingerprints=" ".join([*receipt.fingerprints.split(), *block.fingerprints]))
    if debt.baseline is not None:
        now = _baselines(request, [debt.rule]) if block.whole else {}
        return receipt.replace(other_copies={**(receipt.other_copies or {}), **now})
    # What was borrowed and lost stays so until it is sent.
    borrowed = {*receipt.borrowed.split(), *block.borrowed}.difference(block.fingerprints)
    spans = () if block.whole else block.spans
    return receipt.replace(whole=block.whole, spans=spans, pages=block.pages, borrowed=" ".join(sorted(borrowed)))


def _first(request: Request, rule: Rule, copies: Sequence[Rule]) -> Receipt:
    return Receipt(
        rule.file_hash,
        rule.body_hash,
        rule.content_id,
        at=request.now,
        seen=False,
        whole=True,
        calls=[request.call_id] if request.call_id else [],
        path=rule.path,
        other_copies=_baselines(request, [copy for copy in copies if copy.file != rule.file]),
    )


def _baselines(request: Request, copies: Sequence[Rule]) -> dict[str, str]:
    return {copy.path: f"{copy.content_id} {_fingerprints(request, copy)}" for copy in copies}


def _fingerprints(request: Request, rule: Rule) -> str:
    body = request.load(rule)
    return " ".join(body.fingerprints) if body else ""
