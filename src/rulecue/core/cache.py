"""Keeps parsed data in the state folder between events."""

from __future__ import annotations

import marshal
import os
import sys
import zlib

from rulecue import __version__
from rulecue.core import state
from rulecue.core.stamps import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# An install or a checkout replaces files in these folders, so even builds of one version never share their data.
_RULES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "rules")
_FOLDERS = ["", *sorted(filter(str.isalpha, os.listdir(_RULES)))]
_CODE = [stamp(os.path.join(_RULES, folder)) for folder in _FOLDERS]
_SEED = zlib.crc32(f"{__version__} {sys.version_info[:2]} {_CODE}".encode())


def load(path: str) -> Any:
    """Return what was saved at a path, or None if it is missing, damaged or was written by other code."""
    try:
        with open(path, "rb", buffering=0) as file:
            data = memoryview(file.read())
    except OSError:
        return None
    # marshal can crash on damaged data, so the checksum comes first.
    return marshal.loads(data[4:]) if len(data) > 4 and data[:4] == _checksum(data[4:]) else None


def save(path: str, value: Any) -> bool:
    """Write plain values to a path, and return whether that worked. If not, the next event parses again."""
    data = marshal.dumps(value)
    try:
        state.write(path, _checksum(data) + data)
    except OSError:
        return False
    return True


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, _SEED).to_bytes(4)
