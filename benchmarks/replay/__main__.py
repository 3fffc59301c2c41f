"""Replays a repository's commits as conversations, with the settings that `init` writes, and measures the answers.

    python -m benchmarks.replay [SOURCE]...

A SOURCE is a git repository, or a JSON file with `rules` (path to text), `tracked` (paths), `commits` (each a list of
[status, path]) and perhaps `links` (path to target). With none, the project that `long_specs` makes up is used. In a
Trellis project whose specs have no `paths`, the three longest are given `paths: ["**"]`.
"""

from __future__ import annotations

import argparse
from collections import Counter

from benchmarks.replay import long_specs, measures, projects

# A label, what is divided by what, and how it is shown. A figure with no divisor is a count.
_OF_ANY_CONVERSATION = (
    ("Conversations", "conversations", None, ",.0f"),
    ("Characters in a conversation", "characters", "conversations", ",.0f"),
    ("Holds in a conversation", "holds", "conversations", ".2f"),
    ("Characters in passages that the model had", "repeated", "characters", ".1%"),
    ("Two copies of one rule", "copies", None, ",.0f"),
    ("Held retries", "held_retries", None, ",.0f"),
    ("Items without their lead-in", "orphans", None, ",.0f"),
)
_OF_UNREAD_WRITES = (
    ("Held writes with text after them, with room", "late", "held", ".1%"),
    ("Held writes with more than a hold can carry", "over_the_hold", "held", ".1%"),
)
_OF_LONG_RULES = (
    ("Uses of a long rule", "long_rules", None, ",.0f"),
    ("Its rule-section lines, in all", "got", "wanted", ".0%"),
    ("  before the edit", "in_time", "wanted", ".0%"),
    ("Its lines that name a touched file", "got_naming", "naming", ".0%"),
)
_OF_TOPICS = (
    ("Files that a topic names", "files", None, ",.0f"),
    ("  with such a topic whole in the hold", "one_whole", "files", ".0%"),
    ("  with every such topic whole", "all_whole", "files", ".0%"),
    ("Pairs of file and topic, with the topic whole", "whole", "topics", ".0%"),
    ("Characters in the hold", "characters", "files", ",.0f"),
)


def _print(title: str, figures: tuple, columns: dict[str, Counter[str]]) -> None:
    print(f"\n{title:48}" + "".join(f"{name[:12]:>13}" for name in columns))
    for label, part, whole, form in figures:
        divisors = [sums[whole] if whole else 1 for sums in columns.values()]
        cells = [
            format(sums[part] / by, form) if by else "-" for sums, by in zip(columns.values(), divisors, strict=True)
        ]
        print(f"{label:48}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="*", metavar="SOURCE")
    loaded = [projects.load(source) for source in parser.parse_args().sources]
    loaded = loaded or [projects.of("long_specs", long_specs.project())]
    scoped = [each.with_only(each.unscoped_specs()[:3]) if each.unscoped_specs() else each for each in loaded]

    sums = {project.name: measures.unread_writes(project) for project in scoped}
    _print("Written unread, in Codex", _OF_ANY_CONVERSATION + _OF_UNREAD_WRITES, sums)
    sums = {project.name: measures.reads_then_edits(project) for project in scoped}
    _print("Read and then edited, in Claude Code", _OF_ANY_CONVERSATION + _OF_LONG_RULES, sums)
    if sums := {project.name: measures.topics(project) for project in loaded if project.unscoped_specs()}:
        _print("One spec over 28 KB, in Codex", _OF_TOPICS, sums)


if __name__ == "__main__":
    main()
