"""Loads the text of rules and their sections. Each is parsed when first needed, and kept in the state folder."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from functools import lru_cache

from rulecue.core import cache, state
from rulecue.core.text import Unreadable
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.text.body import Body, Contents, Heading, MarkedSection, Piece, Section, WordIndex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(rule: Rule, *, store: bool = True) -> Body | None:
    """Return a rule's text in pieces, or None if its file has changed since it was indexed."""
    path = _path(rule, "text")
    if body := cache.load_remembered(path, _unpack_body):
        return body

    from rulecue.rules.parse import reader
    from rulecue.rules.text import pieces, sections

    reading = reader.read_again(rule)
    if reading is None:
        return None
    body = Body(reading.body, pieces.split(reading.body), sections.marks_of(reading))
    if store:
        cache.save(path, (body.text, [piece.as_tuple() for piece in body.pieces], _pack_marks(body.marks)))
    return body


# A command that stores nothing may still send thousands of events through one library, as `replay` does.
@lru_cache(maxsize=300)
def load_contents(rule: Rule, *, store: bool = True) -> Contents | None:
    """Return a rule's sections with their words, or None if its file has changed since it was indexed."""
    path = _path(rule, "words")
    if contents := cache.load_remembered(path, _unpack_contents):
        return contents

    from rulecue.rules.parse import reader
    from rulecue.rules.text import sections

    reading = reader.read_again(rule)
    if reading is None:
        return None
    contents = sections.contents_of(reading)
    if store:
        packed = [section.as_tuple() for section in contents.sections]
        outline = [heading.as_tuple() for heading in contents.outline]
        cache.save(path, (packed, _pack_marks(contents.marks), outline, contents.words.as_tuple()))
    return contents


def prepare_contents(rules: Sequence[Rule], seconds: float) -> int:
    """Parse those of the rules whose sections are not stored yet, and return how many there was no time for."""
    stop = time.monotonic() + seconds
    missing = [rule for rule in rules if not rule.oversized and not os.path.exists(_path(rule, "words"))]
    for done, rule in enumerate(missing):
        if time.monotonic() > stop:
            return len(missing) - done
        load_contents(rule, store=True)
    return 0


def _path(rule: Rule, ending: str) -> str:
    # The body's own hash leaves out the directives, which mark sections.
    return state.folder(state.TEXTS, f"{rule.body_hash}{rule.file_hash}.{ending}")


def _unpack_body(stored: tuple[Any, ...]) -> Body:
    text, pieces, marks = stored
    return Body(text, Piece.from_tuples(pieces), _unpack_marks(marks))


def _unpack_contents(stored: tuple[Any, ...]) -> Contents:
    sections, marks, outline, words = stored
    return Contents(
        Section.from_tuples(sections), _unpack_marks(marks), Heading.from_tuples(outline), WordIndex(*words)
    )


def _pack_marks(marks: Sequence[MarkedSection]) -> list[tuple[Any, ...]]:
    return [mark.replace(paths=[pattern.as_tuple() for pattern in mark.paths]).as_tuple() for mark in marks]


def _unpack_marks(stored: list[tuple[Any, ...]]) -> list[MarkedSection]:
    marks = [MarkedSection(*fields) for fields in stored]
    return [
        mark.replace(paths=[Pattern(*fields) for fields in packed[-1]])
        for mark, packed in zip(marks, stored, strict=True)
    ]


def fingerprints_of_file(file: str, *, store: bool) -> list[str]:
    """Return the fingerprints of the passages in a file that a host loads, such as the root AGENTS.md."""
    path = state.folder(state.TEXTS, state.short_hash(file))
    stat_hash, fingerprints = cache.load(path) or (None, [])
    if stat_hash != cache.stat_hash(file):
        stat_hash, fingerprints = cache.storable_stat_hash(file), _parse_fingerprints(file)
        if store:
            cache.save(path, (stat_hash, fingerprints))
    return list(fingerprints)


def _parse_fingerprints(file: str) -> list[str]:
    from rulecue.rules.parse import directives, reader
    from rulecue.rules.text import pieces

    try:
        document = reader.read_file(file, "agents").document
    except Unreadable:
        return []
    reading = directives.read(document.body, document.body_line, file)
    return Body(reading.body, pieces.split(reading.body), marks=()).fingerprints
