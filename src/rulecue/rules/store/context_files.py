"""The fingerprints of a file that a host puts in the agent's context, such as the root AGENTS.md."""

from __future__ import annotations

from rulecue.system import cache, state
from rulecue.system.stamps import UNSETTLED, settled_stamp, stamp

# A process that answers many events reads each file once. By file: its stamp, and its fingerprints.
_known: dict[str, tuple[int, list[str]]] = {}


def fingerprints(file: str, *, keep: bool) -> list[str]:
    path = state.folder(state.TEXTS, state.short_hash(file))
    known_stamp, found = _known.get(file) or cache.load(path) or (UNSETTLED, [])
    if known_stamp != stamp(file):
        known_stamp, found = settled_stamp(file), _read(file)
        if keep:
            cache.save(path, (known_stamp, found))
    _known[file] = known_stamp, found
    return found


def _read(file: str) -> list[str]:
    from rulecue.core.text import Unreadable
    from rulecue.rules.parse import directives, pieces, reader

    try:
        document = reader.read_file(file, "agents").document
    except Unreadable:
        return []
    reading = directives.read(document.body, document.body_line, file)
    return [part.fingerprint for part in pieces.find(reading.body.split("\n")) if part.fingerprint]
