"""The steps before the ledger: which files an event touches, and the rules and settings that bear on them."""

from __future__ import annotations

import os

from rulecue import hosts, touches
from rulecue.core.events import BEFORE, EDIT, READ
from rulecue.core.records import Record
from rulecue.touches.model import DELETE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Sequence

    from rulecue.checks.model import Verdict
    from rulecue.core.events import Answer, Event
    from rulecue.core.flags import Flags
    from rulecue.core.problems import Problem
    from rulecue.core.settings import Settings
    from rulecue.hosts.host import Host
    from rulecue.rules.library import Library
    from rulecue.rules.matches import Hit, Match
    from rulecue.rules.model import Rule
    from rulecue.touches import Touches

# Only this many of a call's files are ranked by their words.
MOST_RANKED_FILES = 8
# A searched document is broader than any pattern.
_SEARCHED_RANK = (2, 0, 0, 0)

_MAX_TOLD = 5
_MAX_PROBLEMS = 200
# Counting words stops after this long, and goes on at the next event.
_COUNTING_SECONDS = 2
_WAITS, _MAX_WAITS = "waits for the index", 20
# Agents run these all the time, and rules hardly ever name them.
_LOOKING = ("ls", "cat", "head", "tail", "wc", "grep", "rg", "find", "sed", "nl", "sort", "pwd", "cd", "echo")
_LOOKING_WITH_GIT = (("git", "status"), ("git", "diff"), ("git", "log"), ("git", "show"))


class Lookup(Record):
    host: Host
    event: Event
    touched: Touches
    library: Library
    # Whether the hook is on for any of the touched files.
    is_on: bool
    # The touched files that the settings count as triggers. The writes include those that stand for commands.
    reads: list[str]
    writes: list[str]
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
        files = [match.best.file for match in self.matches[:1]] or self.writes
        return self.library.settings(files[0]) if files else self.library.defaults

    @property
    def holdable(self) -> list[str]:
        """The writes whose own settings let them be held."""
        if self.event.kind != BEFORE:
            return []
        return [file for file in self.writes if self.holds(file)]

    def holds(self, file: str) -> bool:
        """Return whether a file's settings have this host hold writes to it."""
        return self.library.settings(file).holds(self.host.name, self.host.holds_by_default)

    @property
    def may_hold(self) -> bool:
        return bool(self.holdable)

    @property
    def has_work(self) -> bool:
        if self.event.kind == BEFORE and not self.event.room and not self.may_hold:
            return False
        return bool(self.matches or self.read_rules or self.verdict)

    @property
    def has_checks(self) -> bool:
        return any(index.has_checks for file in self.writes for index in self.library.indexes(file))

    @property
    def script_root(self) -> str:
        """The checkout to look through for what the call has written. Empty if there is no call for a look."""
        if not self.touched.unexplained:
            return ""
        # A script that runs elsewhere may still write in the project.
        for inside in (os.path.join(self.event.cwd, "_"), os.path.join(self.library.project.roots[0], "_")):
            if places := self.library.places(inside):
                return places[0].root if self.is_scanned(inside) else ""
        return ""

    def is_scanned(self, file: str) -> bool:
        settings = self.library.settings(file)
        return settings.enabled and settings.scan and EDIT in settings.tools

    def with_changed_files(self, files: list[str]) -> Lookup:
        problems = list(self.problems)
        hits = _conditions_met(_possible_hits(self.library, files), None, self.touched, problems)
        known = [hit for match in self.matches for hit in match.hits]
        matches = _merged(self.host, self.event, [*known, *hits])
        return self.replace(writes=[*self.writes, *files], changed=files, matches=matches, problems=problems)

    def without_ignored_files(self) -> Lookup:
        """Return this lookup less the hits on files that git ignores. It starts git, so it waits until it matters."""
        hits = [hit for match in self.matches for hit in match.hits]
        kept = self.library.drop_ignored(hits)
        return self if len(kept) == len(hits) else self.replace(matches=_merged(self.host, self.event, kept))


def find_touches(event: Event) -> Touches:
    return touches.find(event.call, event.cwd) if event.call else touches.Touches()


def may_concern_rules(event: Event, touched: Touches, flags: Flags) -> bool:
    """Whether the index has to be read."""
    if touched.writes or touched.unexplained or (touched.reads and event.room):
        return True
    if not touched.commands:
        return False
    only_looks = all(words[0] in _LOOKING or words[:2] in _LOOKING_WITH_GIT for words in touched.commands)
    # Any other command is about to run, and its rule may be new since the last event.
    may_go_by_flag = only_looks or event.kind != BEFORE
    return not (may_go_by_flag and flags.has(_no_commands(event)))


def _no_commands(event: Event) -> str:
    """The flag that says that, as of the last event, no rule names a command."""
    return f"no commands in {event.cwd}"


def look_up(host: Host, event: Event, touched: Touches, library: Library, flags: Flags) -> Lookup:
    def triggering(files: Iterable[str], tool: str) -> list[str]:
        return [file for file in files if library.settings(file).enabled and tool in library.settings(file).tools]

    reads, writes = triggering(touched.reads, READ), triggering(touched.writes, touched.write_tool)
    rule_files = [library.rule_at(file) for file in touched.reads if library.settings(file).enabled]
    made = {change.file for change in touched.changes if change.action != DELETE}
    library.note_not_made({*touched.reads, *(change.file for change in touched.changes)} - made)
    problems: list[Problem] = []
    hits = _conditions_met(_possible_hits(library, [*writes, *reads]), event, touched, problems)
    of_commands = _command_hits(event, touched, library, flags, problems)
    concerned = [*touched.reads, *touched.writes]
    if touched.unexplained or of_commands:
        concerned.append(os.path.join(event.cwd, "_"))
    return Lookup(
        host,
        event,
        touched,
        library,
        is_on=any(library.settings(file).enabled for file in concerned),
        reads=reads,
        writes=[*writes, *dict.fromkeys(hit.file for hit in of_commands)],
        matches=_merged(host, event, [*hits, *of_commands]),
        read_rules=[rule for rule in rule_files if rule and (rule.is_active or rule.is_searched)],
        problems=problems,
    )


def waits_for_the_index(found: Lookup, flags: Flags) -> bool:
    """A rule that there was no time to index may govern the write. A wait that cannot be counted is not made."""
    if not (found.event.conversation and (_count_words(found) or found.library.unread) and found.may_hold):
        return False
    flags.add(_WAITS)
    return 0 < flags.total(_WAITS) <= _MAX_WAITS


def _count_words(found: Lookup) -> int:
    """Count the words of the rules that will be ranked, before the ledger is locked. Return how many must wait."""
    rules = [match.rule for match in found.matches]
    are_few = sum(rule.size for rule in rules) <= found.settings.whole_limit()
    ranked = [rule for rule in rules if rule.is_searched or not are_few]
    if not (ranked and found.library.stores and found.has_work):
        return 0
    from rulecue.rules.text import bodies

    return bodies.prepare_contents(ranked, _COUNTING_SECONDS)


def find_matches(host: Host, event: Event, library: Library, files: list[str], begun: Container[str]) -> list[Match]:
    """For files of earlier events. `begun` are the rule files that the agent has a part of."""
    from rulecue.hook import command_rules

    stand_ins = [file for file in files if command_rules.is_stand_in(file)]
    hits = _possible_hits(library, [file for file in files if file not in stand_ins])
    # A write that met a rule's `when` may have been held, so the disk does not show it.
    met = set(_conditions_met(hits, None, touches.Touches(), []))
    hits = [hit for hit in hits if hit in met or hit.rule.file in begun]
    return _merged(host, event, hits + command_rules.hits_of_stand_ins(library, stand_ins))


def _possible_hits(library: Library, files: Iterable[str]) -> list[Hit]:
    """Return the rules that govern these files and the documents that are searched for them, ignored files included."""
    files = list(dict.fromkeys(files))
    hits = library.possible_hits(files)
    searching = [file for file in files if library.settings(file).search and not _is_about_the_work(library, file)]
    if not searching:
        return hits
    from rulecue.rules.matches import Hit
    from rulecue.rules.model import Pattern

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
    """Less the rules that the host puts in every request, unless they have copies, to which lines may be added."""
    if not hits:
        return []

    from rulecue.rules.matches import merge

    native = hosts.native_rules(host)
    matches = []
    for match in merge(hits):
        loaded = next((hit.rule for hit in match.hits if native.always_in_context(hit, event)), None)
        if not loaded:
            matches.append(match)
        elif len(match.copies) > 1 and loaded in match.copies:
            matches.append(match.replace(rule=loaded, is_in_context=True))
    return matches


def _conditions_met(hits: list[Hit], event: Event | None, touched: Touches, problems: list[Problem]) -> list[Hit]:
    """Without an event, `when` goes by what is on disk."""
    if not any(hit.rule.directives and hit.rule.directives.when for hit in hits):
        return hits

    from rulecue.checks import conditions

    return conditions.met(hits, event, touched, problems)


def _command_hits(event: Event, touched: Touches, library: Library, flags: Flags, problems: list[Problem]) -> list[Hit]:
    if not event.call:
        return []
    moves = [words[-1] for words in touched.commands if words[0] in ("cd", "pushd") and len(words) > 1]
    folders = [folder for name in (".", *moves) if (folder := touches.absolute(name, event.cwd))]
    if not any(index.commanded for folder in folders for index in library.indexes(os.path.join(folder, "_"))):
        if touched.commands and event.conversation:
            flags.mark(_no_commands(event))
        return []
    flags.drop(_no_commands(event))
    if not touched.commands:
        return []

    from rulecue.hook import command_rules

    return command_rules.hits_of_call(library, folders, touched, event.call.target, problems)


def adding_problems(send: Callable[[Answer], None], found: Lookup, flags: Flags) -> Callable[[Answer], None]:
    """A `send` that also tells the user of each problem in the rules, once in a conversation."""

    def tell(answer: Answer) -> None:
        can_tell = found.is_on and found.event.conversation and found.event.kind in found.host.tells_user_at
        problems = [*found.problems, *found.library.problems()][:_MAX_PROBLEMS] if can_tell else []
        untold = [text for text in dict.fromkeys(map(str, problems)) if flags.mark(f"told {text}")]
        lines = [f"rulecue: {text}" for text in untold[:_MAX_TOLD]]
        if len(untold) > _MAX_TOLD:
            lines.append(f"rulecue: and {len(untold) - _MAX_TOLD} more; `rulecue check` lists them")
        if lines:
            answer = answer.replace(notice="\n".join([answer.notice, *lines]).strip(), is_warning=True)
        try:
            send(answer)
        except OSError:
            for text in untold:
                flags.drop(f"told {text}")
            raise

    return tell
