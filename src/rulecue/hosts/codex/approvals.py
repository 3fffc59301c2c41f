"""Reads Codex's approvals: a hash of each hook that the user accepted, stored by its file, event and position."""

from __future__ import annotations

import hashlib
import json
import re
import sys

from rulecue.hosts import preferences
from rulecue.hosts.preferences import Json
from rulecue.install.registration import Registration
from rulecue.install.settings import Handler

LIMIT = "additionalContextLimit"
# These events carry no context. Codex warns of a limit on them, and leaves it out of their hash.
EVENTS_WITHOUT_CONTEXT = ("PreModelRequest", "PostCompact")
_DEFAULT_TIMEOUT = 600


class Approvals:
    """The approvals that the user's `config` file holds for the hooks of one registration."""

    def __init__(self, config: str, registration: Registration) -> None:
        self._states = preferences.table(config, "hooks", "state")
        self._registration = registration

    def _state(self, handler: Handler, key: str) -> object:
        name = f"{self._registration.path}:{_snake_case(handler.event)}:{handler.entry_at}:{handler.at or 0}"
        return preferences.below(self._states, name, key)

    def is_disabled(self, handler: Handler) -> bool:
        return self._state(handler, "enabled") is False

    def is_given(self, handler: Handler) -> bool:
        return bool(self._state(handler, "trusted_hash"))

    def voided(self, handlers: list[Handler]) -> list[Handler]:
        """Return the command hooks that have changed since they were approved.

        Codex does not document its hash. So our copy of it is believed only if it explains one of the stored hashes,
        as that of one of these handlers or of a hook as `init` writes it.
        """
        commands = [handler for handler in handlers if handler.lines]
        stored = [self._state(handler, "trusted_hash") for handler in commands]
        current = [_hash(handler.event, handler.entry.get("matcher"), handler.fields) for handler in commands]
        written = [_hash(entry.event, entry.matcher or None, entry.handler) for entry in self._registration.entries]
        if not any(each in current or each in written for each in stored):
            return []
        return [handler for handler, then, now in zip(commands, stored, current, strict=True) if then != now]


def _snake_case(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()


def _hash(event: str, matcher: object, fields: Json) -> str:
    """Return the hash of a command hook, as Codex 0.177.3 computes it."""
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
