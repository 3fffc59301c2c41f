"""Makes the receipts and the log entries for rules that reach the model."""

from collections.abc import Iterable, Mapping

from rulecue.core.text import utf16_length
from rulecue.delivery import changes, messages
from rulecue.delivery.compose import Composition
from rulecue.delivery.pending import TICKET, RuleBlock
from rulecue.delivery.receipts import Receipt
from rulecue.delivery.request import Decision, Entry, Request
from rulecue.rules.model import Rule
from rulecue.rules.text.body import Body


def empty_receipt(request: Request, rule: Rule) -> Receipt:
    """Return a receipt for a rule of which the agent has no text yet."""
    return Receipt(
        file_hash=rule.file_hash,
        body_hash=rule.body_hash,
        content_id=rule.content_id,
        path=rule.path,
        at=request.now,
        turn=request.turn,
        seen=True,
        whole=False,
    )


def copies_now(copies: Iterable[Rule], bodies: Mapping[str, Body]) -> dict[str, str]:
    """Return what each copy of a rule says now, from which lines that are added later can be told."""
    stored = {}
    for copy in copies:
        pieces = bodies[copy.file].pieces if copy.file in bodies else ()
        stored[copy.path] = " ".join([copy.content_id, *(piece.fingerprint for piece in pieces if piece.fingerprint)])
    return stored


def record(request: Request, composition: Composition) -> Decision:
    """Return the changes to the history, and the log entries, for sending a composition."""
    entries = [_entry(block) for block in composition.blocks]
    receipts: dict[str, Receipt] = {}
    if composition.index:
        rules = list(dict.fromkeys(pending.rule.path for pending in (*composition.waiting, *composition.named)))
        entries.append({"kind": "index", "rules": rules, "chars": utf16_length(composition.index)})
        # A rule of which no text is wanted is done with once it has been named.
        for pending in composition.named:
            receipts[pending.key] = empty_receipt(request, pending.rule).replace(calls=_calls(request))
    for block in composition.blocks:
        pending = block.pending
        receipts[pending.key] = _with_block(receipts.get(pending.key) or pending.receipt, block, request)
    happened: list[changes.Change] = [changes.Received(key, receipt) for key, receipt in receipts.items()]
    if composition.has_more:
        files = dict.fromkeys(hit.file for match in request.matches for hit in match.hits)
        happened.append(changes.MoreToSend(list(files)))
    return Decision(happened, entries)


def _calls(request: Request) -> list[str]:
    return [request.call_id] if request.call_id else []


def _entry(block: RuleBlock) -> Entry:
    rule = block.pending.rule
    entry = {"kind": block.kind, "rule": rule.path, "sha256": rule.file_hash, "file": block.pending.match.best.path}
    details = {} if block.kind == TICKET else {"whole": block.whole}
    return {**entry, "chars": utf16_length(block.text), **details}


def _with_block(earlier: Receipt | None, block: RuleBlock, request: Request) -> Receipt:
    pending = block.pending
    receipt = (earlier or empty_receipt(request, pending.rule)).replace(at=request.now)
    if block.kind == TICKET:
        return receipt
    if not receipt.has_text:
        others = [copy for copy in pending.match.copies if copy.file != pending.rule.file]
        receipt = receipt.replace(other_copies=copies_now(others, request.bodies))
    receipt = receipt.replace(
        turn=request.turn,
        seen=pending.is_reminder,
        calls=[*receipt.calls, *_calls(request)],
        fingerprints=" ".join([*receipt.fingerprints.split(), *block.fingerprints]),
    )
    if pending.baseline is not None:
        now = copies_now([pending.rule], request.bodies) if block.is_complete else {}
        return receipt.replace(other_copies={**(receipt.other_copies or {}), **now})
    # A passage that was borrowed and then lost stays on the list until it is sent.
    borrowed = {*receipt.borrowed.split(), *block.borrowed}.difference(block.fingerprints)
    return receipt.replace(
        whole=block.whole or receipt.whole,
        spans=() if block.whole else [*receipt.spans, *block.spans],
        chars=receipt.chars + utf16_length(block.text) - utf16_length(messages.body(pending.match, "")),
        ranges_sent=len(pending.chosen.ranges) if block.is_complete else receipt.ranges_sent,
        borrowed=" ".join(sorted(borrowed)),
    )
