"""The ways in which hosts find their instruction files and their settings."""

from __future__ import annotations

import os

from rulecue.core import text
from rulecue.system.flags import Flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rulecue.core.events import Event
    from rulecue.hosts.host import Json

_MAX_BYTES = 1 << 20


def start_folder(event: Event) -> str:
    return os.path.realpath(event.started_in[0])


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def down_to(folder: str) -> list[str]:
    """Every folder from the top of the file system down to this one."""
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [*down_to(parent), folder]


def from_checkout_down_to(folder: str) -> list[str]:
    """The folders from the nearest checkout's root down to this one. Outside a checkout, this one alone."""
    folders = down_to(folder)
    roots = [at for at, each in enumerate(folders) if os.path.exists(os.path.join(each, ".git"))]
    return folders[roots[-1] :] if roots else [folder]


def first_of(folder: str, names: Iterable[str]) -> list[str]:
    """The first of these files that the folder has, if any."""
    return [file for name in names if os.path.isfile(file := os.path.join(folder, name))][:1]


def read(file: str) -> str | None:
    """A file as the hosts read it, which is as UTF-8. None if that would not give its text."""
    try:
        data = text.read_bytes(file, _MAX_BYTES)
        return data.decode("utf-8-sig") if len(data) < _MAX_BYTES else None
    except (text.Unreadable, UnicodeDecodeError):
        return None


def settings(file: str) -> Json | None:
    """A JSON object, perhaps with comments. It is empty if there is no such file, and None if it cannot be read."""
    if not os.path.exists(file):
        return {}
    import json
    import re

    string = r'("(?:[^"\\]|\\.)*")'
    content = re.sub(rf"{string}|//[^\n]*|/\*.*?\*/", r"\1", read(file) or "", flags=re.DOTALL)
    try:
        value = json.loads(re.sub(rf"{string}|,(?=\s*[]}}])", r"\1", content))
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def imported_by(file: str) -> list[str]:
    """The files that an `@path` in this one plainly names, outside code and comments."""
    content = read(file) or ""
    if "@" not in content:
        return []
    import re

    hidden = r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)|`[^`]*`|^(?: {4}|\t)[^\n]*"
    prose = re.sub(hidden, "-", content, flags=re.DOTALL | re.MULTILINE)
    paths = re.findall(r"(?<!\S)@([\w.][\w./-]*\.(?:md|mdc|txt))(?!\S)", prose, re.ASCII)
    return [os.path.normpath(os.path.join(os.path.dirname(file), path)) for path in paths]


def with_imports(files: list[str], inside: str, depth: int) -> list[str]:
    """These files and what they import. Hosts refuse an import from elsewhere than `inside`, or ask first."""
    found, newest = dict.fromkeys(files), files
    for _ in range(depth):
        imported = dict.fromkeys(each for file in newest for each in imported_by(file))
        newest = [file for file in imported if file not in found and is_inside(os.path.realpath(file), inside)]
        found.update(dict.fromkeys(newest))
    return list(found)


def as_loaded(files: Iterable[str], host: str, event: Event) -> list[str]:
    """The files that are UTF-8 and have not changed since the conversation began, when the host read them."""
    began = _first_sign(Flags(host, event.conversation).folder)
    return [file for file in files if read(file) is not None and os.path.getmtime(file) <= began]


def _first_sign(state_folder: str) -> float:
    """When the oldest of a conversation's flags was set, which is at its first prompt or request."""
    try:
        with os.scandir(state_folder) as entries:
            return min(entry.stat().st_mtime for entry in entries)
    except (OSError, ValueError):
        return float("inf")
