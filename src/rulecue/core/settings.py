"""Defines the settings and their defaults, which docs/reference/configuration.md describes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CONFIG_PATH, OWN_CONFIG_PATH = ".trellis/config.yaml", ".rulecue.yaml"
# A later file wins over an earlier one, key by key.
CONFIG_PATHS = (CONFIG_PATH, OWN_CONFIG_PATH)
SECTION = "spec_injection"
UNLIMITED = float("inf")
# `max_hold_chars: auto` is what the host can carry, up to this.
AUTO, MOST_AUTO = "auto", 60_000
_DEFAULT_WHOLE_CHARS = 40_000
# The fields of Settings have the defaults that a user of Trellis expects. Any other project has these on top.
OUR_DEFAULTS = {"hold": True, "max_hold_chars": AUTO, "max_pages": 4, "send_back": True}


def has_trellis(folder: str) -> bool:
    """Return whether a project or a sub-project has a `.trellis` folder."""
    return os.path.exists(os.path.join(folder, ".trellis"))


def config_path(folder: str) -> str:
    """Return the file, from a project's folder, in which a person should change a setting."""
    if has_trellis(folder) and not os.path.exists(os.path.join(folder, OWN_CONFIG_PATH)):
        return CONFIG_PATH
    return OWN_CONFIG_PATH


class Settings(Record):
    """The settings that apply in one folder."""

    enabled: bool = True
    max_spec_chars: int = 9400
    max_total_chars: int = 9500
    refresh_window_seconds: int = 2700
    tools: Sequence[str] = ("Read", "Edit", "Write", "MultiEdit")
    hold: bool | Sequence[str] | None = None
    # A number, or AUTO.
    max_hold_chars: int | str | None = None
    max_pages: int = 1
    max_whole_chars: int | None = None
    # Folders and files, from the folder that holds the settings. A folder ends with a slash.
    search: Sequence[str] = ()
    send_back: bool = False
    sources: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    checkouts: Sequence[str] = ()
    always_on: bool = False
    scan: bool = True
    notify: bool = True
    # The keys that the user wrote.
    written: Sequence[str] = ()

    @classmethod
    def of(cls, values: Mapping[str, Any], *, in_trellis: bool = True) -> Settings:
        """Return settings with these values, and for the rest the defaults of a project with or without Trellis."""
        defaults: Mapping[str, Any] = {} if in_trellis else OUR_DEFAULTS
        return cls(**{**defaults, **values}, written=tuple(values))

    def holds(self, host: str, by_default: bool) -> bool:
        """Return whether writes are held in a host. `by_default` is that host's answer when `hold` is not set."""
        if self.hold is None:
            return by_default
        return self.hold if isinstance(self.hold, bool) else host in self.hold

    def event_budget(self) -> float:
        """Return the most characters that one event may send."""
        return self.max_total_chars or UNLIMITED

    def hold_budget(self, host_cap: float) -> float:
        """Return the most characters that an event which holds may send, in a host that can carry `host_cap`."""
        if self.max_hold_chars is None:
            return self.event_budget()
        if isinstance(self.max_hold_chars, str):
            return int(min(host_cap, MOST_AUTO))
        return self.max_hold_chars or UNLIMITED

    def rule_budget(self) -> float:
        """Return the most characters that one event may send of one rule."""
        return self.max_spec_chars or UNLIMITED

    def whole_limit(self) -> float:
        """Return how much rule text one file may have before sections are chosen from it."""
        if self.max_whole_chars is None and self.max_hold_chars is not None:
            return _DEFAULT_WHOLE_CHARS
        return self.max_whole_chars or UNLIMITED
