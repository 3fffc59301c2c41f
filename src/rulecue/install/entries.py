"""Our entries in a host's hook settings: adds them, brings them up to date, and takes them out."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from dataclasses import dataclass

from rulecue.install import lines, settings
from rulecue.install.changes import Plan
from rulecue.install.hosts.setup import Entry, Json, Registration, Setup
from rulecue.install.json_text import JsonText
from rulecue.install.settings import Handler

# Files that only name rulecue are not parsed, so that a fault in one of them stops nothing.
_MAY_HAVE_OURS = re.compile(rb"(?s)rulecue.{0,200}?\bhook\b|\"hook\".{0,200}?rulecue")


@dataclass(frozen=True)
class Placed:
    """One of our handlers, and the file that it is in."""

    file: str
    handler: Handler


@dataclass(frozen=True)
class Gap:
    event: str
    tools: list[str]
    lets_writes_through: bool

    def __str__(self) -> str:
        return f"the matcher of the {self.event} hook leaves out {', '.join(self.tools)}"


@dataclass(frozen=True)
class LineFault:
    cause: str
    fix: str


def calls(handler: Handler) -> list[lines.Call]:
    if handler.arguments is not None:
        return lines.calls(shlex.join(map(str, [handler.command, *handler.arguments])))
    return [call for line in handler.lines.values() for call in lines.calls(line)]


def _ours(document: JsonText, hosts: set[str]) -> list[Handler]:
    return [handler for handler in settings.handlers(document) if any(call.host in hosts for call in calls(handler))]


def _load(plan: Plan, registration: Registration, path: str) -> JsonText:
    return settings.load(plan, path, comments=registration.allows_comments)


def _may_have_ours(plan: Plan, path: str) -> bool:
    return plan.has(path) and bool(_MAY_HAVE_OURS.search(plan.read(path) or b""))


def find(plan: Plan, host: Setup, registration: Registration) -> list[Placed]:
    files = [path for path in registration.files if _may_have_ours(plan, path)]
    return [Placed(path, each) for path in files for each in _ours(_load(plan, registration, path), {host.name})]


def our_handlers(plan: Plan, host: Setup, registration: Registration) -> list[Handler]:
    """Ours, in all the registration's files. A plugin has none."""
    return [] if registration.plugin else [each.handler for each in find(plan, host, registration)]


def serving(host: Setup, entry: Entry, handlers: list[Handler]) -> list[Handler]:
    """The handlers that stand for this entry, however the user has tuned their matchers."""
    of_event = [handler for handler in handlers if handler.event == entry.event]
    if entry.is_addition and entry.tools:
        return [each for each in of_event if any(host.selects(each.matcher, tool) for tool in entry.tools)]
    additions = {each.matcher for each in host.entries() if each.is_addition and each.tools}
    return [handler for handler in of_event if handler.matcher not in additions]


def gaps(host: Setup, handlers: list[Handler]) -> list[Gap]:
    """The calls that reach no hook because the user narrowed a matcher. An outdated one is not the user's doing."""
    found = []
    for entry in host.entries():
        matchers = [handler.matcher for handler in serving(host, entry, handlers)]
        matchers = [entry.matcher if matcher in entry.earlier_matchers else matcher for matcher in matchers]
        missed = [tool for tool in entry.tools if not any(host.selects(matcher, tool) for matcher in matchers)]
        if matchers and missed:
            is_serious = entry.event == host.holding_event and any(tool in host.main_writers for tool in missed)
            found.append(Gap(entry.event, missed, lets_writes_through=is_serious))
    return found


def line_faults(host: Setup, handlers: list[Handler]) -> list[LineFault]:
    """What is wrong in lines that the user changed. `init` keeps those, so it is theirs to mend."""
    found = []
    wanted = host.entries()[0].handler if handlers else {}
    for handler in handlers:
        for key, line in handler.lines.items():
            if rest := lines.never_run(line):
                cause = f"`{rest}` never runs, since it follows `exit 0` in the {handler.event} hook"
                found.append(LineFault(cause, "give it an entry of its own"))
            elif key == "command" and key in wanted and _fails_in_powershell(line, wanted[key]):
                cause = f"the {handler.event} hook has `||` or `&&`, and so fails in Windows PowerShell 5.1"
                fix = f"give any command of your own a separate entry, and write `{wanted[key]}` here"
                found.append(LineFault(cause, fix))
    return list(dict.fromkeys(found))


def _fails_in_powershell(line: str, wanted: str) -> bool:
    """Where today's line needs sh too, the host has another for Windows. A line that `init` upgrades is outdated."""
    return lines.needs_sh(line) and not lines.needs_sh(wanted) and not lines.upgraded(line, wanted)


def launcher(host: Setup, handler: Handler) -> str:
    """The words that start rulecue on this system, or "" unless the rest of the line is as some `init` wrote it."""
    if handler.arguments is not None:
        return shlex.quote(handler.command) if handler.arguments == ["hook", host.name] else ""
    wanted = host.entries()[0].handler
    keys = reversed(handler.lines) if sys.platform == "win32" else iter(handler.lines)
    key = next(keys)
    if key not in wanted or not lines.upgraded(handler.lines[key], wanted[key]):
        return ""
    return lines.calls(handler.lines[key])[0].launcher


def register(plan: Plan, host: Setup, registration: Registration) -> list[str]:
    """Returns what it took to bring earlier entries up to date. What the user has tuned or moved stays as it is."""
    updates = []
    for path in dict.fromkeys(each.file for each in find(plan, host, registration)):
        document = _load(plan, registration, path)
        if changed := _upgrade(document, path, host, host.disabled_lines(registration)):
            plan.write(path, document.text)
            updates += changed
    placed = find(plan, host, registration)
    missing = [entry for entry in host.entries() if not serving(host, entry, [each.handler for each in placed])]
    if missing:
        _add(plan, host, registration, missing, placed)
    if placed:
        updates += [f"add a hook for {entry.purpose or entry.event}" for entry in missing]
    return list(dict.fromkeys(updates))


def _add(plan: Plan, host: Setup, registration: Registration, missing: list[Entry], placed: list[Placed]) -> None:
    """New entries join the ones that are there, and start the same program."""
    files = [each.file for each in placed]
    path = max(files, key=files.count, default=registration.path)
    launchers = _launchers([each.handler for each in placed if each.file == path])
    new = [(entry.event, host.spell(entry.matcher, _with_launchers(entry.handler, launchers))) for entry in missing]
    if plan.read(path) is None:
        hooks = {event: [entry for other, entry in new if other == event] for event, _ in new}
        plan.write(path, json.dumps({**registration.header, "hooks": hooks}, indent=2) + "\n")
        return
    document = _load(plan, registration, path)
    for key, value in registration.header.items():
        if key not in document.value and path == registration.path:
            document.append((), value, key)
    for event, entry in new:
        settings.append_entry(document, path, event, entry)
    plan.write(path, document.text)


def _launchers(handlers: list[Handler]) -> dict[str, str]:
    """For each kind of line, the words that all these handlers start rulecue with, if they agree."""
    found: dict[str, set[str]] = {}
    for handler in handlers:
        for key, line in handler.lines.items():
            started = calls(handler) if handler.arguments is not None else lines.calls(line)
            found.setdefault(key, set()).update(call.variables + call.launcher for call in started if call.launcher)
    return {key: launchers.pop() for key, launchers in found.items() if len(launchers) == 1}


def _with_launchers(handler: Json, launchers: dict[str, str]) -> Json:
    return handler | {key: lines.with_launcher(handler[key], launchers[key]) for key in launchers if key in handler}


def _upgrade(document: JsonText, path: str, host: Setup, disabled: set[str]) -> list[str]:
    updates = []
    # From the last, so that a handler that moves leaves the places of those before it.
    for handler in reversed(_ours(document, {host.name})):
        for entry in host.entries():
            if serving(host, entry, [handler]):
                # A new line would turn on again a hook that the user has disabled.
                if handler.command not in disabled:
                    updates += _upgrade_fields(document, handler, entry)
                updates += _upgrade_matcher(document, path, host, handler, entry)
                break
    # Removing an entry moves those after it, which would void their approval.
    if not host.asks_approval and (repeats := _repeats(_ours(document, {host.name}))):
        settings.remove_handlers(document, repeats)
        updates.append("merge repeated entries")
    return updates


def _upgrade_fields(document: JsonText, handler: Handler, entry: Entry) -> list[str]:
    updates = []
    for key, line in handler.lines.items():
        newer = lines.upgraded(line, entry.handler[key]) if key in entry.handler else None
        if newer and newer != line.strip():
            document.replace((*handler.path, key), newer)
            updates.append("make its lines quiet without rulecue and fit for PowerShell")
    for key in entry.unwanted_keys:
        if key in handler.fields:
            document.remove((*handler.path, key))
            updates.append(f"drop `{key}` where it brings a warning")
    return updates


def _upgrade_matcher(document: JsonText, path: str, host: Setup, handler: Handler, entry: Entry) -> list[str]:
    if handler.matcher not in entry.earlier_matchers:
        return []
    if handler.is_alone:
        document.replace((*handler.entry_path, "matcher"), entry.matcher)
    else:
        # The user's handlers in the group are to keep their matcher.
        fields = document.at(handler.path)
        document.remove(handler.path)
        settings.append_entry(document, path, entry.event, host.spell(entry.matcher, fields))
    return ["widen its matchers to more tools"]


def _repeats(handlers: list[Handler]) -> list[Handler]:
    """The first release does not know today's lines, so a teammate's `init` registers its own beside them."""
    first: dict[str, Handler] = {}
    for handler in handlers:
        first.setdefault(json.dumps([handler.event, handler.matcher, handler.fields], sort_keys=True), handler)
    return [handler for handler in handlers if handler not in first.values()]


def unregister(plan: Plan, registration: Registration, hosts: set[str]) -> list[str]:
    """Take out the hooks that answer for these hosts. Returns the files in which one had to stay."""
    # Claude Code's habit is common enough that people move entries to such a file in any host's folder.
    local = os.path.join(os.path.dirname(registration.path), "settings.local.json")
    stuck = []
    for path in dict.fromkeys((*registration.files, local)):
        if not _may_have_ours(plan, path):
            continue
        document = _load(plan, registration, path)
        if not (ours := _ours(document, hosts)):
            continue
        was_empty = document.was_empty(())
        settings.remove_handlers(document, [handler for handler in ours if _cut_lines(document, handler, hosts)])
        if _ours(document, hosts):
            stuck.append(path)
        settings.save_what_is_left(plan, path, document, registration.header, was_empty=was_empty)
    return stuck


def _cut_lines(document: JsonText, handler: Handler, hosts: set[str]) -> bool:
    """Leave in the handler what the user chained to the hook. True if that is nothing, and the handler is to go."""
    if handler.arguments is not None:
        return all(call.launcher for call in calls(handler))
    rests = {key: lines.without_hook(line, hosts) for key, line in handler.lines.items()}
    if not any(rests.values()):
        return True
    for key, rest in rests.items():
        if not rest and key != "command":
            document.remove((*handler.path, key))
        elif rest != handler.lines[key]:
            document.replace((*handler.path, key), rest or "exit 0")
    return False
