"""Chooses sections from the rules that do not go whole, and from the searched documents.

A change needs two kinds of section: a few topics about the very feature, which go whole, and the short general
conventions of its layer, which go without their code examples. A file's layer is the rules that govern it, and the
searched documents in the one folder that fits the change best.
"""

from collections.abc import Mapping, Sequence, Set

from rulecue.core.records import Record
from rulecue.core.settings import UNLIMITED
from rulecue.delivery import changes, messages, ranges
from rulecue.delivery.history import RETRY, History
from rulecue.delivery.pending import PendingRule, PendingRules
from rulecue.delivery.ranges import TextRange
from rulecue.delivery.rank import ChangeWords, RankedSection, Ranking
from rulecue.delivery.receipts import READ_FOR, UNOPENED, WRITTEN_FOR, Chosen
from rulecue.delivery.request import Decision, Entry, Request
from rulecue.rules.matches import Hit
from rulecue.rules.text.body import (
    FEATURE,
    MAY_STATE_RULES,
    SHORT_SECTION,
    STATES_RULES,
    Contents,
    MarkedSection,
    Section,
)

# The constants were tuned against `benchmarks/choosing`. Scores are those of `rank.py`, where the best is about 2.
# A change with no better score than this has nothing to do with any section.
_LEAST_SCORE = 0.3
# The first write gets up to this many topics, if they have this share of the best score and fit in these characters.
_FIRST_TOPICS, _TOPIC_SHARE, _TOPIC_CHARS = 3, 0.55, 30_000
# A later write gets the best topic if it beats every section that the agent has by this factor.
_LEAD = 1.15
# Once the agent has been sent this much, the factor is this one, which keeps expensive conversations in bounds.
_MUCH_SENT, _LATE_LEAD = 55_000, 1.4
# A write also gets a topic that, by the text written alone, has this score and beats those sections by this factor.
_LEAST_WRITTEN, _WRITTEN_LEAD = 0.9, 1.5
# The characters of general sections for the first layer that is written in, for each later one, and for a read.
_FIRST_LAYER_CHARS, _LATER_LAYER_CHARS, _READ_CHARS = 28_000, 10_000, 8500
# A general section needs this share of the best score, unless its heading is about rules. Such a heading adds a share.
_GENERAL_SHARE, _HEADING_BONUS = 0.07, {STATES_RULES: 0.2, MAY_STATE_RULES: 0.1}
# The folder of searched documents whose best few sections score most is the file's layer.
_LAYER_SECTIONS = 8
# A folder that was written in counts more, so that a small edit does not enter another layer on a near tie.
_SAME_LAYER_FACTOR = 1.25
# Prose belongs to no layer of the code, so it gets only its leading topic of the searched documents.
_PROSE = (".md", ".mdx", ".rst", ".txt")
# About what our tags and notes take for a rule, and what the headings and the marker take for a section.
_RULE_OVERHEAD, _SECTION_OVERHEAD = 300, 50
# The characters of outline for all the rules that an event opens, and the least and the most for one of them.
_OUTLINE_CHARS, _LEAST_OUTLINE, _MOST_OUTLINE = 2400, 200, 900


class RankedTouch(Record):
    """A touched file for which sections may have to be chosen."""

    file: str
    # The rules that compete, by their hit on this file.
    rules: Mapping[Hit, PendingRule]
    # READ_FOR for a read before a write that can be held. WRITTEN_FOR where the touch must bring the topics too.
    stage: int
    # Whether a topic may be chosen although the file's layer is not new.
    wants_topic: bool


def touches_to_rank(history: History, request: Request, held_files: Set[str]) -> list[RankedTouch]:
    """Return the touches that may bring new sections. `held_files` are those whose writes this host holds."""
    by_file: dict[str, dict[Hit, PendingRule]] = {}
    for pending in PendingRules(history, request).all:
        if not (pending.goes_whole or pending.rule.oversized or pending.match.is_in_context):
            first_hit_by_file = {hit.file: hit for hit in reversed(pending.match.hits)}
            for hit in first_hit_by_file.values():
                by_file.setdefault(hit.file, {})[hit] = pending
    touches = []
    for file, rules in by_file.items():
        is_governed = any(not pending.rule.is_searched for pending in rules.values())
        # With no limit on whole text, a long rule has one event's worth to give, and a read must not use that up.
        has_one_chance = is_governed and request.settings_by_file[file].whole_limit() == UNLIMITED
        is_before_hold = file in held_files and request.can_write and not has_one_chance
        stage = READ_FOR if is_before_hold and file not in request.writes else WRITTEN_FOR
        is_retry = file in request.holdable and history.file_stage(file) == RETRY
        wants_topic = not is_retry and (file in request.holdable or file in request.changed or file not in held_files)
        touch = RankedTouch(file, rules, stage, wants_topic)
        if wants_topic or has_unopened_rules(history, touch):
            touches.append(touch)
    # A write matters more than a read, so it chooses first.
    return sorted(touches, key=lambda touch: -touch.stage)


def has_unopened_rules(history: History, touch: RankedTouch) -> bool:
    """Return whether a governing rule has had no such touch yet, or none of the searched documents has."""
    governing: list[int] = []
    searched: list[int] = []
    for pending in touch.rules.values():
        chosen = history.context.chosen.get(pending.rule.body_hash)
        (searched if pending.rule.is_searched else governing).append(chosen.stage if chosen else UNOPENED)
    return min(governing, default=touch.stage) < touch.stage or max(searched, default=touch.stage) < touch.stage


def choose(
    history: History, request: Request, touch: RankedTouch, contents: Mapping[Hit, Contents], change: ChangeWords
) -> Decision:
    """Choose the sections that one touch needs, and return them as changes to the history and entries for the log."""
    chooser = _Chooser(history, request, touch, contents)
    ranking = Ranking(contents, change)
    ranking.sections = list(filter(chooser.is_allowed, ranking.sections))
    layer = chooser.unopened_layer(ranking.sections)
    chooser.take_marked()
    if touch.stage == WRITTEN_FOR and (layer or touch.wants_topic):
        chooser.take_topics(ranking, is_new_layer=bool(layer))
    chooser.take_general(ranking, layer)
    chooser.mark_opened(layer)
    return chooser.decision()


def rules_with_new_sections(history: History, choice: Decision) -> list[str]:
    """Return the body hashes of the rules from which a choice, not yet recorded, takes more text."""
    had = {body_hash: len(chosen.ranges) for body_hash, chosen in history.context.chosen.items()}
    choices = [change for change in choice.changes if isinstance(change, changes.Chose)]
    return [each.body_hash for each in choices if len(each.chosen.ranges) > had.get(each.body_hash, 0)]


class _Chooser:
    """Collects the sections that one touch chooses, within the room that the event has."""

    def __init__(
        self, history: History, request: Request, touch: RankedTouch, contents: Mapping[Hit, Contents]
    ) -> None:
        self._touch = touch
        self._contents = contents
        self._settings = request.settings_by_file[touch.file]
        self._rules = {hit: touch.rules[hit].rule for hit in contents}
        earlier = history.context.chosen
        self._chosen = {hit: earlier.get(rule.body_hash) or Chosen() for hit, rule in self._rules.items()}
        self._is_first_write = all(chosen.stage < WRITTEN_FOR for chosen in earlier.values())
        sent = sum(receipt.chars for receipt in history.context.receipts.values())
        self._lead = _LEAD if sent < _MUCH_SENT else _LATE_LEAD
        self._left_out = {hit: ranges.not_meant_for([hit], contents[hit].marks) for hit in contents}
        self._room = _room(history, request, touch)
        self._changed: list[Hit] = []
        self._logged: dict[Hit, list[Entry]] = {}

    def is_allowed(self, ranked: RankedSection) -> bool:
        """Return whether any of a section is meant for this file, and not limited by its author to other paths."""
        left_out, section = self._left_out[ranked.hit], ranked.section
        return not left_out or bool(ranges.without(TextRange(section.start, section.end), left_out))

    def unopened_layer(self, ranked: Sequence[RankedSection]) -> list[Hit]:
        """Return the rules of the file's layer whose general sections no such touch has chosen yet."""
        layer = [hit for hit in self._contents if not hit.rule.is_searched]
        scores: dict[str, list[float]] = {}
        ranked = [candidate for candidate in ranked if not _is_index_or_guide(candidate.hit)]
        for candidate in ranked:
            scores.setdefault(_folder(candidate.hit), []).append(candidate.score)
        if ranked and ranked[0].score >= _LEAST_SCORE and not self._touch.file.lower().endswith(_PROSE):
            searched = [hit for hit in self._contents if hit.rule.is_searched and not _is_index_or_guide(hit)]
            factors = {_folder(hit): _SAME_LAYER_FACTOR for hit in searched if self._chosen[hit].stage == WRITTEN_FOR}
            best = max(scores, key=lambda folder: sum(scores[folder][:_LAYER_SECTIONS]) * factors.get(folder, 1))
            layer += [hit for hit in searched if _folder(hit) == best]
        return [hit for hit in layer if self._chosen[hit].stage < self._touch.stage]

    def take_marked(self) -> None:
        """Take the sections that are marked `first`, or whose `paths` match the file."""
        for hit, contents in self._contents.items():
            for mark in contents.marks:
                if mark.first or (mark.paths and ranges.is_meant_for([hit], mark)):
                    self._take(hit, mark, "marked `first`" if mark.first else "its `paths` match", with_code=True)

    def take_topics(self, ranking: Ranking, *, is_new_layer: bool) -> None:
        """Take the best few topics at the first write, and later only one that clearly leads."""
        topics = [candidate for candidate in ranking.sections if candidate.section.can_be_topic]
        if not topics or topics[0].score < _LEAST_SCORE:
            return
        best = topics[0]
        had = [candidate for candidate in topics if self._has(candidate.hit, candidate.section)]
        chars_left = min(_TOPIC_CHARS, self._room * 0.6)
        if is_new_layer or all(best.score >= self._lead * known.score for known in had):
            most_topics = _FIRST_TOPICS if is_new_layer and self._is_first_write else 1
            for candidate in topics[:most_topics]:
                size = candidate.section.end - candidate.section.start
                is_close = candidate.score >= _TOPIC_SHARE * best.score and not _is_index_or_guide(candidate.hit)
                if candidate is best or (is_close and size <= chars_left):
                    chars_left -= size
                    had.append(candidate)
                    self._take(candidate.hit, candidate.section, _reason("topic", ranking, candidate), with_code=True)
        # An edit may bring a new feature into a file whose path and contents are all about another.
        best = max(topics, key=lambda candidate: candidate.written_score)
        leads = all(best.written_score >= _WRITTEN_LEAD * known.written_score for known in had)
        if leads and best.written_score >= _LEAST_WRITTEN:
            self._take(best.hit, best.section, _reason("topic", ranking, best), with_code=True)

    def take_general(self, ranking: Ranking, layer: Sequence[Hit]) -> None:
        """Take the layer's sections that state rules, and then its short ones by their worth for their length."""
        in_layer = set(layer)
        sections = [ranked for ranked in ranking.sections if ranked.hit in in_layer]
        candidates = [ranked for ranked in sections if ranked.section.kind != FEATURE]
        if not candidates:
            return
        chars_left = self._general_chars(layer)
        best_score = max(ranking.sections[0].score, _LEAST_SCORE)
        others = [candidate for candidate in candidates if not _states_governing_rules(candidate)]
        others.sort(key=lambda candidate: -_worth(candidate, best_score))
        for candidate in [*filter(_states_governing_rules, candidates), *others]:
            section = candidate.section
            least_score = 0 if section.kind == MAY_STATE_RULES else _GENERAL_SHARE * best_score
            is_wanted = candidate.score > least_score or section.kind == STATES_RULES
            if _states_governing_rules(candidate) and self._touch.stage == WRITTEN_FOR:
                fits = section.prose_size <= max(chars_left, self._room)
            else:
                fits = is_wanted and section.prose_size <= min(SHORT_SECTION, chars_left - _SECTION_OVERHEAD)
            if fits and not self._has(candidate.hit, section):
                why = "its heading states rules"
                if section.kind != STATES_RULES:
                    why = _reason("general", ranking, candidate)
                chars_left -= self._take(candidate.hit, section, why, with_code=False)

    def _general_chars(self, layer: Sequence[Hit]) -> float:
        """Return how many characters of general sections this touch may choose."""
        if self._touch.stage == READ_FOR:
            return min(_READ_CHARS, self._room)
        allowance = _FIRST_LAYER_CHARS if self._is_first_write else _LATER_LAYER_CHARS
        from_reads = sum(self._chosen[hit].general_chars for hit in layer)
        # Where the hold is full, one more event's worth follows it, since otherwise the conventions would never come.
        return min(allowance - from_reads, max(self._room, _READ_CHARS - from_reads))

    def mark_opened(self, layer: Sequence[Hit]) -> None:
        """Record that these rules have had this touch, and give each long one that governs the file an outline."""
        governing = [hit for hit in layer if not hit.rule.is_searched]
        outline_room = max(_LEAST_OUTLINE, min(_MOST_OUTLINE, _OUTLINE_CHARS // max(len(governing), 1)))
        for hit in layer:
            rule, chosen = self._rules[hit], self._chosen[hit].replace(stage=self._touch.stage)
            if not rule.is_searched and rule.size > SHORT_SECTION and self._chosen[hit].stage == UNOPENED:
                chosen = chosen.replace(outline=messages.outline(rule, self._contents[hit].outline, outline_room))
            self._update(hit, chosen)
            if not rule.is_searched and self._settings.whole_limit() == UNLIMITED:
                # With no limit on whole text, users expect a rule's start too, so it follows the chosen sections.
                start = TextRange(0, int(min(self._settings.rule_budget(), rule.size)))
                self._update(hit, chosen.replace(ranges=[*chosen.ranges, *ranges.without(start, self._left_out[hit])]))

    def _has(self, hit: Hit, section: Section | MarkedSection, *, with_code: bool = False) -> bool:
        """Return whether a section was chosen before, by itself or as a part of another."""
        had = [part for part in self._chosen[hit].ranges if part.with_code or not with_code]
        return bool(had) and not ranges.without(TextRange(section.start, section.end), [*had, *self._left_out[hit]])

    def _take(self, hit: Hit, section: Section | MarkedSection, why: str, *, with_code: bool) -> int:
        """Choose a section, and return about how many characters that adds to the event."""
        if self._has(hit, section, with_code=with_code):
            return 0
        size = section.prose_size if isinstance(section, Section) and not with_code else section.end - section.start
        cost = size + _SECTION_OVERHEAD + (0 if hit in self._logged else _RULE_OVERHEAD)
        self._room -= cost
        chosen = self._chosen[hit]
        parts = ranges.without(TextRange(section.start, section.end, with_code), self._left_out[hit])
        general_chars = chosen.general_chars + (0 if with_code else cost)
        self._update(hit, chosen.replace(ranges=[*chosen.ranges, *parts], general_chars=general_chars))
        path, first, last = messages.places(self._rules[hit], section.first_line, section.last_line)[0]
        place = {"path": path, "first_line": first, "last_line": last}
        self._logged.setdefault(hit, []).append({"title": section.title, **place, "chars": size, "why": why})
        return cost

    def _update(self, hit: Hit, chosen: Chosen) -> None:
        self._chosen[hit] = chosen
        self._changed.append(hit)

    def decision(self) -> Decision:
        changed = dict.fromkeys(self._changed)
        happened = [changes.Chose(self._rules[hit].body_hash, self._chosen[hit]) for hit in changed]
        entries = [
            {"kind": "choice", "rule": self._rules[hit].path, "file": hit.path, "sections": sections}
            for hit, sections in self._logged.items()
        ]
        return Decision(happened, entries)


def _room(history: History, request: Request, touch: RankedTouch) -> float:
    """Return what is left of the event that will carry the sections, after the text that is already pending."""
    if touch.file in request.holdable:
        budget = request.hold_budget
    elif touch.stage == READ_FOR:
        budget = request.settings.event_budget()
    else:
        # No write waits for these, so they may take several events.
        return UNLIMITED
    for pending in PendingRules(history, request).unfinished():
        if pending.goes_whole:
            budget -= pending.rule.size + _RULE_OVERHEAD
        else:
            sent = pending.receipt.ranges_sent if pending.receipt else 0
            budget -= sum(part.end - part.start for part in pending.chosen.ranges[sent:])
    return budget - _OUTLINE_CHARS / 2


def _folder(hit: Hit) -> str:
    return hit.rule.path.rpartition("/")[0]


def _is_index_or_guide(hit: Hit) -> bool:
    """Return whether a searched document is one of the indexes and thinking guides that every Trellis project has.

    They mention everything and state no layer's conventions, so a section of theirs goes only if it leads the ranking.
    """
    path = hit.rule.path
    return hit.rule.is_searched and hit.rule.format == "trellis" and (path.endswith("/index.md") or "/guides/" in path)


def _states_governing_rules(ranked: RankedSection) -> bool:
    return ranked.section.kind == STATES_RULES and not ranked.hit.rule.is_searched


def _worth(ranked: RankedSection, best_score: float) -> float:
    """Return a general section's score for its length. The length counts softly, or only one-liners would win."""
    worth = ranked.score / best_score + _HEADING_BONUS.get(ranked.section.kind, 0)
    return float(worth / (ranked.section.prose_size + 1000) ** 0.5)


def _reason(kind: str, ranking: Ranking, candidate: RankedSection) -> str:
    return f"{kind}; it shares {', '.join(ranking.best_words(candidate))}"
