"""Translates payloads to events, and answers back. Hosts are imported by name, so an event pays for one."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hosts.host import Host
    from rulecue.hosts.native import NativeRules


def get(name: str) -> Host:
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def native_rules(host: Host) -> NativeRules:
    """What the host loads by itself. It is imported only once a rule has matched."""
    module = f"{__name__}.native.{host.name}" if host.has_native_rules else f"{__name__}.native"
    native: NativeRules = __import__(module, fromlist=["NATIVE"]).NATIVE
    return native
