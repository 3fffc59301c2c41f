"""Plays a conversation through the pipeline with no host and no state on disk, for the commands and the tests."""

import itertools
import os
from collections.abc import Container, Iterable, Mapping, Sequence

from rulecue.checks.judge import Shipped
from rulecue.checks.revisions import GitPosition
from rulecue.checks.versions import FileVersion, as_text
from rulecue.core import events
from rulecue.core.events import Answer, Call, Event
from rulecue.core.flags import CALL_NOTE, Flags
from rulecue.core.records import Record
from rulecue.core.settings import UNLIMITED
from rulecue.delivery.history import History
from rulecue.delivery.request import Entry
from rulecue.hook import codec, pipeline
from rulecue.hook.ledger import Ledger
from rulecue.hook.storage import Storage
from rulecue.hosts.host import Host
from rulecue.rules.library import Library
from rulecue.touches import Touches
from rulecue.touches.writes import Write

# Stands in where no host is named. It loads no rule by itself.
ANY_HOST = Host("any", "any host", read=lambda payload: None, write=lambda payload, answer: {})


class Step(Record):
    """One event, what rulecue answered, and what it logged. The answer is empty where it was silent."""

    event: Event
    answer: Answer
    entries: Sequence[Entry]

    @property
    def text(self) -> str:
        """Return all the text that the model gets."""
        return "\n\n".join(text for text in (self.answer.denial, self.answer.context) if text)


class SimulatedWrite(Record):
    """A file as it is committed and as a write leaves it, where the disk does not show that. None is no file."""

    before: bytes | None
    after: bytes | None
    is_committed: bool

    def as_write(self, file: str) -> Write:
        """Return the change between the two versions as a write to this file."""
        before, after = as_text(self.before or b""), as_text(self.after or b"")
        return Write(file, before, after, is_known=after is not None, deletes=self.after is None)


class _MemoryFlags(Flags):
    def __init__(self) -> None:
        self._values: dict[str, str] = {}

    def has(self, name: str) -> bool:
        return name in self._values

    def get(self, name: str) -> str:
        return self._values.get(name, "")

    def put(self, name: str, value: str) -> None:
        self._values[name] = value

    def mark(self, name: str) -> bool:
        is_new = name not in self._values
        self._values.setdefault(name, "")
        return is_new

    def mark_and_prune(self, name: str) -> None:
        self.mark(name)

    def append(self, name: str, text: str) -> bool:
        self.put(name, self.get(name) + text)
        return True

    def total(self, name: str) -> int:
        return len(self.get(name))

    def drop(self, name: str) -> None:
        self._values.pop(name, None)

    def drop_call_notes(self) -> None:
        self._values = {name: value for name, value in self._values.items() if not name.startswith(CALL_NOTE)}


class _MemoryLedger(Ledger):
    """Keeps one agent's ledger in memory. The history still goes through the codec, as it does on disk."""

    def __init__(self) -> None:
        self.history = History()
        self.log: list[Entry] = []

    def prepare(self, entries: Sequence[Entry], now: float) -> None:
        self.log += entries

    def confirm(self) -> None:
        self.history = codec.decode(codec.encode(self.history))

    def reset_others(self) -> None:
        """Do nothing, since a simulation has only one agent."""

    def close(self) -> None:
        """Do nothing, since nothing is locked."""


class _MemoryStorage(Storage):
    follows_turns = False

    def __init__(self, library: Library, versions: Mapping[str, SimulatedWrite]) -> None:
        self._library = library
        self._versions = versions
        self._flags = _MemoryFlags()
        self.ledger = _MemoryLedger()
        self.clock = 0.0

    def flags(self, host: str, conversation: str) -> Flags:
        return self._flags

    def library(self, event: Event) -> Library:
        return self._library

    def note_writes(self, event: Event, files: Iterable[str]) -> None:
        """Record nothing, since a simulation writes no file."""

    def has_ledger(self, flags: Flags) -> bool:
        return True

    def open_ledger(self, flags: Flags, host: str, event: Event, root: str) -> _MemoryLedger:
        return self.ledger

    def writes(self, call: Call, cwd: str, touched: Touches, files: Container[str]) -> list[Write]:
        if versions := self._versions.get(call.target):
            return [versions.as_write(call.target)] if call.target in files else []
        return super().writes(call, cwd, touched, files)

    def shipped(self, files: list[str], positions: Mapping[str, GitPosition], seconds: float) -> Shipped:
        shipped = dict(super().shipped([file for file in files if file not in self._versions], positions, seconds))
        for file in files:
            if (versions := self._versions.get(file)) and versions.is_committed:
                shipped[file] = [FileVersion.of_bytes(versions.before)]
        return shipped

    def changed_on_branch(self, files: list[str], positions: Mapping[str, GitPosition], seconds: float) -> list[str]:
        if self._versions:
            return [file for file, versions in self._versions.items() if versions.after is not None]
        return super().changed_on_branch(files, positions, seconds)

    def seconds_for_checks(self) -> float:
        """Give the checks ample time, since no host is waiting."""
        return 60

    def report_failure(self, error: BaseException) -> None:
        """Raise the error. No host is waiting here, so a bug need not be hidden."""
        raise error

    def now(self) -> float:
        return self.clock


class SimulatedAgent:
    """Plays a new agent. Its methods send the events that the host would, and return the answers with text."""

    def __init__(
        self, library: Library, host: Host = ANY_HOST, versions: Mapping[str, SimulatedWrite] | None = None
    ) -> None:
        self._host = host
        self._root = library.project.roots[0]
        self._storage = _MemoryStorage(library, versions or {})
        self._calls = itertools.count(1)
        self.steps: list[Step] = []
        self.boundary()

    @property
    def log(self) -> list[Entry]:
        return self._storage.ledger.log

    def set_clock(self, now: float) -> None:
        """Set the time of the events that follow, in seconds."""
        self._storage.clock = now

    def read(self, file: str) -> list[Answer]:
        """Read a file."""
        return self._send(events.AFTER, Call(events.READ, file), str(next(self._calls)), UNLIMITED)

    def write(self, file: str, change: str = "", content: str | None = None) -> list[Answer]:
        """Write a file. `change` is the text that is added, and `content` the whole new text if it is known."""
        is_edit = self._host.writes_by_patch or os.path.lexists(file)
        return self.call(Call(events.EDIT if is_edit else events.WRITE, file, change, content))

    def call(self, call: Call) -> list[Answer]:
        """Make any tool call. It runs unless it is held."""
        call_id = str(next(self._calls))
        answers = self._send(events.BEFORE, call, call_id, UNLIMITED if self._host.sends_context_before else 0)
        if self._host.sends_context_before or any(answer.denial for answer in answers):
            return answers
        return answers + self._send(events.AFTER, call, call_id, UNLIMITED)

    def boundary(self) -> list[Answer]:
        """End the model's reply."""
        return self._send(events.BOUNDARY, None, "", UNLIMITED if self._host.sends_context_at_boundary else 0)

    def prompt(self) -> list[Answer]:
        """Send the boundary that comes with the user's next prompt."""
        room = UNLIMITED if self._host.sends_context_at_boundary else 0
        return self._send(events.BOUNDARY, None, "", room, prompted=True)

    def _send(self, kind: str, call: Call | None, call_id: str, room: float, *, prompted: bool = False) -> list[Answer]:
        answers: list[Answer] = []
        root = self._root
        event = Event(kind, "simulation", root, (root,), call, call_id=call_id, room=room, prompted=prompted)
        logged = len(self.log)
        pipeline.handle(self._host, event, self._storage, answers.append)
        self.steps.append(Step(event, answers[0] if answers else Answer(), self.log[logged:]))
        return [answer for answer in answers if answer.context or answer.denial]
