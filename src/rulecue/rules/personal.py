"""Loads the user's own settings, which win over a project's key by key, and finds their own rule folders."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from rulecue.core import cache, state
from rulecue.core.problems import Problem
from rulecue.core.records import Record
from rulecue.rules.formats import FORMATS
from rulecue.rules.project import from_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
            folders.append(beside if os.path.isdir(beside) else os.path.normpath(source))
    formats = [source for source in sources if source in FORMATS]
    return Personal(settings, formats, list(dict.fromkeys(folders)), [Problem(*packed) for packed in problems])


def _read(file: str) -> tuple[dict[str, object], list[tuple[Any, ...]]]:
    """Return the settings in the user's file and its problems, as plain values for the cache."""
    from rulecue.rules.parse import config_file

    settings, problems = config_file.read_file(file, from_home(file), os.path.dirname(file), is_personal=True)
    return settings or {}, [problem.as_tuple() for problem in problems]
