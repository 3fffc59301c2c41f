"""Holds everything that is particular to a host, in a folder for each name in `core.HOST_NAMES`.

A host's `__init__.py` translates its payloads and our answers, `native.py` knows which rules it loads itself, and
`setup.py` knows how to register rulecue with it. Each is imported only when it is needed, so an event pays for one host
and never for `setup.py`.
"""

import importlib

from rulecue.core import HOST_NAMES
from rulecue.core.events import Event
from rulecue.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.hosts.native import CutFile, NativeRules


def get(name: str) -> Host:
    """Return the host that has this name."""
    host: Host = importlib.import_module(f"{__name__}.{name}").HOST
    return host


def native_rules(host: Host) -> "NativeRules":
    """Return what the host loads by itself. A stand-in for no particular host loads nothing."""
    if host.name not in HOST_NAMES:
        from rulecue.hosts.native import NativeRules

        return NativeRules()
    native: NativeRules = importlib.import_module(f"{__name__}.{host.name}.native").NATIVE
    return native


def cut_files(host: Host, event: Event) -> "list[CutFile]":
    """Return the instruction files that a host cuts short. Only Codex does, so the others are spared an import."""
    return native_rules(host).cut_files(event) if host.name == "codex" else []
