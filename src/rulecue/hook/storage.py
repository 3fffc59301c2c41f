"""Gives the pipeline its access to the disk, git and the clock. `simulation.py` has a version that works in memory."""

from __future__ import annotations

import os
import time
from collections.abc import Container, Iterable, Mapping

from rulecue.core import state
from rulecue.core.events import Call, Event
from rulecue.core.flags import REPOSITORY, Flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.checks.judge import Shipped
    from rulecue.checks.revisions import GitPosition
    from rulecue.hook.ledger import Ledger
    from rulecue.rules.library import Library
    from rulecue.touches import Touches
    from rulecue.touches.writes import Write

# Indexing stops here and goes on at the next event, which leaves time to store its work and to answer.
INDEXING_SECONDS = 2.5
# How long checks may take, and how long after the event began they stop. The rest of the deadline is for the rules.
_CHECKS_SECONDS, _CHECKS_END_SECONDS = 2.0, 3.0
_WRITES_LOG, _WRITES_LOG_BYTES = "writes.log", 1 << 18


class Storage:
    """Does the input and output for one event, and keeps track of its time limits."""

    # False where no file really changes, so that there is nothing to judge at the end of a turn.
    follows_turns = True

    def __init__(self) -> None:
        self._began = time.monotonic()

    def flags(self, host: str, conversation: str) -> Flags:
        """Return the flags of a conversation."""
        return Flags(host, conversation)

    def library(self, event: Event) -> Library:
        """Return the rules of the event's project. Indexing stops after INDEXING_SECONDS."""
        from rulecue.rules.library import Library

        stop = time.monotonic() + INDEXING_SECONDS
        return Library(event.started_in, lambda done, total: time.monotonic() < stop)

    def note_writes(self, event: Event, files: Iterable[str]) -> None:
        """Record that a call writes these files now, so that a script which runs meanwhile is not blamed for them."""
        if hashes := " ".join(map(_file_hash, files)):
            state.append(_WRITES_LOG, f"{self.now():.3f} {_writer(event)} {hashes}\n", limit=_WRITES_LOG_BYTES)

    def written_since(self, moment: float, files: Iterable[str], apart_from: Event | None = None) -> set[str]:
        """Return those of the files that a call has written since `moment`, apart from one event's conversation."""
        left_out = _writer(apart_from) if apart_from else None
        hashes = set()
        try:
            with open(state.folder(_WRITES_LOG), encoding="ascii") as log:
                for line in log:
                    written_at, writer, *written = line.split()
                    if float(written_at) >= moment and writer != left_out:
                        hashes.update(written)
        except (OSError, ValueError):
            pass
        return {file for file in files if hashes and _file_hash(file) in hashes}

    def has_ledger(self, flags: Flags) -> bool:
        """Return whether the conversation has a ledger yet."""
        return os.path.isfile(os.path.join(flags.folder, state.LEDGER))

    def open_ledger(self, flags: Flags, host: str, event: Event, root: str) -> Ledger:
        """Open and lock the conversation's ledger, creating it if need be. Raise Unusable if that fails."""
        from rulecue.core.checkouts import git_folders
        from rulecue.hook.ledger import Conversation, DiskLedger

        ledger = DiskLedger(flags, Conversation(host, event.conversation, root), event.agent)
        if ledger.is_new and (folders := git_folders(root)) and folders.own != folders.shared:
            # The worktree may be gone by the time that `stats` asks whose conversation this was.
            flags.put(REPOSITORY, folders.shared)
        return ledger

    def discard_ledger(self, flags: Flags) -> None:
        """Delete the conversation's ledger, so that all rules are sent again."""
        from rulecue.hook import ledger

        ledger.discard(flags.folder)

    def writes(self, call: Call, cwd: str, touched: Touches, files: Container[str]) -> list[Write]:
        """Describe what a call will do to the text of these files."""
        from rulecue.touches import writes

        return writes.describe(call, cwd, touched, files)

    def shipped(self, files: list[str], positions: Mapping[str, GitPosition], seconds: float) -> Shipped:
        """Return the versions that count as unchanged, for those of the files that the default branch has."""
        from rulecue.checks import revisions

        return revisions.shipped_before(files, positions, seconds)

    def changed_on_branch(self, files: list[str], positions: Mapping[str, GitPosition], seconds: float) -> list[str]:
        """Return the files that differ from the default branch, in the checkouts that have these files."""
        from rulecue.checks import revisions

        return revisions.changed_on_branch(files, positions, seconds)

    def seconds_for_checks(self) -> float:
        """Return how much longer the checks of this event may take."""
        return min(_CHECKS_SECONDS, self._began + _CHECKS_END_SECONDS - time.monotonic())

    def report_failure(self, error: BaseException) -> None:
        """Log an error, and let the event go on."""
        from rulecue.core import logs

        logs.record_error(error)

    def now(self) -> float:
        """Return the time in seconds since 1970."""
        return time.time()


def _writer(event: Event) -> str:
    """Return a name for an event's conversation that its sub-agents share."""
    return state.short_hash(event.parent or event.conversation)


def _file_hash(file: str) -> str:
    return state.short_hash(os.path.realpath(file))
