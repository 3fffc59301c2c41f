"""Reads a host's own settings, to learn whether it will run the hooks. A file that cannot be read sets nothing."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from rulecue.core.errors import UserError
from rulecue.install.changes import Plan
from rulecue.install.json_text import JsonText


@dataclass(frozen=True)
class Preference:
    """A setting's value, and the file that it is from."""

    file: str
    value: object


def read(path: str, *keys: str) -> object:
    """Return the value under these nested keys in a JSON or TOML file, or None."""
    try:
        content = Plan().read_text(path) or ""
        value: object = tomllib.loads(content) if path.endswith(".toml") else JsonText(content, comments=True).value
    except (UserError, ValueError, RecursionError):
        return None
    return below(value, *keys)


def below(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(path: str, *keys: str) -> dict[str, object]:
    value = read(path, *keys)
    return value if isinstance(value, dict) else {}


def strings(path: str, *keys: str) -> list[str]:
    value = read(path, *keys)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def first(paths: Iterable[str], *keys: str) -> Preference:
    """Return the setting from the first of these files that has it."""
    for path in paths:
        if (value := read(path, *keys)) is not None:
            return Preference(path, value)
    return Preference("", None)


def nearest_trust(decisions: Mapping[str, bool], folder: str) -> bool | None:
    """Return whether the user chose to trust this folder or else the nearest one above it, or None if neither."""
    saved = {_plain_path(path): is_trusted for path, is_trusted in decisions.items() if "\0" not in path}
    folder, inner = _plain_path(folder), ""
    while folder not in saved and folder != inner:
        folder, inner = os.path.dirname(folder), folder
    return saved.get(folder)


def _plain_path(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
