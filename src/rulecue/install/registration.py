"""Describes what makes a host run rulecue: hooks in a settings file, or a plugin."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulecue.install.settings import Handler


def is_found_in(matcher: str, tool: str) -> bool:
    """Return whether the matcher, read as a regular expression, matches any part of the tool's name."""
    try:
        return matcher == "*" or bool(re.search(matcher, tool))
    except re.error:
        return False


@dataclass(frozen=True)
class HookEntry:
    """One hook that `init` registers."""

    event: str
    handler: dict[str, Any]
    matcher: str = ""
    # The tools that the matcher must select. A matcher that the user wrote is judged by these.
    tools: tuple[str, ...] = ()
    # Further tools that it selects and that most people do not have, such as PowerShell.
    rare_tools: tuple[str, ...] = ()
    # A registration that lacks an optional hook is outdated rather than broken.
    is_optional: bool = False


@dataclass(frozen=True)
class Registration:
    """Where one host looks for rulecue's hooks or plugin, and what `init` puts there."""

    host: str
    path: str
    # Other files that the host loads just the same, to which the user may have moved the registration.
    elsewhere: Sequence[str] = ()
    # A file that may hold hooks too, in a format that rulecue does not edit.
    unedited: str = ""
    # For the hooks of the marketplace's plugin, the name that the host's settings use in place of `path`.
    listed_as: str = ""

    # The text of the plugin, for a host that has no hook settings.
    plugin: str = ""
    # The text of each script that goes with the plugin, by its path.
    companions: dict[str, str] = field(default_factory=dict)

    entries: Sequence[HookEntry] = ()
    # The name of the MCP server that the entries call. It is empty if they run a command.
    server: str = ""
    # Top-level keys that the settings file must have.
    header: dict[str, Any] = field(default_factory=dict)
    allows_comments: bool = False
    # Whether handlers stand in groups that carry the matcher, or each carries its own.
    groups_handlers: bool = True
    # Takes a matcher and a tool's name, and returns whether the host would run the hook for that tool.
    selects: Callable[[str, str], bool] = is_found_in
    # Returns False for a line by which the host remembers a decision of the user's, such as an approval.
    may_change_line: Callable[[str], bool] = lambda line: True
    # Whether the host appends the payload to the line as a here-document, which only the last command receives.
    appends_payload: bool = False

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys((self.path, *self.elsewhere)))

    def serving(self, entry: HookEntry, handlers: list[Handler]) -> list[Handler]:
        """Return the handlers that do this entry's job, however the user has tuned their matchers."""
        of_event = [handler for handler in handlers if handler.event == entry.event]
        extras = [other for other in self.entries if other.event == entry.event and other.is_optional and other.tools]
        if entry in extras:
            return [handler for handler in of_event if any(self.selects(handler.matcher, tool) for tool in entry.tools)]
        return [handler for handler in of_event if all(handler.matcher != extra.matcher for extra in extras)]

    def missing(self, handlers: list[Handler]) -> list[HookEntry]:
        """Return the entries whose job none of these handlers does."""
        return [entry for entry in self.entries if not self.serving(entry, handlers)]

    def is_outdated_matcher(self, entry: HookEntry, matcher: str) -> bool:
        """Return whether the matcher is ours without its rare tools. Any other difference is the user's choice."""
        if not entry.rare_tools or not set(re.findall(r"\w+", matcher)) <= set(re.findall(r"\w+", entry.matcher)):
            return False
        return [tool for tool in (*entry.tools, *entry.rare_tools) if self.selects(matcher, tool)] == list(entry.tools)
