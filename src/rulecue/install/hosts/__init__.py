"""How to register rulecue with each host, a module each."""

from __future__ import annotations

import importlib

from rulecue.install.hosts.setup import Setup


def get(name: str) -> Setup:
    setup: Setup = importlib.import_module(f"{__name__}.{name}").SETUP
    return setup
