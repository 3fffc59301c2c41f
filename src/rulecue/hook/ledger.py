"""Stores one conversation's histories and its log. It holds paths and hashes, never code or prompts."""

import json
import os
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Sequence

from rulecue.core import state
from rulecue.core.flags import Flags
from rulecue.core.records import Record
from rulecue.delivery.history import History
from rulecue.delivery.request import Entry
from rulecue.hook import codec

VERSION = 1
# Long enough for dozens of parallel hooks to take turns, and well inside an event's deadline.
WAIT_SECONDS = 2
# Once a wait has failed, the holder is taken to be stalled, and later events hardly wait.
_STALLED, _STALLED_WAIT_SECONDS = "ledger is locked", 0.1
_SCHEMA = (
    "CREATE TABLE conversation (host TEXT, id TEXT, root BLOB)",
    "CREATE TABLE agents (agent TEXT PRIMARY KEY, memory TEXT, draft TEXT)",
    "CREATE TABLE log (sequence INTEGER PRIMARY KEY, at REAL, agent TEXT, entry TEXT)",
    f"PRAGMA user_version = {VERSION}",
)


class Unusable(Exception):
    """The ledger is locked, cannot be written, or is from a later release."""


class FromLaterRelease(Exception):
    """The ledger is in a newer format, so it must be left as it is."""


class _Damaged(Exception):
    pass


class Conversation(Record):
    """The conversation that a ledger belongs to."""

    host: str
    id: str
    # The project that it was started in.
    root: str


class Ledger(ABC):
    """Gives access to one agent's part of a ledger, on disk or in memory."""

    history: History
    is_new = False
    # The ledger's path if it was damaged and has been started afresh, or else "".
    recreated_path = ""

    @abstractmethod
    def prepare(self, entries: Sequence[Entry], now: float) -> None:
        """Store the history as a draft, and keep these entries for the log."""

    @abstractmethod
    def confirm(self) -> None:
        """Put the draft in force, and add its entries to the log."""

    @abstractmethod
    def reset_others(self) -> None:
        """Clear the histories of the conversation's other agents."""

    @abstractmethod
    def close(self) -> None:
        """Release the lock. A draft that was not confirmed has no effect."""


class DiskLedger(Ledger):
    """Stores the ledger in SQLite, and keeps it locked from opening to closing.

    `prepare` stores a draft before anything is printed, which shows that the delivery can be recorded. `confirm` puts
    it in force once the output is written. A hook that dies between the two leaves the rules pending.
    """

    def __init__(self, flags: Flags, conversation: Conversation, agent: str) -> None:
        self.path = os.path.join(flags.folder, state.LEDGER)
        stalled = flags.has(_STALLED)
        self._wait = _STALLED_WAIT_SECONDS if stalled else WAIT_SECONDS
        self._agent = agent
        try:
            try:
                self._open(conversation)
            except _Damaged:
                self.close()
                discard(flags.folder)
                self.recreated_path = self.path
                self._open(conversation)
        except (OSError, sqlite3.Error, _Damaged, FromLaterRelease) as error:
            self.close()
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                flags.mark(_STALLED)
            raise Unusable from error
        if stalled:
            flags.drop(_STALLED)

    def _open(self, conversation: Conversation) -> None:
        self.is_new = not os.path.exists(self.path)
        if self.is_new:
            # SQLite would make it readable by everyone.
            os.close(state.open_private(self.path, os.O_WRONLY))
        self._db = sqlite3.connect(self.path, timeout=self._wait, isolation_level=None)
        try:
            # A power cut can cost at most this conversation's history, which means a repeat.
            self._db.execute("PRAGMA synchronous = OFF")
            self._db.execute("BEGIN EXCLUSIVE")
            # Set only now: two connections that waited in this mode would each keep a shared lock, and deadlock.
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise FromLaterRelease
            if version == 0:
                for statement in _SCHEMA:
                    self._db.execute(statement)
                heading = (conversation.host, conversation.id, os.fsencode(conversation.root))
                self._db.execute("INSERT INTO conversation VALUES (?, ?, ?)", heading)
            row = self._db.execute("SELECT memory FROM agents WHERE agent = ?", (self._agent,)).fetchone()
            self._stored: str = row[0] if row else "{}"
            self.history = codec.decode(self._stored)
        except (sqlite3.DatabaseError, ValueError, TypeError, KeyError) as error:
            if _is_damage(error):
                raise _Damaged from error
            raise

    def reset_others(self) -> None:
        try:
            self._db.execute("UPDATE agents SET memory = ? WHERE agent != ?", (codec.AFTER_A_RESET, self._agent))
        except sqlite3.Error as error:
            self._fail(error)

    def prepare(self, entries: Sequence[Entry], now: float) -> None:
        self._entries = [(now, self._agent, json.dumps(entry)) for entry in entries]
        self._draft = codec.encode(self.history)
        if self._draft == self._stored and not entries:
            self._draft = ""
            return
        # The hold counts are in force at once: if confirming fails every time, they still end the holds.
        counted = codec.with_counts_of_holds(self._stored, self.history)
        try:
            row = (self._agent, counted, self._draft)
            self._db.execute("INSERT OR REPLACE INTO agents VALUES (?, ?, ?)", row)
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            self._fail(error)

    def confirm(self) -> None:
        if not self._draft:
            return
        try:
            self._db.execute("BEGIN")
            self._db.execute("UPDATE agents SET memory = draft, draft = NULL WHERE agent = ?", (self._agent,))
            self._db.executemany("INSERT INTO log (at, agent, entry) VALUES (?, ?, ?)", self._entries)
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            self._fail(error)

    def _fail(self, error: sqlite3.Error) -> None:
        self.close()
        if _is_damage(error):
            discard(os.path.dirname(self.path))
        raise Unusable from error

    def close(self) -> None:
        if hasattr(self, "_db"):
            self._db.close()


def _is_damage(error: Exception) -> bool:
    """Return whether an error means a damaged ledger, rather than a lock, a full disk or missing permissions."""
    # A missing table is the one operational error that does not pass by itself.
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    return not isinstance(error, sqlite3.OperationalError) or code == sqlite3.SQLITE_ERROR


def discard(folder: str) -> None:
    """Delete a conversation's ledger. This needs no lock and no free space, and at worst rules are sent again."""
    state.remove(os.path.join(folder, state.LEDGER))
    state.remove(os.path.join(folder, state.LEDGER + "-journal"))
