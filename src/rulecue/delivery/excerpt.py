"""Picks the pieces of one rule that an agent needs and lacks, and cuts them to the room that an event has."""

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from rulecue.core.text import utf16_length
from rulecue.delivery import messages
from rulecue.delivery.layout import Layout, Shown
from rulecue.delivery.pending import BODY, PAGE, SCOPE, USEFUL_CHARS, PendingRule, RuleBlock
from rulecue.delivery.ranges import TextRange, not_meant_for, without
from rulecue.delivery.sources import Overlap, Source
from rulecue.rules.matches import Hit
from rulecue.rules.text.body import CODE, PARAGRAPH, Body, fingerprints_of

# A repeat that is shorter costs hardly more than the marker that would stand for it.
_WORTH_A_MARKER = 160


class Excerpt:
    """Works out which pieces of one rule to send to one agent. A piece is known by its position in the body."""

    def __init__(self, pending: PendingRule, body: Body, sources: Iterable[Source]) -> None:
        self.pending = pending
        self.body = body
        self._pieces = body.pieces
        # The receipt of another copy says nothing about places in this one.
        self._receipt = pending.receipt if pending.baseline is None else None
        others = _other_sources(pending, sources)
        self._overlap = Overlap(body.fingerprint_set if others else frozenset(), others)
        self._seen_anywhere = self._overlap.known.union(self._receipt.fingerprints.split() if self._receipt else ())
        self._had_until = self._find_sent_offsets()

        # The pieces that this rule has not brought, and those of them that the agent has from another source.
        lacking = set(body.with_text).difference(n for n, end in self._had_until.items() if end == self._pieces[n].end)
        self._known_elsewhere = set(filter(self._is_known_elsewhere, lacking)) if self._overlap.known else set()
        # A known piece is news all the same under a heading or a lead-in that the agent has not seen over it.
        self._under_new_context = set(filter(self._unseen_context, self._known_elsewhere))
        self._news = (lacking - self._known_elsewhere) | self._under_new_context

        wanted = [number for number in self._wanted() if number in lacking]
        known = [number for number in wanted if number in self._known_elsewhere]
        self._from_elsewhere = {self._pieces[number].fingerprint for number in known}
        self._repeats = self._worth_leaving_out(known)
        self._to_say = []
        if not self._news.isdisjoint(wanted):
            self._to_say = [number for number in wanted if number in self._news or number not in self._repeats]

    def has_news(self, hits: Iterable[Hit]) -> bool:
        """Return whether the agent lacks wanted text, or has it but was never told that it governs these files."""
        unannounced = self._from_elsewhere.difference(self._receipt.borrowed.split() if self._receipt else ())
        return bool(self._to_say) or not self._overlap.is_known_to_govern(unannounced, hits)

    def is_all_known(self) -> bool:
        """Return whether the agent has the whole rule, from wherever."""
        return not self._news

    def _find_sent_offsets(self) -> dict[int, int]:
        """Return how far the agent has each piece from this very rule. Pieces go out from their start."""
        receipt, baseline = self._receipt, self.pending.baseline
        pieces = enumerate(self._pieces)
        if baseline is not None:
            had = self._overlap.known | baseline
            return {number: piece.end for number, piece in pieces if piece.fingerprint in had}
        if not receipt:
            return {}
        if receipt.whole:
            borrowed = set(receipt.borrowed.split())
            return {number: piece.end for number, piece in pieces if piece.fingerprint not in borrowed}
        had_until: dict[int, int] = {}
        for start, end in sorted(map(tuple, receipt.spans)):
            for number in self._pieces_in(start, end):
                if start <= had_until.get(number, self._pieces[number].start) + 1:
                    had_until[number] = max(min(end, self._pieces[number].end), had_until.get(number, 0))
        return had_until

    def _pieces_in(self, start: int, end: int) -> range:
        first = bisect_right(self._pieces, start, key=lambda piece: piece.end)
        return range(first, bisect_left(self._pieces, end, key=lambda piece: piece.start))

    def _wanted(self) -> list[int]:
        """Return the pieces that are meant for the agent, the most important first."""
        pending = self.pending
        ranges = pending.chosen.ranges
        if pending.goes_whole or pending.baseline is not None:
            # If the rule has to be cut after all, the sections that are marked `first` go before the rest.
            marks = self.body.marks
            parts = [TextRange(mark.start, mark.end) for mark in marks if mark.first]
            parts.append(TextRange(0, len(self.body.text)))
            left_out = not_meant_for(pending.match.hits, marks)
            ranges = [kept for part in parts for kept in without(part, left_out)]
        wanted: dict[int, None] = {}
        for part in ranges:
            for number in self._pieces_in(part.start, part.end):
                if part.with_code or self._pieces[number].kind != CODE or self._is_announced(number):
                    wanted[number] = None
        return list(wanted)

    def _is_announced(self, number: int) -> bool:
        """Return whether a piece of code is the example that the sentence before it promises."""
        while number and self._pieces[number - 1].continues:
            number -= 1
        return number > 0 and self._pieces[number - 1].announces

    def _resumes_at(self, number: int) -> int:
        return self._had_until.get(number, self._pieces[number].start)

    def _is_known_elsewhere(self, number: int) -> bool:
        return self._pieces[number].fingerprint in self._overlap.known

    def _unseen_context(self, number: int) -> Sequence[int]:
        """Return the nearest heading or lead-in that the agent has not seen over a piece, and those above it."""
        piece = self._pieces[number]
        for depth, fingerprint in enumerate(piece.context_fingerprints):
            if fingerprint not in self._seen_anywhere:
                return piece.context[depth:]
        return ()

    def _size(self, numbers: Iterable[int]) -> int:
        return sum(self._pieces[number].end - self._pieces[number].start + 1 for number in numbers)

    def _worth_leaving_out(self, known: Sequence[int]) -> set[int]:
        """Return those of the known pieces that stand in a long enough run, or in a list that is mostly known."""
        if not known:
            return set()
        known_set = set(known)
        with_text = self.body.with_text
        repeats = set()
        for are_known, neighbours in itertools.groupby(with_text, lambda number: number in known_set):
            run = list(neighbours)
            if are_known and self._size(run) >= _WORTH_A_MARKER:
                repeats.update(run)
        for _, members in itertools.groupby(with_text, lambda number: self._pieces[number].passage):
            passage = list(members)
            had = known_set.intersection(passage)
            if self._size(had) >= max(_WORTH_A_MARKER, self._size(passage) / 2):
                repeats.update(had)
        return repeats

    def scope_line(self) -> RuleBlock | None:
        """Return the line that says that known text applies here too, if that is all that the rule has to say."""
        if self._to_say:
            return None
        text = messages.body(self.pending.match, messages.applies_here(self._overlap.paths(self._from_elsewhere)))
        return RuleBlock(SCOPE, self.pending, text, borrowed=self._borrowed({}), whole=self.is_all_known())

    def steps(self) -> Iterator[Shown]:
        """Yield the pieces to show, in groups that must not be parted, each with its headings and lead-ins."""
        shown: Shown = {}
        for number, following in itertools.zip_longest(self._to_say, self._to_say[1:]):
            piece = self._pieces[number]
            context = self._unseen_context(number) if number in self._repeats else piece.context
            shown = {above: self._lead_in(above) for above in context if self._is_needed(above, number)} | shown
            if number not in self._repeats:
                shown[number] = self._resumes_at(number), piece.end
            if not (piece.announces and following == number + 1):
                yield shown
                shown = {}

    def _is_needed(self, above: int, number: int) -> bool:
        """Return whether a piece needs one above it. A known paragraph that only stands before code does not matter."""
        lead_in = self._pieces[above]
        merely_precedes = lead_in.kind == PARAGRAPH and not lead_in.announces and self._pieces[number].kind == CODE
        return not (merely_precedes and above not in self._news and number not in self._repeats)

    def _lead_in(self, number: int) -> tuple[int, int]:
        """Return the part of a piece that leads into another. Of a long paragraph, that is its last lines."""
        piece, text = self._pieces[number], self.body.text
        if piece.kind != PARAGRAPH or piece.end - piece.start < _WORTH_A_MARKER:
            return piece.start, piece.end
        sentence_ends = [text.rfind(ending, piece.start, piece.end - 2) + 2 for ending in (". ", ".\n", "。")]
        inside_first_line = max(*sentence_ends, piece.end - _WORTH_A_MARKER)
        return max(text.rfind("\n", piece.start, inside_first_line) + 1, piece.start), piece.end

    def write(self, shown: Shown, room: float) -> RuleBlock:
        """Return the block that shows these parts of the rule, with its outline if that is small beside `room`."""
        pending, pieces = self.pending, self._pieces
        sent = [n for n, (start, end) in shown.items() if start <= self._resumes_at(n) + 1 and end == pieces[n].end]
        repeats_in_new_context = self._under_new_context & self._repeats
        under_new_heading = {n for n in repeats_in_new_context if set(self._unseen_context(n)) <= shown.keys()}
        missing = self._news.difference(sent, under_new_heading)
        layout = Layout(pending.rule, self.body, shown, missing, self._had_until, under_new_heading, self._overlap)
        notes = self._notes(self._from_elsewhere.difference(pieces[n].fingerprint for n in sent), is_cut=bool(missing))
        if missing and not pending.receipt and 0 < len(pending.chosen.outline) <= room / 5:
            notes.append(pending.chosen.outline + "\n")
        fingerprints = [each for n in sorted(sent) if pieces[n].fingerprint for each in fingerprints_of(pieces[n])]
        fingerprints += [each for n in sorted(under_new_heading) for each in pieces[n].context_fingerprints]
        return RuleBlock(
            kind=PAGE if missing or pending.has_text else BODY,
            pending=pending,
            text=messages.body(pending.match, "\n".join([*notes, layout.text()])),
            fingerprints=fingerprints,
            borrowed=self._borrowed(shown),
            spans=[[shown[first][0], shown[last][1]] for first, last in layout.stretches()],
            whole=not missing,
            is_complete=missing.isdisjoint(self._to_say),
        )

    def _borrowed(self, shown: Shown) -> list[str]:
        """Return the fingerprints of the pieces that the agent has only from other rules, and so could lose again."""
        elsewhere = {self._pieces[number].fingerprint for number in self._known_elsewhere if number not in shown}
        return sorted(self._overlap.only_from_rules(elsewhere))

    def _notes(self, left_out: set[str], *, is_cut: bool) -> list[str]:
        """Return our own lines that go above the rule's."""
        pending = self.pending
        if pending.baseline is not None:
            return [messages.ADDED_TO_A_COPY]
        notes = []
        if pending.receipt and pending.receipt.whole:
            notes.append(messages.GIVEN_NO_MORE)
        elif pending.receipt and pending.receipt.chars:
            notes.append(messages.FURTHER_PARTS)
        elif is_cut:
            notes.append(messages.cut_note(pending.rule))
        if left_out:
            notes.append(messages.repeats_note(self._overlap.paths(left_out)))
        return notes


def _other_sources(pending: PendingRule, sources: Iterable[Source]) -> list[Source]:
    """Return the sources other than the rule itself. A rule that has changed comes whole again."""
    own = {pending.key, *(copy.path for copy in pending.match.copies)} if pending.baseline is None else set()
    return [source for source in sources if source.files is None or own.isdisjoint((source.file, source.path))]


def fit(excerpt: Excerpt, room: float, *, holding: bool, must_send: bool = False) -> RuleBlock | None:
    """Return as much of an excerpt as fits, or None if nothing does.

    `must_send` says that no later event will have more room, so that even a line may be cut.
    """
    if line := excerpt.scope_line():
        return line if utf16_length(line.text) <= room else None
    settings = excerpt.pending.settings
    limit = excerpt.pending.chars_left()
    # A hold is the last event before the write, so it carries all the pages, unless the user has capped a rule.
    if not holding or "max_spec_chars" in settings.written:
        limit = min(limit, settings.rule_budget())
    return _Fitter(excerpt, room, limit).longest(must_send=must_send)


class _Fitter:
    """Tries an excerpt's steps against `room`, which is for the block, and `limit`, which is for what its tags hold."""

    def __init__(self, excerpt: Excerpt, room: float, limit: float) -> None:
        self._excerpt = excerpt
        self._text = excerpt.body.text
        self._limit = limit
        # A tiny limit is all for the rule's own text, and our notes come on top of it.
        tags = utf16_length(messages.body(excerpt.pending.match, ""))
        self._room = room if limit < USEFUL_CHARS else min(room, limit + tags)
        self._most = min(self._room, limit)

    def longest(self, *, must_send: bool) -> RuleBlock | None:
        """Return the steps that fit, and the start of the next one if it is too large to wait for another event."""
        steps = self._first_steps()
        if block := self._try(steps):
            return block
        # More steps never take less room, so a binary search finds how many fit.
        count = bisect_left(range(1, len(steps)), True, key=lambda count: not self._try(steps[:count]))
        taken, step = steps[:count], steps[count]
        block = self._try(taken) if taken else None
        start, end = step[max(step)]
        if block and end - start < self._most / 2:
            return block
        first_line = self._text[start:end].lstrip("\n").partition("\n")[0]
        block = self._with_part(taken, step, may_cut_line=must_send and len(first_line) > self._most / 2) or block
        if block or not must_send:
            return block
        # Without its headings a text can mislead, so they go only where the limit leaves no other way.
        return self._with_part([], {max(step): (start, end)}, may_cut_line=True)

    def _first_steps(self) -> list[Shown]:
        """Return the excerpt's steps, up to the first one that surely does not fit."""
        steps = []
        counted: set[int] = set()
        total = 0
        for step in self._excerpt.steps():
            steps.append(step)
            total += sum(end - start for number, (start, end) in step.items() if number not in counted)
            counted.update(step)
            if total > self._most:
                break
        return steps

    def _with_part(self, taken: list[Shown], step: Shown, *, may_cut_line: bool) -> RuleBlock | None:
        """Return the block with as many lines of a step's last piece as fit, or else as many characters."""
        number = max(step)
        piece = self._excerpt.body.pieces[number]
        start, end = step[number]
        # A fence or a table's header is of no use by itself.
        first = start + 1 + (len(piece.opener) + 1 if piece.opener and start == piece.start else 0)
        last = int(min(end, start + self._room))
        line_ends = [offset for offset in range(first, last + 1) if self._text[offset : offset + 1] in ("\n", "")]

        def up_to(stop: int) -> RuleBlock | None:
            return self._try([*taken, step | {number: (start, stop)}])

        choices: list[Sequence[int]] = [line_ends]
        if may_cut_line:
            choices.append(range(first + 1, last + 1))
        for stops in choices:
            if count := bisect_left(stops, True, key=lambda stop: not up_to(stop)):
                return up_to(stops[count - 1])
        return None

    def _try(self, steps: Sequence[Shown]) -> RuleBlock | None:
        """Return the block that shows these steps, if it fits."""
        shown: Shown = {}
        for step in steps:
            for number, span in step.items():
                # A lead-in that is wanted for its own sake is shown from its start.
                shown[number] = min(span, shown.get(number, span))
        if self._limit < USEFUL_CHARS and sum(end - start + 1 for start, end in shown.values()) > self._limit + 1:
            return None
        block = self._excerpt.write(shown, self._most)
        return block if utf16_length(block.text) <= self._room else None
