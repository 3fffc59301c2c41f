"""Applies `when`: such a rule is owed only for a file whose text, old or new, matches."""

from __future__ import annotations

from rulecue.checks import source
from rulecue.checks.matcher import Dropped, Matcher
from rulecue.checks.source import Source
from rulecue.core.events import EDIT, MULTI_EDIT, WRITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.core.events import Event
    from rulecue.core.problems import Problem
    from rulecue.rules.matches import Hit
    from rulecue.rules.model import Expression, Rule
    from rulecue.touches import Touches


def met(hits: list[Hit], event: Event | None, touched: Touches, problems: list[Problem]) -> list[Hit]:
    """The hits whose rules have no `when`, or one that holds. Faults are added to `problems`."""
    files = dict.fromkeys(hit.file for hit in hits if _expressions(hit.rule))
    written = _written(event, touched, files) if event else {}
    by_file: dict[str, list[Hit]] = {}
    for hit in hits:
        by_file.setdefault(hit.file, []).append(hit)
    matcher, unmet = Matcher(), set()
    for file in files:
        # Of a file past the limit, the start still counts.
        on_disk = source.as_text((source.read(file) or b"")[: source.MAX_BYTES])
        texts = [Source(text, file) for text in dict.fromkeys([on_disk, *written.get(file, ())]) if text]
        unmet.update([hit for hit in by_file[file] if not _is_met(hit.rule, texts, matcher)])
    problems += matcher.problems
    return [hit for hit in hits if hit not in unmet]


def is_met_by(rule: Rule, text: str, problems: list[Problem]) -> bool:
    matcher = Matcher()
    is_met = _is_met(rule, [Source(text, "")], matcher)
    problems += matcher.problems
    return is_met


def _expressions(rule: Rule) -> Sequence[Expression]:
    return rule.directives.when if rule.directives else ()


def _written(event: Event, touched: Touches, files: dict[str, None]) -> dict[str, list[str | None]]:
    call = event.call
    if not call or files.keys().isdisjoint(touched.writes):
        return {}
    if call.kind in (EDIT, MULTI_EDIT, WRITE) and call.content is None and not call.edits:
        # A notebook's cell, for one.
        return {file: [call.change] for file in touched.writes}

    from rulecue.touches import writes

    described = writes.describe(call, event.cwd, touched, files)
    return {write.file: [write.added, write.removed, write.after] for write in described}


def _is_met(rule: Rule, texts: Sequence[Source], matcher: Matcher) -> bool:
    expressions = _expressions(rule)
    try:
        for expression in expressions:
            if any(text.may_match(expression) and matcher.search(expression, text.text, rule.path) for text in texts):
                return True
    except Dropped:
        # An expression that fails must not cost the rule.
        return True
    return not expressions
