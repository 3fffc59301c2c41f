"""Matches a path against a compiled pattern, in time bounded by the product of their lengths."""

import itertools
import re
import sys
from collections.abc import Sequence

from rulecue.rules.model import Pattern, Rank, Segment

IGNORE_CASE = sys.platform in ("darwin", "win32")
MATCH_ALL: Rank = (2, 0, 0, 0)


def fold(path: str) -> str:
    """Return a path or a pattern in the form in which they are compared: NFC, and lower case on macOS and Windows."""
    if not path.isascii():
        import unicodedata

        path = unicodedata.normalize("NFC", path)
    return path.lower() if IGNORE_CASE else path


def name_matches(segment: str | tuple[str, ...] | list[str], name: str) -> bool:
    """Return whether one name of a path matches one segment of a glob."""
    if isinstance(segment, str):
        return segment == name
    if isinstance(segment, list):
        return bool(re.fullmatch(segment[0], name))
    if not name.endswith(segment[-1]):
        return False
    start, end = len(segment[0]), len(name) - len(segment[-1])
    if start > end or not name.startswith(segment[0]):
        return False
    for literal in segment[1:-1]:
        start = name.find(literal, start, end)
        if start < 0:
            return False
        start += len(literal)
    return True


def glob_matches(segments: Sequence[Segment], names: Sequence[str]) -> bool:
    """Return whether a path, split into its names, matches a glob."""
    # No glob ends with `**`, so its last segment is for the file's own name, which rules most paths out.
    last, folders = len(segments) - 1, len(names) - 1
    own = segments[last]
    if own is None or not name_matches(own, names[folders]):
        return False
    # Only the latest `**` ever needs another try: whatever an earlier one could take, it can take too.
    at = name = 0
    retry_at = retry_name = -1
    while True:
        segment = segments[at]
        if segment is None:
            at += 1
            if at == last:
                return True
            retry_at, retry_name = at, name
        elif name == folders:
            return at == last
        elif at < last and name_matches(segment, names[name]):
            at += 1
            name += 1
        elif retry_at < 0:
            return False
        else:
            retry_name += 1
            at, name = retry_at, retry_name


def rank_of(pattern: Pattern, names: Sequence[str]) -> Rank | None:
    """Return the rank of a pattern's narrowest glob that matches a path, or None."""
    for rank, segments in pattern.globs:
        if glob_matches(segments, names):
            return rank
    return None


def best_match(patterns: Sequence[Pattern], names: Sequence[str]) -> tuple[Rank, Pattern] | None:
    """Return the narrowest pattern that matches a path and that no later exclusion takes back, with its rank."""
    best: tuple[Rank, Pattern] | None = None
    for pattern in patterns:
        if (rank := rank_of(pattern, names)) is None:
            continue
        if pattern.excludes:
            best = None
        elif best is None or rank < best[0]:
            best = rank, pattern
    return best


def may_overlap(ours: Sequence[Pattern], theirs: Sequence[Pattern]) -> bool:
    """Return False if the first folders or the suffixes of two lists of patterns show that no file matches both."""
    pairs = itertools.product(including_globs(ours), including_globs(theirs))
    return any(not _are_disjoint(one, other) for one, other in pairs)


def including_globs(patterns: Sequence[Pattern]) -> list[list[Segment]]:
    """Return the globs of those patterns that are not exclusions."""
    return [segments for pattern in patterns if not pattern.excludes for _, segments in pattern.globs]


def with_stars(segments: Sequence[Segment]) -> str:
    """Return a glob as text, with `*` for `**` and for each name that needs a regular expression."""
    names = []
    for segment in segments:
        if isinstance(segment, tuple):
            names.append("*".join(segment))
        else:
            names.append(segment if isinstance(segment, str) else "*")
    return "/".join(names)


def _are_disjoint(one: Sequence[Segment], other: Sequence[Segment]) -> bool:
    for ours, theirs in zip(one, other, strict=False):
        if ours is None or theirs is None:
            break
        if isinstance(ours, str) and isinstance(theirs, str) and ours != theirs:
            return True
    endings = [with_stars(glob[-1:]).rpartition("*")[2] for glob in (one, other)]
    shorter, longer = sorted(endings, key=len)
    return not longer.endswith(shorter)
