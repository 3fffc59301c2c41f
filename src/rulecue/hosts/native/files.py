"""Finds and reads instruction files and settings in the ways that hosts do."""

import json
import os
import re
from collections.abc import Callable, Iterable

from rulecue.core import text
from rulecue.core.events import Event
from rulecue.core.flags import Flags
from rulecue.hosts.host import Json
from rulecue.hosts.native import is_inside

_MAX_BYTES = 1 << 20


def home(*parts: str) -> str:
    """Return a path in the home folder."""
    return os.path.join(os.path.expanduser("~"), *parts)


def down_to(folder: str) -> list[str]:
    """Return every folder from the top of the file system down to this one."""
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [*down_to(parent), folder]


def from_checkout_down_to(folder: str) -> list[str]:
    """Return the folders from the checkout's root down to this one, or only this one outside a checkout."""
    folders = down_to(folder)
    roots = [at for at, above in enumerate(folders) if os.path.exists(os.path.join(above, ".git"))]
    return folders[roots[-1] :] if roots else [folder]


def under(folder: str) -> list[str]:
    """Return every file in this folder and below it."""
    return [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in sorted(names)]


def first_of(folder: str, names: Iterable[str]) -> list[str]:
    """Return a list with the first of these files that the folder has, or an empty one."""
    return [file for name in names if os.path.isfile(file := os.path.join(folder, name))][:1]


def unless_overridden(folder: str, names: Iterable[str]) -> list[str]:
    """Return the first of these files, or none beside an AGENTS.override.md, which only some releases prefer."""
    return [] if first_of(folder, ["AGENTS.override.md"]) else first_of(folder, names)


def read(file: str) -> str | None:
    """Return a file's text, or None if it is not UTF-8, since hosts read nothing else."""
    try:
        data = text.read_bytes(file, _MAX_BYTES)
        return data.decode("utf-8-sig") if len(data) < _MAX_BYTES else None
    except (text.Unreadable, UnicodeDecodeError):
        return None


def frontmatter(file: str) -> dict[str, str] | None:
    """Return each top-level key and its value without quotes or brackets, a list with commas, or None in doubt."""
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
        values[key] = ",".join(filter(None, [values.get(key), line.strip(" \t-[]\"'")]))
    return None


def agent_definitions(folders: Iterable[str], name: str) -> list[dict[str, str]]:
    """Return the frontmatter of each custom agent of this name in some folders. One with no name goes by its file's."""
    found = {file: frontmatter(file) for folder in folders for file in under(folder)}
    return [
        keys for file, keys in found.items() if keys and keys.get("name", os.path.basename(file).split(".")[0]) == name
    ]


def has_only_tools(definition: dict[str, str], allowed: str) -> bool:
    """Return whether an agent's definition lists its tools, and all are among the lower-case words of `allowed`."""
    tools = re.findall(r"[^\s,\"']+", definition.get("tools", "").lower())
    return bool(tools) and set(tools) <= set(allowed.split())


def settings(file: str, *keys: str) -> Json | None:
    """Return a JSON file's object, or None if it is broken. A file without any of these keys counts as empty."""
    content = read(file) or ""
    if not any(key in content for key in keys):
        return {}
    string = r'("(?:[^"\\]|\\.)*")'
    content = re.sub(rf"{string}|//[^\n]*|/\*.*?\*/", r"\1", content, flags=re.DOTALL)
    try:
        value = json.loads(re.sub(rf"{string}|,(?=\s*[]}}])", r"\1", content))
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def imported_by(file: str) -> list[str]:
    """Return the files that an `@path` in this one plainly names, outside code and comments."""
    content = read(file) or ""
    if "@" not in content:
        return []
    hidden = r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)|`[^`]*`|^(?: {4}|\t)[^\n]*"
    prose = re.sub(hidden, "-", content, flags=re.DOTALL | re.MULTILINE)
    paths = re.findall(r"(?<!\S)@([\w.][\w./-]*\.(?:md|mdc|txt))(?!\S)", prose, re.ASCII)
    return [os.path.normpath(os.path.join(os.path.dirname(file), path)) for path in paths]


def with_imports(
    files: list[str], inside: str, depth: int, is_allowed: Callable[[str], bool] = os.path.isfile
) -> list[str]:
    """Return these files and what they import from the folder `inside`. Hosts refuse other imports, or ask first."""
    found, newest = dict.fromkeys(files), files
    for _ in range(depth):
        # Through a link, hosts may differ in which folder an import starts from.
        plain = [file for file in newest if os.path.dirname(os.path.realpath(file)) == os.path.dirname(file)]
        imported = dict.fromkeys(path for file in plain for path in imported_by(file) if path not in found)
        newest = [file for file in imported if is_inside(os.path.realpath(file), inside) and is_allowed(file)]
        found.update(dict.fromkeys(newest))
    return list(found)


def unchanged_since_start(files: Iterable[str], host: str, event: Event) -> list[str]:
    """Return the files that are UTF-8 and have not changed since the conversation began, when the host read them."""
    began = _start_time(Flags(host, event.conversation).folder)
    return [file for file in files if read(file) is not None and os.path.getmtime(file) <= began]


def _start_time(state_folder: str) -> float:
    """Return when the conversation began, which is when the oldest of its flags was set."""
    try:
        with os.scandir(state_folder) as entries:
            return min(entry.stat().st_mtime for entry in entries)
    except (OSError, ValueError):
        return float("inf")
