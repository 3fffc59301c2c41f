"""Finds the rules that share a name across formats, and so may be copies of each other."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from rulecue.rules.model import Rule
    from rulecue.rules.parse.source import Source

_MAX_NAMESAKES = 40


def name_of(rule: Rule | Source) -> str:
    # Cursor's NAME/RULE.md goes by its folder.
    name = rule.path.lower().removesuffix("/rule.md").rpartition("/")[2]
    stem = re.sub(r"(?:\.instructions)?\.(?:mdc?|txt)$", "", name)
    return re.sub(r"^\d+[-_]", "", stem).replace("_", "-")


def find(sources: Mapping[int, Source]) -> dict[str, list[int]]:
    """Takes rules by their numbers. For the file of each that has namesakes, gives the numbers of them all."""
    if len({source.format.name for source in sources.values()}) < 2:
        return {}
    by_name: dict[str, list[int]] = {}
    for number, source in sources.items():
        by_name.setdefault(name_of(source), []).append(number)
    namesakes = {}
    for numbers in by_name.values():
        group = numbers[:_MAX_NAMESAKES]
        if len({sources[number].format.name for number in group}) > 1:
            namesakes.update({sources[number].file: group for number in group})
    return namesakes
