"""Finds rules that are near copies of each other: one name, two formats, nearly one text."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from rulecue.rules.model import Rule
from rulecue.rules.store import bodies

if TYPE_CHECKING:
    from rulecue.rules.store.index import Pace

NEARLY_THE_SAME = 0.8
_MAX_NAMESAKES = 40
# Each tool's copy links to that tool's own folder and suffix.
_TOOL_WORDS = re.compile(
    r"\.(?:claude|cursor|windsurf|devin|github|kiro|agents|cline\w*)/\w+|(?:\.instructions)?\.mdc?\b"
)


def name_of(rule: Rule) -> str:
    stem = re.sub(r"(?:\.instructions)?\.(?:mdc?|txt)$", "", rule.path.rpartition("/")[2].lower())
    return re.sub(r"^\d+[-_]", "", stem).replace("_", "-")


def word_pairs(rule: Rule) -> Counter[tuple[str, str]]:
    body = bodies.load(rule, keep=False)
    return Counter(itertools.pairwise(["", *re.findall(r"[A-Za-z0-9_]+|\w", plain(body.text if body else "")), ""]))


def plain(text: str) -> str:
    """The text without what must differ between the tools' copies."""
    return _TOOL_WORDS.sub("", text.replace("](mdc:", "](/")).lower()


def likeness(one: Counter[tuple[str, str]], other: Counter[tuple[str, str]]) -> float:
    """The share of adjacent word pairs that two texts have in common."""
    return 2 * (one & other).total() / (one.total() + other.total())


def namesakes(rules: list[Rule]) -> list[list[Rule]]:
    """Groups of scoped rules that share a name across formats."""
    groups = defaultdict(list)
    for rule in rules:
        if rule.is_active and rule.size:
            groups[name_of(rule)].append(rule)
    return [group[:_MAX_NAMESAKES] for group in groups.values() if len({rule.format for rule in group}) > 1]


def find_families(
    rules: list[Rule], known: dict[str, bool], pace: Pace
) -> tuple[dict[str, list[str]], dict[str, bool], int]:
    """Each content id's family; the comparisons to pass as `known` next time; how many had to wait."""
    families: dict[str, list[str]] = {}
    compared = {}
    waiting = 0
    groups = namesakes(rules)
    for done, group in enumerate(groups):
        pairs = functools.cache(word_pairs)
        formats = {
            rule.content_id: {each.format for each in group if each.content_id == rule.content_id} for rule in group
        }
        for one, other in itertools.combinations(group, 2):
            ours = families.get(one.content_id, [one.content_id])
            theirs = families.get(other.content_id, [other.content_id])
            # Two rules of one format are two rules, however alike, and no third may join them into one.
            if _formats(ours, formats) & _formats(theirs, formats):
                continue
            key = one.body_hash + other.body_hash
            if key not in known and not pace(done, len(groups)):
                waiting += 1
                continue
            compared[key] = known[key] if key in known else likeness(pairs(one), pairs(other)) >= NEARLY_THE_SAME
            if compared[key]:
                family = sorted({*ours, *theirs})
                families |= dict.fromkeys(family, family)
    return families, compared, waiting


def _formats(family: list[str], formats: dict[str, set[str]]) -> set[str]:
    return {name for content_id in family for name in formats.get(content_id, ())}
