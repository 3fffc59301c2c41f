"""The fingerprints of a file that a host puts in the agent's context, such as the root AGENTS.md."""

from __future__ import annotations

from rulecue.core import cache, state
from rulecue.core.stamps import UNSETTLED, settled_stamp, stamp


def fingerprints(file: str, *, keep: bool) -> list[str]:
    path = state.folder(state.TEXTS, state.short_hash(file))
    stored_stamp, found = cache.load(path) or (UNSETTLED, [])
    if stored_stamp != stamp(file):
        settled, found = settled_stamp(file), _read(file)
        if keep:
            cache.save(path, (settled, found))
    return list(found)


def _read(file: str) -> list[str]:
    from rulecue.core.text import Unreadable
    from rulecue.rules.parse import directives, reader
    from rulecue.rules.text import pieces
    from rulecue.rules.text.body import Body

    try:
        document = reader.read_file(file, "agents").document
    except Unreadable:
        return []
    reading = directives.read(document.body, document.body_line, file)
    return Body(reading.body, pieces.split(reading.body), marks=()).fingerprints
