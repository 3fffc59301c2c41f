"""Knows what Codex loads by itself."""

import os
from functools import lru_cache

from rulecue.core import text
from rulecue.core.events import Event
from rulecue.hosts.host import Json
from rulecue.hosts.native import CutFile, NativeRules, files, start_folder
from rulecue.hosts.payloads import string, texts

_NAMES = ("AGENTS.override.md", "AGENTS.md")
# This setting limits how many bytes of the project's files Codex loads in all.
_LIMIT = "project_doc_max_bytes"
_DEFAULT_BYTES = 32 << 10
# Settings are parsed only if they have one of these words, since few do and the parser is slow to import.
_SIGNS = ("project_doc_", "project_root_markers", "untrusted")


def user_folder() -> str:
    """Return the folder that holds the user's own settings and instructions."""
    return os.environ.get("CODEX_HOME") or files.home(".codex")


class CodexRules(NativeRules):
    """Describes how Codex loads the AGENTS.md files from the root down to its start folder."""

    def cut_files(self, event: Event) -> list[CutFile]:
        limit, rooms = _project_files(event)
        # With a limit of 0, the user has chosen not to load these files at all.
        if not limit:
            return []
        cut = {file: room for file, room in rooms.items() if os.path.getsize(file) > room}
        return [CutFile(file, _start_of(file, room), limit) for file, room in cut.items()]

    def only_reads(self, event: Event) -> bool:
        projects = [os.path.join(folder, ".codex") for folder in files.from_checkout_down_to(start_folder(event))]
        found = [file for folder in (user_folder(), *projects) for file in files.under(os.path.join(folder, "agents"))]
        agents = [_merged([file]) for file in found if file.endswith(".toml")]
        # Codex has no list of tools for an agent. Its sandbox is what keeps it from writing.
        modes = {string(agent, "sandbox_mode") for agent in agents if agent.get("name") == event.agent_type}
        return modes == {"read-only"}

    def _instruction_files(self, event: Event) -> list[str]:
        _, rooms = _project_files(event)
        whole = [file for file, room in rooms.items() if os.path.getsize(file) <= room]
        return [*files.first_of(user_folder(), _NAMES), *whole]

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        return files.unchanged_since_start(found, "codex", event)


@lru_cache(maxsize=1)
def _project_files(event: Event) -> tuple[int, dict[str, int]]:
    """Return the limit in bytes, and each of the project's files that Codex reads with the bytes left for it."""
    folders = files.from_checkout_down_to(start_folder(event))
    settings = _possible_settings(user_folder(), folders)
    if any(variant.get("project_root_markers", [".git"]) != [".git"] for variant in settings):
        folders = folders[-1:]
    fallbacks = [texts(variant.get("project_doc_fallback_filenames")) for variant in settings]
    names = [*_NAMES, *fallbacks[0]] if fallbacks.count(fallbacks[0]) == len(fallbacks) else _NAMES
    limits = [variant.get(_LIMIT, _DEFAULT_BYTES) for variant in settings]
    limit = room = min(limit if isinstance(limit, int) else 0 for limit in limits)
    rooms = {}
    for file in (file for folder in folders for file in files.first_of(folder, names)):
        rooms[file] = max(room, 0)
        room -= os.path.getsize(file)
    return limit, rooms


def _start_of(file: str, size: int) -> str:
    """Return the text in a file's first bytes, or none if it is not UTF-8, which is all that Codex can read."""
    if files.read(file) is None:
        return ""
    return text.read_bytes(file, size).decode("utf-8-sig", "ignore")


def _possible_settings(home: str, folders: list[str]) -> list[Json]:
    """Return all the settings that may be in force, since no event says which profile is in use."""
    names = os.listdir(home) if os.path.isdir(home) else []
    profile_files = [os.path.join(home, name) for name in names if name.endswith(".config.toml")]
    user_files = ["/etc/codex/config.toml", os.path.join(home, "config.toml")]
    project_files = [os.path.join(folder, ".codex", "config.toml") for folder in folders]
    contents = (files.read(file) or "" for file in (*user_files, *profile_files, *project_files))
    if not any(sign in content for content in contents for sign in _SIGNS):
        return [{}]
    user, project = _merged(user_files), _merged(project_files)
    trust = {string(_table(user, "projects").get(folder), "trust_level") for folder in folders}
    if "untrusted" in trust:
        return [{_LIMIT: 0}]
    profiles = [{}, *(_merged([file]) for file in profile_files), *_table(user, "profiles").values()]
    users = [user | profile for profile in profiles if isinstance(profile, dict)]
    # A project's settings count only where it is trusted, which a flag can also say.
    return [variant | project for variant in users] + ([] if "trusted" in trust else users)


def _merged(paths: list[str]) -> Json:
    import tomllib

    settings: Json = {}
    for path in paths:
        try:
            settings |= tomllib.loads(files.read(path) or "")
        except ValueError:
            settings[_LIMIT] = 0
    return settings


def _table(settings: Json, key: str) -> Json:
    value = settings.get(key)
    return value if isinstance(value, dict) else {}


NATIVE = CodexRules()
