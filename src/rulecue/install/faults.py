"""Finds what is wrong in entries that the user has tuned. `init` keeps such entries, so it can only report them."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulecue.install import entries, lines
from rulecue.install.registration import Registration
from rulecue.install.settings import Handler


@dataclass(frozen=True)
class MatcherGap:
    """The tools whose calls reach no hook at one event."""

    event: str
    tools: list[str]

    def __str__(self) -> str:
        return f"the matcher of the {self.event} hook leaves out {', '.join(self.tools)}"


@dataclass(frozen=True)
class LineFault:
    """Something that fails in a line to which the user has chained a command."""

    cause: str
    fix: str
    stops_hook: bool = False


def in_matchers(registration: Registration, handlers: list[Handler]) -> Iterator[MatcherGap]:
    """Yield the tools that the user's matchers leave out. An outdated matcher counts as today's."""
    for entry in registration.entries:
        matchers = [handler.matcher for handler in entries.serving(registration, entry, handlers)]
        if not matchers or any(entries.is_outdated_matcher(registration, entry, matcher) for matcher in matchers):
            continue
        tools = (*entry.tools, *entry.rare_tools)
        if missed := [tool for tool in tools if not any(registration.selects(matcher, tool) for matcher in matchers)]:
            yield MatcherGap(entry.event, missed)


def in_lines(registration: Registration, handlers: list[Handler]) -> list[LineFault]:
    """Return the faults in lines that have commands of the user's, each once."""
    found = (_in_line(registration, handler, key) for handler in handlers for key in handler.lines)
    return list(dict.fromkeys(fault for fault in found if fault))


def _in_line(registration: Registration, handler: Handler, key: str) -> LineFault | None:
    line, wanted = handler.lines[key], registration.entries[0].handler.get(key)
    if not wanted or lines.plain_call(line) or handler.arguments is not None:
        return None
    fix = f"give any command of your own a separate entry, and write `{wanted}` here"
    if registration.appends_payload and not lines.ends_with_hook(line):
        cause = f"the {handler.event} hook does not end with rulecue, and only a line's last command gets the event"
        return LineFault(cause, fix, stops_hook=True)
    if rest := lines.never_run(line):
        cause = f"`{rest}` never runs, since it follows `exit 0` in the {handler.event} hook"
        return LineFault(cause, "give it an entry of its own")
    # Where our own line needs sh too, the host has another key for Windows.
    if key == "command" and lines.needs_sh(line) and not lines.needs_sh(wanted):
        return LineFault(f"the {handler.event} hook has `||` or `&&`, and so fails in Windows PowerShell 5.1", fix)
    return None
