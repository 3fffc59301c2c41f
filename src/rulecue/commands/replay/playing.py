"""Plays one commit as a new agent's conversation, through the hook's own pipeline and with a ledger in memory."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from rulecue.core import events
from rulecue.core.events import Call, Replacement
from rulecue.hook.simulation import SimulatedAgent, SimulatedWrite, Step
from rulecue.hosts.host import Host
from rulecue.rules.library import Library

ADDED, DELETED, MOVED = "A", "D", "R"
# These say what the agent does in one reply.
READ, WRITE, RETRY = "read", "write", "retry"


@dataclass(frozen=True)
class FileEdit:
    """What a commit did to one file."""

    # Git's letter for it. Whatever is not ADDED, DELETED or MOVED is an ordinary edit.
    status: str
    # From the root, with forward slashes.
    path: str
    # The file's contents and the commit's hunks for it, where they are known.
    versions: SimulatedWrite | None = None
    hunks: tuple[Replacement, ...] = ()


@dataclass(frozen=True)
class PlayedReply:
    """One call of the agent, up to the model's next request."""

    action: str
    edit: FileEdit
    # The call's events, and then the boundary.
    steps: Sequence[Step]

    @property
    def is_held(self) -> bool:
        return any(step.answer.denial for step in self.steps)

    @property
    def text(self) -> str:
        """Return what the model gets with its next request. For a write that was not held, that is after the write."""
        return "\n\n".join(step.text for step in self.steps if step.text)


def play(library: Library, host: Host, edits: Sequence[FileEdit], *, unread: bool = False) -> list[PlayedReply]:
    """Read each file and then edit it, each call in a reply of its own, and make a held call once more.

    A file that is added, deleted or moved is not read first, and with `unread` none is.
    """
    root = library.project.roots[0]
    files = [os.path.normpath(os.path.join(root, edit.path)) for edit in edits]
    versions = {file: edit.versions for file, edit in zip(files, edits, strict=True) if edit.versions}
    agent = SimulatedAgent(library, host, versions)
    replies = []
    for file, edit in zip(files, edits, strict=True):
        call = _call(file, edit, host)
        if not unread and edit.status not in (ADDED, DELETED, MOVED):
            replies.append(_reply(agent, READ, edit, call))
        replies.append(_reply(agent, WRITE, edit, call))
        if replies[-1].is_held:
            replies.append(_reply(agent, RETRY, edit, call))
    return replies


def _call(file: str, edit: FileEdit, host: Host) -> Call:
    if edit.status != ADDED:
        change = "\n".join(text for hunk in edit.hunks for text in (hunk.old, hunk.new))
        return Call(events.EDIT, file, change, edits=edit.hunks)
    content = edit.versions.as_write(file).after if edit.versions else None
    return Call(events.EDIT if host.writes_by_patch else events.WRITE, file, content or "", content)


def _reply(agent: SimulatedAgent, action: str, edit: FileEdit, call: Call) -> PlayedReply:
    start = len(agent.steps)
    if action == READ:
        agent.read(call.target)
    else:
        agent.call(call)
    agent.boundary()
    return PlayedReply(action, edit, agent.steps[start:])
