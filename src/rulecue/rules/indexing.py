"""Builds an index, or brings one up to date by reading only the files that changed. A warm event never needs this."""

from __future__ import annotations

import marshal
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from rulecue.core import text
from rulecue.core.cache import are_current, storable_stat_hash
from rulecue.core.records import Record
from rulecue.rules import copies, discovery
from rulecue.rules.globs import fold, including_globs, with_stars
from rulecue.rules.index import Index, Inherited, StoredIndex, glob_keywords, inputs_of, pack, path_keywords
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.parse import reader
from rulecue.rules.project import RuleSource, Site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The clock is asked after so many files, so even an event that is out of time gets this far.
_BATCH = 50
# So many rules take about half a second to read. With more, the order of reading starts to matter.
_MANY = 1000
_FRONTMATTER_BYTES = 2000


class _Entry(Record):
    rule: Rule
    packed: bytes
    # The stat hashes of the rule's own file and of the other paths that it depends on.
    stat_hashes: dict[str, int]


def build(
    site: Site, inherited: Inherited, old: Index | None, keep_going: Callable[[int, int], bool], touched: str
) -> Index:
    """Return an up-to-date index, as far as `keep_going` allows. `touched` is the path that it is first needed for."""
    listing = discovery.discover(site, inherited)
    sources = list(listing.sources.values())
    entries = dict(_unchanged(old, sources)) if old else {}
    changed = [source for source in sources if source not in entries]
    if len(changed) > _MANY:
        words = path_keywords(fold(touched))
        changed.sort(key=lambda source: not _may_match(source, words))
    for done, source in enumerate(changed, 1):
        entries[source] = _read(source)
        if done % _BATCH == 0 and not keep_going(done, len(changed)):
            break

    entries = {source: entries[source] for source in sources if source in entries}
    rules = [entry.rule for entry in entries.values()]
    watched = {source.file: entry.stat_hashes[source.file] for source, entry in entries.items()}
    for stat_hashes in (listing.watched, *(entry.stat_hashes for entry in entries.values())):
        for path, stat_hash in stat_hashes.items():
            watched.setdefault(path, stat_hash)
    problems = [*listing.problems, *(problem for rule in rules for problem in rule.problems)]
    stored = StoredIndex(
        inputs=inputs_of(site, inherited),
        watched=list(watched),
        stat_hashes=list(watched.values()),
        rules=[entry.packed for entry in entries.values()],
        histories=[marshal.dumps((_how_found(source), entry.stat_hashes)) for source, entry in entries.items()],
        table=keyword_table(rule.patterns for rule in rules),
        check_table=keyword_table(rule.checked for rule in rules),
        commanded=[number for number, rule in enumerate(rules) if rule.directives and rule.directives.commands],
        searched=[number for number, rule in enumerate(rules) if rule.is_searched],
        namesakes=copies.find_namesakes(rules),
        settings=listing.settings,
        problems=[problem.as_tuple() for problem in problems],
        ignored_folder=listing.ignored_folder,
        is_ignored=listing.is_ignored,
        unread=len(sources) - len(rules),
    )
    return Index(site, inherited, stored)


def _how_found(source: RuleSource) -> tuple[Any, ...]:
    """Return everything, apart from files, that decides how a rule is read."""
    site = source.site
    of_site = (site.root, site.checkout, site.main, site.always_on, site.personal_folders)
    return source.format.name, source.origin, source.through_text, source.beside, source.in_search, of_site


def _unchanged(old: Index, sources: list[RuleSource]) -> Iterator[tuple[RuleSource, _Entry]]:
    """Yield the sources whose entries in the old index still hold, with those entries."""
    numbers = {file: number for number, file in enumerate(old.files())}
    for source in sources:
        number = numbers.get(source.file)
        if number is None:
            continue
        how_found, stat_hashes = marshal.loads(old.stored.histories[number])
        if how_found == _how_found(source) and are_current(list(stat_hashes), list(stat_hashes.values())):
            yield source, _Entry(old.rule(number), old.stored.rules[number], stat_hashes)


def _read(source: RuleSource) -> _Entry:
    # The stat hash comes first, so that an edit during the reading is noticed by the next event.
    stat_hashes = {source.file: storable_stat_hash(source.file)}
    rule, depends_on = reader.read(source)
    for path in depends_on:
        stat_hashes.setdefault(path, storable_stat_hash(path))
    return _Entry(rule, pack(rule), stat_hashes)


def _may_match(source: RuleSource, path_words: set[str]) -> bool:
    """Guess from a rule's raw frontmatter whether it matches a path. The guess only orders the reading."""
    try:
        start = text.read_bytes(source.file, _FRONTMATTER_BYTES).decode(errors="replace")
    except text.Unreadable:
        return False
    frontmatter = re.sub(r"\{[^{}]*\}|\?", "*", fold(start.partition("\n---")[0]))
    globs = [word for word in frontmatter.replace(",", " ").split() if "*" in word or "/" in word]
    return any(path_words.issuperset(glob_keywords(glob)) for glob in globs)


def keyword_table(patterns_of_rules: Iterable[Sequence[Pattern]]) -> dict[str, list[int]]:
    """Map keywords to the numbers of rules, with each glob filed under its rarest keyword."""
    rules = [[glob_keywords(with_stars(glob)) for glob in including_globs(patterns)] for patterns in patterns_of_rules]
    uses = Counter(word for globs in rules for words in globs for word in words)
    table: dict[str, list[int]] = {}
    for number, globs in enumerate(rules):
        for keyword in {min(words, key=uses.__getitem__) for words in globs}:
            table.setdefault(keyword, []).append(number)
    return table
