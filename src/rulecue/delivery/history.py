"""Keeps what one agent has been given, and which of its writes are waiting.

    Rule:  PENDING -send→ SENT -boundary→ SEEN    an edit, a reset, a drop or a displaced denial → PENDING
    File:  OPEN -hold→ HELD -boundary→ RETRY -write or prompt→ OPEN

A further section takes a rule from SEEN back to SENT. `open_findings.py` has the stages of a finding. Any code may read
a history, but only `History.apply` changes it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rulecue.delivery import changes
from rulecue.delivery.open_findings import CheckState
from rulecue.delivery.receipts import Chosen, Receipt
from rulecue.rules.matches import Match
from rulecue.rules.model import Rule

OPEN, HELD, RETRY = "open", "held", "retry"
_REMEMBERED_EVENTS = 100


class AgentState:
    """The part of a history that outlasts a reset of the agent's context."""

    def __init__(self) -> None:
        self.epoch = ""
        self.reply_name = ""
        self.prompt = ""
        self.resets = 0
        # Holds in a row for each set of files. It is kept here so that not even resets can make a loop.
        self.holds_by_files: dict[str, int] = {}


class ContextState:
    """The part of a history that starts afresh when the agent's context is reset."""

    def __init__(self) -> None:
        # By the rule's file.
        self.receipts: dict[str, Receipt] = {}
        # By the hash of the rule's body, so that a rule which has changed is chosen from anew.
        self.chosen: dict[str, Chosen] = {}
        # The files whose next write is a retry.
        self.retries: list[str] = []
        # For each file, the content ids of the rules that will not hold it again.
        self.spared: dict[str, list[str]] = {}
        # The content ids of rules that once went out in a denial that the model did not get.
        self.displaced: list[str] = []


class ReplyState:
    """The part of a history that starts afresh at each boundary."""

    def __init__(self) -> None:
        # For each held file, the content ids of the rules that will not hold it again.
        self.held: dict[str, list[str]] = {}
        self.holds_by_call: dict[str, int] = {}
        # The events that were answered, so that their duplicates are not.
        self.answered: list[str] = []
        # Touched files whose rules have more to send.
        self.waiting: list[str] = []
        # For each held call, the receipts that its denial replaced.
        self.replaced: dict[str, dict[str, Receipt | None]] = {}


class History:
    """Holds all that is known of one agent, in four parts that last for different times."""

    def __init__(
        self,
        agent: AgentState | None = None,
        context: ContextState | None = None,
        reply: ReplyState | None = None,
        checks: CheckState | None = None,
    ) -> None:
        self.agent = agent or AgentState()
        self.context = context or ContextState()
        self.reply = reply or ReplyState()
        self.checks = checks or CheckState()

    def copy(self) -> History:
        """Return a history that later changes to this one leave alone. Items never change, so they are shared."""
        copied = History()
        for name, part in vars(self).items():
            for field, value in vars(part).items():
                setattr(getattr(copied, name), field, value.copy() if isinstance(value, dict | list) else value)
        return copied

    def find_receipt(self, copies: Sequence[Rule]) -> tuple[str, Rule] | None:
        """Return the key of the receipt for one of a rule's copies, and that copy, or None if there is none."""
        receipts = self.context.receipts
        for copy in copies:
            if copy.file in receipts:
                return copy.file, copy
        # The same rule in another checkout of the project. The first release kept no paths.
        for key, receipt in receipts.items():
            for copy in copies:
                if receipt.content_id == copy.content_id and receipt.path in (copy.path, ""):
                    return key, copy
        return None

    def receipt(self, key: str, rule: Rule) -> Receipt | None:
        """Return the receipt under this key, or None if the rule was never sent or its file has changed since."""
        receipt = self.context.receipts.get(key)
        return receipt if receipt and (key != rule.file or receipt.file_hash == rule.file_hash) else None

    def file_stage(self, file: str) -> str:
        """Return HELD for a file that was held in this reply, RETRY if its retry is due, or else OPEN."""
        if file in self.context.retries:
            return RETRY
        return HELD if file in self.reply.held else OPEN

    def has_spared(self, match: Match, file: str) -> bool:
        """Return whether a rule has lost its right to hold this file, by having held it already."""
        spared = self.context.spared.get(file, ())
        return all(copy.content_id in spared for copy in match.copies)

    def rules_carried_by(self, calls: Sequence[str]) -> list[str]:
        """Return the files of the rules whose text came with any of these calls."""
        wanted = set(calls)
        return [file for file, receipt in self.context.receipts.items() if not wanted.isdisjoint(receipt.calls)]

    def awaits_boundary(self) -> bool:
        """Return whether the next boundary would change anything in this history."""
        reply = self.reply
        unseen = any(not receipt.seen for receipt in self.context.receipts.values())
        is_open = bool(reply.held or reply.holds_by_call or reply.answered or reply.waiting)
        # A right to a retry waits for the boundary that comes with a prompt.
        return unseen or is_open or bool(self.context.retries) or self.checks.awaits_boundary()

    def apply(self, happened: Iterable[changes.Change]) -> None:
        """Carry out these changes in order."""
        for change in happened:
            self._apply(change)

    def _apply(self, change: changes.Change) -> None:  # noqa: C901 - one case for each kind of change
        agent, context, reply = self.agent, self.context, self.reply
        match change:
            case changes.Reset():
                agent.resets += 1
                self.checks.forget_lines()
                self.context, self.reply = ContextState(), ReplyState()
            case changes.EpochBegan():
                agent.epoch = change.epoch
            case changes.ReplyBegan():
                agent.reply_name = change.name
            case changes.Prompted():
                agent.prompt = change.prompt
                if change.ends_retries:
                    context.retries = []
            case changes.ModelRead():
                self._see_all()
            case changes.ReplyEnded():
                self._see_all()
                self.reply = ReplyState()
            case changes.Dropped():
                lost = [context.receipts.pop(file) for file in self.rules_carried_by(change.calls)]
                self._stop_sparing({receipt.content_id for receipt in lost})
            case changes.Rewound():
                self._rewind(change.turn)
            case changes.Resumed():
                context.receipts = {file: receipt.replace(at=0.0) for file, receipt in context.receipts.items()}
            case changes.Chose():
                context.chosen[change.body_hash] = change.chosen
            case changes.Displaced():
                self._take_back(change.call)
            case changes.Received():
                context.receipts[change.rule_file] = change.receipt
            case changes.Forgotten():
                context.receipts.pop(change.rule_file, None)
            case changes.SentInDenial():
                reply.replaced[change.call] = change.earlier
            case changes.Held():
                reply.held.update(change.files)
                reply.holds_by_call[change.call_key] = reply.holds_by_call.get(change.call_key, 0) + 1
                agent.holds_by_files[change.files_key] = agent.holds_by_files.get(change.files_key, 0) + 1
            case changes.LetThrough():
                agent.holds_by_files.pop(change.files_key, None)
                context.retries = [file for file in context.retries if file not in change.files]
            case changes.Spared():
                self._spare(change.file, change.content_ids)
            case changes.Found():
                self.checks.add(change.finding)
            case changes.Fixed():
                self.checks.remove(change.finding)
            case changes.MoreToSend():
                reply.waiting = list(dict.fromkeys([*reply.waiting, *change.files]))
            case changes.Answered():
                reply.answered = [*reply.answered[-_REMEMBERED_EVENTS:], change.event_key]
            case changes.OnlyCounting():
                reply.holds_by_call = {key: n for key, n in reply.holds_by_call.items() if key == change.call_key}
            case _:
                raise TypeError(change)

    def _rewind(self, turn: int) -> None:
        """Forget what was sent in this turn or later. Its holds are undone too, so their files can be held again."""
        context = self.context
        for file, receipt in list(context.receipts.items()):
            if receipt.turn >= turn:
                del context.receipts[file]
        context.retries, context.spared = [], {}
        self.reply = ReplyState()
        self.checks.forget_lines()

    def _see_all(self) -> None:
        """Record that the model has read all that was sent, so that the held files may be retried."""
        self.checks.see_all()
        context = self.context
        for file, receipt in context.receipts.items():
            if not receipt.seen:
                context.receipts[file] = receipt.replace(seen=True)
        for file, content_ids in self.reply.held.items():
            self._spare(file, content_ids)
        context.retries = list(dict.fromkeys([*context.retries, *self.reply.held]))
        self.reply.held = {}
        # A rule that was seen whole holds nothing, so no file has to be spared it.
        self._stop_sparing({receipt.content_id for receipt in context.receipts.values() if receipt.whole})

    def _stop_sparing(self, ended: set[str]) -> None:
        spared = self.context.spared
        for file, content_ids in list(spared.items()):
            spared[file] = [content_id for content_id in content_ids if content_id not in ended]
            if not spared[file]:
                del spared[file]

    def _spare(self, file: str, content_ids: Sequence[str]) -> None:
        self.context.spared[file] = list(dict.fromkeys([*self.context.spared.get(file, ()), *content_ids]))

    def _take_back(self, call: str) -> None:
        """Make the rules in this call's denial pending again, since the model never got it."""
        context, reply = self.context, self.reply
        for file, earlier in reply.replaced.pop(call, {}).items():
            lost = context.receipts.pop(file, None)
            # If the receipt is gone already, the earlier one came in a denial that was displaced too.
            if earlier and lost and call in lost.calls:
                context.receipts[file] = earlier
            if lost and lost.content_id not in context.displaced:
                # The next write is no retry of a hold that the model saw. Only once, as the other hook may go on.
                context.displaced.append(lost.content_id)
                reply.held = {path: ids for path, ids in reply.held.items() if lost.content_id not in ids}
