"""Small facts about one conversation, a file each, for events too frequent to open the ledger."""

import os

from rulecue.core import state

# A boundary came after a reply; one came with a prompt; a hold waited in vain for one after a reply.
MARKS_REPLIES, MARKS_PROMPTS, MISSED_REPLY = "marks replies", "marks prompts", "missed a reply"
# For a conversation in a linked worktree: the git folder that it shares with the main checkout.
REPOSITORY = "repository"
# A flag whose name starts with this is the note that the event before a call leaves for the event after it.
CALL_NOTE = "call "


def pending(agent: str) -> str:
    """The flag that says an agent's next boundary has work to do."""
    return f"pending {agent}"


def rules_of(agent: str) -> str:
    """Return the name of the flag that lists the rule files that an agent was given, separated by NULs."""
    return f"rules of {agent}"


class Flags:
    """A flag that cannot be written is skipped: without state, rulecue gives pointers anyway."""

    def __init__(self, host: str, conversation: str) -> None:
        self.folder = state.folder(state.CONVERSATIONS, f"{host}-{state.short_hash(conversation)}")

    def _path(self, name: str) -> str:
        ending = ".call" if name.startswith(CALL_NOTE) else ".note"
        return os.path.join(self.folder, state.short_hash(name) + ending)

    def has(self, name: str) -> bool:
        return os.access(self._path(name), os.F_OK)

    def has_file(self, name: str) -> bool:
        return os.path.isfile(os.path.join(self.folder, name))

    def get(self, name: str) -> str:
        try:
            with open(self._path(name), "rb") as file:
                return os.fsdecode(file.read())
        except OSError:
            return ""

    def put(self, name: str, value: str) -> None:
        try:
            state.write(self._path(name), os.fsencode(value))
        except OSError:
            pass

    def mark(self, name: str) -> bool:
        """Set a flag. True for the one process that was first to."""
        try:
            os.close(state.open_private(self._path(name), os.O_WRONLY | os.O_EXCL))
        except OSError:
            return False
        return True

    def start(self, name: str) -> None:
        """Set a flag that is set once in a conversation, which is also the time to prune old ones."""
        if self.mark(name):
            state.prune_daily()

    def add(self, name: str, amount: int = 1) -> None:
        """Raise a counter. Its value is the file's size, so parallel hooks need no lock."""
        try:
            with open(self._path(name), "ab", opener=state.open_private) as file:
                file.write(b"." * amount)
        except OSError:
            pass

    def total(self, name: str) -> int:
        try:
            return os.stat(self._path(name)).st_size
        except OSError:
            return 0

    def drop(self, name: str) -> None:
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
