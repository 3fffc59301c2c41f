"""Turns a history into the JSON of ledger format 1, and back.

The keys here are stored on users' disks, so they never change, whatever the code calls their fields. A new key needs
a default, for the ledgers that lack it.
"""

from __future__ import annotations

from rulecue.core import quick_json
from rulecue.delivery.history import AgentState, ContextState, History, ReplyState
from rulecue.delivery.open_findings import CheckState, OpenFinding
from rulecue.delivery.receipt import Receipt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Value = TypeVar("Value")

# What the other agents have after a reset of the whole conversation.
AFTER_A_RESET = '{"resets": 1}'


def encode(history: History) -> str:
    agent, context, reply = history.agent, history.context, history.reply
    return quick_json.dumps(
        {
            "epoch": agent.epoch,
            "reply": agent.reply_name,
            "prompt": agent.prompt,
            "resets": agent.resets,
            "streaks": agent.holds_by_files,
            "receipts": {file: _encode_receipt(receipt) for file, receipt in context.receipts.items()},
            "retries": context.retries,
            "excused": context.waived,
            "displaced": context.displaced,
            "held": reply.held,
            "strikes": reply.holds_by_call,
            "answered": reply.answered,
            "waiting": reply.waiting,
            "replaced": {
                call: {file: receipt and _encode_receipt(receipt) for file, receipt in earlier.items()}
                for call, earlier in reply.replaced.items()
            },
            "stopped": history.checks.stopped,
            "findings": [_encode_finding(finding) for finding in history.checks.open.values()],
        }
    )


def with_counts_of_holds(stored: str, history: History) -> str:
    """An earlier history, with only the counts of holds brought up to date."""
    counts = {"strikes": history.reply.holds_by_call, "streaks": history.agent.holds_by_files}
    return quick_json.dumps(quick_json.loads(stored) | counts)


def decode(text: str) -> History:
    """Raises ValueError, TypeError or KeyError if the text is damaged."""
    stored = dict(quick_json.loads(text))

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
    context.retries = field("retries", context.retries)
    context.waived = field("excused", context.waived)
    context.displaced = field("displaced", context.displaced)
    reply.held = field("held", reply.held)
    reply.holds_by_call = field("strikes", reply.holds_by_call)
    reply.answered = field("answered", reply.answered)
    reply.waiting = field("waiting", reply.waiting)
    for call, earlier in field("replaced", no_entries).items():
        reply.replaced[call] = {file: receipt and _decode_receipt(receipt) for file, receipt in dict(earlier).items()}
    checks = CheckState()
    checks.stopped = field("stopped", checks.stopped)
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
        "pages": receipt.pages,
        "calls": receipt.calls,
        "path": receipt.path,
        "fingerprints": receipt.fingerprints,
        "borrowed": receipt.borrowed,
        "copies": receipt.other_copies,
        "as_seen": receipt.as_seen and _encode_receipt(receipt.as_seen),
    }


def _decode_receipt(stored: dict[str, Any]) -> Receipt:
    return Receipt(
        file_hash=stored["sha"],
        body_hash=stored["digest"],
        content_id=stored["gist"],
        at=stored["at"],
        seen=stored["seen"],
        whole=stored["whole"],
        spans=stored["spans"],
        pages=stored["pages"],
        calls=stored["calls"],
        path=stored.get("path", ""),
        fingerprints=stored.get("fingerprints", ""),
        borrowed=stored.get("borrowed", ""),
        other_copies=stored.get("copies"),
        as_seen=_decode_receipt(stored["as_seen"]) if stored.get("as_seen") else None,
    )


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
