"""The hooks that call the resident server. They have the events and matchers of the command hooks."""

from __future__ import annotations

import json
from dataclasses import replace

from rulecue.hosts import resident
from rulecue.install import entries, settings
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import TIMEOUT, Entry, Json, Setup
from rulecue.install.json_text import JsonText
from rulecue.install.settings import Handler

_LIMIT = "additionalContextLimit"


def wanted(host: Setup) -> list[Entry]:
    found = []
    for entry in host.entries():
        arguments = resident.template(host.name, entry.event)
        if not arguments:
            continue
        call = {"type": "mcp_tool", "server": resident.SERVER, "tool": resident.TOOL, "input": arguments}
        handler = {**call, "timeout": TIMEOUT}
        if _LIMIT in entry.handler:
            handler[_LIMIT] = resident.CODEX_TOKENS
        # At its own start Claude Code has no servers yet, and would report the hook as failed.
        is_too_early = host.name == "claude" and entry.event == "SessionStart"
        found.append(replace(entry, handler=handler, matcher="compact|clear" if is_too_early else entry.matcher))
    return found


def path(host: Setup) -> str:
    return host.registration(None).path


def _ours(document: JsonText) -> list[Handler]:
    return [handler for handler in settings.handlers(document) if handler.fields.get("server") == resident.SERVER]


def find(plan: Plan, host: Setup) -> list[Handler]:
    """A file that does not name the server is not parsed, so that a fault in it stops nothing."""
    is_named = plan.has(path(host)) and resident.SERVER.encode() in (plan.read(path(host)) or b"")
    return _ours(settings.load(plan, path(host))) if is_named else []


def register(plan: Plan, host: Setup) -> None:
    """A matcher or a timeout that the user has tuned stays."""
    if not plan.has(path(host)):
        by_event: dict[str, list[Json]] = {}
        for entry in wanted(host):
            by_event.setdefault(entry.event, []).append(host.spell(entry.matcher, entry.handler))
        plan.write(path(host), json.dumps({"hooks": by_event}, indent=2) + "\n")
    document = settings.load(plan, path(host))
    for entry in wanted(host):
        handlers = entries.serving(host, entry, _ours(document))
        if not handlers:
            settings.append_entry(document, path(host), entry.event, host.spell(entry.matcher, entry.handler))
        for handler in handlers:
            current = {**handler.fields, "tool": resident.TOOL, "input": entry.handler["input"]}
            if handler.fields != current:
                document.replace(handler.path, current)
    plan.write(path(host), document.text)


def unregister(plan: Plan, host: Setup) -> None:
    if handlers := find(plan, host):
        document = settings.load(plan, path(host))
        was_empty = document.was_empty(())
        settings.remove_handlers(document, handlers)
        settings.save_what_is_left(plan, path(host), document, {}, was_empty=was_empty)
