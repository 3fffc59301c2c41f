"""Pairs each rule of an event with what the agent has of it, and decides which rules go whole. This needs no text."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from functools import cached_property

from rulecue.core.records import Record
from rulecue.core.settings import MOST_AUTO, Settings
from rulecue.delivery.history import History
from rulecue.delivery.receipts import Chosen, Receipt
from rulecue.delivery.request import Request
from rulecue.delivery.sources import Source
from rulecue.rules.matches import Hit, Match
from rulecue.rules.model import Rule

# The kinds of block, as the log has them. SCOPE says that text which the agent has governs these files too.
BODY, PAGE, SCOPE, TICKET = "body", "page", "scope", "ticket"

# A part of a rule that is shorter than this is not worth sending.
USEFUL_CHARS = 1000

# So that thousands of matching rules cannot run an event past its deadline, only this many are loaded, and only this
# much text beyond what the event could carry. The others are named, and stay pending.
_MOST_LOADED, _SPARE_CHARS = 300, 300_000

# A rule up to this long is short. A pattern with more short rules than the second number is a layer, and not narrow.
_SHORT_RULE, _NARROW_CHARS = 4000, 20_000


def rule_limit(settings: Settings) -> float:
    """Return how much of one long rule an agent may get, over all events."""
    return settings.max_pages * settings.rule_budget()


class PendingRule(Record):
    """One rule of an event, and what the agent has of it."""

    # Its `rule` is the copy to send from.
    match: Match
    settings: Settings
    # The receipt for the rule's present text, if there is one, and the key under which the history keeps it.
    receipt: Receipt | None
    key: str
    goes_whole: bool
    # The sections that this conversation has chosen from it so far.
    chosen: Chosen
    # Whether the rule is only named, because it is too large to send or the agent cannot write.
    is_only_named: bool
    # Whether it comes again in place of a ticket. Like a ticket, it then holds nothing.
    is_reminder: bool
    # When lines were added to another copy of the rule, the fingerprints that this copy had before.
    baseline: Set[str] | None = None

    @property
    def rule(self) -> Rule:
        return self.match.rule

    @property
    def has_text(self) -> bool:
        """Return whether the agent has any of the rule's text, and not only its name."""
        return self.receipt is not None and self.receipt.has_text

    @property
    def wants_text(self) -> bool:
        """Return whether any of the rule's text is meant for the agent."""
        return not self.is_only_named and (self.goes_whole or bool(self.chosen.ranges) or self.baseline is not None)

    def chars_left(self) -> float:
        """Return how much more of a long rule the agent may get. A rule that goes whole is always finished."""
        limit = rule_limit(self.settings)
        if self.goes_whole or self.baseline is not None:
            return float("inf")
        left = limit - (self.receipt.chars if self.receipt else 0)
        return left if left >= min(USEFUL_CHARS, limit / 4) else 0


class RuleBlock(Record):
    """One tagged text for one rule, and what the agent has of the rule once it is sent."""

    kind: str
    pending: PendingRule
    text: str
    # The fingerprints of what it shows, and of what it leaves out because another rule brought it.
    fingerprints: Sequence[str] = ()
    borrowed: Sequence[str] = ()
    spans: Sequence[Sequence[int]] = ()
    # Whether the agent then has all of the rule, and whether it has all that is wanted for now.
    whole: bool = False
    is_complete: bool = True


class PendingRules:
    """Pairs all the rules of one event with what the agent has of each."""

    def __init__(self, history: History, request: Request) -> None:
        self._history = history
        self._request = request
        self.all = [self._pending(match) for match in request.matches if match.rule.size or match.rule.oversized]

    def _pending(self, match: Match) -> PendingRule:
        history, request = self._history, self._request
        found = None if match.is_in_context else history.find_receipt(match.copies)
        key, rule = found or (match.rule.file, match.rule)
        receipt = history.receipt(key, rule)
        had_text = receipt is not None and receipt.has_text
        # A ticket only points to earlier text. If there was none, or the host may have dropped it, the rule comes anew.
        comes_anew = self.needs_reminder(match, receipt) and not (had_text and request.keeps_context)
        if comes_anew:
            receipt = None
        return PendingRule(
            match=match if rule is match.rule else match.replace(rule=rule),
            settings=request.settings_by_file[match.best.file],
            receipt=receipt,
            key=key if receipt else rule.file,
            goes_whole=match in request.whole,
            chosen=history.context.chosen.get(rule.body_hash) or Chosen(),
            is_only_named=rule.oversized or not request.can_write,
            is_reminder=comes_anew and had_text,
        )

    def needs_reminder(self, match: Match, receipt: Receipt | None) -> bool:
        """Return whether the refresh window of a rule that the agent has is over."""
        return receipt is not None and not match.is_in_context and self._is_stale(receipt)

    def _is_stale(self, receipt: Receipt) -> bool:
        # After the clock has jumped back the true age is unknown, and a ticket is the cheaper mistake.
        return 0 < self._request.settings.refresh_window_seconds <= abs(self._request.now - receipt.at)

    def unfinished(self) -> list[PendingRule]:
        """Return the rules that may have something to send or to name, and the copies that lines were added to."""
        unfinished = []
        for pending in self.all:
            if self._is_unfinished(pending):
                unfinished.append(pending)
            if pending.has_text and not pending.is_only_named:
                unfinished += _changed_copies(pending)
        # Searched documents have no pattern to order them by, so they go by how much the change needs them.
        places = {body_hash: place for place, body_hash in enumerate(self._request.just_chosen)}
        searched = [pending for pending in unfinished if pending.rule.is_searched]
        searched.sort(key=lambda pending: places.get(pending.rule.body_hash, len(self._request.just_chosen)))
        return [pending for pending in unfinished if not pending.rule.is_searched] + searched

    def _is_unfinished(self, pending: PendingRule) -> bool:
        receipt = pending.receipt
        if not receipt:
            return bool(pending.chosen.ranges) or not pending.rule.is_searched
        if not pending.wants_text:
            return False
        borrowed = set(receipt.borrowed.split())
        if borrowed and borrowed.difference(*(source.fingerprints for source in self._rules_sent)):
            return True
        if receipt.whole or receipt.body_hash != pending.rule.body_hash:
            return False
        return pending.goes_whole or (receipt.ranges_sent < len(pending.chosen.ranges) and pending.chars_left() > 0)

    def rules_to_load(self) -> list[Rule]:
        """Return the rules whose text `decide` will need."""
        request = self._request
        budget = max(request.hold_budget, request.settings.event_budget())
        rules: list[Rule] = []
        size = 0.0
        for pending in self.unfinished():
            if len(rules) >= _MOST_LOADED or size > budget + _SPARE_CHARS:
                break
            if pending.wants_text:
                rules += dict.fromkeys([pending.rule, *pending.match.copies])
                size += min(pending.rule.size, budget)
        # The first release stored no fingerprints, so the text stands in for them.
        from_first_release = [pending.rule for pending in self.all if pending.receipt and not pending.receipt.path]
        return [*rules, *from_first_release] if rules else []

    def sources(self) -> list[Source]:
        """Return every place from which the agent has passages."""
        return [*self._request.host_files, *self._rules_sent]

    @cached_property
    def _rules_sent(self) -> list[Source]:
        if not self._history.context.receipts:
            return []
        request = self._request
        by_key = {pending.key: pending for pending in self.all}
        governed: dict[str, set[str]] = {}
        for pending in self.all:
            for file in {pending.key, *(hit.rule.file for hit in pending.match.hits)}:
                governed.setdefault(file, set()).update(pending.match.files())
        sources = []
        for key, receipt in self._history.context.receipts.items():
            # The old text of a rule that has changed or gone must not stand in for a passage of another rule.
            is_outdated = key in request.removed or (key in by_key and not by_key[key].receipt)
            may_be_dropped = not request.keeps_context and self._is_stale(receipt)
            if is_outdated or may_be_dropped:
                continue
            path, fingerprints = receipt.path, receipt.fingerprints.split()
            if not path and receipt.whole and key in by_key and key in request.bodies:
                path, fingerprints = by_key[key].rule.path, request.bodies[key].fingerprints
            sources.append(Source(key, path, set(fingerprints), governed.get(key, set())))
        return sources


def _changed_copies(pending: PendingRule) -> Sequence[PendingRule]:
    """Return an entry for each other copy of a rule that has changed since the agent got the rule."""
    if not pending.receipt or pending.receipt.other_copies is None:
        return []
    changed = []
    for copy in pending.match.copies:
        content_id, _, fingerprints = pending.receipt.other_copies.get(copy.path, "").partition(" ")
        if copy.content_id not in (content_id, pending.rule.content_id):
            changed.append(pending.replace(match=pending.match.replace(rule=copy), baseline=set(fingerprints.split())))
    return changed


def whole_rules(request: Request, sizes: Mapping[Match, int]) -> set[Match]:
    """Return the rules that go whole. `sizes` has each governing rule's length, less what came without us."""
    by_file: dict[str, dict[Match, Hit]] = {}
    for match in sizes:
        for hit in match.hits:
            by_file.setdefault(hit.file, {}).setdefault(match, hit)
    whole: set[Match] = set()
    for file, hits in by_file.items():
        settings = request.settings_by_file[file]
        are_few = sum(sizes[match] for match in hits) <= settings.whole_limit()
        limit = rule_limit(settings)
        candidates = list(hits) if are_few else _short_and_narrow(hits)
        whole.update(match for match in candidates if match.size <= limit)
        # The team wrote such a file to be read whole, so it is if one hold can carry the rest.
        whole.update(match for match in hits if match.kept_by_host is not None and match.size <= MOST_AUTO)
    return whole


def _short_and_narrow(hits: Mapping[Match, Hit]) -> list[Match]:
    """Return those of one file's many rules that are short, and are about that file or one folder among many."""
    short = {match: hit for match, hit in hits.items() if match.rule.size <= _SHORT_RULE}
    chars_by_depth: Counter[int] = Counter()
    for match, hit in short.items():
        chars_by_depth[hit.literal_segments] += match.rule.size
    # A top folder is narrow only beside a pattern that names no folder at all.
    broad_depth = min(1, *(hit.literal_segments for hit in hits.values()))
    narrow = []
    for match, hit in short.items():
        has_wildcard, depth = hit.rank[0], hit.literal_segments
        if not has_wildcard or (depth > broad_depth and chars_by_depth[depth] <= _NARROW_CHARS):
            narrow.append(match)
    return narrow
