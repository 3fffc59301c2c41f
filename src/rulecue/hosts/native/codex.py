"""What Codex loads by itself."""

from __future__ import annotations

import os

from rulecue.hosts.native import NativeRules, files
from rulecue.hosts.payloads import texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.hosts.host import Json

_NAMES = ("AGENTS.override.md", "AGENTS.md")
# How much of the project's files Codex loads, in all.
_LIMIT = "project_doc_max_bytes"
_DEFAULT_BYTES = 32 << 10


class CodexRules(NativeRules):
    def _starts_with(self, event: Event) -> list[str]:
        user_folder = os.environ.get("CODEX_HOME") or files.home(".codex")
        folders = files.from_checkout_down_to(files.start_folder(event))
        user = _config(user_folder)
        # A project's own hooks run only where it is trusted, as its settings do. The user's hooks run anywhere.
        projects = [_config(os.path.join(folder, ".codex")) for folder in folders]
        layers = [_config("/etc/codex"), user, *(projects if _is_trusted(user, folders) else [])]
        if _last(layers, "project_root_markers", [".git"]) != [".git"]:
            folders = folders[-1:]
        names = [*_NAMES, *texts(_last(layers, "project_doc_fallback_filenames", []))]
        # Which profile is in use is not known, so the smallest limit counts.
        profiles = [profile for layer in layers for profile in _tables(layer.get("profiles"))]
        limits = [_last([*layers, other], _LIMIT, _DEFAULT_BYTES) for other in ({}, *projects, *profiles)]
        room = min(limit if isinstance(limit, int) else 0 for limit in limits)
        loaded = files.first_of(user_folder, _NAMES)
        for file in (file for folder in folders for file in files.first_of(folder, names)):
            room -= os.path.getsize(file)
            if room >= 0:
                loaded.append(file)
        return files.as_loaded(loaded, "codex", event)


def _config(folder: str) -> Json:
    content = files.read(os.path.join(folder, "config.toml")) or ""
    # The parser is slow to import, and few people set these keys.
    if "project_" not in content and "trust_level" not in content:
        return {}
    import tomllib

    try:
        return tomllib.loads(content)
    except ValueError:
        return {_LIMIT: 0}


def _is_trusted(user: Json, folders: list[str]) -> bool:
    projects = user.get("projects")
    entries = [projects.get(folder) for folder in folders] if isinstance(projects, dict) else []
    return any(isinstance(entry, dict) and entry.get("trust_level") == "trusted" for entry in entries)


def _last(layers: list[Json], key: str, default: object) -> object:
    return next((layer[key] for layer in reversed(layers) if key in layer), default)


def _tables(value: object) -> list[Json]:
    return [table for table in value.values() if isinstance(table, dict)] if isinstance(value, dict) else []


NATIVE = CodexRules()
