"""Plays one commit as a new agent's conversation, through the hook's own pipeline and with a ledger in memory."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rulecue.core import events
from rulecue.core.events import Call
from rulecue.hook.rehearsal import Rehearsal, Step, Versions
from rulecue.hosts.host import Host
from rulecue.rules.library import Library

ADDED, MODIFIED, DELETED, MOVED = "A", "M", "D", "R"
# What the agent does in one reply.
READ, WRITE, RETRY = "read", "write", "retry"


@dataclass(frozen=True)
class Change:
    """What a commit did to one file."""

    # As git has it. Whatever is not ADDED, DELETED or MOVED (here, from elsewhere) is an edit.
    status: str
    # From the root, with forward slashes.
    path: str
    # The file's contents, where they are known.
    versions: Versions | None = None

    @cached_property
    def text(self) -> str:
        """The lines taken out and put in, which is what an agent's edit would spell out."""
        if not self.versions:
            return ""
        write = self.versions.as_write(self.path)
        old, new = Counter((write.before or "").split("\n")), Counter((write.after or "").split("\n"))
        return "" if write.deletes else "\n".join([*(old - new), *(new - old)])


@dataclass(frozen=True)
class Reply:
    """One call of the agent, up to the model's next request."""

    action: str
    change: Change
    # The call's events, and then the boundary.
    steps: Sequence[Step]

    @property
    def is_held(self) -> bool:
        return any(step.answer.denial for step in self.steps)

    @property
    def text(self) -> str:
        """What the model has from us at its next request. For a write that was not held, that is after the deed."""
        return "\n\n".join(step.text for step in self.steps if step.text)


class Agent:
    """Makes each call in a reply of its own."""

    def __init__(self, library: Library, host: Host, changes: Sequence[Change]) -> None:
        self._host = host
        self._root = library.project.roots[0]
        versions = {self._file(change): change.versions for change in changes if change.versions}
        self._rehearsal = Rehearsal(library, host, versions)
        self.replies: list[Reply] = []

    def read(self, change: Change) -> None:
        start = len(self._rehearsal.steps)
        self._rehearsal.read(self._file(change))
        self._end_reply(READ, change, start)

    def write(self, change: Change) -> None:
        """A held write is made again, once, after the boundary."""
        is_new = change.status == ADDED and not self._host.writes_by_patch
        call = Call(events.WRITE if is_new else events.EDIT, self._file(change), change.text)
        for action in (WRITE, RETRY):
            start = len(self._rehearsal.steps)
            self._rehearsal.call(call)
            if not self._end_reply(action, change, start).is_held:
                return

    def _file(self, change: Change) -> str:
        return os.path.normpath(os.path.join(self._root, change.path))

    def _end_reply(self, action: str, change: Change, start: int) -> Reply:
        self._rehearsal.boundary()
        self.replies.append(Reply(action, change, self._rehearsal.steps[start:]))
        return self.replies[-1]


Script = Callable[[Agent, Sequence[Change]], None]


def read_then_edit(agent: Agent, changes: Sequence[Change]) -> None:
    """Each file is read and then edited. One that is added, deleted or moved is not read first."""
    for change in changes:
        if change.status not in (ADDED, DELETED, MOVED):
            agent.read(change)
        agent.write(change)


def edit_unread(agent: Agent, changes: Sequence[Change]) -> None:
    for change in changes:
        agent.write(change)


def write_unread(agent: Agent, changes: Sequence[Change]) -> None:
    """The first file is written unread and then three times more, which shows any text that comes after a write."""
    for change in changes[:1]:
        for _ in range(4):
            agent.write(change)


def play(library: Library, host: Host, changes: Sequence[Change], script: Script = read_then_edit) -> list[Reply]:
    """The rules and the settings are today's, whenever the commit was made."""
    agent = Agent(library, host, changes)
    script(agent, changes)
    return agent.replies
