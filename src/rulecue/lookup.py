"""Finds the rules and the settings that bear on one event."""

from __future__ import annotations

import time

from rulecue.config import Config
from rulecue.events import BEFORE, READ
from rulecue.rules.library import Library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from rulecue.events import Event, Reply
    from rulecue.hosts.base import Host
    from rulecue.notes import Notes
    from rulecue.rules.library import Match
    from rulecue.touches import Touches

# Indexing stops here and goes on at the next event, which leaves time to store its work and to answer.
INDEXING_SECONDS = 2.5
_MAX_TOLD = 5


class Lookup:
    def __init__(self, host: Host, event: Event, touched: Touches) -> None:
        self._host = host
        self._event = event
        stop = time.monotonic() + INDEXING_SECONDS
        self.library = Library(event.started_in, lambda done, total: time.monotonic() < stop)
        self.config = Config()
        self.matches: list[Match] = []
        self.reads = self._triggering(touched.reads, READ)
        self.writes = self._triggering(touched.writes, touched.write_tool)
        self._is_on = any(self.library.config(file).enabled for file in (*touched.reads, *touched.writes))
        self.match([*self.writes, *self.reads])
        # The rule files that the call reads.
        self.read_rules = [
            rule
            for file in touched.reads
            if (rule := self.library.rule_at(file)) and rule.patterns and self.library.config(file).enabled
        ]
        self.may_hold = (
            event.kind == BEFORE and bool(self.writes) and self.config.holds(host.name, host.holds_by_default)
        )

    def _triggering(self, files: Iterable[str], tool: str) -> list[str]:
        return [file for file in files if (config := self.library.config(file)).enabled and tool in config.tools]

    def match(self, files: list[str]) -> None:
        matches = self.library.match(dict.fromkeys(files))
        self.matches = [
            match for match in matches if not any(self._host.starts_with(hit, self._event) for hit in match.hits)
        ]
        if self.matches:
            self.config = self.library.config(self.matches[0].best.file)

    def send_with_problems(self, reply: Reply, notes: Notes, send: Callable[[Reply], None]) -> None:
        """Tell the user of each problem once in a conversation."""
        can_tell = self._is_on and self._event.conversation and self._host.tells_user(self._event)
        found = self.library.problems() if can_tell else []
        problems = [text for text in dict.fromkeys(map(str, found[:200])) if notes.mark(f"told {text}")]
        lines = [f"rulecue: {problem}" for problem in problems[:_MAX_TOLD]]
        if len(problems) > _MAX_TOLD:
            lines.append(f"rulecue: and {len(problems) - _MAX_TOLD} more; `rulecue check` lists them")
        reply.notice = "\n".join([reply.notice, *lines]).strip()
        try:
            send(reply)
        except OSError:
            for text in problems:
                notes.drop(f"told {text}")
            raise
