"""Adds rulecue's entries to a host's hook settings, and takes them out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rulecue.core.errors import UserError
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Registration
from rulecue.install.json_text import JsonText, Path

_OURS = re.compile(r"rulecue hook \w+(?: \|\| .*)?")


@dataclass(frozen=True)
class Handler:
    """One command in a settings file."""

    path: Path
    fields: dict[str, Any]

    @property
    def command(self) -> str:
        return str(self.fields.get("command") or self.fields.get("bash") or "")

    @property
    def is_ours(self) -> bool:
        return bool(_OURS.fullmatch(self.command))

    @property
    def position(self) -> tuple[str, int, int]:
        return str(self.path[1]), int(self.path[2]), int(self.path[4]) if len(self.path) > 3 else 0


def load(plan: Plan, path: str, *, comments: bool = False) -> JsonText:
    content = plan.read_text(path) or ""
    try:
        document = JsonText(content if content.strip("\ufeff \t\r\n") else "{}\n", comments=comments)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: it is not valid JSON ({error}); mend it and run this again") from error
    hooks = document.value.get("hooks", {}) if isinstance(document.value, dict) else None
    if not isinstance(hooks, dict):
        raise UserError(f'{path}: it is not an object with an object under "hooks"; mend it and run this again')
    return document


def handlers(document: JsonText) -> Iterator[Handler]:
    """Hosts list handlers under each event, either directly or in groups that share a matcher."""
    for event, entries in document.value.get("hooks", {}).items():
        for at, entry in enumerate(entries if isinstance(entries, list) else ()):
            if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
                grouped = enumerate(entry["hooks"])
                yield from (
                    Handler(("hooks", event, at, "hooks", n), one) for n, one in grouped if isinstance(one, dict)
                )
            elif isinstance(entry, dict):
                yield Handler(("hooks", event, at), entry)


def missing_events(document: JsonText, registration: Registration) -> list[str]:
    registered = {handler.path[1] for handler in handlers(document) if handler.is_ours}
    return [event for event in registration.hooks if event not in registered]


def register(plan: Plan, registration: Registration) -> None:
    """An entry of ours that the user has tuned stays as it is. New ones go last, which keeps others' approvals."""
    hooks = {event: [entry] for event, entry in registration.hooks.items()}
    required: dict[str, Any] = {**registration.header, "hooks": hooks}
    if plan.read(registration.path) is None:
        plan.write(registration.path, json.dumps(required, indent=2) + "\n")
    document = load(plan, registration.path, comments=registration.allows_comments)
    for key, value in required.items():
        if key not in document.value:
            document.append((), value, key)
    for event in missing_events(document, registration):
        if event not in document.value["hooks"]:
            document.append(("hooks",), hooks[event], event)
        elif isinstance(document.value["hooks"][event], list):
            document.append(("hooks", event), registration.hooks[event])
        else:
            raise UserError(f'{registration.path}: "hooks" has no list under "{event}"; mend it and run this again')
    plan.write(registration.path, document.text)


def is_registered(plan: Plan, registration: Registration) -> bool:
    return b"rulecue hook" in (plan.read(registration.path) or b"")


def unregister(plan: Plan, registration: Registration) -> None:
    if not is_registered(plan, registration):
        return
    document = load(plan, registration.path, comments=registration.allows_comments)
    was_empty = document.was_empty(())
    for handler in reversed([handler for handler in handlers(document) if handler.is_ours]):
        path = handler.path
        # A group is its handlers, whatever matcher it has.
        if len(path) == 5 and len(_at(document, path[:-1])) == 1:
            path = path[:-2]
        # What the entry was alone in goes too, unless the user had it, empty, before.
        while len(path) > 1 and len(_at(document, path[:-1])) == 1 and not document.was_empty(path[:-1]):
            path = path[:-1]
        document.remove(path)
    only_ours = document.value.keys() <= registration.header.keys() and not re.search(r"/[/*]", document.text)
    plan.write(registration.path, None if only_ours and not was_empty else document.text)


def _at(document: JsonText, path: Path) -> Any:
    value = document.value
    for key in path:
        value = value[key]
    return value
