"""Turns a history into the JSON of ledger format 1, and back.

The keys here are stored on users' disks, so they never change, whatever the code calls their fields. A new key needs
a default, for the ledgers that lack it.
"""

from __future__ import annotations

import json

from rulecue.delivery.history import AgentState, ContextState, History, ReplyState
from rulecue.delivery.open_findings import CheckState, OpenFinding
from rulecue.delivery.ranges import TextRange
from rulecue.delivery.receipts import Chosen, Receipt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Value = TypeVar("Value")

# What the other agents have after a reset of the whole conversation.
AFTER_A_RESET = '{"resets": 1}'
# Releases up to 0.2.0 counted what was sent of a rule in pages, which by default had this many characters.
_PAGE_CHARS = 9400


def encode(history: History) -> str:
    """Return a history as JSON text."""
    agent, context, reply = history.agent, history.context, history.reply
    return json.dumps(
        {
            "epoch": agent.epoch,
            "reply": agent.reply_name,
            "prompt": agent.prompt,
            "resets": agent.resets,
            "streaks": agent.holds_by_files,
            "receipts": {file: _encode_receipt(receipt) for file, receipt in context.receipts.items()},
            "chosen": {body_hash: _encode_chosen(chosen) for body_hash, chosen in context.chosen.items()},
            "retries": context.retries,
            "excused": context.spared,
            "displaced": context.displaced,
            "held": reply.held,
            "strikes": reply.holds_by_call,
            "answered": reply.answered,
            "waiting": reply.waiting,
            "replaced": {
                call: {file: receipt and _encode_receipt(receipt) for file, receipt in earlier.items()}
                for call, earlier in reply.replaced.items()
            },
            "stopped": history.checks.held_files,
            "findings": [_encode_finding(finding) for finding in history.checks.open.values()],
        }
    )


def with_counts_of_holds(stored: str, history: History) -> str:
    """Return the JSON of an earlier history, with only its counts of holds taken from `history`."""
    counts = {"strikes": history.reply.holds_by_call, "streaks": history.agent.holds_by_files}
    return json.dumps(json.loads(stored) | counts)


def decode(text: str) -> History:
    """Return the history in a JSON text. Raise ValueError, TypeError or KeyError if the text is damaged."""
    stored = dict(json.loads(text))

    def field(key: str, default: Value) -> Value:
        value: Value = stored.get(key, default)
        if type(value) is not type(default):
            raise TypeError(key)
        return value

    no_entries: dict[str, Any] = {}
    agent, context, reply = AgentState(), ContextState(), ReplyState()
    agent.epoch = field("epoch", agent.epoch)
    agent.reply_name = field("reply", agent.reply_name)
    agent.prompt = field("prompt", agent.prompt)
    agent.resets = field("resets", agent.resets)
    agent.holds_by_files = field("streaks", agent.holds_by_files)
    context.receipts = {file: _decode_receipt(receipt) for file, receipt in field("receipts", no_entries).items()}
    context.chosen = {body_hash: _decode_chosen(chosen) for body_hash, chosen in field("chosen", no_entries).items()}
    context.retries = field("retries", context.retries)
    context.spared = field("excused", context.spared)
    context.displaced = field("displaced", context.displaced)
    reply.held = field("held", reply.held)
    reply.holds_by_call = field("strikes", reply.holds_by_call)
    reply.answered = field("answered", reply.answered)
    reply.waiting = field("waiting", reply.waiting)
    for call, earlier in field("replaced", no_entries).items():
        reply.replaced[call] = {file: receipt and _decode_receipt(receipt) for file, receipt in dict(earlier).items()}
    checks = CheckState()
    checks.held_files = field("stopped", checks.held_files)
    for finding in stored.get("findings", ()):
        checks.add(_decode_finding(finding))
    return History(agent, context, reply, checks)


def _encode_receipt(receipt: Receipt) -> dict[str, Any]:
    return {
        "sha": receipt.file_hash,
        "digest": receipt.body_hash,
        "gist": receipt.content_id,
        "at": receipt.at,
        "seen": receipt.seen,
        "whole": receipt.whole,
        "spans": receipt.spans,
        "chars": receipt.chars,
        "ranges": receipt.ranges_sent,
        "turn": receipt.turn,
        "calls": receipt.calls,
        "path": receipt.path,
        "fingerprints": receipt.fingerprints,
        "borrowed": receipt.borrowed,
        "copies": receipt.other_copies,
    }


def _decode_receipt(stored: dict[str, Any]) -> Receipt:
    return Receipt(
        file_hash=stored["sha"],
        body_hash=stored["digest"],
        content_id=stored["gist"],
        at=stored["at"],
        # Release 0.2.0 kept the earlier receipt under `as_seen` while a further page was unread.
        seen=stored["seen"] and not stored.get("as_seen"),
        whole=stored["whole"],
        spans=stored["spans"],
        chars=stored["chars"] if "chars" in stored else int(stored["pages"] * _PAGE_CHARS),
        ranges_sent=stored.get("ranges", 0),
        turn=stored.get("turn", 0),
        calls=stored["calls"],
        path=stored.get("path", ""),
        fingerprints=stored.get("fingerprints", ""),
        borrowed=stored.get("borrowed", ""),
        other_copies=stored.get("copies"),
    )


def _encode_chosen(chosen: Chosen) -> dict[str, Any]:
    ranges = [[part.start, part.end, part.with_code] for part in chosen.ranges]
    return {"stage": chosen.stage, "ranges": ranges, "general": chosen.general_chars, "outline": chosen.outline}


def _decode_chosen(stored: dict[str, Any]) -> Chosen:
    ranges = [TextRange(start, end, with_code) for start, end, with_code in stored["ranges"]]
    return Chosen(stored["stage"], ranges, general_chars=stored["general"], outline=stored["outline"])


def _encode_finding(finding: OpenFinding) -> dict[str, Any]:
    return {
        "file": finding.file,
        "ban": finding.ban,
        "stage": finding.stage,
        "path": finding.path,
        "rule": finding.rule,
        "rule_line": finding.rule_line,
        "allowed": finding.allowed,
        "lines": finding.lines,
        "seen": finding.seen,
    }


def _decode_finding(stored: dict[str, Any]) -> OpenFinding:
    return OpenFinding(
        file=stored["file"],
        ban=stored["ban"],
        stage=stored["stage"],
        path=stored["path"],
        rule=stored["rule"],
        rule_line=stored["rule_line"],
        allowed=stored["allowed"],
        lines=stored["lines"],
        seen=stored["seen"],
    )
