"""Reports `drift`: the copies of one rule for several tools no longer say the same."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rulecue.commands.shared.paths import FileTree, shared_start
from rulecue.core.problems import WARNING, Problem
from rulecue.rules import copies
from rulecue.rules.globs import best_match
from rulecue.rules.library import Library
from rulecue.rules.model import Rule
from rulecue.rules.parse import reader

# Two different rules of one project share up to a third of their word pairs, and mostly about a tenth.
_SURELY_RELATED, _PERHAPS_RELATED = 0.4, 0.15


@dataclass(frozen=True, eq=False)
class _Text:
    rule: Rule
    # The lines that have words, by their numbers in the file, and without the links that differ between tools.
    lines: dict[int, str]

    @cached_property
    def words(self) -> list[str]:
        return " ".join(self.lines.values()).split()

    @cached_property
    def wording(self) -> copies.Wording:
        return copies.wording_of("\n".join(self.lines.values()))

    @property
    def title(self) -> str | None:
        return next((line for line in self.lines.values() if line.startswith("#")), None)


def find(rules: list[Rule], library: Library, tree: FileTree) -> Iterator[Problem]:
    """Yield a problem for each copy whose words differ from those of the rule's fullest copy."""
    by_name = defaultdict(list)
    for rule in rules:
        if rule.size:
            by_name[rule.prefix, copies.name_of(rule)].append(rule)
    for group in by_name.values():
        if len({rule.content_id for rule in group}) > 1 and len({rule.format for rule in group}) > 1:
            texts = [text for rule in group[: copies.MAX_NAMESAKES] if (text := _read(rule))]
            for fullest, *others in _families(texts, tree):
                for copy in others:
                    if copy.words != fullest.words and _should_report(copy.rule, fullest.rule):
                        yield _problem(copy, fullest, library)


def _read(rule: Rule) -> _Text | None:
    reading = reader.read_again(rule)
    if reading is None:
        return None
    lines = zip(reading.line_numbers, copies.plain(reading.body).split("\n"), strict=False)
    return _Text(rule, {number: " ".join(line.split()) for number, line in lines if re.search(r"\w", line)})


def _families(texts: list[_Text], tree: FileTree) -> list[list[_Text]]:
    """Group the texts that are copies of one another, the most alike first. Each group starts with its longest."""
    family_of = {text: [text] for text in texts}
    likeness = {pair: copies.likeness(pair[0].wording, pair[1].wording) for pair in itertools.combinations(texts, 2)}
    for (one, other), alike in sorted(likeness.items(), key=lambda item: -item[1]):
        joined = family_of[one] + family_of[other]
        # A tool has only one copy of a rule, so two files in one format are different rules.
        if len({text.rule.format for text in joined}) == len(joined) and _are_related(one, other, alike, tree):
            family_of |= dict.fromkeys(joined, joined)
    families = dict.fromkeys(tuple(text for text in texts if text in family) for family in family_of.values())
    return [sorted(family, key=lambda text: -len(text.words)) for family in families]


def _are_related(one: _Text, other: _Text, likeness: float, tree: FileTree) -> bool:
    """Return whether two texts are copies. A rewritten one is known by its files and its title or description."""
    if likeness >= _SURELY_RELATED:
        return True
    has_same_title = one.title is not None and one.title == other.title
    has_same_description = one.rule.description is not None and one.rule.description == other.rule.description
    if not (has_same_title or has_same_description or likeness >= _PERHAPS_RELATED):
        return False
    return any(best_match(other.rule.patterns, names) for names in tree.governed_by(one.rule))


def _should_report(one: Rule, other: Rule) -> bool:
    """Return whether either copy is delivered, and neither says that they differ on purpose."""
    is_meant = any(rule.directives and "drift" in rule.directives.ignore for rule in (one, other))
    return (one.is_active or other.is_active) and not is_meant


def _problem(copy: _Text, fullest: _Text, library: Library) -> Problem:
    message = f"this copy has drifted from {fullest.rule.path}"
    # A link would give one tool the other's frontmatter, which it does not read.
    fix = "give both the same text below the frontmatter, and leave each its own frontmatter"
    if any(rule.file == fullest.rule.file for rule in library.copies(copy.rule)):
        message += ", and an agent gets only one of them"
    elif copy.rule.is_active and fullest.rule.is_active:
        message += ", so far that both are delivered"
        fix += "; if they are two rules, rename one"
    return Problem(WARNING, "drift", copy.rule.path, _first_difference(copy, fullest), message, fix)


def _first_difference(copy: _Text, fullest: _Text) -> int:
    """Return the copy's first line that differs. Words are compared, since the text may have been wrapped anew."""
    same = shared_start(copy.words, fullest.words)
    for number, line in copy.lines.items():
        same -= len(line.split())
        if same < 0:
            return number
    return max(copy.lines, default=copy.rule.body_line)
