"""What reaches the model without us: the rules and files that its host loads, and the rule files that it reads."""

from __future__ import annotations

import os

from rulecue import hosts
from rulecue.core.events import AFTER, BEFORE, READ
from rulecue.delivery import recording
from rulecue.delivery.request import Decision
from rulecue.delivery.sources import Source
from rulecue.hosts.native import INSTRUCTION_NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.delivery.history import History
    from rulecue.delivery.request import Request
    from rulecue.hook.lookup import Lookup
    from rulecue.rules.matches import Match
    from rulecue.rules.model import Rule

# No host cuts a shell's output below this many characters, or a read below these characters and lines.
_UNCUT_CHARACTERS, _UNCUT_LINES = 30_000, 2000


class HostFiles:
    """The files that the host has put in the agent's context, looked for when they are first asked for."""

    # The hook makes a library for each event. `replay` sends thousands of events through one, and would search at each.
    _latest: tuple[object, list[Source]] = (None, [])

    def __init__(self, found: Lookup) -> None:
        self._found = found

    def sources(self) -> list[Source]:
        found = self._found
        asked = (found.library, found.host, found.event.agent)
        answered, sources = HostFiles._latest
        if asked != answered:
            files = hosts.native_rules(found.host).files_in_context(found.event)
            sources = [self._source(file) for file in files]
            HostFiles._latest = (asked, sources)
        return sources

    def _source(self, file: str) -> Source:
        library = self._found.library
        root = os.path.join(library.project.roots[0], "")
        path = file[len(root) :].replace(os.sep, "/") if file.startswith(root) else os.path.basename(file)
        folder, _, name = path.rpartition("/")
        # A host that was started in a sub-folder has that folder's instructions, which say nothing of the others.
        is_local = folder and name in INSTRUCTION_NAMES and not folder.startswith(".")
        return Source(file, path, set(library.fingerprints_of(file)), folder=f"{folder}/" if is_local else "")


def with_own_copy(match: Match, found: Lookup) -> Match:
    """The host will load its own copy of a rule sooner or later, so sending another would give the agent two."""
    if len(match.copies) == 1 or match.is_in_context:
        return match
    native = hosts.native_rules(found.host)
    return match.replace(rule=next((copy for copy in match.copies if native.is_own(copy)), match.rule))


def take(history: History, found: Lookup, request: Request) -> Decision:
    """Receipts for the rules that are in every request, and for those that came with this call."""
    taken = [_from_the_start(history, found, request, match) for match in request.matches if match.is_in_context]
    if found.event.kind != BEFORE:
        taken += _with_the_call(history, found, request)
    return Decision(
        [change for each in taken for change in each.changes], [entry for each in taken for entry in each.entries]
    )


def _from_the_start(history: History, found: Lookup, request: Request, match: Match) -> Decision:
    from rulecue.hosts.native.files import as_loaded

    if history.receipt(match.rule.file, match.rule):
        return Decision()
    # Of a copy that has changed since the start, we cannot tell old drift from new lines. Both are then sent.
    unchanged = as_loaded([copy.file for copy in match.copies], found.host.name, found.event)
    copies = [copy for copy in match.copies if copy.file in unchanged]
    return recording.for_always_given(history, request, match.rule, copies)


def _with_the_call(history: History, found: Lookup, request: Request) -> list[Decision]:
    event, copies = found.event, found.library.copies
    shown = [rule for rule in found.read_rules if _was_shown(rule, found)]
    given = {copies(rule)[0].file: (rule, recording.READ_ITSELF) for rule in shown}
    native = hosts.native_rules(found.host)
    for match in request.matches:
        for hit in match.hits:
            is_appended = native.may_append(hit) and _is_in_output(hit.rule, found)
            if is_appended or native.loads_natively(hit, event, history.agent.resets):
                given.setdefault(hit.copies[0].file, (hit.rule, recording.NATIVE))
                break
    # A rule that is in every request has its receipt already.
    in_context = {match.copies[0].file for match in request.matches if match.is_in_context}
    new = [each for file, each in given.items() if file not in in_context]
    return [recording.for_given(history, request, rule, copies(rule), how) for rule, how in new]


def _was_shown(rule: Rule, found: Lookup) -> bool:
    """Whether a call that read the rule's own file showed the model all of it."""
    event = found.event
    if event.failed or not event.call or event.kind != AFTER:
        return False
    is_read = event.call.kind == READ
    if event.output is not None:
        return (is_read or len(event.output) <= _UNCUT_CHARACTERS) and _is_in_output(rule, found)
    if not is_read or event.call.ranged or rule.size >= _UNCUT_CHARACTERS:
        return False
    body = found.library.body(rule)
    return body is not None and rule.body_line + body.text.count("\n") <= _UNCUT_LINES


def _is_in_output(rule: Rule, found: Lookup) -> bool:
    """Line by line, since tools number the lines that they show."""
    output = found.event.output
    if not output or not rule.size or not (body := found.library.body(rule)):
        return False
    at = 0
    for line in body.text.split("\n"):
        at = output.find(line.strip(), at)
        if at < 0:
            return False
        at += len(line.strip())
    return True
