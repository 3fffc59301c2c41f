"""Codex's approvals: a hash of each hook that the user accepted, kept by the hook's file, event and place."""

from __future__ import annotations

import hashlib
import json
import re
import sys
from collections.abc import Sequence

from rulecue.install import settings
from rulecue.install.changes import Plan
from rulecue.install.hosts import preferences
from rulecue.install.hosts.setup import Entry, Json

Position = tuple[str, int, int]
LIMIT = "additionalContextLimit"
# These carry no context. Codex warns of a limit on them, and leaves it out of their hash.
EVENTS_WITHOUT_CONTEXT = ("PreModelRequest", "PostCompact")
_DEFAULT_TIMEOUT = 600


class Approvals:
    """Those that the user's `config` holds for the hooks in `file`."""

    def __init__(self, config: str, file: str) -> None:
        self._states = preferences.table(config, "hooks", "state")
        self._file = file

    def _state(self, position: Position, key: str) -> object:
        event, entry, handler = position
        return preferences.below(self._states, f"{self._file}:{_snake_case(event)}:{entry}:{handler}", key)

    def is_disabled(self, position: Position) -> bool:
        return self._state(position, "enabled") is False

    def is_given(self, position: Position) -> bool:
        return bool(self._state(position, "trusted_hash"))

    def voided(self, positions: Sequence[Position], entries: Sequence[Entry]) -> list[Position]:
        """The hooks that changed after they were approved.

        Codex does not document its hash. So ours is believed only if it explains one of the stored hashes, as that of
        a hook in the file or of one as `init` writes it.
        """
        handlers = settings.handlers(settings.load(Plan(), self._file))
        current = {
            each.position: _hash(each.event, each.entry.get("matcher"), each.fields) for each in handlers if each.lines
        }
        stored = {position: self._state(position, "trusted_hash") for position in positions if position in current}
        known = [*current.values(), *(_hash(entry.event, entry.matcher or None, entry.handler) for entry in entries)]
        if not any(each in known for each in stored.values()):
            return []
        return [position for position, each in stored.items() if each != current[position]]


def _snake_case(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()


def _hash(event: str, matcher: object, fields: Json) -> str:
    """As Codex 0.177.3 computes it for a command."""
    windows = fields.get("commandWindows") if sys.platform == "win32" else None
    handler = {
        "type": "command",
        "command": windows or fields.get("command"),
        "timeout": fields.get("timeout", _DEFAULT_TIMEOUT),
        "async": fields.get("async", False),
    }
    optional = ("statusMessage",) if event in EVENTS_WITHOUT_CONTEXT else ("statusMessage", LIMIT)
    handler |= {key: fields[key] for key in optional if fields.get(key) is not None}
    hook: Json = {"event_name": _snake_case(event), "hooks": [handler]}
    if matcher is not None:
        hook["matcher"] = matcher
    canonical = json.dumps(hook, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode(errors="replace")).hexdigest()
