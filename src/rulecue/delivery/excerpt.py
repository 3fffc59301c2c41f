"""Writes the block of text for one rule: what is wanted of it and the agent lacks, with a marker for each gap."""

from __future__ import annotations

import itertools
from bisect import bisect_left, bisect_right

from rulecue.core.records import Record
from rulecue.core.text import units
from rulecue.delivery import messages
from rulecue.delivery.pending import USEFUL_CHARS
from rulecue.delivery.receipts import TextRange
from rulecue.delivery.sources import Overlap
from rulecue.rules.globs import best_match, fold
from rulecue.rules.text.body import CODE, DIVIDER, ITEM, PARAGRAPH, ROW, fingerprints_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import TypeAlias

    from rulecue.delivery.pending import PendingRule
    from rulecue.delivery.sources import Source
    from rulecue.rules.matches import Hit
    from rulecue.rules.text.body import Body, MarkedSection, Piece

    # For each piece that a block shows, by its number, the offsets of the part that is shown.
    Shown: TypeAlias = dict[int, tuple[int, int]]

# The kinds of block, as the log has them. SCOPE says that text which the agent has governs these files too.
BODY, PAGE, SCOPE, TICKET = "body", "page", "scope", "ticket"

# A repeat that is shorter costs hardly more than the marker that would stand for it.
_WORTH_A_MARKER = 160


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


def is_meant_for(hits: Iterable[Hit], mark: MarkedSection) -> bool:
    """Return whether one of the touched files matches a section's `paths`."""
    return any(best_match(mark.paths, fold(hit.path[len(hit.rule.prefix) :]).split("/")) for hit in hits)


def not_meant_for(hits: Sequence[Hit], marks: Iterable[MarkedSection]) -> list[TextRange]:
    """Return the parts of a rule that its author limited to other paths. The innermost `paths` decides."""
    ranges: list[TextRange] = []
    for mark in marks:
        if mark.paths:
            section = TextRange(mark.start, mark.end)
            ranges = [part for each in ranges for part in without(each, [section])]
            if not is_meant_for(hits, mark):
                ranges.append(section)
    return ranges


def without(whole: TextRange, holes: Iterable[TextRange]) -> list[TextRange]:
    """Return the parts of a range that lie outside all the holes."""
    parts = []
    start = whole.start
    for hole in sorted(holes, key=lambda hole: hole.start):
        if hole.start < whole.end and hole.end > start:
            if hole.start > start:
                parts.append(whole.replace(start=start, end=hole.start))
            start = hole.end
    if start < whole.end:
        parts.append(whole.replace(start=start))
    return parts


class Excerpt:
    """What one rule has to say to one agent."""

    def __init__(self, pending: PendingRule, body: Body, sources: Iterable[Source]) -> None:
        self._pending = pending
        self._body = body
        self._pieces = body.pieces
        # The receipt of another copy says nothing about places in this one.
        self._receipt = pending.receipt if pending.baseline is None else None
        self._overlap = Overlap(set(body.fingerprints), _other_sources(pending, sources))
        self._sent_to = self._find_sent()
        self._known = self._overlap.known.union(self._receipt.fingerprints.split() if self._receipt else ())
        lacking = [number for number in self._wanted() if self._lacks(number)]
        known = [number for number in lacking if self._is_known(number)]
        self._repeats = self._worth_leaving_out(known)
        # The pieces that the agent has, but not under one of their headings or lead-ins here.
        self._under_new_context = {number for number in known if self._unseen_context(number)}
        self._to_say = [n for n in lacking if n not in self._repeats or n in self._under_new_context]
        if len(known) == len(lacking) and not self._under_new_context:
            self._to_say = []
        self._from_elsewhere = {self._pieces[number].fingerprint for number in known}

    def has_news(self, hits: Iterable[Hit]) -> bool:
        """Return whether the agent lacks wanted text, or does not know that text which it has governs these files."""
        unexplained = self._from_elsewhere.difference(self._receipt.borrowed.split() if self._receipt else ())
        return bool(self._to_say) or not self._overlap.is_known_to_govern(unexplained, hits)

    def is_all_known(self) -> bool:
        """Return whether the agent has the whole rule, from wherever."""
        return not any(map(self._is_news, range(len(self._pieces))))

    def _find_sent(self) -> dict[int, int]:
        """Return how far the agent has each piece from this very rule. Pieces go out from their start."""
        receipt, baseline = self._receipt, self._pending.baseline
        pieces = enumerate(self._pieces)
        if baseline is not None:
            return {n: each.end for n, each in pieces if each.fingerprint in baseline or self._is_known(n)}
        if receipt and receipt.whole:
            borrowed = set(receipt.borrowed.split())
            return {number: piece.end for number, piece in pieces if piece.fingerprint not in borrowed}
        sent_to: dict[int, int] = {}
        for start, end in sorted(map(tuple, receipt.spans)) if receipt else ():
            for number in self._pieces_in(start, end):
                if start <= sent_to.get(number, self._pieces[number].start) + 1:
                    sent_to[number] = max(min(end, self._pieces[number].end), sent_to.get(number, 0))
        return sent_to

    def _pieces_in(self, start: int, end: int) -> range:
        first = bisect_right(self._pieces, start, key=lambda piece: piece.end)
        return range(first, bisect_left(self._pieces, end, key=lambda piece: piece.start))

    def _wanted(self) -> list[int]:
        """Return the pieces that are meant for the agent, the most important first."""
        pending = self._pending
        ranges = pending.chosen.ranges
        if pending.goes_whole or pending.baseline is not None:
            # If the rule has to be cut after all, the sections that are marked `first` go before the rest.
            marks = self._body.marks
            parts = [*(TextRange(mark.start, mark.end) for mark in marks if mark.first), TextRange(0, len(self.text))]
            left_out = not_meant_for(pending.match.hits, marks)
            ranges = [each for part in parts for each in without(part, left_out)]
        wanted: dict[int, None] = {}
        for each in ranges:
            for number in self._pieces_in(each.start, each.end):
                if each.with_code or self._pieces[number].kind != CODE or self._is_announced(number):
                    wanted[number] = None
        return list(wanted)

    def _is_announced(self, number: int) -> bool:
        """Return whether a piece of code is the example that the sentence before it promises."""
        while number and self._pieces[number - 1].continues:
            number -= 1
        return number > 0 and self._pieces[number - 1].announces

    def _resumes_at(self, number: int) -> int:
        return self._sent_to.get(number, self._pieces[number].start)

    def _lacks(self, number: int) -> bool:
        """Return whether a piece says something, and this rule has not brought all of it."""
        piece = self._pieces[number]
        return bool(piece.fingerprint) and self._resumes_at(number) < piece.end

    def _is_known(self, number: int) -> bool:
        return self._pieces[number].fingerprint in self._overlap.known

    def _is_news(self, number: int) -> bool:
        return self._lacks(number) and (not self._is_known(number) or bool(self._unseen_context(number)))

    def _unseen_context(self, number: int) -> Sequence[int]:
        """Return the nearest heading or lead-in that the agent has not seen over a piece, and those above it."""
        piece = self._pieces[number]
        for depth, fingerprint in enumerate(piece.context_fingerprints):
            if fingerprint not in self._known:
                return piece.context[depth:]
        return ()

    def _size(self, numbers: Iterable[int]) -> int:
        return sum(self._pieces[number].end - self._pieces[number].start + 1 for number in numbers)

    def _worth_leaving_out(self, known: Sequence[int]) -> set[int]:
        """Return those of the known pieces that stand in a long enough run, or in a list that is mostly known."""
        if not known:
            return set()
        is_known = set(known).__contains__
        saying = [number for number, piece in enumerate(self._pieces) if piece.fingerprint]
        repeats = set()
        for are_known, neighbours in itertools.groupby(saying, is_known):
            run = list(neighbours)
            if are_known and self._size(run) >= _WORTH_A_MARKER:
                repeats.update(run)
        for _, members in itertools.groupby(saying, lambda number: self._pieces[number].passage):
            passage = list(members)
            had = list(filter(is_known, passage))
            if self._size(had) >= max(_WORTH_A_MARKER, self._size(passage) / 2):
                repeats.update(had)
        return repeats

    def block(self, room: float, *, holding: bool, must_send: bool = False) -> RuleBlock | None:
        """Return as much as fits in `room` and in the rule's own limits, or None if nothing does.

        `must_send` says that no later event will have more room, so that even a line may be cut.
        """
        if not self._to_say:
            inside = messages.applies_here(self._overlap.paths(self._from_elsewhere))
            block = self._block({}, self._from_elsewhere, inside).replace(kind=SCOPE)
            return block if units(block.text) <= room else None
        settings = self._pending.settings
        limit = self._pending.chars_left()
        # A hold is the last event before the write, so it carries all the pages, unless the user has capped a rule.
        if not holding or "max_spec_chars" in settings.written:
            limit = min(limit, settings.rule_budget())
        fitter = _Fitter(self, room, limit)
        return fitter.whole() or fitter.cut(must_send=must_send)

    def steps(self) -> Iterator[Shown]:
        """Yield the pieces to show, in groups that must not be parted, each with its headings and lead-ins."""
        shown: Shown = {}
        for number, following in itertools.zip_longest(self._to_say, self._to_say[1:]):
            piece = self._pieces[number]
            context = self._unseen_context(number) if number in self._repeats else piece.context
            shown = {above: self._lead_in(above) for above in context} | shown
            if number not in self._repeats:
                shown[number] = self._resumes_at(number), piece.end
            if not (piece.announces and following == number + 1):
                yield shown
                shown = {}

    def _lead_in(self, number: int) -> tuple[int, int]:
        """Return the part of a piece that leads into another. Of a long paragraph, that is its last lines."""
        piece, text = self._pieces[number], self._body.text
        if piece.kind != PARAGRAPH or piece.end - piece.start < _WORTH_A_MARKER:
            return piece.start, piece.end
        sentence_ends = [text.rfind(ending, piece.start, piece.end - 2) + 2 for ending in (". ", ".\n", "。")]
        inside_first_line = max(*sentence_ends, piece.end - _WORTH_A_MARKER)
        return max(text.rfind("\n", piece.start, inside_first_line) + 1, piece.start), piece.end

    def write(self, shown: Shown, room: float) -> RuleBlock:
        """Return the block that shows these parts of the rule, with its outline if that is small beside `room`."""
        pieces = self._pieces
        sent = {n for n, (start, end) in shown.items() if start <= self._resumes_at(n) + 1 and end == pieces[n].end}
        reheaded = {n for n in self._under_new_context & self._repeats if set(self._unseen_context(n)) <= shown.keys()}
        covered = sent | reheaded
        news_left = {number for number in range(len(pieces)) if number not in covered and self._is_news(number)}
        left_out = self._from_elsewhere.difference(pieces[number].fingerprint for number in sent)
        notes = self._notes(left_out, is_cut=bool(news_left))
        outline = self._pending.chosen.outline
        if news_left and not self._pending.receipt and 0 < len(outline) <= room / 5:
            notes.append(outline + "\n")
        inside = "".join(note + "\n" for note in notes) + self._render(shown, news_left, reheaded)
        fingerprints = [
            each for number in sorted(sent) if pieces[number].fingerprint for each in fingerprints_of(pieces[number])
        ]
        fingerprints += [each for number in sorted(reheaded) for each in pieces[number].context_fingerprints]
        return self._block(shown, left_out, inside).replace(
            kind=PAGE if news_left or self._pending.has_text else BODY,
            fingerprints=fingerprints,
            whole=not news_left,
            is_complete=news_left.isdisjoint(self._to_say),
        )

    def _block(self, shown: Shown, left_out: set[str], inside: str) -> RuleBlock:
        # Once the rule counts as whole, every piece that came from elsewhere has to be watched, wanted or not.
        lacking = (self._pieces[n].fingerprint for n in range(len(self._pieces)) if n not in shown and self._lacks(n))
        elsewhere = left_out | self._overlap.known.intersection(lacking)
        return RuleBlock(
            kind=PAGE,
            pending=self._pending,
            text=messages.body(self._pending.match, inside),
            borrowed=sorted(self._overlap.only_from_rules(elsewhere)),
            spans=[[shown[first][0], shown[last][1]] for first, last in self._runs(shown)],
            whole=not shown and self.is_all_known(),
        )

    def _notes(self, left_out: set[str], *, is_cut: bool) -> list[str]:
        """Return our own lines that go above the rule's."""
        pending = self._pending
        if pending.baseline is not None:
            return [messages.ADDED_TO_A_COPY]
        notes = []
        if pending.receipt and pending.receipt.whole:
            notes.append(messages.GIVEN_NO_MORE)
        elif is_cut or pending.has_text:
            notes.append(messages.cut_note(pending.rule))
        if left_out:
            notes.append(messages.repeats_note(self._overlap.paths(left_out)))
        return notes

    def _runs(self, shown: Shown) -> list[tuple[int, int]]:
        """Return the first and the last piece of each stretch that stands together as it does in the rule."""
        pieces = self._pieces
        runs: list[tuple[int, int]] = []
        for number in sorted(shown):
            if runs:
                first, last = runs[-1]
                is_next = number == last + 1 or (number == last + 2 and pieces[last + 1].kind == DIVIDER)
                if is_next and shown[last][1] == pieces[last].end and shown[number][0] == pieces[number].start:
                    runs[-1] = first, number
                    continue
            runs.append((number, number))
        return runs

    def _render(self, shown: Shown, news_left: set[int], reheaded: set[int]) -> str:
        """Return the shown parts in the rule's order, with a marker for each gap."""
        pieces, rule = self._pieces, self._pending.rule
        if len(shown) == len(pieces) and not news_left and not self._sent_to:
            return self._body.text
        parts = []
        # The first piece after the last stretch, and the line at which it broke off inside a piece, if it did.
        following, broken_at = 0, 0
        for first, last in self._runs(shown):
            start, end = shown[first][0], shown[last][1]
            parts += self._markers(range(following, first), broken_at, news_left, reheaded)
            if start > pieces[first].start:
                skipped_to = max(self._line_at(pieces[first], start + 1) - 1, pieces[first].first_line)
                is_given = start <= self._resumes_at(first) + 1 or self._is_known(first)
                parts.append(messages.gap(rule, pieces[first].first_line, skipped_to, is_given=is_given))
            parts.append(self._framed(first, last, start, end))
            following = last + 1
            broken_at = self._line_at(pieces[last], end + 1) if end < pieces[last].end else 0
        return "\n\n".join([*parts, *self._markers(range(following, len(pieces)), broken_at, news_left, reheaded)])

    def _markers(self, gap: range, broken_at: int, news_left: set[int], reheaded: set[int]) -> list[str]:
        pieces, rule = self._pieces, self._pending.rule
        if broken_at:
            return [messages.gap(rule, broken_at, pieces[gap.stop - 1].last_line, is_given=False)]
        saying = [number for number in gap if pieces[number].fingerprint]
        if not saying:
            return []
        if saying[0] not in reheaded:
            is_given = news_left.isdisjoint(saying)
            return [messages.gap(rule, pieces[gap.start].first_line, pieces[saying[-1]].last_line, is_given=is_given)]
        # The heading above this marker is news, so the marker has to say which passage the heading is about.
        given = list(itertools.takewhile(lambda number: number not in news_left, saying))
        paths = self._overlap.paths({pieces[number].fingerprint for number in given})
        what = _describe([pieces[number] for number in given])
        marker = messages.given_elsewhere(rule, pieces[gap.start].first_line, pieces[given[-1]].last_line, what, paths)
        return [marker, *self._markers(range(given[-1] + 1, gap.stop), 0, news_left, set())]

    def _line_at(self, piece: Piece, offset: int) -> int:
        return min(piece.first_line + self._body.text.count("\n", piece.start, offset), piece.last_line)

    def _framed(self, first: int, last: int, start: int, end: int) -> str:
        """Return a stretch of text, with the fence or the header if it starts or ends inside code or a table."""
        pieces = self._pieces
        text = self._body.text[start:end].removeprefix("\n")
        starts_inside = start > pieces[first].start or (first > 0 and pieces[first - 1].continues)
        if pieces[first].opener and starts_inside and not text.startswith(pieces[first].opener):
            text = f"{pieces[first].opener}\n{text}"
        if pieces[last].closer and (end < pieces[last].end or pieces[last].continues):
            text = f"{text}\n{pieces[last].closer}"
        return text

    def fence_size(self, number: int, start: int) -> int:
        """Return the length of the fence or the table header at this offset, which is of no use by itself."""
        piece = self._pieces[number]
        return len(piece.opener) + 1 if piece.opener and start == piece.start else 0

    @property
    def text(self) -> str:
        return self._body.text

    @property
    def tags_size(self) -> int:
        return units(messages.body(self._pending.match, ""))


class _Fitter:
    """Finds the longest start of an excerpt that fits. `room` is for the block, and `limit` for what its tags hold."""

    def __init__(self, excerpt: Excerpt, room: float, limit: float) -> None:
        self._excerpt = excerpt
        self._limit = limit
        # A tiny limit is all for the rule's own text, and our notes come on top of it.
        self._room = room if limit < USEFUL_CHARS else min(room, limit + excerpt.tags_size)
        self._steps: list[Shown] = []
        self._has_all_steps = True
        size = 0
        for step in excerpt.steps():
            if size > min(self._room, limit):
                self._has_all_steps = False
                break
            self._steps.append(step)
            start, end = step[max(step)]
            size += end - start if not self._steps[:-1] or max(step) != max(self._steps[-2]) else 0

    def whole(self) -> RuleBlock | None:
        return self._try(self._steps) if self._has_all_steps else None

    def cut(self, *, must_send: bool) -> RuleBlock | None:
        """Return the steps that fit, and the start of the next one if it is too large to wait for another event."""
        count = bisect_left(range(1, len(self._steps) + 1), True, key=lambda n: not self._try(self._steps[:n]))
        taken = self._steps[:count]
        block = self._try(taken) if taken else None
        if count == len(self._steps):
            return block
        step = self._steps[count]
        start, end = step[max(step)]
        if block and end - start < min(self._room, self._limit) / 2:
            return block
        # Without its headings a text can mislead, so they go only where the limit leaves no other way.
        bare = {max(step): (start, end)}
        part = self._part(taken, step, may_cut_line=must_send and self._starts_with_huge_line(start, end))
        return part or block or (self._part([], bare, may_cut_line=True) if must_send else None)

    def _starts_with_huge_line(self, start: int, end: int) -> bool:
        return len(self._excerpt.text[start:end].lstrip("\n").partition("\n")[0]) > min(self._room, self._limit) / 2

    def _part(self, taken: list[Shown], step: Shown, *, may_cut_line: bool) -> RuleBlock | None:
        """Return the block with as many lines of a step's last piece as fit, or else as many characters."""
        number = max(step)
        start, end = step[number]
        last = int(min(end, start + self._room))
        first = start + self._excerpt.fence_size(number, start) + 1
        line_ends = [offset for offset in range(first, last + 1) if self._excerpt.text[offset : offset + 1] in "\n"]

        def up_to(stop: int) -> RuleBlock | None:
            return self._try([*taken, step | {number: (start, stop)}])

        for stops in (line_ends, range(first + 1, last + 1) if may_cut_line else ()):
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
        block = self._excerpt.write(shown, min(self._room, self._limit))
        return block if units(block.text) <= self._room else None


def _other_sources(pending: PendingRule, sources: Iterable[Source]) -> list[Source]:
    """Return the sources other than the rule itself. A rule that has changed comes whole again."""
    own = {pending.key, *(copy.path for copy in pending.match.copies)} if pending.baseline is None else set()
    return [source for source in sources if source.files is None or own.isdisjoint((source.file, source.path))]


def _describe(pieces: Sequence[Piece]) -> str:
    """Return a few words by which the model can find a passage that it has."""
    kinds = {piece.kind for piece in pieces}
    if kinds == {ITEM}:
        return f"the list with these {len(pieces)} items" if len(pieces) > 1 else "the item"
    if kinds == {ROW}:
        return "the table"
    return "the code" if kinds == {CODE} else "the text"
