"""A module for each host. They are imported by name, so that an event pays for one."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hosts.base import Host

NAMES = ("claude", "codex", "opencode", "gemini", "copilot", "pi", "cursor")


def get(name: str) -> Host:
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host
