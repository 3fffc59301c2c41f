"""Loads the user's own settings, which win over a project's key by key, and finds their own rule folders."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from rulecue.core import cache, state
from rulecue.core.problems import Problem
from rulecue.core.records import Record
from rulecue.rules.formats import FORMATS
from rulecue.rules.project import from_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# A version number, such as 1.2.0 or v3 with any suffix, or a folder that is named after a commit.
_VERSION = r"(?<=/)[0-9a-f]{7,40}(?=/)|(?<=[/@_-])v?(?P<number>\d+(?:\.\d+)+|(?<=[/v])\d+(?=/))(?P<suffix>[^/]*)"


class Personal(Record):
    """The user's own configuration."""

    # Every setting but `sources`. That one only adds to a project's, and is split into the next two fields.
    settings: Mapping[str, Any]
    formats: Sequence[str] = ()
    # A relative folder starts at the project's root.
    folders: Sequence[str] = ()
    problems: Sequence[Problem] = ()


def folder() -> str:
    """Return the folder of the user's own configuration."""
    parent = os.environ.get("XDG_CONFIG_HOME", "")
    # A relative setting would follow the hook's working folder into the repository.
    return os.path.join(parent if os.path.isabs(parent) else os.path.expanduser("~/.config"), "rulecue")


def load(*, store: bool) -> Personal:
    """Return the user's configuration, parsing its file only if that has changed."""
    own = os.path.normpath(folder())
    if not os.path.isabs(own) or not os.access(own, os.F_OK):
        return Personal({})
    file = os.path.join(own, "config.yaml")
    path = state.folder(state.INDEXES, state.short_hash(file))
    stored = cache.load(path)
    if not stored or stored[0] != (cache.stat_hash(own), cache.stat_hash(file)):
        stored = ((cache.storable_stat_hash(own), cache.storable_stat_hash(file)), *_read(file))
        if store:
            cache.save(path, stored)
    _, settings, problems = stored
    sources = settings.pop("sources", ())
    folders = [os.path.join(own, "rules")]
    for source in sources:
        if source not in FORMATS:
            beside = os.path.normpath(os.path.join(own, source))
            if os.path.isdir(beside):
                folders.append(beside)
            else:
                folders += _newest_matches(beside) or [os.path.normpath(source)]
    formats = [source for source in sources if source in FORMATS]
    return Personal(settings, formats, list(dict.fromkeys(folders)), [Problem(*packed) for packed in problems])


def _newest_matches(pattern: str) -> list[str]:
    """Return the folders that a path with `*` matches. Of those that differ only in a version, the newest counts."""
    if "*" not in pattern:
        return []
    import glob

    versions: dict[str, list[str]] = {}
    for match in sorted(filter(os.path.isdir, glob.glob(glob.escape(pattern).replace("[*]", "*")))):
        versions.setdefault(re.sub(_VERSION, "", _with_slashes(match)), []).append(match)
    return [max(folders, key=_recency) for folders in versions.values()]


def _recency(folder: str) -> tuple[list[tuple[list[int], bool]], float]:
    """Return a key that sorts folders by version, a pre-release before its release, and then by when they changed."""
    numbered = [version for version in re.finditer(_VERSION, _with_slashes(folder)) if version["number"]]
    versions = [([*map(int, version["number"].split("."))], not version["suffix"]) for version in numbered]
    return versions, os.path.getmtime(folder)


def _with_slashes(folder: str) -> str:
    return folder.replace(os.sep, "/") + "/"


def _read(file: str) -> tuple[dict[str, object], list[tuple[Any, ...]]]:
    """Return the settings in the user's file and its problems, as plain values for the cache."""
    from rulecue.rules.parse import config_file

    settings, problems = config_file.read_file(file, from_home(file), os.path.dirname(file), is_personal=True)
    return settings or {}, [problem.as_tuple() for problem in problems]
