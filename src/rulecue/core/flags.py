"""Stores small facts about a conversation as one file each, for events that are too frequent to open the ledger."""

import os

from rulecue.core import state

# These are set once the host has sent a boundary after a reply, and once it has sent one with a prompt.
MARKS_REPLIES, MARKS_PROMPTS = "marks replies", "marks prompts"
# This is set once a hold has waited in vain for the boundary after a reply.
MISSED_REPLY = "missed a reply"
# For a conversation in a linked worktree: the git folder that it shares with the main checkout.
REPOSITORY = "repository"
# A flag whose name starts with this is the note that the event before a call leaves for the event after it.
CALL_NOTE = "call "
# The name of the user's latest prompt, and the notes of the calls since then that may have broken a check.
PROMPT, TURN = "latest prompt", "turn"
# This is set from the moment that the model is sent back until its next event.
JUST_SENT_BACK = "just sent back"


def boundary_flag(agent: str) -> str:
    """Return the name of the flag which says that an agent's next boundary has to open the ledger."""
    return f"pending {agent}"


def rules_flag(agent: str) -> str:
    """Return the name of the flag that lists the rule files that an agent was given, separated by NULs."""
    return f"rules of {agent}"


class Flags:
    """Reads and writes one conversation's flags. A failure to write one is ignored, so that the call goes on."""

    def __init__(self, host: str, conversation: str) -> None:
        self.folder = state.folder(state.CONVERSATIONS, f"{host}-{state.short_hash(conversation)}")

    def _path(self, name: str) -> str:
        ending = ".call" if name.startswith(CALL_NOTE) else ".note"
        return os.path.join(self.folder, state.short_hash(name) + ending)

    def has(self, name: str) -> bool:
        """Return whether a flag is set."""
        return os.access(self._path(name), os.F_OK)

    def get(self, name: str) -> str:
        """Return a flag's text, or "" if it is not set."""
        try:
            with open(self._path(name), "rb") as file:
                return os.fsdecode(file.read())
        except OSError:
            return ""

    def put(self, name: str, value: str) -> None:
        """Set a flag to this text."""
        try:
            state.write(self._path(name), os.fsencode(value))
        except OSError:
            pass

    def mark(self, name: str) -> bool:
        """Set a flag without text. Return True if this process was the first to set it."""
        try:
            os.close(state.open_private(self._path(name), os.O_WRONLY | os.O_EXCL))
        except OSError:
            return False
        return True

    def mark_and_prune(self, name: str) -> None:
        """Set a flag and, if it is new, delete old state. Use it for flags that are set once in a conversation."""
        if self.mark(name):
            state.prune_daily()

    def add(self, name: str, amount: int = 1) -> None:
        """Raise a counter. Its value is the file's size, so parallel hooks need no lock."""
        self.append(name, "." * amount)

    def append(self, name: str, text: str) -> bool:
        """Add to a flag's text, which parallel hooks may do at once. Return whether it was stored."""
        try:
            with open(self._path(name), "ab", opener=state.open_private) as file:
                file.write(os.fsencode(text))
        except OSError:
            return False
        return True

    def total(self, name: str) -> int:
        """Return the value of a counter that `add` raises."""
        try:
            return os.stat(self._path(name)).st_size
        except OSError:
            return 0

    def drop(self, name: str) -> None:
        """Remove a flag, if it is set."""
        state.remove(self._path(name))

    def drop_call_notes(self) -> None:
        """Remove the notes of calls that were refused, and so never had their second event."""
        try:
            names = os.listdir(self.folder)
        except OSError:
            return
        for name in names:
            if name.endswith(".call"):
                state.remove(os.path.join(self.folder, name))
