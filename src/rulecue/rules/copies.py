"""Tells which rules are copies of each other: one rule, kept under the same name for several tools."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from rulecue.core import cache, state
from rulecue.core.records import Record
from rulecue.rules.globs import may_overlap
from rulecue.rules.model import Rule
from rulecue.rules.text import bodies

MAX_NAMESAKES = 40
# Most of the shorter text must be in the longer: by its lines or, if those were reworded or rewrapped, by its words.
_SHARED_LINES, _SHARED_WORD_PAIRS = 0.5, 0.8
# Each tool's copy links to that tool's own folder and suffix.
_TOOL_WORDS = (
    r"\.(?:claude|cursor|windsurf|devin|github|kiro|qwen|omp|agents?|cline\w*)/\w+|(?:\.instructions)?\.mdc?\b"
)


class Wording(Record):
    """A text in the two forms that are compared."""

    # Each distinct line, with its number of words.
    lines: Counter[str]
    word_pairs: Counter[tuple[str, str]]


def name_of(rule: Rule) -> str:
    """Return a rule's name without its folder, suffix or leading number. Cursor's `NAME/RULE.md` goes by its folder."""
    name = rule.path.lower().removesuffix("/rule.md").rpartition("/")[2]
    stem = re.sub(r"(?:\.instructions)?\.(?:mdc?|txt)$", "", name)
    return re.sub(r"^\d+[-_]", "", stem).replace("_", "-")


def find_namesakes(rules: Sequence[Rule]) -> dict[str, list[int]]:
    """Map the file of each rule that shares its name with one in another format to the positions of them all."""
    by_name: dict[str, list[int]] = {}
    for position, rule in enumerate(rules):
        if rule.is_active and rule.size:
            by_name.setdefault(name_of(rule), []).append(position)
    namesakes = {}
    for positions in by_name.values():
        group = positions[:MAX_NAMESAKES]
        if len({rules[position].format for position in group}) > 1:
            namesakes.update({rules[position].file: group for position in group})
    return namesakes


def copies_of(rule: Rule, namesakes: Sequence[Rule], *, store: bool) -> list[Rule]:
    """Return a rule and its copies among some namesakes, of which it is one, with the fullest first."""
    groups = ([namesakes[position] for position in group] for group in _cached_groups(namesakes, store=store))
    return next((group for group in groups if any(copy.file == rule.file for copy in group)), [rule])


def _cached_groups(namesakes: Sequence[Rule], *, store: bool) -> list[list[int]]:
    """Return the groups of copies among namesakes, comparing their texts only the first time."""
    key = " ".join(f"{rule.format} {rule.file_hash} {rule.body_hash}" for rule in namesakes)
    path = state.folder(state.TEXTS, state.short_hash(key))
    groups: list[list[int]] | None = cache.load(path)
    if groups is None:
        texts = [body.text for rule in namesakes if (body := bodies.load(rule, store=store))]
        if len(texts) < len(namesakes):
            # One of them has just been edited. Until the next event has read it, each stands alone.
            return []
        groups = _groups(namesakes, [wording_of(text) for text in texts])
        if store:
            cache.save(path, groups)
    return groups


def _groups(rules: Sequence[Rule], wordings: Sequence[Wording]) -> list[list[int]]:
    """Sort the positions of namesakes into groups of copies, each with its fullest first."""
    group_of = {position: [position] for position in range(len(rules))}
    pairs = itertools.combinations(group_of, 2)
    for one, other in sorted(pairs, key=lambda pair: -likeness(wordings[pair[0]], wordings[pair[1]])):
        joined = group_of[one] + group_of[other]
        # Two rules of one format are two rules, however alike, and no third may join them into one.
        is_one_per_format = len({rules[position].format for position in joined}) == len(joined)
        if is_one_per_format and _may_meet(rules[one], rules[other]) and are_copies(wordings[one], wordings[other]):
            group_of |= dict.fromkeys(joined, joined)
    groups = [group for position, group in group_of.items() if position == min(group)]
    return [sorted(group, key=lambda at: (-wordings[at].word_pairs.total(), at)) for group in groups]


def _may_meet(one: Rule, other: Rule) -> bool:
    """Return whether one file or one command could bring both rules."""
    if one.directives and other.directives and set(one.directives.commands) & set(other.directives.commands):
        return True
    return may_overlap(one.patterns, other.patterns)


def plain(text: str) -> str:
    """Return a text in lower case, without the paths that must differ between the tools' copies."""
    return re.sub(_TOOL_WORDS, "", text.replace("](mdc:", "](/")).lower()


def wording_of(text: str) -> Wording:
    """Return the lines and the pairs of adjacent words by which a text is compared with another."""
    lines = [re.findall(r"[a-z0-9_]+|\w", line) for line in plain(text).split("\n")]
    words = ["", *itertools.chain.from_iterable(lines), ""]
    return Wording(Counter({" ".join(line): len(line) for line in lines}), Counter(itertools.pairwise(words)))


def likeness(one: Wording, other: Wording) -> float:
    """Return the share of the shorter text's adjacent word pairs that the longer has too."""
    return (one.word_pairs & other.word_pairs).total() / min(one.word_pairs.total(), other.word_pairs.total())


def are_copies(one: Wording, other: Wording) -> bool:
    """Return whether most of the shorter text is in the longer."""
    shared = (one.lines & other.lines).total()
    shorter = min(one.lines.total(), other.lines.total())
    return shared > _SHARED_LINES * shorter or likeness(one, other) >= _SHARED_WORD_PAIRS
