"""The steps before the ledger: which files an event touches, and the rules and settings that bear on them."""

from __future__ import annotations

from rulecue import hosts, touches
from rulecue.core.events import BEFORE, READ
from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from rulecue.core.events import Answer, Event
    from rulecue.core.settings import Settings
    from rulecue.hosts.host import Host
    from rulecue.rules.library import Library
    from rulecue.rules.matches import Match
    from rulecue.rules.model import Rule
    from rulecue.system.flags import Flags
    from rulecue.touches import Touches

_MAX_TOLD = 5
_MAX_PROBLEMS = 200


class Lookup(Record):
    host: Host
    event: Event
    library: Library
    # Whether the hook is on for any of the touched files.
    is_on: bool
    # The touched files that the settings count as triggers.
    reads: list[str]
    writes: list[str]
    matches: list[Match]
    # The rule files that the call reads.
    read_rules: list[Rule]

    @property
    def settings(self) -> Settings:
        return self.library.settings(self.matches[0].best.file) if self.matches else self.library.defaults

    @property
    def may_hold(self) -> bool:
        if self.event.kind != BEFORE or not self.writes:
            return False
        return self.settings.holds(self.host.name, self.host.holds_by_default)

    @property
    def has_work(self) -> bool:
        if self.event.kind == BEFORE and not self.event.room and not self.may_hold:
            return False
        return bool(self.matches or self.read_rules)


def find_touches(event: Event) -> Touches:
    return touches.find(event.call, event.cwd) if event.call else touches.Touches()


def look_up(host: Host, event: Event, touched: Touches, library: Library) -> Lookup:
    def triggering(files: Iterable[str], tool: str) -> list[str]:
        return [file for file in files if library.settings(file).enabled and tool in library.settings(file).tools]

    reads, writes = triggering(touched.reads, READ), triggering(touched.writes, touched.write_tool)
    rule_files = [library.rule_at(file) for file in touched.reads if library.settings(file).enabled]
    return Lookup(
        host,
        event,
        library,
        is_on=any(library.settings(file).enabled for file in (*touched.reads, *touched.writes)),
        reads=reads,
        writes=writes,
        matches=find_matches(host, event, library, [*writes, *reads]),
        read_rules=[rule for rule in rule_files if rule and rule.is_active],
    )


def find_matches(host: Host, event: Event, library: Library, files: list[str]) -> list[Match]:
    """The rules that govern these files, less those that the host puts in every request."""
    matches = library.match(dict.fromkeys(files))
    if not matches:
        return []
    native = hosts.native_rules(host)
    return [match for match in matches if not any(native.always_in_context(hit, event) for hit in match.hits)]


def adding_problems(send: Callable[[Answer], None], found: Lookup, flags: Flags) -> Callable[[Answer], None]:
    """A `send` that also tells the user of each problem in the rules, once in a conversation."""

    def tell(answer: Answer) -> None:
        can_tell = found.is_on and found.event.conversation and found.event.kind in found.host.tells_user_at
        problems = found.library.problems()[:_MAX_PROBLEMS] if can_tell else []
        untold = [text for text in dict.fromkeys(map(str, problems)) if flags.mark(f"told {text}")]
        lines = [f"rulecue: {text}" for text in untold[:_MAX_TOLD]]
        if len(untold) > _MAX_TOLD:
            lines.append(f"rulecue: and {len(untold) - _MAX_TOLD} more; `rulecue check` lists them")
        try:
            send(answer.replace(notice="\n".join([answer.notice, *lines]).strip()))
        except OSError:
            for text in untold:
                flags.drop(f"told {text}")
            raise

    return tell
