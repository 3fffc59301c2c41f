"""Rule bodies and their sections, stored apart from the index so that an event loads only those it sends."""

from __future__ import annotations

from rulecue.rules.body import Body
from rulecue.system import cache, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.body import Layout
    from rulecue.rules.model import Rule

# A shorter rule goes whole under the usual budgets. It is split when a smaller budget asks for that.
_SPLIT_FROM = 4000


def _split(text: str) -> Layout:
    from rulecue.rules.parse.sections import split

    return split(text)


def store(rule: Rule, text: str) -> Body:
    body = Body(text, _split)
    cache.save(state.folder(state.TEXTS, rule.body_hash), (text, body.layout() if rule.size > _SPLIT_FROM else None))
    return body


def load(rule: Rule, *, keep: bool = True) -> Body | None:
    """None if the rule's file has changed since the index was read."""
    if stored := cache.load(state.folder(state.TEXTS, rule.body_hash)):
        text, layout = stored
        return Body(text, _split, layout)

    from rulecue.rules.parse import reader

    text = reader.read_again(rule)
    if text is None:
        return None
    return store(rule, text) if keep else Body(text, _split)
