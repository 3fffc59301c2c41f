"""Reads `packages` from `.trellis/config.yaml`, where a monorepo says which folder each package is in."""

from __future__ import annotations

import os
import posixpath
import re

import yaml

from rulecue.core import text
from rulecue.core.settings import CONFIG_PATH
from rulecue.rules.parse import config_file

# The file's other sections are not ours, and need not even be YAML.
_SECTION = re.compile(r"^packages[ \t]*:.*(?:\n(?:[ \t#-].*)?)*", re.MULTILINE)


def read(project: str) -> dict[str, str]:
    """Return each package's folder by its name, less any `@scope/`. Raise `Unreadable` if the section is faulty."""
    path = os.path.join(project, CONFIG_PATH)
    section = _SECTION.search(config_file.read_text(path)) if os.path.lexists(path) else None
    if not section:
        return {}
    try:
        declared = yaml.load(section[0].expandtabs(2), Loader=yaml.BaseLoader)["packages"]
    except (yaml.YAMLError, RecursionError, TypeError) as error:
        raise text.Unreadable("`packages` is not valid YAML", "fix it") from error
    if not declared:
        return {}
    if not isinstance(declared, dict):
        raise text.Unreadable("`packages` is not a mapping", "give each package's name a `path`")
    folders = {}
    for name, entry in declared.items():
        written = entry.get("path") if isinstance(entry, dict) else entry
        if isinstance(written, str) and written:
            folder = posixpath.normpath(written.replace("\\", "/")).strip("/")
            # A package that has moved is found by its name and its specs, as if it were not declared.
            if os.path.isdir(os.path.join(project, folder)) or _is_own_repository(entry):
                folders[name.rpartition("/")[2]] = "" if folder == "." else folder
    return folders


def _is_own_repository(entry: object) -> bool:
    """Return whether a package is a repository of its own, whose folder is absent until it is checked out."""
    return isinstance(entry, dict) and (entry.get("type") == "submodule" or entry.get("git") == "true")
