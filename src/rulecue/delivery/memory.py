"""What one agent has been given, and which of its writes are waiting.

A rule is owed (no receipt), then sent, then seen: it becomes seen at the boundary before the next model request.
The attributes of Memory and the keys of Receipt are the ledger's stored format. New ones need a default.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from rulecue.rules.rule import Rule

    class Receipt(TypedDict):
        sha: str
        digest: str
        gist: str
        # When the last body or ticket went out.
        at: float
        seen: bool
        # Whether the agent has all of the body. If not, the spans of it that it has, and how many pages they took.
        whole: bool
        spans: list[list[int]]
        pages: float
        # The calls whose results hold the text.
        calls: list[str]


class Memory:
    def __init__(self) -> None:
        self.epoch = ""
        self.reply = ""
        self.resets = 0
        # Holds in a row for each set of files. It outlives resets, so that nothing can make a loop.
        self.streaks: dict[str, int] = {}
        self._forget()

    def _forget(self) -> None:
        # By the rule's file.
        self.receipts: dict[str, Receipt] = {}
        # The files whose next write is a retry.
        self.retries: list[str] = []
        # For each file, the gists of the rules that will not hold it again.
        self.excused: dict[str, list[str]] = {}
        # The gists of rules that once went out in a denial that the model did not get.
        self.displaced: list[str] = []
        self._open_reply()

    def _open_reply(self) -> None:
        # For each file held in this reply, the gists of the rules that it was held for.
        self.held: dict[str, list[str]] = {}
        # How often each call was held in this reply.
        self.strikes: dict[str, int] = {}
        # The events of this reply that were answered, so that their duplicates are not.
        self.answered: list[str] = []
        # Files touched in this reply whose rules have more to send.
        self.waiting: list[str] = []
        # For each held call, the receipts that its denial replaced.
        self.replaced: dict[str, dict[str, Receipt | None]] = {}

    def reset(self) -> None:
        self.resets += 1
        self._forget()

    def receipt_key(self, rule: Rule) -> str | None:
        """Where the receipt for this rule's present text is, under its own file or a copy's."""
        if own := self.receipts.get(rule.file):
            return rule.file if own["sha"] == rule.sha else None
        return next((file for file, receipt in self.receipts.items() if receipt["gist"] in rule.family), None)

    def receipt(self, rule: Rule) -> Receipt | None:
        return self.receipts.get(self.receipt_key(rule) or "")

    def drop(self, calls: list[str]) -> list[str]:
        """Forget the rules that were in the results of these calls, and name them."""
        lost = [file for file, receipt in self.receipts.items() if set(calls).intersection(receipt["calls"])]
        for file in lost:
            del self.receipts[file]
        return lost

    def take_back(self, call: str) -> None:
        """The model never got this call's denial, so what was in it is owed again."""
        for file, earlier in self.replaced.pop(call, {}).items():
            lost = self.receipts.pop(file, None)
            if earlier:
                self.receipts[file] = earlier
            elif lost and lost["gist"] not in self.displaced:
                # The next write is no retry of a hold that the model saw. Only once, as the other hook may go on.
                self.displaced.append(lost["gist"])
                self.held = {path: gists for path, gists in self.held.items() if lost["gist"] not in gists}

    def see_all(self) -> None:
        """The model reads what was sent, and may retry what was held."""
        for receipt in self.receipts.values():
            receipt["seen"] = True
        for file, gists in self.held.items():
            self.excuse(file, gists)
        self.retries = list(dict.fromkeys([*self.retries, *self.held]))
        self.held = {}
        seen = {receipt["gist"] for receipt in self.receipts.values()}
        self.excused = {
            file: left for file, gists in self.excused.items() if (left := [g for g in gists if g not in seen])
        }

    def close_reply(self) -> None:
        self.see_all()
        self._open_reply()

    def excuse(self, file: str, gists: list[str]) -> None:
        self.excused[file] = list(dict.fromkeys([*self.excused.get(file, ()), *gists]))

    def awaits_boundary(self) -> bool:
        unseen = any(not receipt["seen"] for receipt in self.receipts.values())
        return unseen or bool(self.held or self.strikes or self.answered or self.waiting)
