"""The ways in which hosts find their instruction files and their settings."""

from __future__ import annotations

import os

from rulecue.core import text
from rulecue.hosts.native import is_inside
from rulecue.system.flags import Flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from rulecue.core.events import Event
    from rulecue.hosts.host import Json

_MAX_BYTES = 1 << 20
_IMPORTED = (".md", ".mdc", ".txt")


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def down_to(folder: str) -> list[str]:
    """Every folder from the top of the file system down to this one."""
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [*down_to(parent), folder]


def from_checkout_down_to(folder: str) -> list[str]:
    """The folders from the nearest checkout's root down to this one. Outside a checkout, this one alone."""
    folders = down_to(folder)
    roots = [at for at, each in enumerate(folders) if os.path.exists(os.path.join(each, ".git"))]
    return folders[roots[-1] :] if roots else [folder]


def under(folder: str) -> list[str]:
    return [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in sorted(names)]


def first_of(folder: str, names: Iterable[str]) -> list[str]:
    """The first of these files that the folder has, if any."""
    return [file for name in names if os.path.isfile(file := os.path.join(folder, name))][:1]


def unless_overridden(folder: str, names: Iterable[str]) -> list[str]:
    """Like `first_of`, for a host whose releases may differ in whether they know of AGENTS.override.md."""
    return [] if first_of(folder, ["AGENTS.override.md"]) else first_of(folder, names)


def read(file: str) -> str | None:
    """A file as the hosts read it, which is as UTF-8. None if that would not give its text."""
    try:
        data = text.read_bytes(file, _MAX_BYTES)
        return data.decode("utf-8-sig") if len(data) < _MAX_BYTES else None
    except (text.Unreadable, UnicodeDecodeError):
        return None


def frontmatter(file: str) -> dict[str, str] | None:
    """Each top-level key with its value's text, less quotes, brackets and dashes. None where that is in doubt."""
    content = read(file)
    if content is None:
        return None
    first, *lines = content.replace("\r\n", "\n").split("\n")
    if first.strip() != "---":
        return None if content.lstrip().startswith("---") else {}
    values: dict[str, str] = {}
    key = ""
    for line in lines:
        if line.strip() == "---":
            return values
        if line[:1].isalpha():
            key, _, line = line.partition(":")
            key = key.strip()
        elif not key and line.strip():
            return None
        values[key] = values.get(key, "") + line.strip(" \t-[]\"'")
    return None


def settings(file: str, *keys: str) -> Json | None:
    """A JSON object, perhaps with comments. It is empty unless it has one of these keys, and None if it is broken."""
    content = read(file) or ""
    if not any(key in content for key in keys):
        return {}
    import json
    import re

    string = r'("(?:[^"\\]|\\.)*")'
    content = re.sub(rf"{string}|//[^\n]*|/\*.*?\*/", r"\1", content, flags=re.DOTALL)
    try:
        value = json.loads(re.sub(rf"{string}|,(?=\s*[]}}])", r"\1", content))
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def imported_by(file: str) -> list[str]:
    """The files that an `@path` in this one plainly names, outside code and comments."""
    content = read(file) or ""
    # Most files import nothing, and need not pay for `re`.
    if "@" not in content or not any(word[0] == "@" and word.endswith(_IMPORTED) for word in content.split()):
        return []
    import re

    hidden = r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)|`[^`]*`|^(?: {4}|\t)[^\n]*"
    prose = re.sub(hidden, "-", content, flags=re.DOTALL | re.MULTILINE)
    paths = re.findall(r"(?<!\S)@([\w.][\w./-]*\.(?:md|mdc|txt))(?!\S)", prose, re.ASCII)
    return [os.path.normpath(os.path.join(os.path.dirname(file), path)) for path in paths]


def with_imports(
    files: list[str], inside: str, depth: int, is_allowed: Callable[[str], bool] = os.path.isfile
) -> list[str]:
    """These files and what they import. Hosts refuse an import from elsewhere than `inside`, or ask first."""
    found, newest = dict.fromkeys(files), files
    for _ in range(depth):
        # Through a link, hosts may differ in which folder an import starts from.
        plain = [file for file in newest if os.path.dirname(os.path.realpath(file)) == os.path.dirname(file)]
        imported = dict.fromkeys(each for file in plain for each in imported_by(file) if each not in found)
        newest = [file for file in imported if is_inside(os.path.realpath(file), inside) and is_allowed(file)]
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
