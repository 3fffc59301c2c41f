"""Finds the rules that share a name across formats, and so may be copies of each other."""

from __future__ import annotations

import re
from collections import defaultdict

from rulecue.rules.model import Rule

_MAX_NAMESAKES = 40


def name_of(rule: Rule) -> str:
    stem = re.sub(r"(?:\.instructions)?\.(?:mdc?|txt)$", "", rule.path.rpartition("/")[2].lower())
    return re.sub(r"^\d+[-_]", "", stem).replace("_", "-")


def find(rules: list[Rule]) -> dict[str, list[int]]:
    """For the file of each rule that has namesakes, the positions in `rules` of them all."""
    by_name = defaultdict(list)
    for number, rule in enumerate(rules):
        if rule.is_active and rule.size:
            by_name[name_of(rule)].append(number)
    namesakes = {}
    for numbers in by_name.values():
        group = numbers[:_MAX_NAMESAKES]
        if len({rules[number].format for number in group}) > 1:
            namesakes.update({rules[number].file: group for number in group})
    return namesakes
