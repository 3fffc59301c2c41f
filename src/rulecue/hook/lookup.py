"""Looks up the rules and the settings for the files and the commands of one event. This needs no ledger.

Holds and retries are kept for each target of a call. A target is a file's absolute path, or a command's key: the word
"command", a hash of the command's first words, and the folder of the project that has the rule.
"""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Iterator, Sequence

from rulecue import hosts, touches
from rulecue.core.events import BEFORE, EDIT, READ, Event
from rulecue.core.flags import Flags
from rulecue.core.problems import Problem
from rulecue.core.records import Record
from rulecue.core.settings import Settings
from rulecue.core.state import short_hash
from rulecue.hosts.host import Host
from rulecue.rules.library import Library, any_file_in
from rulecue.rules.matches import Hit, Match, merge
from rulecue.rules.model import Pattern, Rule
from rulecue.touches import Touches
from rulecue.touches.model import DELETE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.checks.model import Verdict

# Only this many of a call's files are ranked by their words.
MOST_RANKED_FILES = 8
# A searched document is broader than any pattern.
_SEARCHED_RANK = (2, 0, 0, 0)

# Counting words stops after this long, and goes on at the next event.
_COUNTING_SECONDS = 2
_WAITS, _MAX_WAITS = "waits for the index", 20

# A command is as narrow as an exact path.
_COMMAND_RANK = (0, 0, 0, 0)


class Lookup(Record):
    """One event, and the rules that concern it."""

    host: Host
    event: Event
    touched: Touches
    library: Library
    # Whether the hook is on for any of the touched files.
    is_on: bool
    # The touched files that the settings count as triggers.
    reads: list[str]
    writes: list[str]
    # The keys of the commands in the call that a rule names.
    commands: list[str]
    matches: list[Match]
    # The rule files that the call reads.
    read_rules: list[Rule]
    # What went wrong in running the rules' expressions.
    problems: Sequence[Problem] = ()
    verdict: Verdict | None = None
    # Those of the writes that were found only after a script had made them.
    changed: Sequence[str] = ()

    @property
    def settings(self) -> Settings:
        """Return the settings that decide the event's budget: those of the target with the narrowest rule."""
        targets = [match.best.file for match in self.matches[:1]] or self.writes
        return self.settings_of(targets[0]) if targets else self.library.defaults

    def settings_of(self, target: str) -> Settings:
        """Return the settings of a file, or of a command by its key."""
        if os.path.isabs(target):
            return self.library.settings(target)
        return self.library.settings(any_file_in(_folder_of_command(target)))

    @property
    def targets(self) -> list[str]:
        """Return the files that the call writes, and the keys of its commands that have rules."""
        return [*self.writes, *self.commands]

    @property
    def holdable(self) -> list[str]:
        """Return the targets that this event may hold."""
        if self.event.kind != BEFORE:
            return []
        return [target for target in self.targets if self.holds(target)]

    def holds(self, target: str) -> bool:
        """Return whether a target's settings have this host hold it."""
        return self.settings_of(target).holds(self.host.name, self.host.holds_by_default)

    @property
    def has_work(self) -> bool:
        """Return whether the event may have something to send or to record, and so needs the ledger."""
        if self.event.kind == BEFORE and not self.event.room and not self.holdable:
            return False
        return bool(self.matches or self.read_rules or self.verdict)

    @property
    def has_checks(self) -> bool:
        return any(map(self.library.has_checks, self.writes))

    @property
    def script_root(self) -> str:
        """Return the repository to scan for changed files after this command, or "" if its writes are known."""
        if not self.touched.has_unknown_writes:
            return ""
        # A script that runs elsewhere may still write in the project.
        for inside in (any_file_in(self.event.cwd), any_file_in(self.library.project.roots[0])):
            if places := self.library.places(inside):
                return places[0].root if self.is_scanned(inside) else ""
        return ""

    def is_scanned(self, file: str) -> bool:
        """Return whether a file's settings have us look for changes that a script made to it."""
        settings = self.library.settings(file)
        return settings.enabled and settings.scan and EDIT in settings.tools

    def with_changed_files(self, files: list[str]) -> Lookup:
        """Return this lookup with the files that a script changed, and their rules."""
        problems = list(self.problems)
        hits = _conditions_met(_possible_hits(self.host, self.event, self.library, files), None, self.touched, problems)
        known = [hit for match in self.matches for hit in match.hits]
        matches = _merged(self.host, self.event, [*known, *hits])
        return self.replace(writes=[*self.writes, *files], changed=files, matches=matches, problems=problems)

    def without_ignored_files(self) -> Lookup:
        """Return this lookup less the hits on files that git ignores. It starts git, so it waits until it matters."""
        hits = [hit for match in self.matches for hit in match.hits]
        kept = self.library.drop_ignored([hit for hit in hits if os.path.isabs(hit.file)])
        kept += [hit for hit in hits if not os.path.isabs(hit.file)]
        return self if len(kept) == len(hits) else self.replace(matches=_merged(self.host, self.event, kept))


def look_up(host: Host, event: Event, touched: Touches, library: Library) -> Lookup:
    """Find the rules that govern the files and the commands of an event."""

    def triggering(files: Iterable[str], tool: str) -> list[str]:
        return [file for file in files if library.settings(file).enabled and tool in library.settings(file).tools]

    reads, writes = triggering(touched.reads, READ), triggering(touched.writes, touched.write_tool)
    made = {change.file for change in touched.changes if change.action != DELETE}
    library.note_not_made({*touched.reads, *(change.file for change in touched.changes)} - made)
    problems: list[Problem] = []
    hits = _conditions_met(_possible_hits(host, event, library, [*writes, *reads]), event, touched, problems)
    of_commands = _command_hits(event, touched, library, problems)
    concerned = [*touched.reads, *touched.writes]
    if touched.has_unknown_writes or of_commands:
        concerned.append(any_file_in(event.cwd))
    return Lookup(
        host,
        event,
        touched,
        library,
        is_on=any(library.settings(file).enabled for file in concerned),
        reads=reads,
        writes=writes,
        commands=list(dict.fromkeys(hit.file for hit in of_commands)),
        matches=_merged(host, event, [*hits, *of_commands]),
        read_rules=_rules_among(host, event, library, touched.reads),
        problems=problems,
    )


def _rules_among(host: Host, event: Event, library: Library, files: Iterable[str]) -> list[Rule]:
    """Return those of some files that are rules which we may send."""
    rules = [rule for file in files if library.settings(file).enabled and (rule := library.rule_at(file))]
    cut = [cut.file for cut in hosts.cut_files(host, event)] if rules else []
    return [rule for rule in rules if rule.is_active or rule.is_searched or rule.file in cut]


def waits_for_the_index(lookup: Lookup, flags: Flags) -> bool:
    """Return whether to hold a write because there was no time to index every rule that may govern it.

    Such holds are counted, so that they end. If the count cannot be stored, there is no hold.
    """
    if not lookup.event.conversation:
        return False
    # Even an event that cannot hold counts words, so that a later write need not wait.
    is_behind = _count_words(lookup) or lookup.library.unread
    if not (is_behind and lookup.holdable):
        return False
    flags.add(_WAITS)
    return 0 < flags.total(_WAITS) <= _MAX_WAITS


def _count_words(lookup: Lookup) -> int:
    """Count the words of the rules that will be ranked, before the ledger is locked. Return how many must wait."""
    rules = [match.rule for match in lookup.matches]
    are_few = sum(rule.size for rule in rules) <= lookup.settings.whole_limit()
    ranked = [rule for rule in rules if rule.is_searched or not are_few]
    if not (ranked and lookup.library.stores and lookup.has_work):
        return 0
    from rulecue.rules.text import bodies

    return bodies.prepare_contents(ranked, _COUNTING_SECONDS)


def earlier_matches(lookup: Lookup, targets: list[str], begun: Container[str]) -> list[Match]:
    """Return the rules for the targets of earlier calls. `begun` are the rule files that were partly sent."""
    commands = [target for target in targets if not os.path.isabs(target)]
    files = [target for target in targets if target not in commands]
    hits = _possible_hits(lookup.host, lookup.event, lookup.library, files)
    # A write that met a rule's `when` may have been held, so the disk does not show it.
    met = set(_conditions_met(hits, None, touches.Touches(), []))
    hits = [hit for hit in hits if hit in met or hit.rule.file in begun]
    return _merged(lookup.host, lookup.event, hits + _earlier_command_hits(lookup.library, commands))


def _possible_hits(host: Host, event: Event, library: Library, files: Iterable[str]) -> list[Hit]:
    """Return the rules that govern these files and the documents that are searched for them, ignored files included."""
    files = list(dict.fromkeys(files))
    hits = library.possible_hits(files)
    if files and (cuts := hosts.cut_files(host, event)):
        from rulecue.hook import cut_files

        hits += cut_files.hits_of(library, cuts, files)
    searching = [file for file in files if library.settings(file).search and not _is_about_the_work(library, file)]
    if not searching:
        return hits
    # One file of each folder comes first, so that a large patch reaches every layer that it writes in.
    one_of_each = {os.path.dirname(file): file for file in reversed(searching)}
    everything = Pattern("**", line=1, excludes=False, portable=True, globs=[])
    for file in list(dict.fromkeys([*reversed(one_of_each.values()), *searching]))[:MOST_RANKED_FILES]:
        for rule in library.searched(file):
            hits.append(Hit(rule, (rule,), _SEARCHED_RANK, everything, file, library.places(file)[0].path))
    return hits


def _is_about_the_work(library: Library, file: str) -> bool:
    """Return whether a file is a rule, or one of Trellis's tasks and journals. No spec is about those."""
    return bool(library.rule_at(file)) or any("/.trellis/" in f"/{place.path}" for place in library.places(file))


def _merged(host: Host, event: Event, hits: list[Hit]) -> list[Match]:
    """Group hits by rule, and drop the rules that the host always loads.

    One that has a copy in another format is kept, since the host would miss edits to that copy.
    """
    if not hits:
        return []
    native = hosts.native_rules(host)
    matches = []
    for match in merge(hits):
        loaded = next((hit.rule for hit in match.hits if native.always_in_context(hit, event)), None)
        if not loaded:
            matches.append(match)
        elif len(match.copies) > 1 and loaded in match.copies:
            matches.append(match.replace(rule=loaded, is_in_context=True))
    if cuts := hosts.cut_files(host, event):
        from rulecue.hook import cut_files

        return [match if match.is_in_context else cut_files.marked(match, cuts) for match in matches]
    return matches


def _conditions_met(hits: list[Hit], event: Event | None, touched: Touches, problems: list[Problem]) -> list[Hit]:
    """Drop the hits of rules whose `when` is not met. Without an event, that goes by what is on disk."""
    if not any(hit.rule.directives and hit.rule.directives.when for hit in hits):
        return hits

    from rulecue.checks import conditions

    return conditions.met(hits, event, touched, problems)


def _command_hits(event: Event, touched: Touches, library: Library, problems: list[Problem]) -> list[Hit]:
    """Return a hit for each rule whose `commands` directive names a command that the call runs."""
    if not (event.call and touched.commands):
        return []
    from rulecue.touches.command_words import starts_with

    moves = [words[-1] for words in touched.commands if words[0] in ("cd", "pushd") and len(words) > 1]
    folders = [folder for name in (".", *moves) if (folder := touches.absolute(name, event.cwd))]
    hits = {}
    for folder in folders:
        for hit in _possible_command_hits(library, folder):
            if starts_with(touched, hit.path) and _command_meets_condition(hit.rule, event.call.target, problems):
                hits[hit.rule.file, hit.file] = hit
    return list(hits.values())


def _earlier_command_hits(library: Library, keys: list[str]) -> list[Hit]:
    """Return the hits for the commands of earlier calls."""
    folders = dict.fromkeys(map(_folder_of_command, keys))
    return [hit for folder in folders for hit in _possible_command_hits(library, folder) if hit.file in keys]


def _folder_of_command(key: str) -> str:
    """Return the folder whose settings apply to the command with this key."""
    return key.split(" ", 2)[2]


def _command_meets_condition(rule: Rule, line: str, problems: list[Problem]) -> bool:
    """Return whether a command line meets a rule's `when`. In a rule with patterns, `when` is only about files."""
    if rule.patterns or not (rule.directives and rule.directives.when):
        return True
    from rulecue.checks import conditions

    return conditions.is_met_by(rule, line, problems)


def _possible_command_hits(library: Library, folder: str) -> Iterator[Hit]:
    """Yield a hit for each command that is named by a rule which applies in this folder."""
    inside = any_file_in(folder)
    settings, places = library.settings(inside), library.places(inside)
    if not (places and settings.enabled and settings.tools):
        return
    for index in library.indexes(inside):
        for rule in map(index.rule, index.commanded):
            if not rule.directives:
                continue
            for words in rule.directives.commands:
                pattern = Pattern(words, rule.body_line, excludes=False, portable=False, globs=[])
                key = f"command {short_hash(words)} {os.path.join(places[0].root, rule.prefix)}"
                yield Hit(rule, library.copies(rule), _COMMAND_RANK, pattern, key, words)
