"""Rule bodies and their parts, kept apart from the index. Each is split when it is first needed."""

from __future__ import annotations

from rulecue.rules.body import Body
from rulecue.system import cache, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.model import Rule


def load(rule: Rule, *, keep: bool = True) -> Body | None:
    """None if the rule's file has changed since the index was read."""
    # Line numbers and marks are not in the body's own hash.
    path = state.folder(state.TEXTS, rule.body_hash + rule.file_hash)
    if stored := cache.load(path):
        return Body(*stored)

    from rulecue.rules import layout
    from rulecue.rules.parse import reader, sections

    reading = reader.read_again(rule)
    if reading is None:
        return None
    parts = sections.split(reading)
    stored = (reading.body, [piece.fingerprint for piece in parts.pieces if piece.fingerprint], layout.pack(parts))
    if keep:
        cache.save(path, stored)
    return Body(*stored)
