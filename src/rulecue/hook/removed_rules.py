"""Notices that a rule which an agent was given has been removed.

A removed rule matches no file, so no event would open the ledger for it. The rules that an agent has are therefore also
listed in a flag, which every touch can check.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.flags import Flags
    from rulecue.delivery.history import History
    from rulecue.hook.lookup import Lookup


def may_have_any(flags: Flags, agent: str) -> bool:
    """Return whether the file of a rule that the agent has is gone."""
    return not all(map(os.path.exists, filter(None, flags.get(_flag(agent)).split("\0"))))


def find(history: History, found: Lookup) -> list[str]:
    """Return the keys of the receipts whose rules no longer exist."""
    root = found.library.project.roots[0]
    # A rule that came from a worktree which is gone may still be in the main checkout.
    gone = [
        key
        for key, receipt in history.context.receipts.items()
        if not os.path.exists(key) and not (receipt.path and os.path.exists(os.path.join(root, receipt.path)))
    ]
    in_use = {had[0] for match in found.matches if gone and (had := history.find_receipt(match.copies))}
    return [key for key in gone if key not in in_use]


def note(history: History, flags: Flags, agent: str) -> None:
    """Keep the flag equal to the agent's receipts."""
    files = "\0".join(history.context.receipts)
    if files != flags.get(_flag(agent)):
        flags.put(_flag(agent), files)


def _flag(agent: str) -> str:
    return f"rules of {agent}"
