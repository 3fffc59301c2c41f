"""Replays a repository's commits as conversations, with the settings that `init` writes, and measures the answers.

    python -m benchmarks.replay SOURCE...

A SOURCE is a git repository, or a JSON file with `rules` (path to text), `tracked` (paths), `commits` (each a list of
[status, path]) and perhaps `links` (path to target). Only rules with patterns take part; `benchmarks.choosing`
measures the documents that are searched.
"""

from __future__ import annotations

import argparse
from collections import Counter

from benchmarks.replay import measures, projects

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
    ("Writes whose rules fit", "fit", "writes", ".1%"),
    ("  of those, all whole before the write", "whole", "fit", ".1%"),
    ("Writes with text after them", "late", "writes", ".1%"),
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
    parser.add_argument("sources", nargs="+", metavar="SOURCE")
    loaded = [projects.load(source) for source in parser.parse_args().sources]

    sums = {project.name: measures.unread_writes(project) for project in loaded}
    _print("Written unread, in Codex", _OF_ANY_CONVERSATION + _OF_UNREAD_WRITES, sums)
    sums = {project.name: measures.reads_then_edits(project) for project in loaded}
    _print("Read and then edited, in Claude Code", _OF_ANY_CONVERSATION, sums)


if __name__ == "__main__":
    main()
