"""Finds what keeps registered hooks from working, in the host's settings and in entries that the user has tuned.

`init` changes neither, so both it and `doctor` report these faults.
"""

from collections.abc import Iterator

from rulecue.core.problems import ERROR, WARNING
from rulecue.hosts.setup import Diagnosis, Setup, broken
from rulecue.install import lines
from rulecue.install.registration import Registration
from rulecue.install.settings import Handler


def find(
    setup: Setup, registration: Registration, root: str, own: list[Handler], together: list[Handler]
) -> list[Diagnosis]:
    """Return the faults of a registration's `own` handlers, given all of ours that the host runs `together`."""
    events = {handler.event for handler in own}
    found = list(_in_matchers(setup, registration, [handler for handler in together if handler.event in events]))
    for handler in own:
        if handler.arguments is None:
            found += _in_lines(setup, registration, handler)
        if handler.fields.get("async") and handler.event == setup.holding_event:
            found.append(broken(f"the {handler.event} hook is `async`, so no write waits for it", "remove that key"))
        if handler.fields.get("if"):
            found.append(Diagnosis(WARNING, f"`if` keeps some calls from the {handler.event} hook", "remove that key"))
    return list(dict.fromkeys([*found, *setup.obstacles(registration, root, own)]))


def _in_matchers(setup: Setup, registration: Registration, handlers: list[Handler]) -> Iterator[Diagnosis]:
    """Yield the tools that the user's matchers leave out. An outdated matcher counts as today's."""
    for entry in registration.entries:
        matchers = [handler.matcher for handler in registration.serving(entry, handlers)]
        if not matchers or any(registration.is_outdated_matcher(entry, matcher) for matcher in matchers):
            continue
        tools = (*entry.tools, *entry.rare_tools)
        if missed := [tool for tool in tools if not any(registration.selects(matcher, tool) for matcher in matchers)]:
            misses_writes = entry.event == setup.holding_event and not set(missed).isdisjoint(setup.main_writers)
            message = f"the matcher of the {entry.event} hook leaves out {', '.join(missed)}"
            fix = f"widen it, or delete the entry and {setup.init_advice(registration)}"
            yield Diagnosis(ERROR if misses_writes else WARNING, message, fix, misses_writes)


def _in_lines(setup: Setup, registration: Registration, handler: Handler) -> Iterator[Diagnosis]:
    hook = f"the {handler.event} hook"
    for key, line in handler.lines.items():
        if not (wanted := registration.entries[0].handler.get(key)):
            continue
        is_plain = lines.plain_call(line)
        fix = f"give any command of your own a separate entry, and write `{wanted}` here"
        if registration.appends_payload and not lines.ends_with_hook(line):
            message = f"{hook} does not end with rulecue, and only the line's last command gets the event"
            yield broken(message, setup.init_advice(registration) if is_plain else fix)
        elif rest := lines.never_run(line):
            message = f"`{rest}` never runs, since it follows `exit 0` in {hook}"
            yield Diagnosis(WARNING, message, "give it an entry of its own")
        # Where our own line needs sh too, the host has another key for Windows.
        elif key == "command" and not is_plain and lines.needs_sh(line) and not lines.needs_sh(wanted):
            yield Diagnosis(WARNING, f"{hook} has `||` or `&&`, and so fails in Windows PowerShell 5.1", fix)
