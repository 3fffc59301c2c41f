"""Applies `when`: such a rule is sent only for a file whose text, old or new, matches."""

from collections.abc import Sequence

from rulecue.checks.matcher import ExpressionDropped, Matcher
from rulecue.checks.versions import MAX_TEXT_BYTES, as_text
from rulecue.core.events import EDIT, MULTI_EDIT, WRITE, Event
from rulecue.core.problems import Problem
from rulecue.core.text import Unreadable, read_bytes
from rulecue.rules.matches import Hit
from rulecue.rules.model import Rule
from rulecue.touches import Touches

_SECONDS_IN_ALL = 1.0


def met(hits: list[Hit], event: Event | None, touched: Touches, problems: list[Problem]) -> list[Hit]:
    """Return the hits whose rules have no `when`, or one that matches. Faults are added to `problems`."""
    conditional: dict[str, list[Hit]] = {}
    for hit in hits:
        if hit.rule.directives and hit.rule.directives.when:
            conditional.setdefault(hit.file, []).append(hit)
    written = _written_texts(event, touched, set(conditional)) if event else {}
    matcher = Matcher(seconds_in_all=_SECONDS_IN_ALL)
    unmet: set[Hit] = set()
    for file, own in conditional.items():
        texts = [text for text in dict.fromkeys([_start_of(file), *written.get(file, ())]) if text]
        unmet.update(hit for hit in own if not _is_met(hit.rule, texts, matcher))
    problems += matcher.problems
    return [hit for hit in hits if hit not in unmet]


def is_met_by(rule: Rule, text: str, problems: list[Problem]) -> bool:
    """Return whether a rule's `when` matches one text, such as a command line. Faults are added to `problems`."""
    matcher = Matcher(seconds_in_all=_SECONDS_IN_ALL)
    is_met = _is_met(rule, [text], matcher)
    problems += matcher.problems
    return is_met


def _start_of(file: str) -> str | None:
    try:
        return as_text(read_bytes(file, MAX_TEXT_BYTES))
    except Unreadable:
        return None


def _written_texts(event: Event, touched: Touches, files: set[str]) -> dict[str, list[str | None]]:
    """Return what the call puts into each of these files, what it takes out, and what it leaves there."""
    call = event.call
    if not call or files.isdisjoint(touched.writes):
        return {}
    if call.kind in (EDIT, MULTI_EDIT, WRITE) and call.content is None and not call.edits:
        # An edit of a notebook's cell has only this.
        return {file: [call.change] for file in touched.writes}

    from rulecue.touches import writes

    described = writes.describe(call, event.cwd, touched, files)
    return {write.file: [write.added, write.removed, write.after] for write in described}


def _is_met(rule: Rule, texts: Sequence[str], matcher: Matcher) -> bool:
    if not (rule.directives and rule.directives.when):
        return True
    try:
        return any(matcher.search(expression, text, rule.path) for expression in rule.directives.when for text in texts)
    except ExpressionDropped:
        # An expression that fails must not cost the agent the rule.
        return True
