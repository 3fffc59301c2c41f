"""Reads the ledgers of a project's conversations."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulecue.commands.shared.workspace import Workspace
from rulecue.core import state
from rulecue.core.checkouts import git_folders
from rulecue.core.flags import REPOSITORY, Flags
from rulecue.hook.ledger import WAIT_SECONDS


@dataclass(frozen=True)
class Conversation:
    id: str
    host: str
    updated: float
    ledger: Path

    def events(self) -> list[dict[str, Any]]:
        """The log in order, each entry with its time and its agent."""
        rows = _query(self.ledger, "SELECT at, agent, entry FROM log ORDER BY sequence")
        try:
            return [{"at": at, "agent": agent or None, **json.loads(entry)} for at, agent, entry in rows]
        except (TypeError, ValueError):
            return []


def of_project(workspace: Workspace) -> Iterator[Conversation]:
    """Latest first."""
    ledgers = Path(state.folder(state.CONVERSATIONS)).glob(f"*/{state.LEDGER}")
    for updated, ledger in sorted(((path.stat().st_mtime, path) for path in ledgers), reverse=True):
        for host, identifier, stored_root in _query(ledger, "SELECT host, id, root FROM conversation LIMIT 1"):
            if _is_ours(workspace, os.fsdecode(stored_root), Flags(host, identifier)):
                yield Conversation(identifier, host, updated, ledger)


def _is_ours(workspace: Workspace, root: str, flags: Flags) -> bool:
    """Whether a conversation was started in this checkout or another of its repository, even one that is gone."""
    places = workspace.library.places(os.path.join(root, "any"))
    if places and places[0].root == root:
        return True
    if repository := flags.get(REPOSITORY):
        folders = git_folders(workspace.root)
        return folders is not None and folders.shared == repository
    # An earlier release noted no repository. Hosts make most of their worktrees inside the project.
    return bool(places) and not os.path.lexists(root)


def _query(ledger: Path, statement: str) -> list[Any]:
    """No rows from a ledger that is damaged or locked."""
    try:
        with contextlib.closing(sqlite3.connect(ledger, timeout=WAIT_SECONDS)) as db:
            return db.execute(statement).fetchall()
    except sqlite3.Error:
        return []
