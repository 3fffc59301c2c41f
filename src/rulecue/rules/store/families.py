"""Remembers which namesakes are copies, so that their texts are compared once, and only when one of them matches."""

from __future__ import annotations

from rulecue.rules.store import bodies
from rulecue.system import cache, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.model import Rule


def load(namesakes: list[Rule], *, keep: bool) -> list[list[Rule]]:
    """Groups of copies, each with its fullest first."""
    key = " ".join(f"{rule.format} {rule.body_hash}" for rule in namesakes)
    path = state.folder(state.TEXTS, state.short_hash(key))
    groups = cache.load(path)
    if groups is None:
        from rulecue.rules import copies

        texts = [body.text for rule in namesakes if (body := bodies.load(rule, keep=keep))]
        if len(texts) < len(namesakes):
            # One is being edited. Until the next event has it, each stands alone.
            return [[rule] for rule in namesakes]
        groups = copies.families([rule.format for rule in namesakes], texts)
        if keep:
            cache.save(path, groups)
    return [[namesakes[at] for at in group] for group in groups]
