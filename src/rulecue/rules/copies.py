"""Tells which rules of one name, in different formats, are copies of each other."""

from __future__ import annotations

import itertools
import re
from collections import Counter

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Most of the shorter text must be in the longer: by its lines or, where those were reworded or wrapped anew, its words.
_SHARED_LINES, _SHARED_WORD_PAIRS = 0.5, 0.8
# Each tool's copy links to that tool's own folder and suffix.
_TOOL_WORDS = r"\.(?:claude|cursor|windsurf|devin|github|kiro|agents?|cline\w*)/\w+|(?:\.instructions)?\.mdc?\b"


class Wording(Record):
    """A text in the two forms that are compared."""

    # Each distinct line, with its length.
    lines: Counter[str]
    word_pairs: Counter[tuple[str, str]]


def plain(text: str) -> str:
    """The text without what must differ between the tools' copies."""
    return re.sub(_TOOL_WORDS, "", text.replace("](mdc:", "](/")).lower()


def wording_of(text: str) -> Wording:
    lines = [re.findall(r"[a-z0-9_]+|\w", line) for line in plain(text).split("\n")]
    words = ["", *itertools.chain.from_iterable(lines), ""]
    return Wording(Counter({" ".join(line): len(line) for line in lines}), Counter(itertools.pairwise(words)))


def likeness(one: Wording, other: Wording) -> float:
    """The share of the shorter text's adjacent word pairs that the longer has too."""
    return (one.word_pairs & other.word_pairs).total() / min(one.word_pairs.total(), other.word_pairs.total())


def are_copies(one: Wording, other: Wording) -> bool:
    shared = (one.lines & other.lines).total()
    shorter = min(one.lines.total(), other.lines.total())
    return shared > _SHARED_LINES * shorter or likeness(one, other) >= _SHARED_WORD_PAIRS


def families(formats: Sequence[str], texts: Sequence[str]) -> list[list[int]]:
    """Sorts namesakes, by their positions, into groups of copies, each with its fullest first."""
    wordings = [wording_of(text) for text in texts]
    family_of = {at: [at] for at in range(len(texts))}
    pairs = itertools.combinations(family_of, 2)
    for one, other in sorted(pairs, key=lambda pair: -likeness(wordings[pair[0]], wordings[pair[1]])):
        ours, theirs = family_of[one], family_of[other]
        # Two rules of one format are two rules, however alike, and no third may join them into one.
        share_a_format = {formats[at] for at in ours} & {formats[at] for at in theirs}
        if not share_a_format and are_copies(wordings[one], wordings[other]):
            family_of |= dict.fromkeys(ours + theirs, ours + theirs)

    def fullest_first(family: list[int]) -> list[int]:
        return sorted(family, key=lambda at: (-wordings[at].word_pairs.total(), at))

    return [fullest_first(family) for at, family in family_of.items() if at == min(family)]
