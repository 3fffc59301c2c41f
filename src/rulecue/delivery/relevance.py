"""Ranks the pieces of a long rule for the files and the edit at hand."""

from __future__ import annotations

import re
from bisect import bisect_right

from rulecue.rules.globs import best_match, fold
from rulecue.rules.identifiers import identifiers
from rulecue.rules.model import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.body import Body
    from rulecue.rules.matches import Hit

_MAX_FILES = 40
_MAX_CHANGE = 200_000
_MAX_MENTIONS = 2000
# What a mention is worth: of the file with its folder, of its name, of a namesake elsewhere, of its name's stem.
_PATH, _NAME, _NAMESAKE, _STEM = 3.0, 2.0, 0.3, 0.1
# A stem that this many pieces hold is a word of the rule's subject, and points at nothing.
_COMMON_STEM = 12


def limited_sections(body: Body, hits: list[Hit]) -> dict[int, bool]:
    """For each section that its author limited to some paths, whether one of the files is among them."""
    files = [fold(hit.path[len(hit.rule.prefix) :]).split("/") for hit in hits[:_MAX_FILES]]
    return {
        number: any(best_match([Pattern(*packed) for packed in section[5]], names) for names in files)
        for number, section in enumerate(body.layout()[0])
        if section[5]
    }


def naming(body: Body, hits: list[Hit]) -> tuple[list[int], list[int]]:
    """The pieces that name one of the files, densest first; and those that only may."""
    pieces = body.layout()[1]
    scores: dict[int, float] = {}
    sure = set()
    for path in list(dict.fromkeys(hit.path for hit in hits))[:_MAX_FILES]:
        for piece, score in _mentions(body, path):
            scores[piece] = scores.get(piece, 0) + score
            if score >= _NAME:
                sure.add(piece)
    ranked = sorted(scores, key=lambda piece: (-scores[piece] / (pieces[piece][2] + 100), piece))
    return [piece for piece in ranked if piece in sure], [piece for piece in ranked if piece not in sure]


def _mentions(body: Body, path: str) -> list[tuple[int, float]]:
    text = body.text
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    by_name, by_stem = [], []
    for at in _occurrences(text, stem if len(stem) >= 4 else name):
        if text.startswith(name, at) and not text[at + len(name) : at + len(name) + 1].isalnum():
            by_name.append((at, _worth(text[max(0, at - 100) : at], folder)))
        else:
            by_stem.append((at, _STEM))
    found = _in_pieces(body, by_stem)
    return _in_pieces(body, by_name) + (found if len(dict(found)) < _COMMON_STEM else [])


def _occurrences(text: str, word: str) -> list[int]:
    found: list[int] = []
    at = text.find(word)
    while at >= 0 and len(found) < _MAX_MENTIONS:
        # Only ASCII letters join a word: Chinese prose has no spaces around a name.
        around = text[max(at - 1, 0) : at] + text[at + len(word) : at + len(word) + 1]
        if not any(char.isascii() and (char.isalnum() or char in "_-") for char in around):
            found.append(at)
        at = text.find(word, at + len(word))
    return found


def _worth(before: str, folder: str) -> float:
    if not (parent := re.search(r"(\w[\w.-]*)/$", before, re.ASCII)):
        return _NAME
    return _PATH if f"/{folder}".endswith("/" + parent[1]) else _NAMESAKE


def _in_pieces(body: Body, mentions: list[tuple[int, float]]) -> list[tuple[int, float]]:
    sections, pieces, _, _ = body.layout()
    starts = [piece[0] for piece in pieces] if mentions else []
    found = []
    for at, score in mentions:
        number = bisect_right(starts, at) - 1
        if number >= 0 and at < pieces[number][1]:
            found.append((number, score))
        elif number + 1 < len(pieces):
            # Between two pieces there are only headings. One that names the file claims what is under it.
            line = body.text.count("\n", 0, at)
            headed = next((section for section in reversed(sections) if section[3] <= line), sections[0])
            for offset, piece in enumerate(pieces[number + 1 : number + 40]):
                if headed[3] <= sections[piece[3]][3] <= headed[4] and (headed[2] >= 0 or not offset):
                    found.append((number + 1 + offset, score))
    return found


def sharing(body: Body, change: str) -> list[int]:
    """The pieces that share rare identifiers with the edit, those with most first."""
    rare = body.layout()[3]
    scores: dict[int, float] = {}
    for name in sorted(rare.keys() & identifiers(change[:_MAX_CHANGE])) if change else ():
        for piece in rare[name]:
            scores[piece] = scores.get(piece, 0) + 1 / len(rare[name])
    return sorted(scores, key=lambda piece: (-scores[piece], piece))
