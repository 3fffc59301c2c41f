"""Everything that is particular to a host, in a folder for each name in `core.HOST_NAMES`.

In a host's folder, `events` translates its payloads and our answers, `native` knows which rules it loads itself, and
`setup` knows how to register rulecue with it. Each is imported only when it is needed, so an event pays for one host
and never for `setup`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hosts.host import Host
    from rulecue.hosts.native import NativeRules


def get(name: str) -> Host:
    """Return the host that has this name."""
    host: Host = __import__(f"{__name__}.{name}.events", fromlist=["HOST"]).HOST
    return host


def native_rules(host: Host) -> NativeRules:
    """Return what the host loads by itself."""
    module = f"{__name__}.{host.name}.native" if host.has_native_rules else f"{__name__}.native"
    native: NativeRules = __import__(module, fromlist=["NATIVE"]).NATIVE
    return native
