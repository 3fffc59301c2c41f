"""Adds our entries to a host's hook settings, brings them up to date, and takes them out.

A handler is ours if it runs `rulecue hook` or calls our server, whichever release or person wrote it. What the user has
tuned in it stays: a path to rulecue, variables, a timeout, a chained command, a matcher, or the file that it is in.
"""

import json
import os
import re
from dataclasses import replace
from typing import Any

from rulecue.install import lines, settings
from rulecue.install.changes import Plan
from rulecue.install.json_text import JsonText
from rulecue.install.registration import HookEntry, Registration
from rulecue.install.settings import Handler

# A file that does not match this is not parsed, so that a fault in it stops nothing.
_MAY_HAVE_OURS = re.compile(rb"(?s)rulecue.{0,200}?\bhook\b|\"hook\".{0,200}?rulecue")
# The keys of a call to our server that must be today's for the server to understand it.
_SERVER_KEYS = ("tool", "input")


def _ours(document: JsonText, registration: Registration, hosts: set[str]) -> list[Handler]:
    handlers = settings.handlers(document)
    if registration.server:
        return [handler for handler in handlers if handler.fields.get("server") == registration.server]
    return [handler for handler in handlers if any(call.host in hosts for call in handler.calls)]


def _load(plan: Plan, registration: Registration, path: str) -> JsonText:
    return settings.load(plan, path, comments=registration.allows_comments)


def _may_have_ours(plan: Plan, registration: Registration, path: str) -> bool:
    if registration.server:
        return registration.server.encode() in plan.bytes_of(path)
    return bool(_MAY_HAVE_OURS.search(plan.bytes_of(path)))


def by_file(plan: Plan, registration: Registration) -> dict[str, list[Handler]]:
    """Return our handlers, for each of the registration's files that has any. A plugin has none."""
    found = {}
    for path in registration.files:
        if registration.entries and _may_have_ours(plan, registration, path):
            found[path] = _ours(_load(plan, registration, path), registration, {registration.host})
    return {path: handlers for path, handlers in found.items() if handlers}


def our_handlers(plan: Plan, registration: Registration) -> list[Handler]:
    """Return our handlers from all of the registration's files."""
    return [handler for handlers in by_file(plan, registration).values() for handler in handlers]


def register(plan: Plan, registration: Registration) -> None:
    """Bring our handlers up to date, and add those that are missing."""
    for path in by_file(plan, registration):
        document = _load(plan, registration, path)
        # Going from the last, a handler that moves does not shift those that are still to come.
        for handler in reversed(_ours(document, registration, {registration.host})):
            _update(document, path, registration, handler)
        plan.write(path, document.text)
    if new_entries := registration.missing(our_handlers(plan, registration)):
        _add(plan, registration, new_entries)


def _add(plan: Plan, registration: Registration, new_entries: list[HookEntry]) -> None:
    """Add entries to the file that has the most of ours, and have them start rulecue in the same way as those."""
    earlier = by_file(plan, registration)
    path = max(earlier, key=lambda file: len(earlier[file]), default=registration.path)
    launchers = _shared_launchers(earlier.get(path, []))
    # Where the user has turned our hooks off by their line, a new hook takes that line and so stays off too.
    old_lines = [handler.command for handler in earlier.get(path, [])]
    turned_off = [line for line in old_lines if not registration.may_change_line(line)]
    adapted = []
    for entry in new_entries:
        handler = dict(entry.handler)
        for key in launchers.keys() & handler.keys():
            handler[key] = lines.with_launcher(handler[key], launchers[key])
        if turned_off and registration.may_change_line(handler.get("command", "")):
            handler["command"] = turned_off[0]
        adapted.append(replace(entry, handler=handler))
    added = as_settings(replace(registration, entries=adapted))
    if plan.read(path) is None:
        plan.write(path, json.dumps(added, indent=2) + "\n")
        return
    document = _load(plan, registration, path)
    for key, value in registration.header.items():
        if key not in document.value and path == registration.path:
            document.append((), value, key)
    for event, items in added["hooks"].items():
        for item in items:
            settings.append_entry(document, path, event, item)
    plan.write(path, document.text)


def as_settings(registration: Registration) -> dict[str, Any]:
    """Return the contents of a settings file that has this registration and nothing else."""
    hooks: dict[str, list[dict[str, Any]]] = {}
    for entry in registration.entries:
        hooks.setdefault(entry.event, []).append(_as_item(registration, entry.matcher, entry.handler))
    return {**registration.header, "hooks": hooks}


def _as_item(registration: Registration, matcher: str, handler: dict[str, Any]) -> dict[str, Any]:
    """Return a handler and its matcher in the form that the host lists under an event."""
    selection = {"matcher": matcher} if matcher else {}
    if registration.groups_handlers:
        return {**selection, "hooks": [handler]}
    return {**handler, **selection}


def _shared_launchers(handlers: list[Handler]) -> dict[str, str]:
    """Return, for each key that holds a line, the words that start rulecue, if all these handlers agree on them."""
    found: dict[str, set[str]] = {}
    for handler in handlers:
        for key, line in handler.lines.items():
            started = lines.calls(line) if handler.arguments is None else handler.calls
            found.setdefault(key, set()).update(call.variables + call.launcher for call in started if call.launcher)
    return {key: launchers.pop() for key, launchers in found.items() if len(launchers) == 1}


def _update(document: JsonText, path: str, registration: Registration, handler: Handler) -> None:
    entry = next((candidate for candidate in registration.entries if registration.serving(candidate, [handler])), None)
    if entry is None:
        return
    for key, value in _todays_values(registration, entry, handler).items():
        if handler.fields.get(key) != value:
            document.replace((*handler.path, key), value)
    # A key that `init` writes for other events only is one that this event does not take.
    our_keys = {key for candidate in registration.entries for key in candidate.handler}
    for key in sorted((our_keys - entry.handler.keys()) & handler.fields.keys()):
        document.remove((*handler.path, key))
    if not registration.is_outdated_matcher(entry, handler.matcher):
        return
    if handler.at is None or len(handler.entry["hooks"]) == 1:
        document.replace((*handler.entry_path, "matcher"), entry.matcher)
    else:
        # Ours leaves the group, so that the user's handlers in it keep their matcher.
        fields = document.at(handler.path)
        document.remove(handler.path)
        settings.append_entry(document, path, entry.event, _as_item(registration, entry.matcher, fields))


def _todays_values(registration: Registration, entry: HookEntry, handler: Handler) -> dict[str, Any]:
    """Return the keys of the handler that are not the user's to tune, with the values that they should have."""
    if registration.server:
        return {key: entry.handler[key] for key in _SERVER_KEYS if key in handler.fields}
    values = {}
    for key, line in handler.lines.items():
        if key in entry.handler and registration.may_change_line(line):
            values[key] = lines.upgraded(line, entry.handler[key]) or line
    return values


def unregister(plan: Plan, registration: Registration, hosts: set[str]) -> list[str]:
    """Take out the hooks that answer for these hosts, and return the files in which one had to stay."""
    # People carry Claude Code's habit of a local settings file over to other hosts' folders.
    local = os.path.join(os.path.dirname(registration.path), "settings.local.json")
    kept = []
    for path in dict.fromkeys((*registration.files, local)):
        if not _may_have_ours(plan, registration, path):
            continue
        document = _load(plan, registration, path)
        if not (ours := _ours(document, registration, hosts)):
            continue
        was_empty = document.was_empty(())
        settings.remove_handlers(document, [handler for handler in ours if _cut_hook(document, handler, hosts)])
        if _ours(document, registration, hosts):
            kept.append(path)
        settings.save_or_remove(plan, path, document, registration.header, was_empty=was_empty)
    return kept


def _cut_hook(document: JsonText, handler: Handler, hosts: set[str]) -> bool:
    """Leave only the user's chained commands in the handler. Return True if there are none, and it can go whole."""
    if handler.arguments is not None:
        return all(call.launcher for call in handler.calls)
    remainders = {key: lines.without_hook(line, hosts) for key, line in handler.lines.items()}
    if not any(remainders.values()):
        return True
    for key, remainder in remainders.items():
        if not remainder and key != "command":
            document.remove((*handler.path, key))
        elif remainder != handler.lines[key]:
            document.replace((*handler.path, key), remainder or "exit 0")
    return False
