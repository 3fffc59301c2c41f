"""Reads a host's own settings, to learn whether it will run the hooks. A file that cannot be read sets nothing."""

import os
import tomllib
from collections.abc import Iterable, Mapping

from rulecue.core.problems import UserError
from rulecue.install.changes import Plan
from rulecue.install.json_text import JsonText


def read(path: str, *keys: str) -> object:
    """Return the value under these nested keys in a JSON or TOML file, or None."""
    try:
        content = Plan().read_text(path) or ""
        value: object = tomllib.loads(content) if path.endswith(".toml") else JsonText(content, comments=True).value
    except (UserError, ValueError, RecursionError):
        return None
    return below(value, *keys)


def below(value: object, *keys: str) -> object:
    """Return what a value has under these nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(path: str, *keys: str) -> dict[str, object]:
    """Return the object under these nested keys in a file, or an empty one."""
    value = read(path, *keys)
    return value if isinstance(value, dict) else {}


def strings(path: str, *keys: str) -> list[str]:
    """Return the strings that a file lists under these nested keys."""
    value = read(path, *keys)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def first_with(paths: Iterable[str], *keys: str) -> str:
    """Return the first of these files that has the setting, or "" if none has."""
    return next((path for path in paths if read(path, *keys) is not None), "")


def nearest_trust(decisions: Mapping[str, bool], folder: str) -> bool | None:
    """Return whether the user chose to trust this folder or else the nearest one above it, or None if neither."""
    saved = {_plain_path(path): is_trusted for path, is_trusted in decisions.items() if "\0" not in path}
    folder, inner = _plain_path(folder), ""
    while folder not in saved and folder != inner:
        folder, inner = os.path.dirname(folder), folder
    return saved.get(folder)


def _plain_path(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
